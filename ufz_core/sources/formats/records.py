"""JSON and JSON Lines: find the records, wherever an API put them."""

import json
import re
from typing import Any

from pandas import DataFrame

_SPACE = re.compile(r"\s*")


def parse_documents(text: str) -> list[Any]:
    """The one value of a JSON file, or the many of JSON Lines."""
    decoder, documents, at = json.JSONDecoder(), [], 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        document, at = decoder.raw_decode(text, space.end())
        documents.append(document)
    return documents


def is_geojson(document: Any) -> bool:
    kinds = ("FeatureCollection", "Feature", "Polygon", "MultiPolygon")
    return isinstance(document, dict) and document.get("type") in kinds


def read_records(documents: list[Any]) -> DataFrame:
    """One row a record. Nested objects become columns such as `location.lat`."""
    frame = DataFrame(_records(documents), dtype=object)
    while nested := [name for name in frame if isinstance(_first(frame[name]), dict)]:
        for name in nested:
            cells = [cell if isinstance(cell, dict) else {} for cell in frame.pop(name)]
            frame = frame.assign(**DataFrame(cells, dtype=object).add_prefix(f"{name}."))
    return frame


def _records(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for item in value for record in _records(item)]
    if not isinstance(value, dict):
        return []
    for envelope in ("pois", "results", "stations", "data", "records", "items", "features"):
        if isinstance(value.get(envelope), list | dict):
            # GBFS dates a snapshot once, outside its records.
            dated = {"last_updated": value["last_updated"]} if "last_updated" in value else {}
            return [record | dated for record in _records(value[envelope])]
    return [value]


def _first(cells: Any) -> Any:
    return next((cell for cell in cells.array if cell == cell and cell), None)  # NaN != NaN
