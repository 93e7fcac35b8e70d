"""The report: one HTML page that opens offline."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import resources
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pandas import DataFrame

from ufz_core.report import charts
from ufz_core.report.atlas import Tables, atlas, function_colours
from ufz_core.report.colours import OTHERS
from ufz_core.report.drawing import rendered
from ufz_core.zoning.annotate import THEMES
from ufz_core.zoning.evaluation.scores import confusion, reliability, representative

Notes = Mapping[str, Mapping[str, Any]]
LAYERS = {
    "pois": "POIs", "roads": "Roads", "land_cover": "Land cover", "land_use": "Land use",
    "labels": "Labels", "bikes": "Bike records",
}  # fmt: skip
_THEME_COLOURS = dict(
    zip(THEMES, ["#a8560b", "#117733", "#2f6fa3", "#882255", OTHERS[0]], strict=True)
)
_STUDY_MEASURES = ["accuracy", "kappa", "macro_f1"]


def render(
    tables: Tables,
    notes: Notes,
    *,
    methods: list[str],
    further: Mapping[str, str],
    name: str,
    title: str,
    credit: str,
    synthetic: bool,
) -> str:
    """`tables` and `notes` are the warehouse's, by name. `further` describes plugins' tables."""
    loader = PackageLoader("ufz_core.report", "web")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters |= {"percent": "{:.0%}".format, "count": "{:,.0f}".format, "two": "{:.2f}".format}
    curves = {m: found for m in methods if (found := notes[f"{m}_clusters"].get("silhouettes"))}
    return pages.get_template("page.html").render(
        name=name,
        title=title,
        credit=credit,
        synthetic=synthetic,
        tables=tables,
        notes=notes,
        layers=LAYERS,
        further=further,
        dates=_dates(tables, notes),
        colours=function_colours(tables),
        themes=_THEME_COLOURS,
        atlas=atlas(tables, methods) | {"city": name},
        trust=notes["plot_functions"],
        methods_chart=len(tables["scores"]) and _svg(charts.methods, tables["scores"]),
        accuracy=_accuracy(tables),
        silhouettes=curves and _svg(charts.silhouettes, curves),
        rhythms=len(tables["cluster_rhythms"]) and _svg(charts.rhythms, tables["cluster_rhythms"]),
        type_map=len(tables["type_map"]) and _svg(charts.type_map, tables["type_map"]),
        transitions=_transitions(tables["zone_transitions"]),
        studies=_studies(tables),
        bokeh=[_bokeh_script(part) for part in ("bokeh", "bokeh-api")],
    )


def _dates(tables: Tables, notes: Notes) -> list[str]:
    dated = {label: notes[layer].get("dated") for layer, label in LAYERS.items()}
    dated["POIs"] = notes["pois"].get("dump") or dated["POIs"]
    if len(hours := tables["bikes"].hour):
        dated["Bike records"] = f"{hours.min():%Y-%m-%d} to {hours.max():%Y-%m-%d}"
    layers: dict[str, list[str]] = {}
    for layer, label in LAYERS.items():
        if notes[layer].get("rows_kept"):
            named = label if layer == "pois" else label.lower()
            layers.setdefault(dated[label] or "undated", []).append(named)
    return [f"{', '.join(names)}: {date}" for date, names in layers.items()]


def _accuracy(tables: Tables) -> dict[str, Any] | None:
    if "fused" not in set(tables["scores"].method):
        return None
    spatial = tables["scores"].query("split == 'spatial'").set_index("method")
    judged = (
        representative(tables["parcel_labels"])[1][["parcel_id"]]
        .merge(tables["zones"])
        .fillna({"confidence": 0})
    )
    return {
        "fused": spatial.loc["fused"],
        "majority": spatial.loc["majority"],
        "methods": spatial.sort_values("kappa", ascending=False, kind="stable"),
        "confusion": confusion(judged.label, judged.predicted),
        "classes": tables["class_scores"].query("method == 'fused' and split == 'spatial'"),
        "calibration": _svg(
            charts.calibration, reliability(judged.confidence, judged.label == judged.predicted)
        ),
    }


def _transitions(moves: DataFrame) -> dict[str, DataFrame]:
    return {
        f"{old} to {new}": pd.crosstab(
            pair.from_function, pair.to_function, pair.parcels, aggfunc="sum"
        ).fillna(0)
        for (old, new), pair in moves.groupby(["from_dump", "to_dump"])
    }


def _studies(tables: Tables) -> dict[str, DataFrame]:
    """Each protocol's overall measures as text, with cases down and measures across."""
    studies = {}
    for name, rows in tables.items():
        if name.endswith("_study") and len(rows := rows[rows.measure.isin(_STUDY_MEASURES)]):
            spread = rows.deviation.map(" ± {:.3f}".format).where(rows.deviation.notna(), "")
            rows = rows.assign(text=rows["mean"].map("{:.3f}".format) + spread)
            table = rows.pivot(index="case", columns="measure", values="text")
            studies[name] = table.reindex(rows.case.unique())
    return studies


def _svg(chart: Callable[..., Any], data: Any) -> Markup:
    svg = rendered(partial(chart, data), "svg").decode()
    return Markup(svg[svg.index("<svg") :])


def _bokeh_script(part: str) -> Markup:
    file = resources.files("bokeh") / "server" / "static" / "js" / f"{part}.min.js"
    return Markup(file.read_text(encoding="utf-8"))
