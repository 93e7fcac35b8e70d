"""Any supported file to raw tables. Every layer reads through here."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
from charset_normalizer import from_bytes
from pandas import DataFrame, Series
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS
from python_calamine import CalamineError

from ufz_core.errors import UfzError
from ufz_core.geometry import WGS84
from ufz_core.settings import Source
from ufz_core.sources import paths
from ufz_core.sources.account import Account
from ufz_core.sources.columns import KNOWN, key
from ufz_core.sources.formats import delimited, records
from ufz_core.sources.formats.archives import File, unpacked

_ENCODINGS = ["utf_8", "gb18030", "cp1252", "utf_16"]
_UNREADABLE = (ValueError, LookupError, OSError, DataSourceError, DataLayerError, CalamineError)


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
    with unpacked(source.path) as files:
        return read_files(files, source, account)


def read_files(files: list[File], source: Source, account: Account) -> list[Raw]:
    """The files' rows, those of like files together. A source must have some."""
    named = (value for _, setting in source for value in _texts(setting))
    known = KNOWN | set(map(key, named))
    alike: dict[Any, list[Raw]] = {}
    for file in files:
        account.files.append(file.name)
        try:
            frames, crs = _read(file, source, known)
        except _UNREADABLE as error:
            cause = str(error).replace(str(file.path), file.name).rstrip(".")
            raise UfzError(f"{file.name} cannot be read: {cause}. Mend or replace it.") from None
        for frame in filter(len, frames):
            account.read += len(frame)
            alike.setdefault((crs, *frame.columns), []).append(Raw(file.name, frame, account, crs))
    account.require_rows("data")
    return [
        replace(raws[0], frame=pd.concat([raw.frame for raw in raws], ignore_index=True))
        for raws in alike.values()
    ]


def _read(file: File, source: Source, known: Collection[str]) -> tuple[list[DataFrame], str | None]:
    kind = paths.suffix(file.path)
    if kind in paths.VECTOR:
        return _read_vector(file.path, source, encoding=source.encoding)
    if kind in paths.PARQUET:
        return _read_parquet(file)
    if kind in paths.EXCEL:
        return delimited.read_workbook(file.path, known, source.layer), None
    if kind not in paths.TEXT | paths.JSON:
        raise ValueError(f"this layer cannot come from a {kind or 'suffix-less'} file")
    text = _decode(file.path.read_bytes(), source.encoding)
    if kind in paths.TEXT:
        return [delimited.read_csv(text.encode(), known)] if text.strip() else [], None
    documents = records.parse_documents(text)
    if documents and records.is_geojson(documents[0]):
        frames, crs = _read_vector(text.encode(), source)
        # Chinese services write offset coordinates into GeoJSON too, so silence states nothing.
        return frames, crs if "crs" in documents[0] else None
    return [records.read_records(documents)], None


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        return data.decode(encoding).removeprefix("\ufeff")
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    if not fits:
        raise ValueError('its text encoding is unknown; name it, like encoding = "big5"')
    # Bytes are never valid UTF-8 by accident, however odd the text.
    return str(min(fits, key=lambda fit: "utf_8" not in fit.could_be_from_charset))


def _read_vector(file: Any, source: Source, **options: Any) -> tuple[list[DataFrame], str | None]:
    layers = [name for name, geometry in pyogrio.list_layers(file) if geometry]
    if source.layer not in layers and (source.layer or len(layers) > 1):
        raise ValueError(f"choose one of its layers {layers} with layer = ... in city.toml")
    layer = source.layer or next(iter(layers), None)
    frame = pyogrio.read_dataframe(file, layer=layer, on_invalid="fix", **options)
    if str(file).lower().endswith(".shp"):
        _refuse_cut_shapefile(file)
    crs = getattr(frame, "crs", None)
    stated = crs is not None and not re.match("undefined", crs.name, re.IGNORECASE)
    return [DataFrame(frame)], crs.to_string() if crs and stated else None


def _refuse_cut_shapefile(file: Any) -> None:
    """GDAL reads the shapes past a cut as empty; the header knows the true length."""
    with file.open("rb") as shapes:
        if 2 * int.from_bytes(shapes.read(28)[24:]) > file.stat().st_size:
            raise ValueError("it is cut short")


def _read_parquet(file: File) -> tuple[list[DataFrame], str | None]:
    table = pq.ParquetFile(file.path).read()
    crs = None
    if geo := (table.schema.metadata or {}).get(b"geo"):
        (about,) = records.parse_documents(geo.decode())
        column = about["primary_column"]
        stated = about["columns"][column].get("crs", WGS84)
        crs = stated and CRS.from_user_input(stated).to_string()
        table = table.rename_columns({column: "geometry"})
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return [table.to_pandas(ignore_metadata=True)], crs


def _texts(setting: Any) -> list[str]:
    return [v for v in (setting if isinstance(setting, tuple) else [setting]) if isinstance(v, str)]
