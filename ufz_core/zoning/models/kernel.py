"""Kernel ridge regression on sites, which reads a block as a whole."""

from functools import partial

import numpy as np
from numpy import ndarray
from scipy import linalg

from ufz_core.threads import on_all_cores

_RIDGE = 0.3
_CHUNK = 700


def rbf_kernel(vectors: ndarray, others: ndarray, *, variance: float) -> ndarray:
    """exp(−distance² ÷ variance). It stays in single precision, where scikit-learn's is slower."""
    kernel = 2 * vectors @ others.T
    kernel -= np.vecdot(vectors, vectors)[:, None]
    kernel -= np.vecdot(others, others)
    kernel /= max(variance, 1)
    return np.exp(kernel, out=kernel)


class KernelRidge:
    """Any subset of the `anchors`, which are rows of `vectors`, may be trained on."""

    def __init__(self, vectors: ndarray, anchors: ndarray) -> None:
        self.vectors, self.anchors = vectors, anchors
        self.variance = 2 * float(vectors.var(axis=0).sum())
        own = vectors[anchors]
        self.gram = np.concatenate(on_all_cores(partial(self._kernel, own), _chunks(own)))

    def duals(self, used: ndarray, targets: ndarray) -> ndarray:
        """The weight of each anchor, zero for those not `used`."""
        duals, places = np.zeros(targets.shape, "f4"), np.flatnonzero(used)
        if not len(places):
            return duals
        gram = np.empty((len(places), len(places)), "f4")
        for part, rows in zip(_chunks(gram), _chunks(places), strict=True):
            self.gram[rows].take(places, axis=1, out=part, mode="clip")  # "raise" would buffer it
        gram[np.diag_indices_from(gram)] += _RIDGE
        # It is symmetric, and its transpose is in LAPACK's order.
        factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        duals[used] = linalg.cho_solve(factor, targets[used].astype("f4"), check_finite=False)
        return duals

    def predict(self, duals: ndarray) -> ndarray:
        """For every row of the vectors."""
        own, predicted = (
            self.vectors[self.anchors],
            np.empty((len(self.vectors), duals.shape[1]), "f4"),
        )
        others = np.setdiff1d(np.arange(len(self.vectors)), self.anchors)
        predicted[self.anchors] = self.gram @ duals
        predicted[others] = np.concatenate(
            on_all_cores(
                lambda rows: self._kernel(own, self.vectors[rows]) @ duals, _chunks(others)
            )
        )
        return predicted

    def _kernel(self, anchors: ndarray, vectors: ndarray) -> ndarray:
        return rbf_kernel(vectors, anchors, variance=self.variance)


def _chunks(rows: ndarray) -> list[ndarray]:
    return np.array_split(rows, len(rows) // _CHUNK + 1)
