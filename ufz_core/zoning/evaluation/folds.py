"""The folds under which every method is scored."""

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Series
from scipy.spatial import cKDTree

from ufz_core.errors import NoData, UfzError
from ufz_core.geometry import point_keys
from ufz_core.projection import centres_of

MIN_LABELS = 30
FOLDS = 5
TRAIN_ONLY = -1  # the fold of a parcel that is never held out
_CELL_M = 1_000
_MIN_CELLS = 4 * FOLDS
_REACH_M = 2_000


def make_folds(
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    *,
    train_share: float | None = None,
    seed: int = 0,
) -> DataFrame:
    """Each labelled parcel's fold under the `spatial` and the `random` split.

    Folds depend on where the labels are, never on what they say. With a `train_share`, the random
    split is a single hold-out.
    """
    if len(parcel_labels) < MIN_LABELS or parcel_labels.label.nunique() < 2:
        raise NoData(
            f"training needs {MIN_LABELS} labelled parcels of two classes or more, and there are "
            f"{len(parcel_labels)} of {parcel_labels.label.nunique()}"
        )
    centres = centres_of(parcels)[pd.Index(parcels.parcel_id).get_indexer(parcel_labels.parcel_id)]
    given = parcel_labels.fold
    spatial = _given(given, centres) if given.notna().any() else spatial_folds(centres, seed=seed)
    lot = np.random.default_rng(seed).permutation(len(parcel_labels))
    random = np.where(lot < train_share * len(lot), TRAIN_ONLY, 0) if train_share else lot % FOLDS
    ids = parcel_labels[["parcel_id"]]
    return pd.concat(
        [ids.assign(split="spatial", fold=spatial), ids.assign(split="random", fold=random)]
    )


def spatial_folds(points: ndarray, *, seed: int) -> ndarray:
    """Whole cells, dealt so that the folds are about equally large."""
    cell = spatial_cells(points)
    counts = np.bincount(cell)
    order = np.random.default_rng(seed).permutation(len(counts))
    fold_of, filled = np.zeros(len(counts), dtype=int), np.zeros(FOLDS)
    for next_cell in order[np.argsort(-counts[order], kind="stable")]:
        fold_of[next_cell] = filled.argmin()
        filled[filled.argmin()] += counts[next_cell]
    return fold_of[cell]


def spatial_cells(points: ndarray) -> ndarray:
    """Each point's cell of 1 km. Cells shrink until there are enough and none outweighs a fold."""
    for size_m in _CELL_M * 0.75 ** np.arange(30):
        cells = point_keys(np.floor(points / size_m))
        _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
        if len(counts) >= min(_MIN_CELLS, len(points)) and counts.max() <= len(points) / FOLDS:
            break
    return cell


def outside_buffer(centres: ndarray, held_out: ndarray, *, buffer_m: float) -> ndarray:
    """The parcels farther than the buffer from every held-out one."""
    return cKDTree(centres[held_out]).query(centres, distance_upper_bound=buffer_m)[0] > buffer_m


def near_labels(centres: ndarray, labelled: Series) -> ndarray:
    """Which parcels the scores speak for: those within 2 km of a label."""
    return ~outside_buffer(centres, labelled.to_numpy(), buffer_m=_REACH_M)


def _given(folds: Series, centres: ndarray) -> ndarray:
    """A parcel with no fold of its own joins that of the nearest."""
    fold, names = pd.factorize(folds, sort=True)
    if not 2 <= len(names) <= 20:
        raise UfzError(f"The fold_column under [labels] has {len(names)} folds. Give it 2 to 20.")
    _, nearest = cKDTree(centres[fold >= 0]).query(centres)
    return np.where(fold >= 0, fold, fold[fold >= 0][nearest])
