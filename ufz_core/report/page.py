"""The map's page: one HTML file that opens offline."""

from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pandas import DataFrame

from ufz_core.report.atlas import Colours, Tables, basis_names, map_atlas
from ufz_core.report.colours import Chosen, colours_of
from ufz_core.report.sheet import Sheet
from ufz_core.report.sites import labelling
from ufz_core.uses import FUNCTIONS, UNKNOWN

Notes = Mapping[str, Mapping[str, Any]]
_LAYERS = {
    "pois": "POIs", "roads": "Roads", "land_cover": "Land cover", "land_use": "Land use",
    "labels": "Labels", "bikes": "Bike records",
}  # fmt: skip


class Heading(NamedTuple):
    """What a city's settings say of its pages."""

    name: str
    title: str
    credit: str = ""
    synthetic: bool = False
    colours: Chosen | None = None


def map_page(tables: Tables, notes: Notes, city: Heading, *, elsewhere: Sequence[str] = ()) -> str:
    """`tables` and `notes` are the warehouse's, by name. `elsewhere` names what the methods' page
    shows."""
    sheet, plots = Sheet.around(tables["zones"]), tables["plot_zones"]
    functions = {*notes["plot_functions"]["classes"], *plots.function, *(city.colours or ())}
    changes, confusion = tables["zone_changes"], tables["reference_confusion"]
    colours = page_colours(functions | {*changes.from_function, *changes.to_function}, city)
    offered = [name for name in colours if name != UNKNOWN]
    # A class that only the reference has takes a colour that no function uses.
    colours = colours_of({*colours, *tables["reference_departures"].reference}, colours)
    sites = labelling(sheet, tables) | {"functions": offered}
    return render(
        "map.html",
        tables,
        notes,
        city,
        colours=colours,
        atlas=map_atlas(sheet, tables, colours) | {"city": city.name, "sites": sites},
        trust=notes["plot_functions"],
        bases=_bases(plots),
        confusion=_crossed(confusion, "reference", "hectares", colours),
        totals=_crossed(tables["area_totals"], "area", "hectares", colours),
        elsewhere=elsewhere,
    )


def page_colours(functions: set[str], city: Heading) -> dict[str, str]:
    """One colour for each function, wherever on a page it stands."""
    return colours_of({*(functions or FUNCTIONS), UNKNOWN}, city.colours)


def render(template: str, tables: Tables, notes: Notes, city: Heading, **values: Any) -> str:
    loader = PackageLoader("ufz_core.report", "web")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters |= {"percent": "{:.0%}".format, "count": "{:,.0f}".format, "two": "{:.2f}".format}
    pages.globals |= dict(
        city=city, tables=tables, notes=notes, layers=_LAYERS, dates=_dates(tables, notes), **values
    )
    return pages.get_template(template).render(verbatim=_verbatim)


def _verbatim(file: str) -> Markup:
    return Markup((resources.files("ufz_core.report") / "web" / file).read_text(encoding="utf-8"))


def _dates(tables: Tables, notes: Notes) -> list[str]:
    dated = {label: notes[layer].get("dated") for layer, label in _LAYERS.items()}
    dated["POIs"] = notes["pois"].get("dump") or dated["POIs"]
    if len(hours := tables["bikes"].hour):
        dated["Bike records"] = f"{hours.min():%Y-%m-%d} to {hours.max():%Y-%m-%d}"
    layers: dict[str, list[str]] = {}
    for layer, label in _LAYERS.items():
        if notes[layer].get("rows_kept"):
            named = label if layer == "pois" else label.lower()
            layers.setdefault(dated[label] or "undated", []).append(named)
    return [f"{', '.join(names)}: {date}" for date, names in layers.items()]


def _bases(plots: DataFrame) -> DataFrame:
    """The share of the land that stands on each basis, and its mean confidence by area."""
    sums = plots.assign(sure=plots.confidence * plots.area_m2)[["area_m2", "sure"]]
    sums = sums.groupby(basis_names(plots)).sum().sort_values("area_m2", ascending=False)
    return sums.assign(share=sums.area_m2 / sums.area_m2.sum(), confidence=sums.sure / sums.area_m2)


def _crossed(rows: DataFrame, down: str, value: str, colours: Colours) -> DataFrame:
    """With the functions across, in the legend's order, and down too where rows are functions."""
    table = rows.pivot_table(value, down, "function", aggfunc="sum", fill_value=0)
    order = {name: rank for rank, name in enumerate(colours)}
    rows_in_order, columns = (
        sorted(names, key=lambda name: order.get(name, len(order))) for names in table.axes
    )
    return table.loc[rows_in_order, columns]
