"""The `ufz` command. Each command imports what it needs, so that the light ones start at once."""

import atexit
import csv
import gc
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder, warehouse_folder

_FILE = click.Path(path_type=Path)


def _city_name(name: str) -> str:
    from ufz_core.city import check_name

    check_name(name)
    return name


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (UfzError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ufz")
def main() -> None:
    """Map a city's functional zones from its POIs, roads, bike rentals and land cover.

    Cities are folders under UFZ_CITIES (./cities); results go to UFZ_WAREHOUSE (./warehouse).
    """
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # by default, a seventh of a short run goes on collecting
    atexit.register(gc.freeze)  # and another second on its way out


@main.command()
def demo() -> None:
    """Add two demo cities and run them, offline."""
    from ufz_dagster.cli.starter import add_demo_cities

    _run(add_demo_cities(cities_folder()))


@main.command()
@click.argument("city", type=_city_name)
@click.argument("file", type=_FILE, required=False)
@click.option("--place", help="The place to download, if CITY is not its name.")
def add(city: str, file: Path | None, place: str | None) -> None:
    """Start a city from an OSM extract or a POI file.

    With no FILE, the extract of the place named CITY is downloaded.
    """
    from ufz_dagster.cli.starter import add_city

    click.echo(f"Wrote {add_city(cities_folder(), city, file, place=place, say=click.echo)}")
    click.echo(f"Next: ufz check {city}, then ufz run {city}")


@main.command()
@click.argument("city", type=_city_name)
def check(city: str) -> None:
    """Read a city's files and say what was understood."""
    from ufz_core.city import load_city
    from ufz_dagster.cli.checking import check_sources
    from ufz_dagster.warehouse import Warehouse

    for line in check_sources(load_city(cities_folder() / city), Warehouse(warehouse_folder())):
        click.echo(line)


@main.command()
@click.argument("cities", type=_city_name, nargs=-1)
@click.option("--all", "every", is_flag=True, help="Run every city.")
@click.option("--select", multiple=True, metavar="ASSET", help="Stop at this asset. Repeatable.")
@click.option("--force", is_flag=True, help="Recompute even what is up to date.")
@click.option("--study", is_flag=True, help="Add the papers' long protocols.")
def run(cities: tuple[str, ...], every: bool, **options: Any) -> None:
    """Bring cities up to date."""
    from ufz_core.city import city_names
    from ufz_dagster.warehouse import Warehouse

    names = (
        Warehouse(warehouse_folder()).active_cities(cities_folder())
        if every
        else list(dict.fromkeys(cities))
    )
    if every:
        _name_misnamed()
    if not names:
        known = ", ".join(city_names(cities_folder())) or "none yet; see `ufz add`"
        raise UfzError(f"Name a city, or use --all. Cities in {cities_folder()}: {known}.")
    _run(names, **options)


@main.command()
@click.argument("query")
@click.option("--csv", "as_csv", is_flag=True, help="Print every row as CSV.")
def sql(query: str, as_csv: bool) -> None:
    """Query the warehouse. SHOW TABLES lists its views."""
    import duckdb

    from ufz_core.spreadsheet import as_text
    from ufz_dagster.warehouse.views import connect

    try:
        with connect(warehouse_folder()) as database:
            if (result := database.sql(query)) is None:
                return
            if not as_csv:
                result.show(max_rows=200)
                return
            is_text = [str(kind) == "VARCHAR" for kind in result.types]
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(result.columns)
            for row in result.project("COLUMNS(*)::VARCHAR").iter_rows():
                writer.writerow(as_text(c) if t else c for c, t in zip(row, is_text, strict=True))
    except duckdb.Error as error:
        raise UfzError(str(error)) from None


@main.command()
@click.argument("city", type=_city_name)
@click.argument("file", type=_FILE)
@click.option("--table", help="The table to write or draw.  [default: the map]")
@click.option("--column", help="What a figure or a GeoTIFF shows.  [default: function]")
@click.option("--title", help='A figure\'s title, as written; "" for none.')
@click.option("--width", type=click.FloatRange(40, 1200), help="In mm.  [default: 180]")
@click.option("--height", type=click.FloatRange(40, 1200), help="In mm.  [default: to fit]")
@click.option("--dpi", type=click.IntRange(30, 2400), help="Of a .png.  [default: 300]")
@click.option("--cell", type=click.FloatRange(0.1, 1e4), help="Of a .tif, in metres.  [default: 5]")
def export(city: str, file: Path, table: str | None, **options: Any) -> None:
    """Write the map or a table, in the format that FILE's suffix names.

    For a GIS: .gpkg (all the map's layers), .shp, .zip (a shapefile), .geojson or .tif.
    As a table: .parquet or .csv. As a figure: .png, .svg or .pdf. The model: .npz.
    """
    from ufz_dagster.cli.exports import export_city

    given = {name: value for name, value in options.items() if value is not None}
    click.echo(export_city(city, file, table, **given))


@main.command()
@click.argument("city", type=_city_name)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", "kind", type=click.Choice(["png", "svg", "pdf"]), default="png")
@click.option("--dpi", type=click.IntRange(50, 1200), default=300, show_default=True)
def figures(city: str, folder: Path, kind: str, dpi: int) -> None:
    """Write the papers' figures, from the city's tables, into a folder."""
    from ufz_dagster.cli.figures import write_figures

    for line in write_figures(city, folder, kind=kind, dpi=dpi):
        click.echo(line)


@main.command()
@click.argument("city", type=_city_name)
@click.argument("file", type=_FILE)
@click.option("--count", type=click.IntRange(1, 300), default=100, show_default=True)
def suggest(city: str, file: Path, count: int) -> None:
    """Write the sites most worth labelling, as .csv, .gpkg, .geojson or .parquet.

    Fill in the label column, and name the file as extra_labels in city.toml.
    """
    from ufz_dagster.cli.exports import export_suggestions

    if file.exists():
        raise UfzError(f"{file} exists, and may hold labels. Choose another name.")
    _run([city], select=["suggestions"])
    click.echo(f"Wrote {export_suggestions(city, file, count)} to {file}. Fill in its labels.")


@main.command()
@click.argument("cities", type=_city_name, nargs=-1)
def status(cities: tuple[str, ...]) -> None:
    """Show each city's dump, and what is stale or has failed."""
    from ufz_core.city import city_names
    from ufz_dagster.cli.status import status_lines
    from ufz_dagster.warehouse import Warehouse

    if not cities:
        _name_misnamed()
    if not (names := list(cities) or city_names(cities_folder())):
        raise UfzError(f"{cities_folder()} holds no city. Start with `ufz demo` or `ufz add`.")
    for line in status_lines(names, Warehouse(warehouse_folder())):
        click.echo(line)


@main.command()
@click.argument("city", type=_city_name)
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove(city: str, yes: bool) -> None:
    """Delete a city's tables, history and partition. Its source files stay."""
    from ufz_core.city import city_names
    from ufz_dagster.cli.status import remove_city
    from ufz_dagster.warehouse import Warehouse

    warehouse = Warehouse(warehouse_folder())
    if city not in city_names(cities_folder()) and not any(warehouse.root.glob(f"*/city={city}")):
        raise UfzError(f"There is no city {city!r}. `ufz status` lists them.")
    question = f"Delete the tables, report and dump history of {city}? History may be lost for good"
    if yes or click.confirm(question, abort=True):
        remove_city(city, warehouse)
        click.echo(f"Removed {city}. Its source files are as they were.")


@main.command()
@click.option("--port", default=3000, show_default=True)
def ui(port: int) -> None:
    """Open Dagster's UI on this machine, with the command line's runs in it."""
    from ufz_dagster.orchestration.instance import open_instance

    with open_instance():
        pass  # every city is a partition before the first page loads
    command = [sys.executable, "-m", "dagster", "dev", "-m", "ufz_dagster.definitions"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    click.echo(f"Dagster's UI is starting at http://127.0.0.1:{port} (Ctrl+C stops it)")
    if os.name == "posix":
        os.execv(sys.executable, command)  # signals then reach Dagster, which stops its children
    sys.exit(subprocess.call(command))


def _name_misnamed() -> None:
    from ufz_core.city import misnamed_cities

    for line in misnamed_cities(cities_folder()):
        click.echo(line)


def _run(cities: Sequence[str], **options: Any) -> None:
    from ufz_dagster.cli.summaries import summarise
    from ufz_dagster.planner import targets
    from ufz_dagster.runner import run_cities
    from ufz_dagster.warehouse import Warehouse

    names = targets(options.get("select", ()))
    outcomes = run_cities(cities, progress=True, **options)
    for outcome in outcomes:
        for line in summarise(outcome, Warehouse(warehouse_folder()), names):
            click.echo(line)
    if errors := [f"{o.city}: {error}" for o in outcomes for error in o.errors]:
        raise UfzError("\n".join(errors))
