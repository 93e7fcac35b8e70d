"""What `ufz figures` writes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_core.report.charts import list_figures
from ufz_core.report.drawing import rendered
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.registry import METHODS
from ufz_dagster.engine.steps import EMPTY_BECAUSE, STUDY
from ufz_dagster.folders import cities_folder, warehouse_folder
from ufz_dagster.planner import stale_assets, targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.files import replacing


def write_figures(name: str, folder: Path, *, kind: str, dpi: int) -> Iterator[str]:
    """Write each figure whose tables are up to date, and say of each other one what it lacks."""
    city, warehouse = load_city(cities_folder() / name), Warehouse(warehouse_folder())
    charts = list_figures(METHODS, city.colours)
    read = {table for chart in charts for table in chart.tables}
    stale = set(stale_assets(city, warehouse, targets(read)))
    if not (stored := {table: warehouse.load(table, name) for table in read - stale}):
        raise UfzError(f"{name} has no tables that are up to date. Run `ufz run {name}`.")
    tables = {table: content for table, (content, _) in stored.items()}
    notes = {table: stamp.notes for table, (_, stamp) in stored.items()}

    def lack(table: str) -> str | None:
        if table in stale:
            return f"run `ufz run {name}{' --study' * (STEPS[table].group == STUDY)}` first"
        return None if len(tables[table]) else notes[table].get(EMPTY_BECAUSE, f"{table} is empty")

    for chart in charts:
        if chart.is_drawable(tables):
            with replacing(file := folder / f"{chart.name}.{kind}") as draft:
                draft.write_bytes(rendered(partial(chart.draw, tables, notes), kind, dpi=dpi))
            yield f"{file}: {chart.title}"
        else:
            yield f"No {chart.name}: {next(filter(None, map(lack, chart.tables)))}."
