"""Measuring the surroundings of points, at a cost in step with their number."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import Index, Series
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core.features.catalogue import SIGMAS_M
from ufz_core.geometry import middles
from ufz_core.parcels.contents import parcel_of
from ufz_core.projection import near_extent, project, to_metric

Columns = dict[str, ndarray]  # by feature key
FAR_M = 2_000.0  # any greater distance counts as this
_REACH = np.arange(-2, 3)  # the cells, one σ wide, that a kernel covers
_PARCEL_GAP_M = 1e6  # an extra coordinate that keeps parcels' points away from each other


class Survey:
    """Points to describe: the middles of the plots, unless others are given."""

    def __init__(
        self, parcels: GeoDataFrame, plots: GeoDataFrame, points: GeoDataFrame | None = None
    ) -> None:
        self.parcels = to_metric(parcels)
        plots = project(plots, self.parcels.crs)
        self.plots, self.plot_area = middles(plots.geometry.to_numpy()), plots.area.to_numpy()
        self.plot_parcel = Index(parcels.parcel_id).get_indexer(plots.parcel_id)
        self.points, self.parcel = self.plots, self.plot_parcel
        if points is not None:
            self.points = points.geometry.to_crs(self.parcels.crs).to_numpy()
            self.parcel = parcel_of(self.points, self.parcels, within_m=None)
        self.xy = shapely.get_coordinates(self.points)
        self._kernels: dict[str, _Kernel] = {}

    def local(self, layer: GeoDataFrame) -> GeoDataFrame:
        """The rows of a layer that matter here, in metres."""
        return near_extent(layer, self.parcels)

    def distance_to(self, xy: ndarray, parcel: ndarray | None = None) -> ndarray:
        """To the nearest of some points or, given their parcels, to that in the same parcel."""
        own = self.xy
        if parcel is not None:
            xy, own = np.c_[xy, parcel * _PARCEL_GAP_M], np.c_[own, self.parcel * _PARCEL_GAP_M]
        tree = cKDTree(xy, balanced_tree=False)
        return tree.query(own, distance_upper_bound=FAR_M, workers=-1)[0].clip(max=FAR_M)

    def per_m2(
        self, scale: str, xy: ndarray, amounts: ndarray | csr_array, parcel: ndarray | None = None
    ) -> ndarray:
        """The density of each column of amounts: in a point's parcel, or by a Gaussian kernel."""
        if scale == "parcel":
            assert parcel is not None
            shape = len(self.parcels), len(parcel)
            sums = _dense(tally(parcel, np.arange(len(parcel)), shape) @ amounts)
            return (sums / self.parcel_area[:, None])[self.parcel]
        if scale not in self._kernels:
            self._kernels[scale] = _Kernel(self.xy, SIGMAS_M[scale])
        return self._kernels[scale].per_m2(xy, amounts)

    def land_shares(self, scale: str, kind: ndarray, kinds: int) -> ndarray:
        """The share of the plots' land that is of each kind, given each plot's; -1 is of none."""
        areas = one_hot(kind % (kinds + 1), kinds + 1, self.plot_area)
        sums = self.per_m2(scale, shapely.get_coordinates(self.plots), areas, self.plot_parcel)
        return sums[:, :-1] / sums.sum(axis=1, keepdims=True).clip(1e-3)

    @cached_property
    def parcel_area(self) -> ndarray:
        return self.parcels.area.to_numpy()


class _Kernel:
    """Sources are spread onto a grid, of which only the cells near a target exist."""

    def __init__(self, targets: ndarray, sigma_m: float) -> None:
        self.sigma_m, place = sigma_m, targets / sigma_m
        nearest = place.round().astype(np.int64)
        occupied, cell = np.unique(_cell_keys(nearest), return_inverse=True)
        offsets = _cell_keys(
            np.stack(np.meshgrid(_REACH, _REACH, indexing="ij"), -1).reshape(-1, 2)
        )
        self.cells, covered = np.unique(occupied[:, None] + offsets, return_inverse=True)
        along = np.exp(
            -(((nearest - place).astype("f4")[..., None] + _REACH.astype("f4")) ** 2) / 2
        )
        weights = (along[:, 0, :, None] * along[:, 1, None, :]).ravel() / (2 * np.pi * sigma_m**2)
        columns = covered.reshape(-1, len(offsets)).astype(np.int32)[cell].ravel()
        rows = np.arange(len(targets) + 1) * len(offsets)
        self.matrix = csr_array((weights, columns, rows), (len(targets), len(self.cells)))

    def per_m2(self, sources: ndarray, amounts: ndarray | csr_array) -> ndarray:
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        low, rest = np.divmod(sources / self.sigma_m, 1)
        keys = _cell_keys(low.astype(np.int64))[:, None] + _cell_keys(corners)
        weights = np.where(corners, rest[:, None], 1 - rest[:, None]).prod(axis=2)
        cell = np.searchsorted(self.cells, keys).clip(max=len(self.cells) - 1)
        cell[self.cells[cell] != keys] = -1
        source, shape = np.arange(len(sources)).repeat(4), (len(self.cells), len(sources))
        spread = tally(cell.ravel(), source, shape, weights.ravel())
        return self.matrix @ _dense(spread @ amounts).astype("f4")


def tally(
    rows: ndarray, columns: ndarray, shape: tuple[int, int], weights: ndarray | float = 1.0
) -> csr_array:
    """The summed weights of each cell. A row or column of -1 counts nowhere."""
    known = (rows >= 0) & (columns >= 0)
    weights = np.broadcast_to(weights, len(rows))[known]
    return csr_array((weights, (rows[known], columns[known])), shape)


def one_hot(kind: ndarray, kinds: int, weights: ndarray | float = 1.0) -> csr_array:
    """A row for each item, with its weight in the column of its kind."""
    return tally(np.arange(len(kind)), kind, (len(kind), kinds), weights)


def band_of(values: ndarray | Series, bands: Mapping[str, Any]) -> ndarray:
    """The position of each value's band, given the bands' lower limits."""
    return np.digitize(values, list(bands.values())[1:])


def named(key: str, names: Iterable[str], values: ndarray) -> Columns:
    """The columns of `values`, under `key` with each name in place of its `{}`."""
    return dict(zip(map(key.format, names), values.T, strict=True))


def _cell_keys(cells: ndarray) -> ndarray:
    return cells[:, 0] * 2**31 + cells[:, 1]


def _dense(matrix: ndarray | csr_array) -> ndarray:
    return matrix.toarray() if isinstance(matrix, csr_array) else matrix
