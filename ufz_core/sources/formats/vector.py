"""Whatever GDAL reads: GeoPackage, shapefile, File Geodatabase, KML, GML and the rest."""

import re
import warnings
from pathlib import Path

import pyogrio
from pandas import DataFrame

from ufz_core.settings import LabelSource, Source
from ufz_core.sources.formats.contents import Contents
from ufz_core.sources.formats.text import encoding_of
from ufz_core.sources.paths import suffix, with_companions

_FOLDERS_AS_LAYERS = {".kml", ".kmz"}
_EDITABLE = ["zones", "plot_zones"]


def read_vector(path: Path, source: Source) -> Contents:
    if suffix(path) == ".vrt":
        raise ValueError("it only points to other files, whose changes would go unnoticed")
    encoding = source.encoding
    if suffix(path) == ".shp":
        _refuse_cut_shapefile(path)
        encoding = encoding or _undeclared_encoding(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Measured \\(M\\) geometry")  # only x and y count
        frames = [
            pyogrio.read_dataframe(path, layer=layer, on_invalid="fix", encoding=encoding)
            for layer in _layers(path, source)
        ]
    crs = getattr(frames[0], "crs", None)
    stated = crs is not None and not re.match("undefined", crs.name, re.IGNORECASE)
    name = crs.to_string() if crs and stated else None
    return Contents([DataFrame(frame) for frame in frames], name, encoding)


def _layers(path: Path, source: Source) -> list[str]:
    names, chosen = [name for name, _ in pyogrio.list_layers(path)], source.layer
    if chosen and chosen in names:
        return [chosen]
    if not chosen and set(_EDITABLE) <= set(names):  # as `ufz export` writes them
        return _EDITABLE if isinstance(source, LabelSource) and not source.column else _EDITABLE[:1]
    about = [pyogrio.read_info(path, layer=name) for name in names] if len(names) > 1 else []
    filled = [a["layer_name"] for a in about if a["geometry_type"] and a["features"]] or names
    if chosen or not filled or (len(filled) > 1 and suffix(path) not in _FOLDERS_AS_LAYERS):
        raise ValueError(f"choose one of its layers {filled} with layer = ... in city.toml")
    return filled


def _undeclared_encoding(shapefile: Path) -> str | None:
    parts = {suffix(part): part for part in with_companions(shapefile)}
    if ".cpg" in parts or ".dbf" not in parts:
        return None
    table = parts[".dbf"].read_bytes()
    header_length = int.from_bytes(table[8:10], "little")
    cells = re.sub(rb"[\x00-\x20]+", b" ", table[header_length:])
    return encoding_of(cells).replace("_", "-")


def _refuse_cut_shapefile(file: Path) -> None:
    """GDAL reads the shapes past a cut as empty; the header knows the true length."""
    with file.open("rb") as shapes:
        if 2 * int.from_bytes(shapes.read(28)[24:]) > file.stat().st_size:
            raise ValueError("it is cut short")
