"""Tables to the files that GIS programs and spreadsheets open."""

from pathlib import Path

from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.export.layers import flat
from ufz_core.export.vector import write_geopackage, write_shapefile
from ufz_core.report.colours import Chosen
from ufz_core.spreadsheet import as_text

GIS = (".gpkg", ".shp", ".zip")


def write_table(
    table: DataFrame, file: Path, *, name: str, colours: Chosen | None = None, credit: str = ""
) -> None:
    """Write `table` in the format that the file's suffix names."""
    kind = file.suffix.lower()
    if kind == ".parquet":
        table.to_parquet(file, index=False)
    elif kind == ".csv":
        cells = flat(table.to_wkt() if isinstance(table, GeoDataFrame) else table)
        cells.map(as_text).to_csv(file, index=False, encoding="utf-8-sig")
    elif kind not in (*GIS, ".geojson"):
        raise UfzError(
            f"Cannot write a {kind!r} file. Use .gpkg, .shp, .zip, .geojson, .parquet or .csv."
        )
    elif not isinstance(table, GeoDataFrame):
        raise UfzError(f"{name} has no geometry. Export it as .csv or .parquet.")
    elif kind == ".geojson":
        flat(table).to_file(file, layer=name)
    elif kind == ".gpkg":
        write_geopackage({name: table}, file, colours=colours or {}, credit=credit)
    else:
        write_shapefile(table, file, name=name, colours=colours or {}, credit=credit)


def labelling_form(suggestions: GeoDataFrame, suffix: str) -> DataFrame:
    """Parcels with an empty label. It shows no guess of the model, which would sway the answer.

    A spreadsheet gets a point in each parcel, and a GIS its outline.
    """
    form = suggestions.assign(label=Series(dtype="str"))[
        ["parcel_id", "label", "sample", "geometry"]
    ]
    if suffix.lower() != ".csv":
        return form
    inside = form.representative_point()
    return form.drop(columns="geometry").assign(
        wgs84_lon=inside.x.round(6), wgs84_lat=inside.y.round(6)
    )
