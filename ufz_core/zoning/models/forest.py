"""The random forest that scores every paper's features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

_LEVELS = 64
_LARGEST_BAG = 10_000  # several times any paper's whole sample


def levelled(vectors: ndarray) -> ndarray:
    """Each column as its rank in 64 steps. Trees split by order alone, and sort ties far faster."""
    ranks = [np.unique(column, return_inverse=True)[1] for column in vectors.T]
    return np.array([np.ceil(_LEVELS * rank / max(rank.max(), 1)) for rank in ranks], "f4").T


@dataclass(frozen=True)
class Forest:
    """Breiman's forest of scikit-learn's trees, whose own forest spends longer on checking each
    tree's input than a town's tree takes to grow."""

    trees: int = 200
    max_features: int | str = "sqrt"
    seed: int = 0

    def grow(self, vectors: ndarray, codes: ndarray) -> list[tuple[Any, ndarray]]:
        """Each tree, with how often each sample is in its bag."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        random, grown = np.random.RandomState(self.seed), []
        vectors = np.asfortranarray(vectors, np.float32)
        with config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                bag = np.bincount(
                    random.randint(len(codes), size=min(len(codes), _LARGEST_BAG)),
                    minlength=len(codes),
                )
                tree = DecisionTreeClassifier(max_features=self.max_features, random_state=random)
                grown.append((tree.fit(vectors, codes, bag.astype(float), False).tree_, bag))
        return grown

    def predict(
        self, vectors: ndarray, codes: ndarray, unseen: ndarray, classes: int
    ) -> tuple[ndarray, ndarray]:
        """The class probabilities of `unseen` vectors, and each column's Gini importance."""
        trees = [tree for tree, _ in self.grow(vectors, codes)]
        unseen = np.ascontiguousarray(unseen, np.float32)
        probabilities = np.zeros((len(unseen), classes))
        probabilities[:, np.unique(codes)] = sum(tree.predict(unseen) for tree in trees)
        importance = np.mean([tree.compute_feature_importances() for tree in trees], axis=0)
        return probabilities / len(trees), importance
