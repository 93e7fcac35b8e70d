"""Which files a `path` in `city.toml` means."""

import glob
import os
import re
import time
from datetime import date
from pathlib import Path

from ufz_core.errors import UfzError

TEXT = {".csv", ".tsv", ".txt", ".tab"}
EXCEL = {".xlsx", ".xls", ".xlsm", ".ods"}
JSON = {".json", ".jsonl", ".ndjson", ".geojson", ".geojsonl", ".geojsons", ".topojson"}
PARQUET = {".parquet", ".geoparquet", ".pq"}
# GDAL is tried on a file of any other kind that is named by itself.
VECTOR = {".shp", ".gpkg", ".fgb", ".gdb", ".kml", ".kmz", ".gml", ".gpx", ".mif", ".sqlite"}
RASTER = {".tif", ".tiff"}
ARCHIVE = {".zip", ".gz"}
DATA = TEXT | EXCEL | JSON | PARQUET | VECTOR | RASTER | ARCHIVE | {".pbf", ".osm"}

_COMPANIONS = {  # how the names of the files end that change what is read from one of each kind
    ".shp": (".shx", ".dbf", ".prj", ".cpg"),
    ".tab": (".dat", ".map", ".id"),
    ".mif": (".mid",),
    ".gml": (".xsd",),
    ".gpkg": (".gpkg-wal",),
    ".sqlite": (".sqlite-wal",),
} | dict.fromkeys(RASTER, (".aux.xml", ".tfw", ".tifw", ".wld", ".prj", ".msk"))
_UNFINISHED = {".part", ".partial", ".crdownload", ".download", ".tmp", ".filepart"}
_DATE = r"(?P<date>\d{4}[-_.]\d{1,2}(?:[-_.]\d{1,2})?|\d{8}|\d{6}|\d{4})"


def suffix(file: Path) -> str:
    return file.suffix.lower()


def is_osm(path: Path) -> bool:
    """Whether `path` is an OSM extract or a Geofabrik download."""
    named = re.search(r"\.pbf$|\.osm(\.gz|\.bz2)?$|-free\.(shp|gpkg)(\.zip)?$", path.name.lower())
    return bool(named) or any(path.glob("gis_osm_*.shp"))


def files_of(path: Path) -> list[Path]:
    """The data files that a file, a folder, a glob or the newest dated dump holds."""
    current = list(dumps_of(path).values())[-1] if "{date}" in str(path) else path
    matches = _matches(current)
    files = [f for match in matches for f in (data_files(match) if _is_folder(match) else [match])]
    if current not in matches:
        files = [file for file in files if suffix(file) in DATA and not _is_clutter(file.name)]
    if not files:
        cause = "holds no data file" if matches else "does not exist"
        raise UfzError(f"{current} {cause}. Check its path in city.toml.")
    return sorted(files, key=_as_saved)


def is_being_copied(path: Path, quiet_s: float) -> bool:
    """Whether any file of any dump changed just now, or a download beside one is unfinished."""
    matches = _matches(Path(str(path).replace("{date}", "*")))
    files = [f for match in matches for f in (match.rglob("*") if match.is_dir() else [match])]
    files = [part for file in files for part in with_companions(file)]
    files += [
        f
        for folder in {f.parent for f in files}
        for f in folder.iterdir()
        if suffix(f) in _UNFINISHED
    ]
    # A copy may keep the original's time of modification, but not its time of change.
    times = (at for file in files for at in (file.stat().st_mtime, file.stat().st_ctime))
    return any(abs(time.time() - at) < quiet_s for at in times)


def data_files(folder: Path) -> list[Path]:
    """The files in a folder, at any depth, but for read-mes and what systems leave behind."""
    return sorted(
        file
        for file in folder.rglob("*")
        if suffix(file) in DATA
        and not _is_folder(file)
        and not any(map(_is_clutter, file.relative_to(folder).parts))
    )


def with_companions(file: Path) -> list[Path]:
    """The plain files that a dataset is made of, such as a shapefile's parts."""
    if file.is_dir():
        return sorted(part for part in file.iterdir() if suffix(part) != ".lock")
    endings = _COMPANIONS.get(suffix(file), ())
    beside = file.parent.glob(glob.escape(file.stem) + ".*") if endings else ()
    return [file, *sorted(other for other in beside if other.name.lower().endswith(endings))]


def dumps_of(path: Path) -> dict[date, Path]:
    """The dumps of a path with `{date}` in it, oldest first."""
    pattern = re.escape(path.as_posix()).replace(r"\{date\}", _DATE, 1)
    for wildcard, meaning in {r"\{date\}": "(?P=date)", r"\*": ".*?", r"\?": "."}.items():
        pattern = pattern.replace(wildcard, meaning)
    dumps: dict[date, Path] = {}
    for file in _matches(Path(str(path).replace("{date}", "*"))):
        if suffix(file) in _UNFINISHED or not (found := re.fullmatch(pattern, file.as_posix())):
            continue
        dump = Path(str(path).replace("{date}", found["date"]))
        if dumps.setdefault(day := _parse_date(found["date"], file), dump) != dump:
            raise UfzError(f"{dump} and {dumps[day]} are both dated {day}. Remove one.")
    if not dumps:
        raise UfzError(f"{path} matches no file. Write each dump's date like 2026-03-31.")
    return dict(sorted(dumps.items()))


def stray_dumps(path: Path) -> list[Path]:
    """Dated files beside the dumps whose names differ too much from `path` to count as dumps."""
    text = str(path)
    if "{date}" not in text:
        return []
    before = text.split("{date}")[0]
    # The file or folder that holds the date, whatever follows the date in its name.
    depth = len(Path(before + "*").parts)
    known = {Path(*dump.parts[:depth]) for dump in dumps_of(path).values()}
    folder, start = Path(before + "*").parent, Path(before + "*").name[:-1].lower()
    return [
        file
        for file in _matches(folder / "*")
        if re.match(re.escape(start) + _DATE, file.name.lower())
        and (file.is_dir() or suffix(file) == suffix(path))
        and not any(file.match(dump.as_posix()) for dump in known)
    ]


def _parse_date(text: str, file: Path) -> date:
    if len(text) == 6 and text.isdigit() and not text.startswith(("19", "20")):
        text = "20" + text  # Geofabrik's YYMMDD
    parts = re.split(r"[-_.]", text) if not text.isdigit() else [text[:4], text[4:6], text[6:]]
    try:
        return date(*[int(part or 1) for part in [*parts, ""][:3]])
    except ValueError:
        raise UfzError(f"{file}: {text} is no date. Write it like 2026-03-31.") from None


def _matches(pattern: Path) -> list[Path]:
    if pattern.exists():
        return [pattern]
    root = next(folder for folder in pattern.absolute().parents if folder.exists())
    return sorted(root.glob(os.fspath(pattern.absolute().relative_to(root))))


def _as_saved(file: Path) -> Path:
    """A browser saves `a.csv`, then `a (1).csv`, which by its plain name would come first."""
    return file.with_name(re.sub(r" ?\((\d+)\)(?=\.\w+$)", lambda n: f"~{n[1]:0>9}", file.name))


def _is_folder(path: Path) -> bool:
    """A File Geodatabase is one dataset, although it is kept as a folder."""
    return path.is_dir() and suffix(path) != ".gdb"


def _is_clutter(name: str) -> bool:
    return name.lower().startswith((".", "~$", "__macosx", "readme", "license", "licence"))
