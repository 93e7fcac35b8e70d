"""The part of an extract that a city needs: the box around its boundary."""

from functools import lru_cache

import numpy as np

from ufz_core.projection import METRES_PER_DEGREE
from ufz_core.settings import BoundarySource
from ufz_core.sources.osm.extract import Box
from ufz_core.sources.osm.files import versions_of
from ufz_core.sources.outlines import read_outline

_MARGIN_M = 2_000  # as far beyond the study area as any step looks


def box_around(boundary: BoundarySource | None) -> Box | None:
    return _box(boundary, versions_of(boundary.path)) if boundary else None


@lru_cache(maxsize=1)
def _box(boundary: BoundarySource, _versions: object) -> Box:
    west, south, east, north = read_outline(boundary).table.total_bounds
    up = _MARGIN_M / METRES_PER_DEGREE
    across = up / np.cos(np.radians(max(abs(south), abs(north))))
    west, east = west - across, east + across
    if west < -180 or east > 180:  # the town lies at both edges of the extract
        west, east = -180, 180
    return float(west), float(south - up), float(east), float(north + up)
