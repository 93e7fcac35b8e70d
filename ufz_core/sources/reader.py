"""Any supported file to raw tables. Every layer reads through here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pandas import DataFrame, Series
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj.exceptions import CRSError
from python_calamine import CalamineError

from ufz_core.errors import UfzError
from ufz_core.settings import Source
from ufz_core.sources import paths, vendors
from ufz_core.sources.account import Account
from ufz_core.sources.columns import KNOWN, key
from ufz_core.sources.formats import delimited, records
from ufz_core.sources.formats.archives import File, unpacked
from ufz_core.sources.formats.contents import Contents, NoRecords
from ufz_core.sources.formats.nested import unnest
from ufz_core.sources.formats.parquet import read_parquet
from ufz_core.sources.formats.text import encoding_of
from ufz_core.sources.formats.vector import read_vector

_UNREADABLE = (
    ValueError, LookupError, OSError, DataSourceError, DataLayerError, CalamineError, CRSError,
)  # fmt: skip


@dataclass
class Raw:
    """A file's rows as they stand in it."""

    name: str
    frame: DataFrame
    account: Account
    crs: str | None = None  # where the file states one

    def find(self, role: str, usual: Iterable[str], named: str | None = None) -> Series | None:
        """The column that `city.toml` names, or else the first of a usual name that has values."""
        columns = {key(name): name for name in reversed(self.frame.columns)}
        if named is not None and key(named) not in columns:
            raise self.lacks(f"column {named!r}", "Correct the name in city.toml")
        present = [columns[name] for name in ([key(named)] if named else usual) if name in columns]
        if not present:
            return None
        column = next((c for c in present if self.frame[c].notna().any()), present[0])
        self.account.columns[role] = column
        return self.frame[column]

    def need(self, role: str, usual: Iterable[str], named: str | None, *, fix: str) -> Series:
        column = self.find(role, usual, named)
        if column is None:
            raise self.lacks(f"{role} column", fix)
        return column

    def lacks(self, what: str, fix: str) -> UfzError:
        columns = ", ".join(map(str, self.frame.columns[:40]))
        return UfzError(f"{self.name} has no {what}. Its columns are: {columns}. {fix}.")


def read_source(source: Source, account: Account) -> list[Raw]:
    if source.frame is not None:
        return [_from_frame(source, account)]
    with unpacked(source.path) as files:
        return read_files(files, source, account)


def read_files(
    files: list[File], source: Source, account: Account, *, polls: bool = False
) -> list[Raw]:
    """The files' rows, those of like files together. A source must have some.

    Among several files an error page is a gap, and among `polls` any file that cannot be read.
    """
    known = _known_columns(source)
    alike: dict[Any, list[Raw]] = {}
    for file in files:
        try:
            frames, crs, encoding = _read(file.path, source, known)
        except _UNREADABLE as error:
            cause = str(error).replace(str(file.path), file.name).rstrip(".")
            if len(account.gaps) + 1 < len(files) and (polls or isinstance(error, NoRecords)):
                account.gaps.append(f"{file.name}: {cause}")
                continue
            raise UfzError(f"{file.name} cannot be read: {cause}. Mend or replace it.") from None
        account.files.append(file.name)
        account.encodings.update(filter(None, [encoding]))
        for frame in filter(len, frames):
            account.read += len(frame)
            alike.setdefault((crs, *frame.columns), []).append(Raw(file.name, frame, account, crs))
    account.require_rows("data")
    return [
        replace(raws[0], frame=unnest(pd.concat([r.frame for r in raws], ignore_index=True), known))
        for raws in alike.values()
    ]


def _from_frame(source: Source, account: Account) -> Raw:
    frame = source.frame.reset_index(drop=set(source.frame.index.names) <= {None, *source.frame})
    crs = getattr(frame, "crs", None)
    if name := getattr(frame, "active_geometry_name", None):
        frame = DataFrame(frame).rename(columns={name: "geometry"})
    account.files.append(str(source.path))
    account.read += len(frame)
    account.require_rows("data")
    return Raw(
        account.origin, unnest(frame, _known_columns(source)), account, crs and crs.to_string()
    )


def _known_columns(source: Source) -> frozenset[str]:
    named = (value for _, setting in source for value in _texts(setting))
    return KNOWN | vendors.all_columns() | set(map(key, named))


def _read(path: Path, source: Source, known: Collection[str]) -> Contents:
    kind = paths.suffix(path)
    if path.is_file() and not path.stat().st_size:
        raise NoRecords("it is empty")
    if kind in paths.PARQUET:
        return read_parquet(path)
    if kind in paths.EXCEL:
        return Contents(delimited.read_workbook(path, known, source.layer))
    if kind in paths.ARCHIVE:
        raise ValueError("it is damaged or cut short")
    if kind in paths.RASTER:
        raise ValueError("this layer cannot come from a raster")
    if kind not in paths.TEXT | paths.JSON:
        return read_vector(path, source)
    data = path.read_bytes()
    encoding = source.encoding or encoding_of(data)
    return _read_text(data.decode(encoding), path, source, known)._replace(encoding=encoding)


def _read_text(text: str, path: Path, source: Source, known: Collection[str]) -> Contents:
    """A file's name may belie it: Microsoft's footprints are JSON Lines, called CSV."""
    text = text.removeprefix("\ufeff")
    opening = text[:200].lstrip().lower()
    if opening.startswith("!table"):  # MapInfo
        return read_vector(path, source)
    if opening.startswith(("<!doctype", "<html")):
        raise NoRecords("it is a web page")
    if paths.suffix(path) in paths.TEXT and not opening.startswith(("{", "[{")):
        return Contents([delimited.read_csv(text.encode(), known)] if opening else [])
    documents = records.parse_documents(text)
    if records.needs_gdal(documents[0]):
        return read_vector(path, source)
    return records.read_records(documents, known)


def _texts(setting: Any) -> list[str]:
    return [v for v in (setting if isinstance(setting, tuple) else [setting]) if isinstance(v, str)]
