"""An extract in PBF or XML, as a table of objects. It may be unsorted, or cut through objects."""

from collections.abc import Iterator
from itertools import compress, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY

from ufz_core.geometry import POLYGON, meets_box, parts_of, valid_polygons
from ufz_core.projection import WGS84
from ufz_core.sources.osm import tags as osm_tags

Box = tuple[float, float, float, float]  # west, south, east, north
_BATCH = 50_000
_COLUMNS = frozenset(osm_tags.COLUMNS)
_WKB = osmium.geom.WKBFactory()
_RING_ROLES = ("outer", "inner", "exclave", "enclave", "")
_MAX_GAP = 0.5  # of the length of a cut ring


class Border(NamedTuple):
    id: str
    tags: dict[str, str]
    ways: list[shapely.LineString | None]  # None for one that is missing, or lacks a node


def read_extract(file: Path, box: Box | None = None) -> GeoDataFrame:
    """One row for each object that has one of `tags.KEYS`: its id, tags and geometry, if any.

    With a `box`, only objects whose own box meets it are built, each of them whole.
    """
    wanted = KeyFilter(*osm_tags.KEYS)
    # A pass of their own finds the nodes wherever they stand in the file.
    locations = _locations()
    points = _scan(file, NODE, locations, wanted)
    nodes = _table([_row(n, "node", _point(n)) for n in points if not box or _holds(box, n)])

    relations, members = [], []
    for relation in _scan(file, RELATION, wanted, TagFilter(*osm_tags.AREA_RELATIONS)):
        relations.append(_row(relation, "relation", None))
        members.append({m.ref: m.role == "inner" for m in relation.members if m.type == "w"})
    steps = [wanted, locations]
    if box:
        near_ways, near = _near(box, _bounds(_scan(file, WAY, locations)), members)
        relations, members = list(compress(relations, near)), list(compress(members, near))
        steps.insert(0, IdFilter(near_ways))

    ways = _table([_row(w, "way", _line(w)) for w in _scan(file, WAY, *steps)])
    needed = IdFilter(way for own in members for way in own)
    lines = {w.id: shapely.from_wkb(_line(w)) for w in _scan(file, WAY, needed, locations)}
    areas = _table(relations).assign(geometry=[_multipolygon(own, lines) for own in members])

    objects = pd.concat([nodes, ways.assign(geometry=_with_areas(ways)), areas], ignore_index=True)
    return GeoDataFrame(objects.astype({"geometry": object}), crs=WGS84)


def read_borders(file: Path) -> list[Border]:
    """The administrative areas that have a name, without building any other object."""
    steps = TagFilter(("boundary", "administrative")), KeyFilter("name")
    relations = [
        (r.id, dict(r.tags), {m.ref for m in r.members if m.type == "w" and m.role in _RING_ROLES})
        for r in _scan(file, RELATION, *steps)
    ]
    with _open(file, NODE) as reader:
        osmium.apply(reader, locations := _locations())
    needed = IdFilter(way for *_, ways in relations for way in ways)
    lines = {w.id: shapely.from_wkb(_whole_line(w)) for w in _scan(file, WAY, needed, locations)}
    return [
        Border(f"relation/{number}", tags, [lines.get(way) for way in sorted(ways)])
        for number, tags, ways in relations
    ]


def date_of(file: Path) -> str | None:
    """The day that an extract's header gives for its data, if it gives one."""
    with _open(file, osmium.osm.NOTHING) as reader:
        return reader.header().get("osmosis_replication_timestamp")[:10] or None


def box_of(file: Path) -> shapely.Geometry | None:
    """The box that an extract's header says it was cut to, if it says so."""
    with _open(file, osmium.osm.NOTHING) as reader:
        box = reader.header().box()
    low, high = box.bottom_left, box.top_right
    return shapely.box(low.lon, low.lat, high.lon, high.lat) if box.valid() else None


def _holds(box: Box, node: Any) -> bool:
    place = node.location
    return place.valid() and box[0] <= place.lon <= box[2] and box[1] <= place.lat <= box[3]


def _bounds(ways: Iterator[Any]) -> pd.DataFrame:
    """Each way's box, by its id. Only a batch of them is ever held as geometry."""
    lines, batches = ((way.id, wkb) for way in ways if (wkb := _line(way))), []
    while batch := dict(islice(lines, _BATCH)):
        shapes = shapely.from_wkb(list(map(bytes.fromhex, batch.values())))
        batches.append(pd.DataFrame(shapely.bounds(shapes), np.fromiter(batch, int)))
    return pd.concat(batches or [pd.DataFrame(np.empty((0, 4)))])


