"""Boosted trees as plain arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

LEAF = -1


class Trees(NamedTuple):
    """A row a tree and a column a node. Tree `n` adds to the score of class `n % classes`."""

    feature: ndarray  # LEAF for a leaf
    threshold: ndarray  # for a leaf, its value
    left: ndarray
    right: ndarray
    missing_goes_left: ndarray

    @classmethod
    def of(cls, booster: Any) -> "Trees":
        """From scikit-learn's `HistGradientBoostingClassifier`."""
        trees = [tree.nodes.copy() for step in booster._predictors for tree in step]
        for nodes, baseline in zip(trees, booster._baseline_prediction.ravel(), strict=False):
            nodes["value"] += baseline
        nodes = np.array([np.resize(tree, max(map(len, trees))) for tree in trees])
        is_leaf = nodes["is_leaf"].astype(bool)
        return cls(
            np.where(is_leaf, LEAF, nodes["feature_idx"]).astype(np.int16),
            np.where(is_leaf, nodes["value"], nodes["num_threshold"].clip(max=1e30)).astype("f4"),
            nodes["left"].astype(np.uint8),
            nodes["right"].astype(np.uint8),
            nodes["missing_go_to_left"].astype(bool),
        )

    def scores(self, columns: ndarray, classes: int) -> ndarray:
        """`columns` has a row a feature. A feature is missing for all plots, or for none."""
        missing = np.isnan(columns[:, 0]).tolist()
        scores = np.zeros((classes, columns.shape[1]), "f4")
        for number, tree in enumerate(zip(*(array.tolist() for array in self), strict=True)):
            scores[number % classes] += self.threshold[number].take(
                _leaves(tree, 0, columns, missing)
            )
        return scores.T


def _leaves(tree: Any, node: int, columns: ndarray, missing: list[bool]) -> Any:
    """The leaf that each plot reaches. Whole columns of bytes beat following each plot down."""
    feature, threshold, left, right, missing_goes_left = (part[node] for part in tree)
    if feature == LEAF:
        return np.uint8(node)
    if missing[feature]:
        return _leaves(tree, left if missing_goes_left else right, columns, missing)
    below, above = (_leaves(tree, child, columns, missing) for child in (left, right))
    goes_left = np.negative((columns[feature] <= threshold).view(np.uint8))  # all bits, or none
    return above ^ ((above ^ below) & goes_left)
