"""Small maps side by side."""

import numpy as np
from geopandas import GeoDataFrame
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy import ndarray
from pandas import DataFrame, concat

from ufz_core.projection import to_metric
from ufz_core.report.colours import BLANK, Chosen, colours_of
from ufz_core.zoning.category_ratio import MIXED, NO_DATA

_INCHES, _PIXELS, _ACROSS = 7.2, 2_100, 4  # of the whole figure's width
_MIXED_TYPES, _OTHER_TYPES, _OTHER_INK = 8, "other mixed types", "#aab0b6"


def cluster_maps(parcels: GeoDataFrame, cuts: DataFrame) -> Figure:
    """One method's clusters at each k."""
    names = cuts.assign(panel="k = " + cuts.k.astype(str), name=cuts.cluster.astype(str))
    return _panels(parcels, names, colours_of(names.name), "cluster {}")


def class_maps(parcels: GeoDataFrame, classes: DataFrame, colours: Chosen | None = None) -> Figure:
    """A map for each `case`, of each parcel's `function`."""
    names = classes.assign(panel=classes.case, name=classes.function)
    return _panels(parcels, names, colours_of(names.name, colours), "{}")


def ratio_map(zones: GeoDataFrame, colours: Chosen | None = None) -> Figure:
    """Each parcel's function where it has a single one; beside that, the mixed zones' types."""
    known = zones[zones.kind != NO_DATA]
    types = known.zone_type[known.kind == MIXED]
    types = types.where(types.isin(types.value_counts().index[:_MIXED_TYPES]), _OTHER_TYPES)
    single = known.assign(
        panel="single functions", name=known.function.mask(known.kind == MIXED, MIXED)
    )
    mixed = known.assign(panel="mixed types", name=types).dropna(subset="name")
    names = concat([single, mixed])
    inks = colours_of(names.name, colours)
    if inks.pop(_OTHER_TYPES, None):
        inks[_OTHER_TYPES] = _OTHER_INK
    return _panels(zones, names, inks, "{}", blank="no data, or not mixed")


def _panels(
    parcels: GeoDataFrame,
    names: DataFrame,
    inks: dict[str, str],
    caption: str,
    blank: str = "no data",
) -> Figure:
    panels = names.groupby("panel", sort=False)
    across = min(len(panels), _ACROSS)
    down = -(-len(panels) // across)
    rows = _rasterised(parcels, _PIXELS // max(across, 2))
    key = [*map(caption.format, inks), blank]
    columns = int(np.clip(_INCHES / (0.6 + 0.07 * max(map(len, key))), 1, 6))
    key_inches = 0.15 + 0.2 * -(-len(key) // columns)
    height = down * (0.3 + _INCHES / across * min(rows.shape[0] / rows.shape[1], 1)) + key_inches
    figure = Figure(figsize=(_INCHES, height))
    frame = dict(left=0.01, right=0.99, bottom=key_inches / height, top=1 - 0.3 / height)
    grid = figure.add_gridspec(down, across, wspace=0.04, hspace=0.2, **frame)
    for at, (title, members) in enumerate(panels):
        fills = members.set_index("parcel_id").name.map(inks).reindex(parcels.parcel_id)
        palette = (255 * to_rgba_array(["white", *fills.fillna(BLANK)])).astype(np.uint8)
        axes = figure.add_subplot(grid[at])
        axes.imshow(palette[rows])
        axes.set_title(str(title), size=9, pad=3)
        axes.set_axis_off()
    patches = [Patch(color=ink) for ink in [*inks.values(), BLANK]]
    figure.legend(patches, key, loc="lower center", ncols=columns)
    return figure


def _rasterised(parcels: GeoDataFrame, pixels: int) -> ndarray:
    """Each pixel's parcel, counted from 1. One picture then serves every panel."""
    from rasterio.features import rasterize
    from rasterio.transform import from_origin

    metric = to_metric(parcels)
    west, south, east, north = metric.total_bounds
    step = max(east - west, north - south) / pixels
    shape = int((north - south) / step) + 1, int((east - west) / step) + 1
    numbered = zip(metric.geometry, range(1, len(metric) + 1), strict=True)
    return rasterize(numbered, shape, transform=from_origin(west, north, step, step), dtype="int32")
