"""JSON, GeoJSON and their line-by-line forms: find the records, wherever an API put them."""

import json
import re
from collections.abc import Collection
from typing import Any

from pandas import DataFrame
from pyproj import CRS

from ufz_core.sources.columns import key
from ufz_core.sources.formats.contents import Contents, NoRecords
from ufz_core.sources.formats.nested import is_geometry

Record = dict[str, Any]
_SPACE = re.compile(r"[\s\x1e]*")
_ENVELOPES = "features pois results elements stations places businesses records items data".split()
_ALSO_ON_ENVELOPES = set("id name title type results hits timestamp time date lastupdated".split())


def parse_documents(text: str) -> list[Any]:
    """The one value of a JSON file, or the many of JSON Lines."""
    if not re.match(r"[\s\x1e]*[\[{]", text):
        raise NoRecords(f"it holds {text.strip()[:60]!r}, not JSON")
    decoder, documents, at = json.JSONDecoder(), [], 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        document, at = decoder.raw_decode(text, space.end())
        documents.append(document)
    return documents


def needs_gdal(document: Any) -> bool:
    """Whether it is Esri's JSON or TopoJSON, which have geometries of their own."""
    return isinstance(document, dict) and ("geometryType" in document or "arcs" in document)


def read_records(documents: list[Any], known: Collection[str]) -> Contents:
    """One row a record. `known` names of columns tell a record from an envelope or an error."""
    records = _records(documents, known)
    if not records and "last_updated" not in documents[0]:  # some GBFS feeds never have any
        raise NoRecords(f"it holds no records, only {json.dumps(documents[0])[:120]}")
    # Chinese services write offset coordinates into GeoJSON too, so silence states nothing.
    stated = documents[0].get("crs") if isinstance(documents[0], dict) else None
    name = stated.get("properties", {}).get("name") if isinstance(stated, dict) else None
    crs = name and CRS.from_user_input(name).to_string()
    return Contents([DataFrame(records, dtype=object)], crs)


def _records(value: Any, known: Collection[str], listed: bool = False) -> list[Record]:
    if isinstance(value, list):
        return [record for item in value for record in _records(item, known, listed)]
    if not isinstance(value, dict):
        return []
    if value.get("type") == "Feature":
        own = {name: value[name] for name in ("id",) if name in value}
        return [own | (value.get("properties") or {}) | {"geometry": value.get("geometry")}]
    if is_geometry(value):
        return [{"geometry": value}]
    if value.get("type") in ("node", "way", "relation"):
        return [_overpass_element(value)]
    if (inside := _contents(value, known, listed)) is None:
        return [value] if listed or _is_record(value, known) else []
    # GBFS dates a snapshot once, outside its records.
    dated = {"last_updated": value["last_updated"]} if "last_updated" in value else {}
    return [record | dated for record in _records(inside, known, isinstance(inside, list))]


def _contents(value: Record, known: Collection[str], listed: bool) -> Any:
    """What an envelope holds: the member of a usual name, or else its longest list of records."""
    for name in _ENVELOPES:
        if isinstance(value.get(name), list | dict) and not (listed and _is_record(value, known)):
            return value[name]
    if listed or _is_record(value, known):
        return None
    members = [member for member in value.values() if isinstance(member, list | dict)]
    if members and all(isinstance(m, dict) and _is_record(m, known) for m in members):
        return members  # records by their ids
    return max(members, key=lambda member: len(_records(member, known)), default=None)


def _is_record(value: Record, known: Collection[str]) -> bool:
    names = {key(name) for name in value}
    return len(names.intersection(known) - _ALSO_ON_ENVELOPES) >= 2


def _overpass_element(element: Record) -> Record:
    """Overpass places a way by its centre, its vertices or its box, as the query asked."""
    vertices = [[at["lon"], at["lat"]] for at in element.get("geometry", ()) if at]
    box, centre = element.get("bounds"), element.get("center", element)
    shape = None
    if len(vertices) > 1:
        is_area = vertices[0] == vertices[-1] and "highway" not in element.get("tags", {})
        kind, points = ("Polygon", [vertices]) if is_area else ("LineString", vertices)
        shape = {"type": kind, "coordinates": points}
    elif "lon" in centre:
        shape = {"type": "Point", "coordinates": [centre["lon"], centre["lat"]]}
    elif box:
        middle = [(box[f"min{axis}"] + box[f"max{axis}"]) / 2 for axis in ("lon", "lat")]
        shape = {"type": "Point", "coordinates": middle}
    identity = f"{element['type']}/{element.get('id')}"
    return element.get("tags", {}) | {"osm_id": identity, "geometry": shape}
