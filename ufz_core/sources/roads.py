"""Roads, railways and rivers from OSM, Geofabrik, Overture or any file of lines."""

import typing

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.geometry import LINE, parts_of
from ufz_core.settings import RoadClass, RoadSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer, commonest
from ufz_core.sources.classes import class_of
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw, read_source

_ALSO_KNOWN_AS = {
    "rail": "railway standard_gauge narrow_gauge broad_gauge",
    "river": "canal",
    "link": "motorway_link trunk_link primary_link secondary_link tertiary_link",
    "unclassified": "road unknown",
    "residential": "living_street",
    "service": "busway alley driveway parking_aisle track "
    + " ".join(f"track_grade{grade}" for grade in range(1, 6)),
    "path": "trail footway cycleway steps bridleway sidewalk crosswalk",
}
CLASSES = {c: [c, *_ALSO_KNOWN_AS.get(c, "").split()] for c in typing.get_args(RoadClass)}
_NO_ROADS = """proposed planned construction abandoned razed disused no platform corridor elevator
raceway bus_stop bus_guideway rest_area services escape emergency_bay via_ferrata ladder ferry
tram subway light_rail monorail funicular crossing traffic_island""".split()
BARRIERS = ["rail", "river"]  # they bound blocks, but are no roads
_MISTAGGED = 0.01  # of the roads: anyone may write anything into OSM's `highway`


def read_roads(source: RoadSource) -> Layer:
    """One row a line, with its class and whether it runs in a tunnel."""
    account = Account()
    raws = osm.roads(source, account) if is_osm(source.path) else read_source(source, account)
    roads = pd.concat([_standard(raw, source) for raw in raws], ignore_index=True)

    lines, road = parts_of(roads.geometry.to_numpy(), LINE)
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
        rows["road_class"] = _classes(cells, source)
    if "subclass" in raw.frame:  # Overture
        rows.loc[raw.frame["subclass"] == "link", "road_class"] = "link"
    if "subtype" in raw.frame:  # Overture's ferries, and its railways of no stated kind
        subtype = raw.frame["subtype"]
        other = (subtype == "water") | ((subtype == "rail") & (rows.road_class != "rail"))
        rows = raw.account.drop(rows, other, "not a road", harmless=True)
    if cells is not None:
        rows = _without_unlisted(rows, cells, raw, source)
    return locate(raw, source, rows)


def _classes(cells: Series, source: RoadSource) -> Series:
    """Where osmnx has merged roads into one edge, it counts as the highest of them."""
    listed = cells.explode()
    classes: typing.Any = source.classes or CLASSES
    known = class_of(listed, classes, section="roads").mask(
        values.code(listed).isna(), "unclassified"
    )
    if len(listed) == len(cells):
        return known
    return (
        known.astype(pd.CategoricalDtype(list(CLASSES), ordered=True))
        .groupby(level=0)
        .min()
        .astype("str")
    )


def _without_unlisted(rows: DataFrame, cells: Series, raw: Raw, source: RoadSource) -> DataFrame:
    """A class that is neither known to be no road nor left out by the user may be a main road."""
    unlisted = rows.road_class.isna()
    names = values.code(cells.explode().groupby(level=0).first().loc[rows.index])
    remedy = "List every class that is a road under [roads.classes] in city.toml"
    if source.classes:  # a mapping that forgets ufz's own names was meant to add to them
        doubtful = unlisted & names.isin(CLASSES)
    else:
        doubtful = unlisted & ~names.isin(_NO_ROADS)
        tolerated = _MISTAGGED if columns.key(cells.name) in ("highway", "fclass") else 0
        if doubtful.mean() > tolerated and not (source.accept_losses or is_osm(source.path)):
            found = commonest(cells.loc[rows.index][doubtful])
            raise UfzError(
                f"{raw.name}: {doubtful.sum():,} of its {len(rows):,} roads have an unknown class "
                f"in the column {cells.name}, {found}. {remedy}."
            )
    raw.account.count(doubtful, "an unknown class")
    raw.account.hint("an unknown class", names[doubtful], remedy)
    raw.account.count(unlisted & ~doubtful, "a class that is no road", harmless=True)
    return rows[~unlisted]


def _tunnels(raw: Raw) -> Series | bool:
    if (flags := raw.find("tunnel", ["roadflagsvalues"])) is not None:
        stretches = raw.frame.get("road_flags.between", [None] * len(flags))
        return Series(map(_is_overture_tunnel, flags, stretches), flags.index, bool)
    if (cells := raw.find("tunnel", ["tunnel"])) is None:
        return False
    # A passage through a building is a street at ground level.
    said = values.code(cells.explode()).fillna("no").replace("building_passage", "no")
    return ~values.is_no(said).groupby(level=0).all()


def _is_overture_tunnel(flags: object, stretches: object) -> bool:
    """A flag may cover a stretch of the segment only; the longer part decides."""
    if not isinstance(flags, tuple):
        return False
    spans = stretches if isinstance(stretches, tuple) else [None] * len(flags)
    covered = [span for on, span in zip(flags, spans, strict=True) if "is_tunnel" in (on or ())]
    return sum(np.ptp(np.array(s, float)) if isinstance(s, tuple) else 1 for s in covered) > 0.5
