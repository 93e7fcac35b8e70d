"""Each accepted POI dump and its zones, kept under `history/<city>/<date>/`.

A file here is written once and never again: what replaces it is stored beside it as the next
revision. `--force` therefore loses nothing, and neither does deleting a dump's source file.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from geopandas import GeoDataFrame

from ufz_core import tables
from ufz_core.checks import losses
from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_core.settings import PoiSource
from ufz_core.sources.locate import require_overlap
from ufz_core.sources.pois import read_pois
from ufz_dagster.fingerprints import fingerprint
from ufz_dagster.warehouse import Stamp, Stored, Warehouse, load_file, stamp_of, write_file


class Review(NamedTuple):
    dump: str
    pois: Stored | None  # None where the dump is held back
    complaint: str | None = None


@dataclass(frozen=True)
class History:
    warehouse: Warehouse
    city: City

    @property
    def folder(self) -> Path:
        return self.warehouse.history(self.city.name)

    @property
    def cleaning(self) -> str:
        """Dumps can be compared only where they were read and cleaned alike."""
        settings = dict(self.city.pois or {}) | {"path": None}
        return fingerprint([settings, self.city.labelled_by_osm])

    @property
    def current(self) -> str | None:
        return max(self.city.poi_dumps, default=None)

    def dumps(self) -> list[str]:
        return sorted({file.parent.name for file in self.folder.glob("*/pois-*.parquet")})

    def revisions(self, name: str, dump: str) -> list[Path]:
        return sorted((self.folder / dump).glob(f"{name}-*.parquet"))

    def load(self, name: str, dump: str) -> Stored | None:
        files = self.revisions(name, dump)
        return load_file(files[-1], name) if files else None

    def keep(self, name: str, dump: str, stored: Stored) -> None:
        files = self.revisions(name, dump)
        if not files or (stamp_of(files[-1]) or Stamp("")).fingerprint != stored.stamp.fingerprint:
            number = int(files[-1].stem.split("-")[-1]) + 1 if files else 1
            write_file(self.folder / dump / f"{name}-{number:05}.parquet", name, stored)

    def stamped(self, pois: GeoDataFrame, source: PoiSource) -> Stored:
        mark = fingerprint([source, self.cleaning])
        return Stored(pois, Stamp(mark, notes={"cleaning": self.cleaning}))

    def earlier(self, boundary: GeoDataFrame) -> Iterator[Review]:
        """Each dump but the current one, oldest first, judged against the last good one."""
        sources, good = self.city.poi_dumps, None
        for dump in sorted({*self.dumps(), *sources} - {self.current or ""}):
            review = self._review(dump, sources.get(dump), good, boundary)
            good = review.pois or good
            yield review

    def hold_back(self, pois: GeoDataFrame, boundary: GeoDataFrame) -> str | None:
        """Why the current dump must not replace the last good one, if so."""
        name, stamp = self.city.name, self.warehouse.stamp("pois", self.city.name)
        good = None
        if stamp and stamp.notes.get("cleaning") == self.cleaning:
            good = self.warehouse.load("pois", name)
        else:
            for review in self.earlier(boundary):
                good = review.pois or good
        return self._complaint(self.current or fingerprint(self.city.pois)[:8], pois, good)

    def _review(
        self, dump: str, source: PoiSource | None, good: Stored | None, boundary: GeoDataFrame
    ) -> Review:
        kept = self.load("pois", dump)
        if source is None or (kept and kept.stamp == self.stamped(kept.content, source).stamp):
            return Review(dump, kept)
        try:
            layer = read_pois(source, labelled_by_osm=self.city.labelled_by_osm)
            require_overlap(layer, boundary)
        except UfzError as error:
            return Review(dump, kept, str(error))
        pois = tables.conform(layer.table, "pois")
        if complaint := self._complaint(dump, pois, kept or good):
            return Review(dump, kept, complaint)
        return Review(dump, self.stamped(pois, source))

    def _complaint(self, dump: str, pois: GeoDataFrame, good: Stored | None) -> str | None:
        if good is None or dump in self.city.accept_dumps:
            return None
        if good.stamp.notes["cleaning"] != self.cleaning or not (
            lost := losses(good.content, pois)
        ):
            return None
        return (
            f"The POI dump {dump} has lost {' and '.join(lost)}, so it is held back. Replace its "
            f'file or, if the loss is real, add accept_dumps = ["{dump}"] at the top of city.toml.'
        )
