"""Roads from OSM, Geofabrik, Overture or any file of lines."""

import typing

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.geometry import LINE, POLYGON, parts_of
from ufz_core.settings import RoadClass, RoadSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.classes import classify
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw, read_source

_ALSO_KNOWN_AS = {
    "link": "motorway_link trunk_link primary_link secondary_link tertiary_link",
    "unclassified": "road unknown",
    "residential": "living_street",
    "service": "busway alley driveway parking_aisle track "
    + " ".join(f"track_grade{grade}" for grade in range(1, 6)),
    "path": "footway cycleway steps bridleway sidewalk crosswalk",
}
CLASSES = {c: [c, *_ALSO_KNOWN_AS.get(c, "").split()] for c in typing.get_args(RoadClass)}


def read_roads(source: RoadSource) -> Layer:
    """One row a line, with its class and whether it runs in a tunnel."""
    account = Account()
    raws = osm.roads(source.path, account) if is_osm(source.path) else read_source(source, account)
    roads = pd.concat([_standard(raw, source) for raw in raws], ignore_index=True)

    shapes = roads.geometry.to_numpy().copy()
    if is_osm(source.path):  # a closed way, such as a roundabout, is read as a polygon
        rings = shapely.get_dimensions(shapes) == POLYGON
        shapes[rings] = shapely.boundary(shapes[rings])
    lines, road = parts_of(shapes, LINE)
    lines, road = lines[shapely.length(lines) > 0], road[shapely.length(lines) > 0]
    account.count(~roads.index.isin(road), "not a line, or of no length")
    account.require_rows("roads")
    return Layer(roads.iloc[road].set_geometry(lines).reset_index(drop=True), account)


def _standard(raw: Raw, source: RoadSource) -> GeoDataFrame:
    rows = DataFrame({"road_class": "unclassified", "tunnel": _tunnels(raw)}, raw.frame.index)
    if source.classes:
        fix = "Name it with column under [roads] in city.toml"
        cells = raw.need("class", columns.ROAD_CLASS, source.column, fix=fix)
    else:
        cells = raw.find("class", columns.ROAD_CLASS, source.column)
    if cells is None:
        raw.account.remarks.append("no class column, so every line counts as a street")
    else:
        classes: typing.Any = source.classes or CLASSES
        known = classify(cells, classes, file=raw.name, section="roads")
        rows["road_class"] = known.mask(values.code(cells).isna(), "unclassified")
    if "subclass" in raw.frame:  # Overture
        rows.loc[raw.frame["subclass"] == "link", "road_class"] = "link"
    if "subtype" in raw.frame:
        rows = raw.account.drop(rows, raw.frame["subtype"].isin(["rail", "water"]), "not a road")
    rows = raw.account.drop(rows, rows.road_class.isna(), "a class that is not listed as a road")
    return locate(raw, source, rows)


def _tunnels(raw: Raw) -> Series | bool:
    if (flags := raw.find("tunnel", ["roadflags"])) is not None:
        return flags.map(_is_overture_tunnel).astype(bool)
    if (cells := raw.find("tunnel", ["tunnel"])) is None:
        return False
    # A passage through a building is a street at ground level.
    return values.code(cells).fillna("building_passage").ne("building_passage") & ~values.is_no(
        cells
    )


def _is_overture_tunnel(rules: object) -> bool:
    """A rule may cover a stretch of the segment only; the longer part decides."""
    if not isinstance(rules, list | np.ndarray):
        return False
    spans = [rule.get("between") for rule in rules if "is_tunnel" in rule["values"]]
    return sum(1 if span is None else span[1] - span[0] for span in spans) > 0.5
