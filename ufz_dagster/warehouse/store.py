"""One table or page in one file, with a stamp that says what it was built from."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from ufz_core.errors import UfzError
from ufz_dagster.warehouse import checksums
from ufz_dagster.warehouse.files import Version, replacing

FORMAT_VERSION = 1
REPORT = "report"
PAGES = {REPORT: ".html", "methods_report": ".methods.html"}  # assets that are no tables
_STAMP_OPENS, _STAMP_CLOSES = "<!--ufz ", "-->\n"


@dataclass(frozen=True)
class Stamp:
    fingerprint: str
    ancestors: dict[str, str] = field(default_factory=dict)  # their fingerprints, by name
    notes: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


class Stored(NamedTuple):
    content: Any  # a table, or a page's HTML
    stamp: Stamp


# A run's steps share most parents, so the latest tables are kept, by the megabytes of their files.
_TABLES: LRUCache = LRUCache(150, getsizeof=lambda kept: max(kept.megabytes, 1))
_TABLES_LOCK = Lock()


class _Kept(NamedTuple):
    stored: Stored
    megabytes: float


def write_file(path: Path, name: str, stored: Stored) -> None:
    from ufz_core.tables import columns_of, schema_of

    stamp = asdict(stored.stamp)
    with replacing(path) as draft:
        if name in PAGES:
            heading = json.dumps(
                {key: stamp[key] for key in ("fingerprint", "format_version")} | checksums.BLANK
            )
            doctype, page = stored.content.split("\n", 1)
            text = f"{doctype}\n{_STAMP_OPENS}{heading}{_STAMP_CLOSES}{page}"
            draft.write_bytes(text.encode())
        else:
            table = stored.content.copy(deep=False)
            table.attrs = {"ufz": stamp} | checksums.BLANK
            options = {} if hasattr(table, "crs") else {"schema": schema_of(table, name)}
            texts = list(table.select_dtypes("str"))
            table.to_parquet(
                draft, index=False, compression="zstd", use_dictionary=texts, **options
            )
        checksums.seal(draft)
    # Shapes are slow to parse, and ufz's own tables of them are read back just as they are.
    if "geometry" in columns_of(name) and (written := stamp_of(path)):
        version = Version.of(path)
        with _TABLES_LOCK, suppress(ValueError):  # too large to keep
            _TABLES[version] = _Kept(Stored(stored.content.copy(), written), version.size / 1e6)


def stamp_of(path: Path) -> Stamp | None:
    """None for what is missing or damaged, and so has to be built."""
    try:
        return _remembered(Version.of(path))
    except OSError:
        return None


def load_file(path: Path) -> Stored:
    """Each caller gets a copy."""
    table, stamp = _loaded(Version.of(path)).stored
    return Stored(table.copy(), stamp)


@cached(_TABLES, key=lambda version: version, lock=_TABLES_LOCK)
def _loaded(version: Version) -> _Kept:
    import geopandas as gpd
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = version.path
    content = path.read_bytes()  # once, since another city's run may replace the file meanwhile
    if (stamp := _verified_stamp(path, content)) is None:
        raise UfzError(f"{path} is damaged. Restore it, or delete it and run the city again.")
    has_shapes = b"geo" in pq.read_metadata(pa.BufferReader(content)).metadata
    table = (gpd.read_parquet if has_shapes else pd.read_parquet)(pa.BufferReader(content))
    table.attrs = {}
    return _Kept(Stored(table, stamp), len(content) / 1e6)


@lru_cache(maxsize=5_000)
def _remembered(version: Version) -> Stamp | None:
    return _verified_stamp(version.path, version.path.read_bytes())


def _verified_stamp(path: Path, content: bytes) -> Stamp | None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if (is_whole := checksums.matches(content)) is False:
        return None
    try:
        if path.suffix == ".html":
            line = content.split(b"\n", 2)[1].decode() + "\n"
            values = json.loads(line.removeprefix(_STAMP_OPENS).removesuffix(_STAMP_CLOSES))
            values = {key: values[key] for key in values if key not in checksums.BLANK}
        else:
            file = pq.ParquetFile(pa.BufferReader(content))
            values = json.loads(file.metadata.metadata[b"PANDAS_ATTRS"])["ufz"]
            if is_whole is None:  # 0.1.0 wrote no checksum, so reading it is the only test
                file.read()
        require_known(values["format_version"], path)
        return Stamp(**values)
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowException):
        return None


def require_known(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UfzError(
            f"{path} is in format {version}, and this ufz knows up to {FORMAT_VERSION}. "
            "Upgrade ufz; nothing was changed."
        )
