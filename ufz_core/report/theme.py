"""A table's column as classes with colours, which figures and GIS files share."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.report.colours import RAMP, Chosen, colours_of

_MAIN_COLUMNS = "function predicted cluster label cover road_class activity category_1".split()
_MAX_CLASSES = 100


class Theme(NamedTuple):
    classes: Series  # each row's, or none
    colours: dict[str, str]  # in the legend's order


def main_column(table: DataFrame) -> str | None:
    return next((column for column in _MAIN_COLUMNS if column in table), None)


def is_measure(cells: Series) -> bool:
    """Whole numbers name classes, such as clusters, unless there are too many of them."""
    many = pd.api.types.is_integer_dtype(cells) and cells.nunique() > _MAX_CLASSES
    return many or pd.api.types.is_float_dtype(cells)


def require_column(table: DataFrame, column: str | None) -> str:
    """The column to show: that which is named, or else the table's main one."""
    plain = [name for name in table if name != "geometry" and table[name].dtype != object]
    if (column := column or main_column(table)) not in plain:
        raise UfzError(f"Choose what to show with --column, one of: {', '.join(plain)}.")
    return str(column)


def theme_of(cells: Series, chosen: Chosen | None = None) -> Theme:
    if is_measure(cells):
        return _graded(cells.astype(float))
    classes = cells.astype("str")
    if classes.nunique() > _MAX_CLASSES:
        raise UfzError(
            f"{cells.name} has {classes.nunique():,} different values, and a legend holds "
            f"{_MAX_CLASSES}. Choose another --column."
        )
    return Theme(classes, colours_of(classes.dropna(), chosen))


def _graded(numbers: Series) -> Theme:
    """Equal steps for shares, so that maps can be compared, and quantiles for other numbers."""
    known, edges = numbers[np.isfinite(numbers)], np.linspace(0, 1, len(RAMP) + 1)
    if not known.between(0, 1 + 1e-6).all():
        edges = np.unique([float(f"{edge:.3g}") for edge in known.quantile(edges)])
    edges = np.resize(edges, max(len(edges), 2))
    names = np.array([f"{low:,.10g} to {high:,.10g}" for low, high in pairwise(edges)])
    classes = Series(names[np.searchsorted(edges[1:-1], numbers)], numbers.index, "str")
    steps = np.linspace(0, len(RAMP) - 1, len(names)).round().astype(int)
    colours = {str(name): RAMP[step] for name, step in zip(names, steps, strict=True)}
    return Theme(classes.where(np.isfinite(numbers)), colours)
