"""Where each city's tables and pages are stored.

Pandas is imported only where a table is read or written, so that `ufz sql` starts at once.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ufz_core.errors import UfzError
from ufz_dagster.warehouse.files import replacing
from ufz_dagster.warehouse.store import (
    FORMAT_VERSION,
    PAGES,
    Stamp,
    Stored,
    load_file,
    require_known,
    stamp_of,
    write_file,
)

_FORMAT_FILE = "format_version"


@dataclass(frozen=True)
class Warehouse:
    root: Path

    def path(self, name: str, city: str | None) -> Path:
        """A table of no city is one that a user's own unpartitioned asset gave."""
        if city is None:
            return self.root / name / "data.parquet"
        if name in PAGES:
            return self.root / "reports" / f"{city}{PAGES[name]}"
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
        except OSError:  # a read-only warehouse
            return False

    def removal_mark(self, city: str) -> Path:
        """While this file exists, only a run that names the city brings it back."""
        return self.root / ".removed" / city

    def survey_file(self, city: str) -> Path:
        """What was last found to be stale. It only saves time, and may be deleted."""
        return self.root / ".surveys" / city

    def active_cities(self, cities: Path) -> list[str]:
        """Every city under a folder, but for those that were removed."""
        from ufz_core.city import city_names

        return [name for name in city_names(cities) if not self.removal_mark(name).exists()]

    def remove(self, city: str) -> None:
        """Delete a city's tables, pages and history."""
        self.removal_mark(city).parent.mkdir(parents=True, exist_ok=True)
        self.removal_mark(city).touch()
        for folder in [*self.root.glob(f"*/city={city}"), *self.root.glob(f"history/{city}")]:
            shutil.rmtree(folder)
        for file in [self.survey_file(city), *(self.path(page, city) for page in PAGES)]:
            file.unlink(missing_ok=True)

    def require_known_format(self) -> None:
        """Refuse a warehouse that a newer ufz has written to."""
        require_known(self._format() or FORMAT_VERSION, self.root)

    def _format(self) -> int | None:
        """A marker that is lost or damaged is written anew: each table names its own format too."""
        try:
            return int((self.root / _FORMAT_FILE).read_text())
        except (FileNotFoundError, ValueError):
            return None

    def write(self, name: str, city: str | None, stored: Stored) -> None:
        self.require_known_format()
        self.stamp(name, city)  # refuses to replace a newer table
        if self._format() is None:
            with self.lock("_format"), replacing(self.root / _FORMAT_FILE) as draft:
                draft.write_text(f"{FORMAT_VERSION}\n")
        write_file(self.path(name, city), name, stored)

    def stamp(self, name: str, city: str | None) -> Stamp | None:
        return stamp_of(self.path(name, city))

    def load(self, name: str, city: str | None) -> Stored:
        if not self.path(name, city).exists():
            raise UfzError(f"{city} has no {name} table yet. Run `ufz run {city} --select {name}`.")
        return load_file(self.path(name, city))

    def read(self, name: str, city: str) -> Any:
        """The table as a DataFrame or, where it has geometry, a GeoDataFrame."""
        return self.load(name, city).content
