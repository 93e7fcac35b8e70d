"""The page for researchers: each method's maps, clusters and scores, and the study."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from markupsafe import Markup
from pandas import DataFrame, Index, Series

from ufz_core.report import charts
from ufz_core.report.atlas import Colours, Json, Tables, base_atlas, layer
from ufz_core.report.colours import OTHERS, colours_of
from ufz_core.report.drawing import rendered
from ufz_core.report.page import Heading, Notes, page_colours, render
from ufz_core.report.sheet import Sheet
from ufz_core.uses import UNKNOWN
from ufz_core.zoning.annotate import THEMES
from ufz_core.zoning.evaluation.scores import reliability, representative

_SENTENCES = {
    "tfidf": "Counts each parcel's types of POI, and weighs the rare ones more. It is a baseline.",
    "lda": "Reads each parcel's POIs as a document, and finds its topics. It is a baseline.",
    "word2vec": "Learns which types of POI follow each other along a path. It is a baseline.",
    "multi_pattern": "Learns which types of POI keep company in four spatial patterns "
    "(Qin et al. 2022).",
    "block2vec": "Reads each parcel's POIs as a sentence, and learns to predict its neighbours' "
    "(Sun et al. 2021).",
    "dmr": "Finds topics in the daily rhythm of bike rentals, given the POIs (Zhang et al. 2018).",
    "rang": "Measures how buildings, trees, grass and water adjoin in each parcel (Zhang 2019).",
    "category_ratio": "Gives each parcel the function with most of its weighted POIs. It is a "
    "baseline that needs no labels.",
    "fused": "The map's own model, which reads every layer plot by plot.",
}
_THEME_COLOURS = dict(
    zip(THEMES, ["#a8560b", "#117733", "#2f6fa3", "#882255", OTHERS[0]], strict=True)
)
_STUDY_MEASURES = ["accuracy", "kappa", "macro_f1"]
_NAMING_WORDS = 3


def methods_page(
    tables: Tables,
    notes: Notes,
    city: Heading,
    *,
    methods: Mapping[str, str],
    further: Mapping[str, str],
) -> str:
    """`methods` and `further` describe each method, and each table that a plugin adds."""
    methods = {name: _SENTENCES.get(name, own) for name, own in methods.items()}
    zones = tables["zones"]
    predicted = (tables[f"{name}_predictions"].predicted.dropna().unique() for name in methods)
    colours = page_colours({*zones.function, *zones.predicted}.union(*predicted), city)
    layers = list(_layers(tables, methods, colours))
    ids, similar = Index(zones.parcel_id), tables["fused_similar"]
    alike = Series(ids.get_indexer(similar.other_id)).groupby(ids.get_indexer(similar.parcel_id))
    figures = charts.list_figures(list(methods), city.colours)
    return render(
        "methods.html",
        tables,
        notes,
        city,
        colours=colours,
        atlas=base_atlas(Sheet.around(zones), tables, colours)
        | {"layers": layers, "similar": alike.agg(list).to_dict()},
        methods=methods,
        further=further,
        themes=_THEME_COLOURS,
        accuracy=_accuracy(tables),
        figures={c.title: _svg(c.draw, tables, notes) for c in figures if c.is_drawable(tables)},
        undrawn=[chart.title for chart in figures if not chart.is_drawable(tables)],
        studies=_studies(tables),
    )


def _layers(tables: Tables, methods: Mapping[str, str], colours: Colours) -> Iterator[Json]:
    zones = tables["zones"]
    note = "Each parcel's function on the map, to compare the methods with."
    yield layer("The map", note, "parcels", zones.function, colours, UNKNOWN) | {"group": "Map"}
    for name, note in methods.items():
        found = tables[f"{name}_predictions"].query("split != 'random' and has_vector")
        if len(found):
            values = zones.parcel_id.map(found.set_index("parcel_id").predicted)
            entry = layer(f"{name} predictions", note, "parcels", values, colours, "no data")
            yield entry | {"group": "Predictions", "method": name}
    for name, note in methods.items():
        if len(found := tables[f"{name}_clusters"]):
            numbers = found.set_index("parcel_id").cluster.astype(str)
            titles = _cluster_names(numbers, tables["cluster_words"].query("method == @name"))
            key = {titles[number]: colour for number, colour in colours_of(numbers).items()}
            values = zones.parcel_id.map(numbers.map(titles))
            entry = layer(f"{name} clusters", note, "parcels", values, key, "no data")
            yield entry | {"group": "Clusters", "method": name}


def _cluster_names(numbers: Series, words: DataFrame) -> dict[str, str]:
    top = words.sort_values("weight", ascending=False, kind="stable").groupby("cluster")
    own = {str(number): ", ".join(rows.word.head(_NAMING_WORDS)) for number, rows in top}
    return {number: f"{number}: {own.get(number, 'no telling POIs')}" for number in set(numbers)}


def _accuracy(tables: Tables) -> dict[str, Any] | None:
    """The map's own model, where there are labels to score it on."""
    scores = tables["scores"].query("method == 'fused' and split == 'spatial'")
    if scores.empty:
        return None
    judged = representative(tables["parcel_labels"])[1][["parcel_id"]].merge(tables["zones"])
    bins = reliability(judged.confidence.fillna(0), judged.label == judged.predicted)
    return {
        "gap": scores.calibration_error.iloc[0],
        "classes": tables["class_scores"].query("method == 'fused' and split == 'spatial'"),
        "calibration": _svg(charts.calibration, bins),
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


def _svg(chart: Callable[..., Any], *data: Any) -> Markup:
    svg = rendered(partial(chart, *data), "svg").decode()
    return Markup(svg[svg.index("<svg") :])
