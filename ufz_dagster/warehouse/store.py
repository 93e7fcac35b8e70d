"""One table or page in one file, with a stamp that says what it was built from."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ufz_core.errors import UfzError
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
            heading = json.dumps({key: stamp[key] for key in ("fingerprint", "format_version")})
            doctype, page = stored.content.split("\n", 1)
            draft.write_text(f"{doctype}\n{_STAMP_OPENS}{heading}{_STAMP_CLOSES}{page}", "utf-8")
            return
        table = stored.content.copy(deep=False)
        table.attrs = {"ufz": stamp}
        options = {} if hasattr(table, "crs") else {"schema": schema_of(table, name)}
        table.to_parquet(draft, index=False, compression="zstd", **options)


def stamp_of(path: Path) -> Stamp | None:
    """None for what is missing or damaged, and so has to be built."""
    import pyarrow.parquet as pq

    try:
        if path.suffix == ".html":
            with path.open(encoding="utf-8") as page:
                _, line = page.readline(), page.readline()
            values = json.loads(line.removeprefix(_STAMP_OPENS).removesuffix(_STAMP_CLOSES))
        else:
            values = json.loads(pq.read_metadata(path).metadata[b"PANDAS_ATTRS"])["ufz"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    require_known(values["format_version"], path)
    return Stamp(**values)


def load_file(path: Path) -> Stored:
    import geopandas as gpd
    import pandas as pd
    import pyarrow.parquet as pq

    if (stamp := stamp_of(path)) is None:
        raise UfzError(f"{path} is damaged. Restore it, or delete it and run the city again.")
    reader = gpd.read_parquet if b"geo" in pq.read_metadata(path).metadata else pd.read_parquet
    table = reader(path, partitioning=None)
    table.attrs = {}
    return Stored(table, stamp)


def require_known(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UfzError(
            f"{path} is in format {version}, and this ufz knows up to {FORMAT_VERSION}. "
            "Upgrade ufz; nothing was changed."
        )
