"""The page's coordinates, and shapes packed for it."""

import base64
import zlib
from typing import NamedTuple, Self

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray

from ufz_core.geometry import POLYGON, in_threads, meets_box, parts_of, widened

_RADIUS_M = 6_378_137
_STEPS_A_METRE = 2
_MARGIN = 0.15  # of the map's size: how far its surroundings are drawn


class Sheet(NamedTuple):
    """Web Mercator, which backgrounds come in, scaled to metres in the city's middle.

    It runs east and south from the map's north-west corner.
    """

    bounds: ndarray  # in degrees
    radius: float

    @classmethod
    def around(cls, zones: GeoDataFrame) -> Self:
        bounds = zones.total_bounds
        return cls(bounds, _RADIUS_M * float(np.cos(np.radians(bounds[1::2].mean()))))

    def described(self) -> dict[str, float]:
        west, south, east, north = self.bounds.tolist()
        ((width, height),) = self._places(np.array([[east, south]])).tolist()
        return dict(west=west, north=north, radius=self.radius, width=width, height=height)

    def near(self, layer: GeoDataFrame) -> GeoDataFrame:
        """The rows in and around the map."""
        margin = _MARGIN * np.ptp(self.bounds.reshape(2, 2), axis=0).max()
        box = widened(self.bounds, margin)
        return layer[meets_box(shapely.bounds(layer.geometry.to_numpy()), box)]

    def pack(self, shapes: ndarray, dimension: int = POLYGON, *, within_m: float = 0.6) -> str:
        """Whole numbers for shapes.js: how many shapes and paths there are, the paths of each
        shape, the points of each path, and the steps from point to point."""
        parts, owner = parts_of(np.asarray(shapes, dtype=object), dimension)
        if dimension == POLYGON:
            parts, owner = _rings(parts, owner)
        degrees, path = shapely.get_coordinates(parts, return_index=True)
        points = self._places(degrees)
        if dimension and len(parts):  # as plain lines, so that a small shape never vanishes
            lines = shapely.linestrings(points, indices=path)
            simple = in_threads(
                shapely.simplify, lines, tolerance=within_m, preserve_topology=False
            )
            points, path = shapely.get_coordinates(simple, return_index=True)
        steps = np.diff((points * _STEPS_A_METRE).round(), axis=0, prepend=0)
        counts = np.bincount(owner, minlength=len(shapes)), np.bincount(path, minlength=len(parts))
        return packed(np.concatenate([[len(shapes), len(parts)], *counts, steps.ravel()]))

    def _places(self, degrees: ndarray) -> ndarray:
        east = (degrees[:, 0] - self.bounds[0] + 180) % 360 - 180
        south = _mercator(self.bounds[3]) - _mercator(degrees[:, 1])
        return self.radius * np.c_[np.radians(east), south]


def packed(numbers: ndarray) -> str:
    """Signs folded in and like bytes side by side, which halves what is left to compress."""
    whole = np.asarray(numbers).astype("<i4").ravel()
    planes = ((whole << 1) ^ (whole >> 31)).view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()


def _rings(polygons: ndarray, owner: ndarray) -> tuple[ndarray, ndarray]:
    """A polygon without holes stands for its one ring, which spares making that."""
    count = shapely.get_num_interior_rings(polygons) + 1
    rings = polygons.repeat(count)
    rings[(count > 1).repeat(count)] = shapely.get_rings(polygons[count > 1])
    return rings, owner.repeat(count)


def _mercator(latitudes: ndarray) -> ndarray:
    return np.arcsinh(np.tan(np.radians(latitudes)))
