"""Kernel ridge regression on sites, which reads a block as a whole."""

import numpy as np
from numpy import ndarray
from scipy import linalg

from ufz_core.threads import on_all_cores

_RIDGE = 0.3
_CHUNK = 2_000


def rbf_kernel(vectors: ndarray, others: ndarray, *, variance: float) -> ndarray:
    """exp(−distance² ÷ variance). It stays in single precision, where scikit-learn's is slower."""
    kernel = vectors @ (2 * others.T)
    kernel -= (vectors**2).sum(axis=1, keepdims=True)
    kernel -= (others**2).sum(axis=1)
    kernel /= max(variance, 1)
    return np.exp(kernel, out=kernel)


class KernelRidge:
    """Any subset of the `anchors`, which are rows of `vectors`, may be trained on."""

    def __init__(self, vectors: ndarray, anchors: ndarray) -> None:
        self.vectors, self.anchors = vectors, anchors
        self.variance = 2 * float(vectors.var(axis=0).sum())
        self.gram = rbf_kernel(vectors[anchors], vectors[anchors], variance=self.variance)

    def duals(self, used: ndarray, targets: ndarray) -> ndarray:
        """The weight of each anchor, zero for those not `used`."""
        gram = self.gram[used].compress(used, axis=1).T  # symmetric, and now in LAPACK's order
        gram[np.diag_indices_from(gram)] += _RIDGE
        duals = np.zeros(targets.shape, "f4")
        if used.any():
            factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
            duals[used] = linalg.cho_solve(factor, targets[used].astype("f4"))
        return duals

    def predict(self, duals: ndarray) -> ndarray:
        """For every row of the vectors."""
        anchors = self.vectors[self.anchors]
        chunks = np.array_split(self.vectors, len(self.vectors) // _CHUNK + 1)
        return np.concatenate(
            on_all_cores(
                lambda rows: rbf_kernel(rows, anchors, variance=self.variance) @ duals, chunks
            )
        )
