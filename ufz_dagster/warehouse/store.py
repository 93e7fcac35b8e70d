"""One table or page in one file, with a stamp that says what it was built from."""

import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ufz_core.errors import UfzError
from ufz_dagster.warehouse import checksums
from ufz_dagster.warehouse.files import replacing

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


def write_file(path: Path, name: str, stored: Stored) -> None:
    from ufz_core.tables import schema_of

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
            table.to_parquet(draft, index=False, compression="zstd", **options)
        checksums.seal(draft)


def stamp_of(path: Path) -> Stamp | None:
    """None for what is missing or damaged, and so has to be built."""
    try:
        return _remembered(path, _version(path))
    except OSError:
        return None


def load_file(path: Path) -> Stored:
    """A run's steps share most parents, so the last few are kept. Each caller gets a copy."""
    table, stamp = _loaded(path, _version(path))
    return Stored(table.copy(), stamp)


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


@lru_cache(maxsize=12)
def _loaded(path: Path, _version: tuple[int, ...]) -> Stored:
    import geopandas as gpd
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    content = path.read_bytes()  # once, since another city's run may replace the file meanwhile
    if (stamp := _verified_stamp(path, content)) is None:
        raise UfzError(f"{path} is damaged. Restore it, or delete it and run the city again.")
    has_shapes = b"geo" in pq.read_metadata(pa.BufferReader(content)).metadata
    table = (gpd.read_parquet if has_shapes else pd.read_parquet)(pa.BufferReader(content))
    table.attrs = {}
    return Stored(table, stamp)


@lru_cache(maxsize=5_000)
def _remembered(path: Path, _version: tuple[int, ...]) -> Stamp | None:
    return _verified_stamp(path, path.read_bytes())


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
