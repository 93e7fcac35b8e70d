"""Where tables and pages are stored, each with a stamp that says what it was built from."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pandas import DataFrame

from ufz_core.city import city_names
from ufz_core.errors import UfzError
from ufz_core.tables import columns_of
from ufz_dagster.files import replacing

FORMAT_VERSION = 1
_FORMAT_FILE = "format_version"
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

    def history(self, city: str) -> Path:
        return self.root / "history" / city

    def lock(self, city: str) -> FileLock:
        """Held while a city's tables change. The system frees it when its holder dies."""
        return FileLock(self.root / ".locks" / city, is_singleton=True)

    def is_busy(self, city: str) -> bool:
        try:
            with self.lock(city).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def removal_mark(self, city: str) -> Path:
        """While this file exists, only a run that names the city brings it back."""
        return self.root / ".removed" / city

    def tended(self, cities: Path) -> list[str]:
        """Every city under a folder, but for those that were removed."""
        return [name for name in city_names(cities) if not self.removal_mark(name).exists()]

    def remove(self, city: str) -> None:
        """Delete a city's tables, report and history."""
        self.removal_mark(city).parent.mkdir(parents=True, exist_ok=True)
        self.removal_mark(city).touch()
        for folder in [*self.root.glob(f"*/city={city}"), *self.root.glob(f"history/{city}")]:
            shutil.rmtree(folder)
        self.path(REPORT, city).unlink(missing_ok=True)

    def require_known_format(self) -> None:
        """Refuse a warehouse that a newer ufz has written to."""
        with suppress(FileNotFoundError):
            _require_known(int((self.root / _FORMAT_FILE).read_text()), self.root)

    def write(self, name: str, city: str, stored: Stored) -> None:
        self.require_known_format()
        self.stamp(name, city)  # refuses to replace a newer table
        if not (marker := self.root / _FORMAT_FILE).exists():
            with self.lock("_format"), replacing(marker) as draft:
                draft.write_text(f"{FORMAT_VERSION}\n")
        write_file(self.path(name, city), name, stored)

    def stamp(self, name: str, city: str) -> Stamp | None:
        return stamp_of(self.path(name, city))

    def load(self, name: str, city: str) -> Stored:
        if not self.path(name, city).exists():
            raise UfzError(f"{city} has no {name} table yet. Run `ufz run {city} --select {name}`.")
        return load_file(self.path(name, city), name)

    def read(self, name: str, city: str) -> DataFrame:
        return self.load(name, city).content


def write_file(path: Path, name: str, stored: Stored) -> None:
    stamp = asdict(stored.stamp)
    with replacing(path) as draft:
        if name == REPORT:
            heading = json.dumps({key: stamp[key] for key in ("fingerprint", "format_version")})
            doctype, page = stored.content.split("\n", 1)
            draft.write_text(f"{doctype}\n{_STAMP_OPENS}{heading}{_STAMP_CLOSES}{page}", "utf-8")
            return
        table = stored.content.copy(deep=False)
        table.attrs = {"ufz": stamp}
        if isinstance(table, gpd.GeoDataFrame):
            table.to_parquet(draft, index=False, compression="zstd")
        else:
            schema = pa.schema(columns_of(name))
            table.to_parquet(draft, index=False, compression="zstd", schema=schema)


def stamp_of(path: Path) -> Stamp | None:
    """None for what is missing or damaged, and so has to be built."""
    try:
        if path.suffix == ".html":
            with path.open(encoding="utf-8") as page:
                _, line = page.readline(), page.readline()
            values = json.loads(line.removeprefix(_STAMP_OPENS).removesuffix(_STAMP_CLOSES))
        else:
            values = json.loads(pq.read_metadata(path).metadata[b"PANDAS_ATTRS"])["ufz"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    _require_known(values["format_version"], path)
    return Stamp(**values)


def load_file(path: Path, name: str) -> Stored:
    if (stamp := stamp_of(path)) is None:
        raise UfzError(f"{path} is damaged. Restore it, or delete it and run the city again.")
    reader = gpd.read_parquet if "geometry" in columns_of(name) else pd.read_parquet
    table = reader(path, partitioning=None)
    table.attrs = {}
    return Stored(table, stamp)


def _require_known(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UfzError(
            f"{path} is in format {version}, and this ufz knows up to {FORMAT_VERSION}. "
            "Upgrade ufz; nothing was changed."
        )
