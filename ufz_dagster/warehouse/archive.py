"""Each accepted POI dump and its zones, kept under `history/<city>/<date>/`.

A file here is written once and never again: what replaces it is stored beside it as the next
revision. `--force` therefore loses nothing, and neither does deleting an older dump's source file.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypedDict

from geopandas import GeoDataFrame
from pandas import DataFrame
from pandas.util import hash_pandas_object

from ufz_core import tables
from ufz_core.city import City
from ufz_core.dumps import Dump, why_held_back, why_oldest_held_back
from ufz_core.errors import NoData, UfzError
from ufz_core.settings import PoiSource
from ufz_core.sources.paths import is_osm
from ufz_core.sources.pois import read_pois
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.fingerprints import fingerprint
from ufz_dagster.warehouse.store import Stamp, Stored, load_file, stamp_of, write_file

ARCHIVED = "archived"  # the note in which a table lists the files here that it stands on


class Origin(TypedDict):
    """The notes that say what a table of POIs was read from."""

    dump: str | None
    file_hash: str
    cleaning: str


class Review(NamedTuple):
    dump: str
    pois: Stored | None  # None where the dump is held back
    held_back: str | None = None


@dataclass(frozen=True)
class History:
    warehouse: Warehouse
    city: City

    @property
    def folder(self) -> Path:
        return self.warehouse.history(self.city.name)

    @property
    def cleaning(self) -> str:
        """Dumps can be compared for change only where they were cleaned alike."""
        settings = [getattr(self.city.pois, key, None) for key in ("category", "exclude", "crs")]
        if self.city.pois and (cut := self.city.pois.within):
            settings.append(cut.name if is_osm(cut.path) else cut)  # a newer extract is no change
        return fingerprint([settings, self.city.labelled_by_osm])

    def origin(self, dump: str | None) -> Origin:
        """What a dump's POIs are read from. An undated file is the dump None."""
        source = self.city.poi_dumps[dump] if dump else self.city.pois
        files = fingerprint(source and source.path)
        return {"dump": dump, "file_hash": files, "cleaning": self.cleaning}

    def dumps(self) -> list[str]:
        return sorted({file.parent.name for file in self.folder.glob("*/pois-*.parquet")})

    def revisions(self, name: str, dump: str) -> list[Path]:
        return sorted((self.folder / dump).glob(f"{name}-*.parquet"))

    def load(self, name: str, dump: str) -> Stored | None:
        files = self.revisions(name, dump)
        return load_file(files[-1]) if files else None

    def keep(self, name: str, dump: str, stored: Stored) -> None:
        files = self.revisions(name, dump)
        if not files or stamp_of(files[-1]) != stored.stamp:
            number = int(files[-1].stem.split("-")[-1]) + 1 if files else 1
            write_file(self.folder / dump / f"{name}-{number:05}.parquet", name, stored)

    def listing(self, name: str) -> list[str]:
        files = sorted(self.folder.glob(f"*/{name}-*.parquet"))
        return [file.relative_to(self.folder).as_posix() for file in files]

    def require_whole(self, *, forget_missing: bool = False) -> None:
        """History cannot always be recomputed, so no run passes over a loss unasked."""
        name = self.city.name
        go_on = f"run `ufz run {name} --select zone_history --force` to go on without it"
        for file in sorted(self.folder.glob("*/[!.]*.parquet")):
            if stamp_of(file) is None:
                raise UfzError(
                    f"{file} is damaged. Restore it from a backup, or delete it and {go_on}."
                )
        stamps = filter(None, (self.warehouse.stamp(t, name) for t in ("dumps", "zone_history")))
        for file in (self.folder / f for stamp in stamps for f in stamp.notes.get(ARCHIVED, ())):
            if not (forget_missing or file.exists()):
                raise UfzError(f"{file} is missing. Restore it from a backup, or {go_on}.")

    def read(self, source: PoiSource) -> GeoDataFrame:
        try:
            layer = read_pois(source, labelled_by_osm=self.city.labelled_by_osm)
        except NoData:
            return tables.empty("pois")
        return tables.conform(layer.table, "pois")

    def earlier(self, current: GeoDataFrame) -> Iterator[Review]:
        """Each dump but the current one, oldest first. It is judged against the last good one or,
        where there is none yet, against the current one."""
        good = None
        for dump in sorted({*self.dumps(), *self.city.poi_dumps} - {self.city.dump or ""}):
            review = self._review(dump, good, current)
            good = review.pois or good
            yield review

    def hold_back(self, pois: GeoDataFrame) -> str | None:
        """Why the current dump must not replace the last good one, if so."""
        dump, name = self.city.dump, self.city.name
        if dump and (newest := max([dump, *self.dumps()])) != dump:
            return (
                f"The file of the newest POI dump, {newest}, is gone. Put it back or, to return to "
                f"{dump}, delete {self.folder / newest} and run with --force."
            )
        candidates = [review.pois for review in self.earlier(pois)] if dump else []
        candidates += [(dump and self.load("pois", dump)) or None]
        if self.warehouse.stamp("pois", name):
            candidates.append(self.warehouse.load("pois", name))
        dated = {c.stamp.notes.get("dump") or "": c for c in candidates if c and len(c.content)}
        good = dated.get(max((d for d in dated if d <= (dump or d)), default=""))
        files = self.origin(dump)["file_hash"]
        current = Dump(dump or files[:8], pois, files)
        return why_held_back(current, _as_dump(good) if good else None, self.city.accept_dumps)

    def _review(self, dump: str, good: Stored | None, current: GeoDataFrame) -> Review:
        kept, source = self.load("pois", dump), self.city.poi_dumps.get(dump)
        if source is None:
            return Review(dump, kept)
        origin = self.origin(dump)
        if kept and kept.stamp.notes == origin:
            return Review(dump, kept)
        try:
            read = stamped(self.read(source), origin)
        except UfzError as error:
            return Review(dump, kept, str(error))
        if self.origin(dump) != origin:
            raise UfzError(f"{source.path} changed while it was read. Run {self.city.name} again.")
        if before := kept or good:
            reason = why_held_back(_as_dump(read), _as_dump(before), self.city.accept_dumps)
        else:
            reason = why_oldest_held_back(_as_dump(read), current, self.city.accept_dumps)
        return Review(dump, kept if reason else read, reason)


def stamped(pois: GeoDataFrame, origin: Origin) -> Stored:
    rows = pois.filter(like="category").assign(x=pois.geometry.x, y=pois.geometry.y)
    return Stored(pois, Stamp(content_hash(rows), notes=dict(origin)))


def content_hash(rows: DataFrame) -> str:
    """The same for the same rows in any order."""
    return fingerprint(int(hash_pandas_object(rows, index=False).sum()))


def _as_dump(pois: Stored) -> Dump:
    return Dump(pois.stamp.notes["dump"], pois.content, pois.stamp.notes["file_hash"])
