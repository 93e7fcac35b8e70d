"""The model that comes with ufz: networks and boosted trees, trained on cities' official maps."""

from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.features.catalogue import CATALOGUE, TRAINED_LAYERS, keys_of
from ufz_core.features.describe import scaled
from ufz_core.threads import on_all_cores
from ufz_core.uses import FUNCTIONS
from ufz_core.zoning.models.network import Network
from ufz_core.zoning.models.trees import Trees

KEYS = keys_of(*TRAINED_LAYERS)
LAYER_OF = np.array([CATALOGUE[key].layer for key in KEYS])
# How much of a town's own mean is taken off each feature. Vendors differ tenfold in their POIs.
_CENTRING = np.where(np.isin(LAYER_OF, ["pois", "tenants"]), 0.5, 0.25).astype("f4")
_CHUNK = 20_000


@dataclass
class Trained:
    mean: ndarray
    spread: ndarray
    networks: list[Network]
    trees: Trees

    def scores(self, inputs: ndarray) -> ndarray:
        """The logit of each default function, from `model_inputs`."""

        def part(rows: ndarray) -> ndarray:
            standard = self.standard(rows)
            by_networks = np.mean([network.scores(standard) for network in self.networks], axis=0)
            return (
                by_networks + self.trees.scores(np.ascontiguousarray(rows.T), len(FUNCTIONS))
            ) / 2

        return np.concatenate(on_all_cores(part, np.array_split(inputs, len(inputs) // _CHUNK + 1)))

    def standard(self, inputs: ndarray) -> ndarray:
        return network_inputs(inputs, self.mean, self.spread)

    def save(self, file: Path) -> None:
        layers = {
            f"layer_{depth}": np.array(same, np.float16)
            for depth, same in enumerate(zip(*(n.layers for n in self.networks), strict=True))
        }
        own: dict[str, Any] = {"keys": KEYS, "mean": self.mean, "spread": self.spread}
        np.savez_compressed(file, allow_pickle=False, **own, **layers, **self.trees._asdict())

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Trained":
        with np.load(file) as arrays:
            if arrays["keys"].tolist() != KEYS:
                raise ValueError("The model was trained on other features. Run `make model`.")
            layers = [
                arrays[name].astype("f4") for name in sorted(arrays) if name.startswith("layer_")
            ]
            networks = [Network(list(own)) for own in zip(*layers, strict=True)]
            trees = Trees(*(arrays[name] for name in Trees._fields))
            return cls(arrays["mean"], arrays["spread"], networks, trees)


@cache
def packaged() -> Trained:
    with resources.files("ufz_core.zoning.models").joinpath("trained.npz").open("rb") as file:
        return Trained.load(file)


def model_inputs(features: DataFrame) -> ndarray:
    """The features that the model knows, scaled and drawn towards the mean of the built-up town."""
    in_town = (
        (features.street_length_near > 25) | (features.to_street.isna() & (features.to_poi < 100))
    ).to_numpy()
    inputs = scaled(features[KEYS]).to_numpy()
    return inputs - _CENTRING * (inputs[in_town] if in_town.any() else inputs).mean(axis=0)


def network_inputs(inputs: ndarray, mean: ndarray, spread: ndarray) -> ndarray:
    """Standardised, with zeros for the layers that are missing and a flag for each layer."""
    _, first = np.unique(Index(TRAINED_LAYERS).get_indexer(LAYER_OF), return_index=True)
    standard = ((inputs - mean) / spread).clip(-4, 4)
    return np.c_[np.nan_to_num(standard, copy=False), np.isnan(inputs[:, first])].astype(
        "f4", copy=False
    )
