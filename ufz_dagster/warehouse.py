"""Where tables and pages are stored, each with a stamp that says what it was built from."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.tables import columns_of
from ufz_dagster.files import replacing

FORMAT_VERSION = 1
REPORT = "report"  # the one asset that is a page, not a table
_STAMP_OPENS, _STAMP_CLOSES = "<!--ufz ", "-->\n"


@dataclass(frozen=True)
class Stamp:
    fingerprint: str
    ancestors: dict[str, str] = field(default_factory=dict)  # their fingerprints, by name
    notes: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


class Stored(NamedTuple):
    content: Any  # a table, or the report's HTML
    stamp: Stamp


@dataclass(frozen=True)
class Warehouse:
    root: Path

    def path(self, name: str, city: str) -> Path:
        if name == REPORT:
            return self.root / "reports" / f"{city}.html"
        return self.root / name / f"city={city}" / "data.parquet"

    def lock(self, city: str) -> FileLock:
        """Held while a city's tables change. The system frees it when its holder dies."""
        return FileLock(self.root / ".locks" / city, is_singleton=True)

    def write(self, name: str, city: str, stored: Stored) -> None:
        stamp = asdict(stored.stamp)
        with replacing(self.path(name, city)) as draft:
            if name == REPORT:
                heading = json.dumps({key: stamp[key] for key in ("fingerprint", "format_version")})
                draft.write_text(_STAMP_OPENS + heading + _STAMP_CLOSES + stored.content, "utf-8")
                return
            table = stored.content.copy(deep=False)
            table.attrs = {"ufz": stamp}
            if isinstance(table, gpd.GeoDataFrame):
                table.to_parquet(draft, index=False, compression="zstd")
            else:
                schema = pa.schema(columns_of(name))
                table.to_parquet(draft, index=False, compression="zstd", schema=schema)

    def stamp(self, name: str, city: str) -> Stamp | None:
        """None for what is missing or damaged, and so has to be built."""
        path = self.path(name, city)
        try:
            if name == REPORT:
                with path.open(encoding="utf-8") as page:
                    line = page.readline()
                values = json.loads(line.removeprefix(_STAMP_OPENS).removesuffix(_STAMP_CLOSES))
            else:
                values = json.loads(pq.read_metadata(path).metadata[b"PANDAS_ATTRS"])["ufz"]
        except (OSError, ValueError, LookupError, TypeError):
            return None
        if values["format_version"] > FORMAT_VERSION:
            raise UfzError(
                f"{path} is in format {values['format_version']}, and this ufz knows up to "
                f"{FORMAT_VERSION}. Upgrade ufz; nothing was changed."
            )
        return Stamp(**values)

    def load(self, name: str, city: str) -> Stored:
        if (stamp := self.stamp(name, city)) is None:
            raise UfzError(f"{city} has no {name} table yet. Run `ufz run {city} --select {name}`.")
        reader = gpd.read_parquet if "geometry" in columns_of(name) else pd.read_parquet
        table = reader(self.path(name, city), partitioning=None)
        table.attrs = {}
        return Stored(table, stamp)

    def read(self, name: str, city: str) -> DataFrame:
        return self.load(name, city).content
