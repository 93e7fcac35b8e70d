"""What each paper's study compares, on which share of the parcels and how many times."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd
from pandas import DataFrame

from ufz_core.embeddings.rang import GRAPH_INDICES
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.settings import Block2vecSettings, Word2VecSettings
from ufz_core.vectors import as_embedding
from ufz_core.zoning.evaluation.study import best_forest, mapped_once, repeated_splits
from ufz_core.zoning.models.classify import MayTrain, cross_predict
from ufz_core.zoning.models.forest import Forest

RANG_FOREST: dict[str, Any] = {"trees": 500, "max_features": 8}
BUFFER_M = 500  # between training and held-out parcels, in the buffered study
_DIMENSIONS = [10, 50, 100, 150, 200, 250, 300]
Vectors = Mapping[str, DataFrame]


@dataclass(frozen=True)
class Protocols:
    labels: DataFrame
    seed: int = 0
    repeats: int | None = None  # in place of the published numbers

    def corpora(
        self,
        types: Vectors,
        size: int,
        pois: DataFrame,
        grid: DataFrame,
        settings: Word2VecSettings,
    ) -> DataFrame:
        """Qin et al.: each combination of `size` corpora, over 100 splits of 70/30."""
        cases = []
        for chosen in _combinations(types, size):
            means = parcel_means(pois, list(chosen.values()), settings=settings)
            parts = [name for name in chosen for _ in range(settings.dimensions)]
            forest = best_forest(grid)
            cases.append(self._splits("+".join(chosen), means, 0.7, 100, parts=parts, **forest))
        return pd.concat(cases)

    def combination_maps(
        self, types: Vectors, pois: DataFrame, grid: DataFrame, settings: Word2VecSettings
    ) -> DataFrame:
        """Qin et al.: the labels, and each combination's map from one split of 70/30."""
        forest = Forest(seed=self.seed, **best_forest(grid))
        maps = [self.labels.assign(case="labels", function=self.labels.label)]
        for size in range(1, len(types) + 1):
            for chosen in _combinations(types, size):
                means = parcel_means(pois, list(chosen.values()), settings=settings)
                zones = mapped_once(means, self.labels, forest, train_share=0.7)
                maps.append(zones.assign(case="+".join(chosen)))
        return pd.concat(maps)

    def four_seeds(
        self, corpus: DataFrame, pois: DataFrame, grid: DataFrame, settings: Word2VecSettings
    ) -> DataFrame:
        """The control for extra dimensions: corpus A trained four times."""
        types = {f"A{n}": train(corpus, settings=settings, seed=self.seed + n) for n in range(4)}
        return self.corpora(types, len(types), pois, grid, settings)

    def baselines(self, embeddings: Vectors) -> DataFrame:
        """Sun et al.: Block2vec and its baselines, over 100 splits of 50/50."""
        return pd.concat(self._splits(name, each, 0.5, 100) for name, each in embeddings.items())

    def dimensions(self, sequences: DataFrame, settings: Block2vecSettings) -> DataFrame:
        """Sun et al.: each size of Block2vec's state, over 20 splits of 50/50."""
        from ufz_core.embeddings.block2vec import embed

        cases = []
        for size in _DIMENSIONS:
            sized = settings.model_copy(update={"dimensions": size})
            vectors = embed(sequences, settings=sized, seed=self.seed).table
            cases.append(self._splits(str(size), vectors, 0.5, 20))
        return pd.concat(cases)

    def rang(self, indices: DataFrame) -> DataFrame:
        """Zhang et al. 2019: each set of indices, over 30 splits of 30/70."""
        graph, morphology = indices.iloc[:, :GRAPH_INDICES], indices.iloc[:, GRAPH_INDICES:]
        cases = []
        for case, chosen in {"graph": graph, "morphology": morphology, "both": indices}.items():
            vectors = as_embedding(chosen.index, chosen.to_numpy())
            cases.append(self._splits(case, vectors, 0.3, 30, parts=list(chosen), **RANG_FOREST))
        return pd.concat(cases)

    def one_forest(
        self,
        embeddings: Vectors,
        parcels: DataFrame,
        folds: DataFrame,
        may_train: MayTrain | None = None,
    ) -> dict[str, DataFrame]:
        """Each method's predictions in the spatial folds, by one and the same forest."""
        spatial, forest = folds[folds.split == "spatial"], Forest(seed=self.seed)
        return {
            name: cross_predict(vectors, parcels, self.labels, spatial, forest, may_train).table
            for name, vectors in embeddings.items()
            if len(vectors)
        }

    def _splits(
        self, case: str, embedding: DataFrame, train_share: float, repeats: int, **options: Any
    ) -> DataFrame:
        options |= {"train_share": train_share, "repeats": self.repeats or repeats}
        return repeated_splits(case, embedding, self.labels, seed=self.seed, **options)


def _combinations(types: Vectors, size: int) -> list[Vectors]:
    trained = [(name, vectors) for name, vectors in types.items() if len(vectors)]
    return [dict(chosen) for chosen in combinations(trained, size)]
