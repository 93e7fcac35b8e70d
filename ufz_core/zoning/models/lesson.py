"""What one city's labels taught, as plain arrays that another city can use."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame
from scipy.special import softmax

from ufz_core.errors import UfzError
from ufz_core.features.describe import standardised
from ufz_core.uses import FUNCTIONS
from ufz_core.zoning.models.network import Network, selection_bias

_ABROAD = 0.5  # the weight of a lesson in a city that it was not learnt in
_ARRAYS = ("translation", "hidden", "output")


@dataclass
class Lesson:
    classes: list[str]
    keys: list[str]  # the features that the network reads, followed by the default functions
    translation: ndarray  # how each default function divides among the classes
    network: Network  # what to add to the logits

    def apply(self, inputs: DataFrame, prior: DataFrame) -> DataFrame:
        """Probabilities in another city. How common each class was does not carry over."""
        added = self.network.scores(network_inputs(inputs[self.keys], prior))
        expected = prior.to_numpy() @ self.translation
        scores = np.log(expected) + _ABROAD * added
        scores += selection_bias(scores, expected, np.ones(len(scores)))
        return DataFrame(softmax(scores, axis=1), prior.index, self.classes)

    def as_table(self) -> DataFrame:
        """One row for each row of each array."""
        names = [FUNCTIONS, [*self.keys, *FUNCTIONS, "bias"], None]
        arrays = zip(_ARRAYS, [self.translation, *self.network.layers], names, strict=True)
        rows = [DataFrame({"array": name, "name": of, "vector": list(a)}) for name, a, of in arrays]
        return pd.concat([*rows, DataFrame({"array": "classes", "name": self.classes})])

    @classmethod
    def from_table(cls, table: DataFrame) -> "Lesson":
        rows = dict(iter(table.groupby("array")))
        translation, *layers = (np.stack(rows[name].vector.to_numpy()) for name in _ARRAYS)
        keys = rows["hidden"].name.tolist()[: -len(FUNCTIONS) - 1]
        return cls(rows["classes"].name.tolist(), keys, translation, Network(layers))

    def save(self, file: Path) -> None:
        arrays = dict(zip(_ARRAYS, [self.translation, *self.network.layers], strict=True))
        with file.open("wb") as opened:  # given a name, NumPy would add .npz to it
            np.savez_compressed(
                opened, allow_pickle=False, classes=self.classes, keys=self.keys, **arrays
            )

    @classmethod
    def load(cls, file: Path) -> "Lesson":
        try:
            with np.load(file) as arrays:
                translation, *layers = (arrays[name] for name in _ARRAYS)
                return cls(
                    arrays["classes"].tolist(),
                    arrays["keys"].tolist(),
                    translation,
                    Network(layers),
                )
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise UfzError(
                f"{file} is no model of ufz's ({error}). `ufz export CITY model.npz` writes one."
            ) from None


def network_inputs(inputs: DataFrame, prior: DataFrame) -> ndarray:
    return np.c_[inputs.to_numpy(), 2 * prior.to_numpy()].astype("f4", copy=False)


def with_lessons(features: DataFrame, prior: DataFrame, lessons: Sequence[Lesson]) -> DataFrame:
    """The mean of what the lessons say, with classes that differ only by case as one."""
    inputs = standardised(features)
    said = pd.concat([lesson.apply(inputs, prior) for lesson in lessons], axis=1)
    spelling = {name.casefold(): name for name in reversed(said.columns)}
    return said.T.groupby(lambda name: spelling[name.casefold()], sort=False).sum().T / len(lessons)
