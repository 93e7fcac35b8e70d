"""Square cells, which stand in for stations where trips have none."""

import numpy as np
from pandas import Series

from ufz_core.projection import METRES_PER_DEGREE
from ufz_core.sources import values

CELL_M = 200
_DEGREES = CELL_M / METRES_PER_DEGREE
_PREFIX = "dockless:"


def cell_ids(x: Series, y: Series) -> Series:
    """The cell of each longitude and latitude, as a `station_id`."""
    row = (y + 90) // _DEGREES
    column = (x + 180) * np.cos(np.radians(row * _DEGREES - 90)) // _DEGREES
    numbers = (row * 1_000_000 + column).astype("int64")
    return values.per_distinct(numbers, lambda distinct: _PREFIX + distinct.astype("str"))


def is_cell(station_ids: Series) -> Series:
    return station_ids.str.startswith(_PREFIX)
