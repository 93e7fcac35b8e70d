"""Land cover and buildings, from polygons or a raster."""

import typing
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.geometry import valid_polygons
from ufz_core.projection import WGS84
from ufz_core.settings import BuildingSource, CoverClass, CoverSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas, read_classified
from ufz_core.sources.buildings import heights, read_buildings
from ufz_core.sources.classes import classify
from ufz_core.sources.formats.raster import Patches
from ufz_core.sources.locate import locate, require_overlap
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw
from ufz_core.sources.water import drained

_ALSO_KNOWN_AS = {
    "building": "buildings",
    "built_up": "built-up built urban",
    "water": "river lake",
    "trees": "tree forest wood",
    "grass": "shrub shrubs grassland meadow",
    "bare": "sand barren",
    "impervious": "paved road",
}
COVER_CLASSES = {c: [c, *_ALSO_KNOWN_AS[c].split()] for c in typing.get_args(CoverClass)}

# Products use the same numbers for different things, so numbers alone never choose a legend.
_LEGENDS = {
    "worldcover": dict(
        built_up="50", water="80", trees="10 95", grass="20 30 40 90 100", bare="60 70"
    ),
    "globeland": dict(
        built_up="80", water="60 255", trees="20", grass="10 30 40 50 70", bare="90 100"
    ),
}
_WORLDCOVER_COLOURS = {10: (0, 100, 0), 50: (250, 0, 0), 80: (0, 100, 200)}


def read_land_cover(
    source: CoverSource | None,
    boundary: GeoDataFrame,
    buildings: BuildingSource | None = None,
    *,
    labelled_by_osm: bool = False,
) -> Layer:
    """One row a polygon of a cover class; buildings have their kind and height where known.

    The footprints of `buildings` replace those of `source`. Either may be absent.
    """
    account, parts = Account(), []
    if source:
        parts.append(_read(source, boundary, account, labelled_by_osm))
    if buildings:
        reason = "replaced by the buildings file"
        parts = [account.drop(p, p.cover == "building", reason, harmless=True) for p in parts]
        parts.append(read_buildings(buildings, boundary, account))
    table = pd.concat(parts, ignore_index=True)
    streets = GeoDataFrame(geometry=[], crs=WGS84)
    if source and is_osm(source.path):
        streets = osm.streets(source)
    return Layer(_without_false_water(table, streets, boundary, account), account)


def _read(
    source: CoverSource, boundary: GeoDataFrame, account: Account, labelled_by_osm: bool
) -> GeoDataFrame:
    if is_osm(source.path):
        raws = osm.land_cover(source, account, labelled=labelled_by_osm)
    else:
        raws = read_classified(source, boundary, account)
    layer = as_areas([_cover(raw, source) for raw in raws], account, source, "land cover")
    if len(layer.table):
        require_overlap(layer, boundary)
    return layer.table


def _cover(raw: Raw, source: CoverSource) -> GeoDataFrame:
    fix = "Name it with column under [land_cover] in city.toml, or give footprints as buildings"
    cells = raw.need("class", columns.COVER_CLASS, source.column, fix=fix)
    classes: typing.Any = source.classes or _legend(raw, cells)
    cover = classify(cells, classes, file=raw.name, section="land_cover")
    if isinstance(raw, Patches):  # cells run together, whatever their class is called
        cover = cover.replace("building", "built_up")
    kind = raw.find("building kind", ["building"])
    rows = DataFrame({"cover": cover})
    rows["kind"] = Series(dtype="str") if kind is None else values.code(kind)
    rows["height_m"] = heights(raw)
    reason = "a class that is not listed"
    remedy = "Map them under [land_cover.classes] in city.toml, or give footprints as buildings"
    raw.account.hint(reason, cells[cover.isna()], remedy)
    rows = raw.account.drop(rows, cover.isna(), reason, harmless=bool(source.classes))
    return locate(raw, source, rows)


def _legend(raw: Raw, cells: Series) -> Mapping[str, Sequence[str]]:
    """The classes by their names, or by the codes of the product that the file says it is."""
    found = set(values.code(cells).dropna()) - {"0"}
    codes = sorted(filter(str.isdigit, found), key=int)
    if not codes:
        return COVER_CLASSES
    about = Path(raw.name).name
    if isinstance(raw, Patches):
        about += raw.about
        if _WORLDCOVER_COLOURS.items() <= raw.colours.items():
            about += "worldcover"
    for product, legend in _LEGENDS.items():
        if product in columns.key(about) and found <= set(" ".join(legend.values()).split()):
            raw.account.remarks.append(f"{Path(raw.name).name} has the legend of {product}")
            return {cover: listed.split() for cover, listed in legend.items()}
    raise UfzError(
        f"{raw.name} does not say what its codes mean ({', '.join(codes[:20])}). Give its legend "
        "under [land_cover.classes] in city.toml, like water = [80] and built_up = [50]."
    )


def _without_false_water(
    table: GeoDataFrame, streets: GeoDataFrame, boundary: GeoDataFrame, account: Account
) -> GeoDataFrame:
    left, lost_m2 = drained(table, streets, boundary)
    if left.empty:
        return table
    account.remarks.append(
        f"water that holds streets or houses is taken for land ({lost_m2 / 1e4:,.1f} ha)"
    )
    table.loc[left.index, "geometry"] = valid_polygons(left.to_numpy())
    reason = "water that holds streets or houses"
    return account.drop(table, table.geometry.isna(), reason, harmless=True).reset_index(drop=True)
