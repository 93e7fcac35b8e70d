"""Land cover and buildings, from polygons or a raster."""

import typing
from typing import Any

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.settings import CoverClass, CoverSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas, read_classified
from ufz_core.sources.classes import classify
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw

# The numbers are ESA WorldCover's codes.
_ALSO_KNOWN_AS = {
    "building": "buildings 50",
    "built_up": "",
    "water": "river lake 80",
    "trees": "tree forest wood 10 95",
    "grass": "shrub shrubs grassland meadow 20 30 40 90 100",
    "bare": "sand barren 60 70",
    "impervious": "paved road",
}
COVER_CLASSES = {c: [c, *_ALSO_KNOWN_AS[c].split()] for c in typing.get_args(CoverClass)}


def read_land_cover(
    source: CoverSource, boundary: GeoDataFrame, *, labelled_by_osm: bool = False
) -> Layer:
    """One row a polygon of a cover class; buildings have their kind and height where known."""
    account = Account()
    if is_osm(source.path):
        raws = osm.land_cover(source.path, account, labelled=labelled_by_osm)
    else:
        raws = read_classified(source, boundary, account)
    return as_areas([_cover(raw, source) for raw in raws], account, source, "land cover")


def _cover(raw: Raw, source: CoverSource) -> GeoDataFrame:
    fix = "Name it with column under [land_cover] in city.toml"
    cells = raw.need("class", columns.COVER_CLASS, source.column, fix=fix)
    classes: Any = source.classes or COVER_CLASSES
    cover = classify(cells, classes, file=raw.name, section="land_cover")
    codes = values.code(cells).dropna()
    if not source.classes and (codes.str.isdigit() & cover.isna() & (codes != "0")).any():
        raise UfzError(
            f"{raw.name}: its codes ({', '.join(codes.unique()[:20])}) are not WorldCover's. "
            "Map them under [land_cover.classes] in city.toml."
        )
    kind, height = (
        raw.find("building kind", ["building"]),
        raw.find("height", ["height", "heightm"]),
    )
    rows = DataFrame({"cover": cover})
    rows["kind"] = Series(dtype="str") if kind is None else values.code(kind)
    rows["height_m"] = np.nan if height is None else values.numbers(height)
    rows = raw.account.drop(rows, cover.isna(), "a class that is not listed")
    return locate(raw, source, rows)
