"""The fused classifier: a linear model, boosted trees and a kernel model, pooled and calibrated.

Nothing outside the training parcels' labels takes part in either.
"""

import warnings
from typing import Any

import numpy as np
from numpy import ndarray
from pandas import DataFrame
from scipy import linalg, optimize
from scipy.special import log_softmax, softmax

from ufz_core.features.places import OF_TYPE
from ufz_core.threads import one_thread

FEW_LABELS = 200
# With few labels and with many: the weights of the linear model, the trees and the kernel model,
# and how far to tilt towards equal priors, since rare functions are what a map is read for.
_FEW, _MANY = np.array([1, 0, 0, 0.75]), np.array([0.3, 0.35, 1.8, 0.25])
_ANCHORS = 5_000  # the kernel model is cubic in its parcels
_QUICK_COLUMNS = (
    80  # the trees of the calibration's fit see those that the linear model weighs most
)
_RIDGE = 0.3
_FLOOR = 1e-3
_NEGLIGIBLE = 0.05
_STEADINESS = 10  # how firmly calibration holds to leaving probabilities as they are


def linear_model(vectors: ndarray, codes: ndarray, weights: ndarray | None = None) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model")
    return LogisticRegression(C=0.02, max_iter=60).fit(vectors, codes, weights)


def rbf_kernel(vectors: ndarray, others: ndarray, *, width: float) -> ndarray:
    """An RBF kernel, `width` times as wide as `vectors` vary. It stays in single precision,
    where scikit-learn's takes twice as long."""
    kernel = vectors @ (2 * others.T)
    kernel -= (vectors**2).sum(axis=1, keepdims=True)
    kernel -= (others**2).sum(axis=1)
    kernel /= width * max(vectors.var(axis=0).sum(), 1)
    return np.exp(kernel, out=kernel)


class Stack:
    @one_thread
    def __init__(self, embedding: DataFrame, codes: ndarray, shares: ndarray, *, seed: int) -> None:
        """`codes` are the parcels' classes, and `shares` the area of each class in each parcel."""
        self.vectors = np.ascontiguousarray(embedding, np.float32)
        self.coarse = np.flatnonzero(~embedding.columns.str.contains(OF_TYPE))
        self.anchors = np.random.default_rng(seed).permutation(np.flatnonzero(codes >= 0))[
            :_ANCHORS
        ]
        self.kernel = rbf_kernel(self.vectors, self.vectors[self.anchors], width=2)
        self.codes, self.shares, self.seed = codes, shares.astype(np.float32), seed

    def predict(self, train: ndarray, test: ndarray, folds: ndarray) -> tuple[ndarray, ndarray]:
        """The `test` parcels' class probabilities and area shares, learnt from the `train` ones."""
        scores, shares = self._scores(train, test)
        return softmax(self._inverse_temperature(train, folds) * scores, axis=1), shares

    def _inverse_temperature(self, train: ndarray, folds: ndarray) -> float:
        """Temperature scaling (Guo et al. 2017), on a training fold that a second fit lacks."""
        names, sizes = np.unique(folds[train], return_counts=True)
        lot = np.random.default_rng(self.seed).random(len(train))
        unseen = train & (folds == names[sizes.argmax()] if len(names) > 2 else lot < 0.25)
        unseen &= np.isin(self.codes, self.codes[train & ~unseen])
        if not unseen.any():
            return 1.0
        scores, _ = self._scores(train & ~unseen, unseen, _QUICK_COLUMNS)
        truth = np.arange(len(scores)), self.codes[unseen]

        def loss(factor: float) -> float:
            drift = _STEADINESS * np.log(factor) ** 2
            return drift - log_softmax(factor * scores, axis=1)[truth].sum()

        return optimize.minimize_scalar(loss, bounds=(0.1, 3)).x

    def _scores(
        self, train: ndarray, test: ndarray, columns: int | None = None
    ) -> tuple[ndarray, ndarray]:
        from sklearn.ensemble import HistGradientBoostingClassifier

        known, codes, counts = np.unique(self.codes[train], return_inverse=True, return_counts=True)
        by_linear, by_trees, by_kernel, tilt = _MANY + (_FEW - _MANY) / (
            1 + (len(codes) / FEW_LABELS) ** 3
        )
        shares = self._shares(train, test)
        pooled = by_kernel * shares[:, known] - tilt * np.log(counts)
        if len(known) > 1:
            linear = linear_model(self.vectors[train], codes)
            pooled += by_linear * np.log(linear.predict_proba(self.vectors[test]) + _FLOOR)
        if len(known) > 1 and by_trees > _NEGLIGIBLE:
            weight = np.linalg.norm(linear.coef_, axis=0)[self.coarse]
            chosen = np.sort(self.coarse[np.argsort(-weight, kind="stable")[:columns]])
            trees = HistGradientBoostingClassifier(
                max_iter=60, learning_rate=0.13, max_leaf_nodes=6, max_bins=16, max_features=0.15,
                l2_regularization=2, min_samples_leaf=10, early_stopping=False,
                random_state=self.seed,
            ).fit(self.vectors[np.ix_(train, chosen)], codes)  # fmt: skip
            unseen = self.vectors[np.ix_(test, chosen)]
            pooled += by_trees * np.log(trees.predict_proba(unseen) + _FLOOR)
        scores = np.full(shares.shape, -np.inf)
        scores[:, known] = pooled
        return scores, shares.clip(1e-6) / shares.clip(1e-6).sum(axis=1, keepdims=True)

    def _shares(self, train: ndarray, test: ndarray) -> ndarray:
        """Kernel ridge regression on each class's share of a parcel's area."""
        used = train[self.anchors]
        anchors, mean = self.anchors[used], self.shares[train].mean(axis=0)
        gram = self.kernel[anchors].compress(used, axis=1).T  # symmetric, and now in LAPACK's order
        gram[np.diag_indices_from(gram)] += _RIDGE
        factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
        weights = np.zeros((len(used), len(mean)), np.float32)
        weights[used] = linalg.cho_solve(factor, self.shares[anchors] - mean)
        return (self.kernel @ weights)[test] + mean
