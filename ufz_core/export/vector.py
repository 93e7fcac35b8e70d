"""GeoPackages and shapefiles, with their styles and credits."""

import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

import pyogrio
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.export import qgis
from ufz_core.export.layers import flat
from ufz_core.geometry import POLYGON
from ufz_core.report.colours import Chosen, colours_of
from ufz_core.report.theme import is_measure, main_column

_OUTLINED = {"areas": "area", "area_totals": "area", "reference_departures": None}
_NAME_BYTES = 10


def write_geopackage(
    layers: Mapping[str, GeoDataFrame], file: Path, *, colours: Chosen, credit: str
) -> None:
    # One scheme for all layers, or a function would change colour from one to the next.
    functions = {
        f for rows in layers.values() if "function" in rows for f in rows.function.dropna()
    }
    colours, styles = {**colours, **colours_of(functions, colours)}, []
    for name, rows in layers.items():
        flat(rows).to_file(
            file,
            layer=name,
            promote_to_multi=_is_polygons(rows),
            layer_options={"DESCRIPTION": credit},
            dataset_options={"VERSION": "1.2"},  # a GIS of a few years ago warns of later ones
        )
        if qml := _style(name, rows, colours):
            styles.append(
                dict(
                    f_table_catalog="", f_table_schema="", f_table_name=name,
                    f_geometry_column="geom", styleName=name, styleQML=qml, styleSLD="",
                    useAsDefault=True, description="", owner="", ui="", update_time="",
                )
            )  # fmt: skip
    if styles:
        pyogrio.write_dataframe(DataFrame(styles), file, layer="layer_styles")


def write_shapefile(
    rows: GeoDataFrame, file: Path, *, name: str, colours: Chosen, credit: str
) -> None:
    """A .shp with its companions, or a .zip of them. A read-me explains shortened columns."""
    if file.suffix.lower() == ".zip":
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(file, "w") as archive:
            inner = Path(folder, file.stem.removesuffix(".shp") + ".shp")
            write_shapefile(rows, inner, name=name, colours=colours, credit=credit)
            for part in sorted(Path(folder).iterdir()):
                archive.write(part, part.name, zipfile.ZIP_DEFLATED)
        return
    if len(set(shapely.get_dimensions(rows.geometry.to_numpy()))) > 1:
        raise UfzError(f"{name} mixes kinds of shape, which a shapefile cannot. Use .gpkg.")
    short = _short_names(rows.columns)
    times = dict.fromkeys(rows.select_dtypes(["datetime", "datetimetz"]), "str")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s)Value .* has been truncated")
        flat(rows).astype(times).rename(columns=short).to_file(file, encoding="utf-8")
    if qml := _style(name, rows, colours):
        file.with_suffix(".qml").write_text(qml, encoding="utf-8")
    lines = [credit, *(f"{new}: {old}" for old, new in short.items() if new != old)]
    file.with_name(f"readme-{file.stem}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _short_names(names: Iterable[str]) -> dict[str, str]:
    short: dict[str, str] = {}
    for name in names:
        stem = "_".join(name.replace("share_", "s_", 1).split()).encode()
        for ending in ("" if n == 1 else str(n) for n in count(1)):
            new = stem[: _NAME_BYTES - len(ending)].decode(errors="ignore") + ending
            if new.lower() not in map(str.lower, short.values()):
                break
        short[name] = new
    return short


def _is_polygons(rows: GeoDataFrame) -> bool:
    return bool((shapely.get_dimensions(rows.geometry.to_numpy()) == POLYGON).all())


def _style(name: str, rows: GeoDataFrame, colours: Chosen) -> str | None:
    if name in _OUTLINED:
        return qgis.outlined(label=_OUTLINED[name])
    column = main_column(rows)
    if column is None or not _is_polygons(rows) or is_measure(rows[column]):
        return None
    classes = rows[column].dropna().astype("str")
    return qgis.filled(column, colours_of(classes, colours)) if len(classes) else None
