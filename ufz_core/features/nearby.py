"""Measuring over a parcel's land and surroundings, at a cost in step with the city's size."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy import ndarray
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core.geometry import point_keys

_SAMPLES = 80
_PLASTIC = 1.324717957244746  # its powers spread points evenly over a square (Roberts 2018)
_APART_M = 1e6


class Land:
    """Each parcel's land as evenly spread points."""

    def __init__(self, parcels: ndarray) -> None:
        spread = (0.5 + np.arange(_SAMPLES)[:, None] / _PLASTIC ** np.array([1, 2])) % 1
        low, high = np.split(shapely.bounds(parcels)[:, None], 2, axis=2)
        points = low + spread * (high - low)
        shapely.prepare(parcels)
        inside = shapely.contains_xy(parcels[:, None], points[..., 0], points[..., 1])
        self.points, self.parcel, self.parcels = points[inside], inside.nonzero()[0], len(parcels)

    def nearest(self, points: ndarray, parcel: ndarray) -> tuple[ndarray, ndarray]:
        """For each sample, the distance to the nearest of its own parcel's points, and which."""
        tree = cKDTree(np.c_[points, parcel * _APART_M])
        samples = np.c_[self.points, self.parcel * _APART_M]
        distance, found = tree.query(samples, distance_upper_bound=_APART_M / 2, workers=-1)
        return distance, found % len(points)

    def shares(self, kind: ndarray, kinds: int) -> ndarray:
        """The share of each parcel's samples that are of each kind; -1 is of none."""
        samples = np.bincount(self.parcel, minlength=self.parcels).clip(1)
        return tally(self.parcel, kind, (self.parcels, kinds)).toarray() / samples[:, None]


def tally(
    rows: ndarray, columns: ndarray, shape: tuple[int, int], weights: ndarray | float = 1.0
) -> csr_array:
    """The summed weights of each cell. A row or column of -1 counts nowhere."""
    known = (rows >= 0) & (columns >= 0)
    weights = np.broadcast_to(weights, len(rows))[known]
    return csr_array((weights, (rows[known], columns[known])), shape)


def bands(values: ndarray, limits: Sequence[float], unit: str = "") -> tuple[ndarray, list[str]]:
    """Each value's band, and the bands' names."""
    between = [f"{low:g} to {high:g}{unit}" for low, high in pairwise(limits)]
    names = [f"under {limits[0]:g}{unit}", *between, f"over {limits[-1]:g}{unit}"]
    return np.digitize(values, limits), names


def gaussian_sums(targets: ndarray, sources: ndarray, amounts: ndarray, sigma_m: float) -> ndarray:
    """For each target, the sources' amounts weighted by exp(-distance² ÷ 2σ²).

    Sources are pooled in cells of σ ÷ 2 first, so a target meets at most about 80 of them.
    """
    size = sigma_m / 2
    cells, cell = np.unique(point_keys(np.floor(sources / size)), return_inverse=True)
    pooling = tally(cell, np.arange(len(cell)), (len(cells), len(cell)))
    centres = pooling @ sources / pooling.sum(axis=1)[:, None]
    pairs = cKDTree(targets).sparse_distance_matrix(
        cKDTree(centres), 2.5 * sigma_m, output_type="ndarray"
    )
    weights = np.exp(-((pairs["v"] / sigma_m) ** 2) / 2)
    kernel = tally(pairs["i"], pairs["j"], (len(targets), len(cells)), weights)
    return kernel @ (pooling @ amounts)


def neighbour_means(centres: ndarray, values: ndarray, count: int) -> ndarray:
    """The mean of `values` over each parcel's nearest others."""
    count = min(count, len(centres) - 1)
    _, others = cKDTree(centres).query(centres, range(2, max(count, 1) + 2))
    return values[np.minimum(others, len(centres) - 1)].mean(axis=1)
