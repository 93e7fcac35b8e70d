"""What a reader finds the way by on the page: water, streets, railways, buildings and names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from geopandas import GeoDataFrame

from ufz_core.geometry import LINE, POINT, parts_of
from ufz_core.report.sheet import Sheet

_WAYS = {
    "rivers": ["river"],
    "paths": ["service", "path"],
    "streets": ["tertiary", "link", "unclassified", "residential", "pedestrian"],
    "mainRoads": ["motorway", "trunk", "primary", "secondary"],
    "railways": ["rail"],
}
_KINDS = ["neighbourhood", "station", "park", "water", "street"]  # in order of right to a place
_STRAIGHT_M = 8  # a name is written along a stretch that bends less


def backdrop(sheet: Sheet, tables: Mapping[str, GeoDataFrame]) -> dict[str, Any]:
    roads, cover = sheet.near(tables["roads"]), sheet.near(tables["land_cover"])
    ways = {
        name: sheet.pack(roads.geometry[roads.road_class.isin(classes) & ~roads.tunnel], LINE)
        for name, classes in _WAYS.items()
    }
    return ways | {
        "water": sheet.pack(cover.geometry[cover.cover == "water"]),
        "buildings": sheet.pack(cover.geometry[cover.cover == "building"]),
        "names": _names(sheet, sheet.near(tables["names"])),
    }


def _names(sheet: Sheet, names: GeoDataFrame) -> dict[str, Any]:
    """Places in order of their kind, and the stretches of each street as one, the longest first."""
    names = names.iloc[np.argsort(names.kind.map(_KINDS.index).to_numpy(), kind="stable")]
    is_point = shapely.get_dimensions(names.geometry.to_numpy()) == POINT
    places, stretches = names[is_point], names[~is_point]
    groups = stretches.groupby(["name", "kind"], as_index=False)
    lines, owner = parts_of(stretches.geometry.to_numpy(), LINE)
    group = groups.ngroup().to_numpy()[owner]
    order = np.argsort(group, kind="stable")
    if len(lines):
        lines = shapely.line_merge(shapely.multilinestrings(lines[order], indices=group[order]))
    longest = np.argsort(-shapely.length(lines), kind="stable")
    return {
        "places": places[["name", "kind"]].to_numpy().tolist(),
        "points": sheet.pack(places.geometry, POINT),
        "ways": groups.size()[["name", "kind"]].to_numpy()[longest].tolist(),
        "lines": sheet.pack(lines[longest], LINE, within_m=_STRAIGHT_M),
    }
