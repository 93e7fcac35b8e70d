"""A layer as a still picture. Nothing is drawn over the map."""

from typing import Any

import numpy as np
import shapely
from geopandas import GeoDataFrame
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from numpy import ndarray
from pandas import Series

from ufz_core.errors import UfzError
from ufz_core.geometry import LINE, POINT, POLYGON, parts_of, widened
from ufz_core.projection import to_metric
from ufz_core.report import margins
from ufz_core.report.bearings import Bearings
from ufz_core.report.colours import BLANK, ROAD, WATER, Chosen, colours_of
from ufz_core.report.drawing import styled
from ufz_core.report.theme import Theme, main_column, theme_of

_PLAIN, _NO_VALUE = "#8aa1b4", "no value"
_GAP = 0.08  # inches
_LEAST_MAP = 0.8


def sketch(
    layer: GeoDataFrame,
    *,
    column: str | None = None,
    colours: Chosen | None = None,
    title: str = "",
    credit: str = "",
    inches: float = 6,
    height: float | None = None,
    around: Bearings | None = None,
) -> Figure:
    """The layer coloured by `column`, by default `function`, with a legend, a scale and north.

    The figure is `inches` wide and, without a `height`, as high as the map needs.
    """
    layer, column = to_metric(layer), column or main_column(layer)
    classes, fills = _fills(layer, column, colours)
    with styled("".join([title, credit, column or "", *fills])):
        figure, width = Figure(figsize=(inches, inches)), inches - 2 * _GAP
        below: list[Any] = [margins.add_text(figure, credit, width=width, points=6)] * bool(credit)
        if column:
            heading = column.replace("_", " ")
            sized = column == "function" and "area_m2" in layer
            entries = _entries(fills, layer.area_m2.groupby(classes).sum() if sized else None)
            below.append(margins.add_legend(figure, entries, title=heading, width=width))
        above = [margins.add_text(figure, title, width=width, points=11)] * bool(title)
        axes = _lay_out(figure, layer.total_bounds, below, above, height)
        for name, fill in fills.items():
            _draw(axes, layer.geometry[classes == name].to_numpy(), fill)
        if around:
            _draw(axes, around.water, {"facecolor": WATER, "zorder": 0})
            axes.add_collection(_lines(around.roads, ROAD, 0.4), autolim=False)
        margins.add_scale_bar(axes)
        margins.add_north_arrow(axes, layer.crs)
    return figure


def _fills(
    layer: GeoDataFrame, column: str | None, chosen: Chosen | None
) -> tuple[Series, dict[str, dict[str, Any]]]:
    """Each row's class, and how each class is filled."""
    if column is None:
        return Series("", layer.index), {"": {"facecolor": _PLAIN}}
    theme = theme_of(layer[column], chosen)
    fills = {name: {"facecolor": colour} for name, colour in theme.colours.items()}
    fills = _striped(theme, chosen) if column == "mixed_type" else fills
    if theme.classes.isna().any():
        fills[_NO_VALUE] = {"facecolor": BLANK}
    return theme.classes.fillna(_NO_VALUE), fills


def _striped(types: Theme, chosen: Chosen | None) -> dict[str, dict[str, Any]]:
    """A mixed type has its main function's colour, with stripes in that of its second."""
    parts = {name: name.split("–", 1) for name in types.colours}
    colours = colours_of((part for own in parts.values() for part in own), chosen)
    return {
        name: {"facecolor": colours[main]}
        | ({"edgecolor": colours[second[0]], "hatch": "//////"} if second else {})
        for name, (main, *second) in sorted(
            parts.items(), key=lambda item: [list(colours).index(part) for part in item[1]]
        )
    }


def _entries(fills: dict[str, dict[str, Any]], m2: Series | None) -> dict[str, Patch]:
    return {
        name if m2 is None else f"{name}, {m2[name] / 1e6:,.2f} km²": Patch(linewidth=0, **fill)
        for name, fill in fills.items()
    }


def _lay_out(
    figure: Figure, bounds: ndarray, below: list[Any], above: list[Any], height: float | None
) -> Axes:
    """Stack the margins from the bottom up, and give the map all that they leave."""
    (west, south, east, north), width = widened(bounds, 1), figure.get_figwidth()
    sizes = {artist: margins.inches_of(artist) for artist in below + above}
    taken = sum(size[1] + _GAP for size in sizes.values()) + margins.SCALE_INCHES + 2 * _GAP
    shape = np.clip((north - south) / (east - west), 0.4, 1.1)
    room = height - taken if height else max(shape * (width - 2 * _GAP), _LEAST_MAP)
    if room < _LEAST_MAP or any(size[0] > width - _GAP for size in sizes.values()):
        raise UfzError("The legend and the text do not fit beside the map. Choose a larger size.")
    figure.set_figheight(height := room + taken)
    y = _GAP
    for artist in [*below, None, *above]:
        if artist is None:
            y += margins.SCALE_INCHES
            box = (_GAP / width, y / height, 1 - 2 * _GAP / width, room / height)
        elif artist in figure.legends:
            artist.set_bbox_to_anchor((_GAP, y), figure.dpi_scale_trans)
        else:
            artist.set_position((_GAP, y))
        y += _GAP + (sizes[artist][1] if artist else room)
    axes = figure.add_axes(box, aspect="equal", xlim=(west, east), ylim=(south, north))
    axes.set_axis_off()
    return axes


def _draw(axes: Axes, shapes: ndarray, fill: dict[str, Any]) -> None:
    """All polygons are one path, which draws far faster than one for each."""
    if len(polygons := parts_of(shapely.orient_polygons(shapes), POLYGON)[0]):
        _, points, (rings, _) = shapely.to_ragged_array(polygons)
        codes = np.full(len(points), Path.LINETO)
        codes[rings[:-1]] = Path.MOVETO
        axes.add_artist(PathPatch(Path(points, codes), linewidth=0, **fill))
    if len(lines := parts_of(shapes, LINE)[0]):
        axes.add_collection(_lines(lines, fill["facecolor"], 0.5), autolim=False)
    if len(points := shapely.get_coordinates(parts_of(shapes, POINT)[0])):
        axes.scatter(points[:, 0], points[:, 1], s=2, color=fill["facecolor"], linewidths=0)


def _lines(lines: ndarray, colour: str, width: float) -> LineCollection:
    paths = [shapely.get_coordinates(line) for line in lines]
    return LineCollection(paths, colors=colour, linewidths=width)
