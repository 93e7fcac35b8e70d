"""What `ufz export` and `ufz suggest` write."""

from functools import partial
from pathlib import Path

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_core.export import labelling_form, write_table
from ufz_dagster.folders import cities_folder, warehouse_folder
from ufz_dagster.planner import targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.files import replacing
from ufz_dagster.warehouse.store import PAGES

_PICTURES = (".png", ".svg", ".pdf")


def export_city(city: str, file: Path, table: str = "zones") -> str:
    """Write a table, or the map, in the format that the suffix names, and say what was written."""
    targets([table])
    warehouse = Warehouse(warehouse_folder())
    if table in PAGES:
        raise UfzError(f"The report is a page already: {warehouse.path(table, city)}")
    if file.suffix.lower() in _PICTURES and table in ("zones", "plot_zones"):
        _export_map(city, file, warehouse)
        return "the map"
    if file.suffix.lower() == ".npz":
        return _export_model(city, file, warehouse)
    rows = warehouse.read(table, city)
    with replacing(file) as draft:
        write_table(rows, draft, name=table)
    return f"{len(rows):,} rows"


def export_suggestions(city: str, file: Path, count: int) -> str:
    parcels = Warehouse(warehouse_folder()).read("suggestions", city).head(count)
    if parcels.empty:
        raise UfzError(f"Every site of {city} has a label already, or nothing to judge by.")
    with replacing(file) as draft:
        write_table(labelling_form(parcels, file.suffix), draft, name="labels")
    return f"{len(parcels):,} sites"


def _export_model(city: str, file: Path, warehouse: Warehouse) -> str:
    from ufz_core.zoning.models.lesson import Lesson

    if (lesson := warehouse.read("lesson", city)).empty:
        raise UfzError(f"{city} has no labels, so its model is the one that comes with ufz.")
    with replacing(file) as draft:
        Lesson.from_table(lesson).save(draft)
    return "the model"


def _export_map(name: str, file: Path, warehouse: Warehouse) -> None:
    from ufz_core.report.drawing import rendered
    from ufz_core.report.picture import printed

    layers = [warehouse.read(table, name) for table in ("plot_zones", "land_cover", "roads")]
    city = load_city(cities_folder() / name)
    title = f"{city.display_name}{' (synthetic)' if city.synthetic else ''}: functional zones"
    draw = partial(printed, *layers, title=title, credit=city.credit)
    with replacing(file) as draft:
        draft.write_bytes(rendered(draw, file.suffix.lower()[1:], dpi=200))
