"""The map as a still picture."""

import io
import warnings

import numpy as np
import shapely
from geopandas import GeoDataFrame
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.path import Path

from ufz_core.geometry import POLYGON, parts_of, to_metric
from ufz_core.report.colours import colours_of


def thumbnail(parcels: GeoDataFrame, *, inches: float = 6) -> bytes:
    """A small PNG of parcels, coloured by `function` where they have one."""
    figure = Figure(figsize=(inches, inches), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    axes.set_axis_off()
    fills = np.full(len(parcels), "#8aa1b4")
    if "function" in parcels:
        colours = colours_of(parcels.function)
        fills = parcels.function.map(colours).to_numpy()
        legend = figure.legend(
            [Patch(color=c) for c in colours.values()], list(colours), loc="outside lower center",
            ncols=3, frameon=False, fontsize=8,
        )  # fmt: skip
        for text in legend.get_texts():
            text.set_parse_math(False)
    axes.add_collection(polygons(to_metric(parcels).geometry.to_numpy(), fills))
    axes.autoscale_view()
    png = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of glyphs that no installed font has
        figure.savefig(png, format="png", dpi=100)
    return png.getvalue()


def polygons(shapes: np.ndarray, fills: np.ndarray) -> PathCollection:
    parts, owner = parts_of(shapely.orient_polygons(shapes), POLYGON)
    _, points, (rings, firsts) = shapely.to_ragged_array(parts)
    codes = np.full(len(points), Path.LINETO)
    codes[rings[:-1]] = Path.MOVETO
    cuts = rings[firsts[1:-1]]
    paths = list(map(Path, np.split(points, cuts), np.split(codes, cuts)))
    return PathCollection(paths, facecolors=fills[owner], linewidths=0)
