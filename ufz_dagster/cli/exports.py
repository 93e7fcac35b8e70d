"""What `ufz export` and `ufz suggest` write."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from geopandas import GeoDataFrame

from ufz_core.city import City, load_city
from ufz_core.errors import UfzError
from ufz_core.export import GIS, labelling_form, write_table
from ufz_core.export.geotiff import write_geotiff
from ufz_core.export.layers import areas_with_totals, on_shapes, with_share_columns
from ufz_core.export.vector import write_geopackage
from ufz_core.projection import to_metric
from ufz_core.report.theme import require_column
from ufz_core.tables import columns_of
from ufz_dagster.engine.steps import EMPTY_BECAUSE
from ufz_dagster.folders import cities_folder, warehouse_folder
from ufz_dagster.planner import stale_assets, targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import PAGES

_PICTURES, _RASTERS = (".png", ".svg", ".pdf"), (".tif", ".tiff")
_OPTIONS = dict.fromkeys(_PICTURES, "column title width height dpi".split())
_OPTIONS |= dict.fromkeys(_RASTERS, "column cell".split())
_MAP = ["zones", "plot_zones", "districts", "reference_departures", "area_totals"]
_SHAPES = {"plot_id": "plots", "parcel_id": "parcels"}
_INDEXES = (".qix", ".sbn", ".sbx")
_MM_PER_INCH, _MAX_PIXELS_WIDE = 25.4, 16_000


def export_city(name: str, file: Path, table: str | None = None, **options: Any) -> str:
    """Write a table, or the map, in the format that the suffix names, and say what was written."""
    warehouse, kind = Warehouse(warehouse_folder()), file.suffix.lower()
    targets([table or "zones"])
    if table in PAGES:
        raise UfzError(f"The report is a page already: {warehouse.path(table, name)}")
    for option in set(options) - set(_OPTIONS.get(kind, ())):
        raise UfzError(f"--{option} does not apply to a {kind} file.")
    if kind == ".npz":
        return f"Wrote {_export_model(name, file, warehouse)} to {file}"
    if kind not in (*GIS, *_OPTIONS):
        rows = warehouse.read(table or "zones", name)
        with _whole(file) as draft:
            write_table(rows, draft, name=table or "zones")
        return f"Wrote {len(rows):,} rows to {file}"

    folder = cities_folder() / name  # the tables may have outlived it
    city = load_city(folder) if folder.exists() else City(name=name)
    if kind == ".gpkg" and table is None:
        return _export_package(city, file, warehouse)
    if kind in GIS:
        rows = _layer(city, table := table or "zones", warehouse)
        with _whole(file) as draft:
            write_table(rows, draft, name=table, colours=city.colours, credit=city.credit)
        return f"Wrote {len(rows):,} rows to {file}"

    column = options.pop("column", None)
    table = table or ("plot_zones" if column in (None, *columns_of("plot_zones")) else "zones")
    layer = _layer(city, table, warehouse, may_be_empty=False)
    column = require_column(layer, column)
    with _whole(file) as draft:
        if kind in _RASTERS:
            look: dict[str, Any] = {"colours": city.colours, "credit": city.credit}
            write_geotiff(layer, draft, column=column, cell_m=options.get("cell", 5), **look)
        else:
            options.setdefault("title", _title(city, table, column))
            draft.write_bytes(_figure(city, warehouse, layer, column, kind[1:], **options))
    return f"Wrote the map of {table}.{column} to {file}"


def export_suggestions(city: str, file: Path, count: int) -> str:
    parcels = Warehouse(warehouse_folder()).read("suggestions", city).head(count)
    if parcels.empty:
        raise UfzError(f"Every site of {city} has a label already, or nothing to judge by.")
    with _whole(file) as draft:
        write_table(labelling_form(parcels, file.suffix), draft, name="labels")
    return f"{len(parcels):,} sites"


def _export_model(city: str, file: Path, warehouse: Warehouse) -> str:
    from ufz_core.zoning.models.lesson import Lesson

    folder = cities_folder() / city
    if folder.exists() and stale_assets(load_city(folder), warehouse, targets(["lesson"])):
        raise UfzError(f"{city}'s model is not up to date. Run `ufz run {city} --select lesson`.")
    if (lesson := warehouse.read("lesson", city)).empty:
        raise UfzError(f"{city} has no labels, so its model is the one that comes with ufz.")
    with _whole(file) as draft:
        Lesson.from_table(lesson).save(draft)
    return "the model"


def _export_package(city: City, file: Path, warehouse: Warehouse) -> str:
    """The parcels, and each other layer of the map that has rows and is in step with them."""
    zones = warehouse.load("zones", city.name).stamp
    marks = zones.ancestors | {"zones": zones.fingerprint}
    wanted = {"reference_departures": city.reference, "area_totals": city.areas}
    layers, missing = {}, []
    for table in (table for table in _MAP if wanted.get(table, True)):
        stamp = warehouse.stamp(table, city.name)
        own = stamp.ancestors | {table: stamp.fingerprint} if stamp else {}
        if not stamp or any(marks.get(name, mark) != mark for name, mark in own.items()):
            missing.append(table)
        elif len(rows := _layer(city, table, warehouse)):
            layers[table] = rows
    with _whole(file) as draft:
        write_geopackage(layers, draft, colours=city.colours, credit=city.credit)
    said = f"Wrote {', '.join(f'{n} ({len(rows):,})' for n, rows in layers.items())} to {file}"
    if missing:
        said += f"\nLeft out {', '.join(missing)}. To build them: ufz run {city.name}"
    return said


def _layer(
    city: City, table: str, warehouse: Warehouse, *, may_be_empty: bool = True
) -> GeoDataFrame:
    """A table on the shapes that it is about, if any."""
    rows, stamp = warehouse.load(table, city.name)
    if rows.empty and not may_be_empty:
        raise UfzError(f"{table} is empty: {stamp.notes.get(EMPTY_BECAUSE, 'it has no rows')}.")
    if table == "zones":
        return with_share_columns(rows, city.colours)
    if table == "area_totals":
        return areas_with_totals(warehouse.read("areas", city.name), rows, city.colours)
    if isinstance(rows, GeoDataFrame):
        return rows
    for key in filter(rows.__contains__, _SHAPES):
        return on_shapes(rows, warehouse.read(_SHAPES[key], city.name), key)
    raise UfzError(f"{table} has no geometry. Export it as .csv or .parquet.")


def _title(city: City, table: str, column: str) -> str:
    subject = column if table in ("zones", "plot_zones") else table
    subject = "functional zones" if subject == "function" else subject.replace("_", " ")
    return f"{city.display_name}{' (synthetic)' if city.synthetic else ''}: {subject}"


def _figure(
    city: City, warehouse: Warehouse, layer: GeoDataFrame, column: str, kind: str, *,
    title: str, width: float = 180, height: float | None = None, dpi: int = 300,
) -> bytes:  # fmt: skip
    from ufz_core.report.bearings import bearings
    from ufz_core.report.drawing import rendered
    from ufz_core.report.picture import sketch

    if kind == "png" and max(width, height or 0) / _MM_PER_INCH * dpi > _MAX_PIXELS_WIDE:
        raise UfzError(
            f"That is over {_MAX_PIXELS_WIDE:,} pixels a side. Lower --dpi, or use .pdf."
        )
    layer = to_metric(layer)
    around = bearings(layer, *(warehouse.read(t, city.name) for t in ("land_cover", "roads")))
    draw = partial(
        sketch, layer, column=column, colours=city.colours, title=title, credit=city.credit,
        inches=width / _MM_PER_INCH, height=height and height / _MM_PER_INCH, around=around,
    )  # fmt: skip
    return rendered(draw, kind, dpi=dpi, need_fonts=True)


@contextmanager
def _whole(file: Path) -> Iterator[Path]:
    """A path to write to. It and its companions take their places once all are written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=file.parent) as folder:
        yield Path(folder, file.name)
        for part in list(Path(folder).iterdir()):
            part.replace(file.with_name(part.name))
    for ending in _INDEXES if file.suffix.lower() == ".shp" else ():
        file.with_suffix(ending).unlink(missing_ok=True)  # it would index the old shapes
