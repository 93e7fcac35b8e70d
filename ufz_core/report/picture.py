"""The map as a still picture."""

import textwrap

import numpy as np
import shapely
from geopandas import GeoDataFrame
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.path import Path
from numpy import ndarray

from ufz_core.geometry import POLYGON, parts_of, to_metric
from ufz_core.report.bearings import bearings
from ufz_core.report.colours import INK, ROAD, WATER, colours_of


def sketch(parcels: GeoDataFrame, *, inches: float = 6) -> Figure:
    """Parcels, coloured by `function` where they have one."""
    parcels = to_metric(parcels)
    west, south, east, north = parcels.total_bounds
    height = inches * np.clip((north - south) / (east - west), 0.45, 1.2) + 1
    figure = Figure(figsize=(inches, height))
    axes = figure.add_axes((0.02, 0.7 / height, 0.96, 1 - 1.2 / height), aspect="equal")
    axes.set(xlim=(west, east), ylim=(south, north))
    axes.set_axis_off()
    fills = np.full(len(parcels), "#8aa1b4")
    if "function" in parcels:
        colours, areas = colours_of(parcels.function), parcels.groupby("function").area_m2.sum()
        fills = parcels.function.map(colours).to_numpy()
        figure.legend(
            [Patch(color=colour) for colour in colours.values()],
            [f"{name}, {areas[name] / 1e6:,.2f} km²" for name in colours],
            loc="center", bbox_to_anchor=(0.5, 0.45 / height), ncols=int(inches // 2),
        )  # fmt: skip
    axes.add_collection(_polygons(parcels.geometry.to_numpy(), fills), autolim=False)
    return figure


def printed(
    zones: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame, *, title: str, credit: str
) -> Figure:
    """The map with its bearings, title, scale and credits."""
    zones = to_metric(zones)
    figure, (water, lines) = sketch(zones, inches=9), bearings(zones, land_cover, roads)
    (axes,) = figure.axes
    if len(water):
        axes.add_collection(_polygons(water, np.full(len(water), WATER)), False).set_zorder(0)
    paths = [shapely.get_coordinates(line) for line in lines]
    axes.add_collection(LineCollection(paths, colors=ROAD, linewidths=0.6), autolim=False)
    _scale_bar(axes)
    figure.suptitle(title, x=0.02, y=0.99, ha="left", size=16)
    figure.text(0.02, 0.005, textwrap.shorten(credit, 180), size=7, va="bottom")
    return figure


def _scale_bar(axes: Axes) -> None:
    (west, east), (south, north) = axes.get_xlim(), axes.get_ylim()
    power = 10 ** np.floor(np.log10((east - west) / 5))
    metres = max(step * power for step in (1, 2, 5) if step * power <= (east - west) / 5)
    x, y = west + (east - west) / 50, south + (north - south) / 50
    axes.plot([x, x + metres], [y, y], color=INK, linewidth=2.5, solid_capstyle="butt")
    name = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    axes.annotate(name, (x, y), (0, 5), textcoords="offset points")


def _polygons(shapes: ndarray, fills: ndarray) -> PathCollection:
    """One path for each colour, which draws far faster than one for each shape."""
    parts, owner = parts_of(shapely.orient_polygons(shapes), POLYGON)
    colours, paths = np.unique(fills), []
    for colour in colours:
        _, points, (rings, _) = shapely.to_ragged_array(parts[fills[owner] == colour])
        codes = np.full(len(points), Path.LINETO)
        codes[rings[:-1]] = Path.MOVETO
        paths.append(Path(points, codes))
    return PathCollection(paths, facecolors=colours, linewidths=0)