def _near(box: Box, bounds: pd.DataFrame, members: list[dict[int, bool]]) -> tuple[list[int], list]:
    """The ids of the ways that meet the box, and whether each relation does as a whole.

    A forest around the town does, although none of its ways may come near.
    """
    ways = pd.Series([list(own) for own in members], dtype=object).explode().dropna().astype(int)
    parts = ways.to_frame("way").join(bounds, on="way").groupby(level=0)
    wholes = parts.agg({0: "min", 1: "min", 2: "max", 3: "max"}).reindex(range(len(members)))
    near_way, near = (meets_box(rows.to_numpy(), np.array(box)) for rows in (bounds, wholes))
    return bounds.index[near_way].tolist(), near.tolist()


def _locations() -> osmium.NodeLocationsForWays:
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    return locations


def _scan(file: Path, kind: Any, *steps: Any) -> Iterator[Any]:
    with _open(file, kind) as reader:
        yield from osmium.OsmFileIterator(reader, *steps)


def _open(file: Path, kind: Any) -> osmium.io.Reader:
    with file.open("rb") as stream:
        head = stream.read(16)
    form = "pbf" if b"OSMHeader" in head else "osm.bz2" if head.startswith(b"BZh") else "osm"
    return osmium.io.Reader(osmium.io.File(str(file), form), kind)


def _row(thing: Any, kind: str, wkb: str | None) -> dict[str, str | None]:
    tags = {key: value for key, value in thing.tags if key in _COLUMNS}
    return tags | {"id": f"{kind}/{thing.id}", "geometry": wkb}


def _table(rows: list[dict[str, str | None]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["id", *osm_tags.COLUMNS, "geometry"], dtype="str")
    wkb = table.geometry.to_numpy(object, na_value=None)
    return table.assign(geometry=shapely.from_wkb(wkb))


def _point(node: Any) -> str | None:
    return _WKB.create_point(node) if node.location.valid() else None


def _whole_line(way: Any) -> str | None:
    try:
        return _WKB.create_linestring(way)
    except (osmium.InvalidLocationError, RuntimeError):
        return None


def _line(way: Any) -> str | None:
    """A way as WKB. Where nodes are missing, an outline is closed and a line is broken."""
    if whole := _whole_line(way):
        return whole
    stretches = groupby(way.nodes, lambda node: node.location.valid())
    runs = [[(node.lon, node.lat) for node in run] for known, run in stretches if known]
    points = [point for run in runs for point in run]
    is_line = any(key in way.tags for key in osm_tags.LINE_KEYS)
    is_line |= way.tags.get("natural") == "coastline"
    if len(points) > 2 and way.is_closed() and not is_line:
        return shapely.LineString([*points, points[0]]).wkb_hex
    runs = [run for run in runs if len(run) > 1]
    return shapely.MultiLineString(runs).wkb_hex if runs else None


def _with_areas(ways: pd.DataFrame) -> np.ndarray:
    """Closed ways are areas, but for loops such as a roundabout."""
    shapes = ways.geometry.to_numpy().copy()
    rings = shapely.is_closed(shapes) & (shapely.get_num_points(shapes) > 3)
    rings &= ~osm_tags.is_line(ways).to_numpy()
    points, ring = shapely.get_coordinates(shapes[rings], return_index=True)
    if rings.any():
        shapes[rings] = shapely.polygons(shapely.linearrings(points, indices=ring))
    return shapes


def _multipolygon(is_inner: dict[int, bool], lines: dict[int, Any]) -> shapely.Geometry | None:
    """Without an outer ring there is no area, so a cut river's islands never pass for it."""
    outer, inner = (
        _rings([lines.get(way) for way in is_inner if is_inner[way] == role])
        for role in (False, True)
    )
    if not len(outer):
        return None
    holes = inner[shapely.intersects(inner, shapely.union_all(outer))]
    # Each ring turns the inside out, so a pond on an island in a lake is water.
    area = shapely.Polygon()
    for ring in [*outer, shapely.union_all(holes)]:
        area = area.symmetric_difference(ring)
    return valid_polygons(np.array([area]))[0]


def _rings(ways: list[Any]) -> np.ndarray:
    """The polygons that ways enclose. A ring that the extract cuts is closed if most is there."""
    parts = shapely.get_parts(np.array(ways, dtype=object))
    chains = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(parts))))
    gap = shapely.distance(shapely.get_point(chains, 0), shapely.get_point(chains, -1))
    chains = chains[
        (gap < _MAX_GAP * shapely.length(chains)) & (shapely.get_num_points(chains) > 2)
    ]
    rings = np.array([shapely.Polygon(chain.coords) for chain in chains], dtype=object)
    return parts_of(valid_polygons(rings), POLYGON)[0]
