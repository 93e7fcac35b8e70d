"""Nested fields, made to mean the same in every container.

An object becomes columns such as `location.lat`. A list becomes a tuple, and a list of objects
columns of tuples. Text that spells either, as a CSV file or a GeoPackage holds it, is parsed first.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import yaml
from pandas import DataFrame, Series
from pandas.api.types import infer_dtype

from ufz_core.sources.columns import key
from ufz_core.sources.values import per_distinct

_TAGS = {"tags", "othertags", "properties", "attributes", "fields"}  # their keys stand alone
_UNKNOWN_KEYS = 30  # kept of an object's, for messages; OSM has thousands
_HSTORE = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')


def unnest(frame: DataFrame, known: Collection[str]) -> DataFrame:
    """Only columns that may hold one of the `known` names are opened."""
    columns: dict[str, Series] = {}
    waiting = [(str(name), cells) for name, cells in frame.items()]
    for name, cells in waiting:  # it grows as objects are opened
        matters = key(name) in _TAGS or any(each.startswith(key(name)) for each in known)
        cells = _parsed(cells) if matters and _may_nest(cells) else cells
        if not (matters and cells.dtype == object and _may_nest(cells)):
            columns.setdefault(name, cells)
        elif (members := _members(name, cells, known)) is None:
            columns.setdefault(name, _as_tuples(cells))
        else:
            waiting += members.items()
    return DataFrame(columns, frame.index, copy=False)


def is_geometry(value: Any) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("type"), str):
        return False
    return "coordinates" in value or "geometries" in value


def _may_nest(cells: Series) -> bool:
    """It spares columns of plain numbers and words a look at each cell."""
    kind = infer_dtype(cells)
    if kind == "string":
        return bool(cells.astype("str").str.match(r'[\[{]|"[^"]*"=>').any())
    return kind.startswith("mixed") and kind != "mixed-integer-float"


def _parsed(cells: Series) -> Series:
    if cells.dtype == object:  # from JSON, where text and real lists may share a column
        return Series(list(map(_parse, cells.to_numpy())), cells.index, object)
    return per_distinct(cells, lambda texts: _parsed(texts.astype(object)))


def _parse(text: Any) -> Any:
    """YAML's flow style covers what Python and DuckDB write; JSON is tried first for its speed."""
    if not isinstance(text, str):
        return text
    if _HSTORE.match(text):
        return dict(_HSTORE.findall(text))
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(text)
        # NumPy writes `array(['a' 'b'], dtype=object)`.
        plain = re.sub(r"array\((?=[\[{])|,\s*dtype=\w+\)", "", text)
        with suppress(yaml.YAMLError):
            return yaml.load(re.sub(r"(?<=['}])\s+(?=['{])", ", ", plain), yaml.CBaseLoader)
    return text


def _members(name: str, cells: Series, known: Collection[str]) -> dict[str, Series] | None:
    """The columns inside a column of objects or of lists of objects, else None."""
    nests = [cell for cell in cells.to_numpy() if isinstance(cell, dict | list | np.ndarray)]
    take: Callable[[Any, Any], Any]
    sample = next((cell for cell in nests if len(cell)), None)
    if isinstance(sample, dict) and not is_geometry(sample):
        objects: list[Any] = [cell if isinstance(cell, dict) else {} for cell in cells.to_numpy()]
        counts, take = Counter(chain.from_iterable(objects)), dict.get
    elif isinstance(sample, list | np.ndarray) and isinstance(sample[0], dict):
        objects = [cell if isinstance(cell, list | np.ndarray) else () for cell in cells.to_numpy()]
        counts, take = Counter(chain.from_iterable(chain.from_iterable(objects))), _from_each
    else:
        return None
    prefix = "" if key(name) in _TAGS else f"{name}."
    return {
        f"{prefix}{member}": Series([take(cell, member) for cell in objects], cells.index, object)
        for rank, (member, _) in enumerate(counts.most_common())
        if rank < _UNKNOWN_KEYS or key(f"{prefix}{member}") in known
    }


def _from_each(objects: Any, member: Any) -> Any:
    return [each.get(member) for each in objects if isinstance(each, dict)]


def _as_tuples(cells: Series) -> Series:
    if not any(isinstance(c, list | np.ndarray) for c in cells.to_numpy()):
        return cells
    return Series(list(map(_frozen, cells.to_numpy())), cells.index, object)


def _frozen(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    return (tuple(map(_frozen, cell)) or None) if isinstance(cell, list) else cell
