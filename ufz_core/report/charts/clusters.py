"""Charts of what is found without labels."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from ufz_core.report.charts.axes import chart, heat_map
from ufz_core.report.colours import INK, RAMP, colours_of
from ufz_core.vectors import as_matrix
from ufz_core.zoning.annotate import WHOLE_CITY

_COMPARED = 400  # more parcels than pixels show nothing more


def silhouettes(curves: Mapping[str, Mapping[str, float]]) -> Figure:
    figure, axes = chart(xlabel="clusters", ylabel="silhouette", right=0.67)
    for name, colour in colours_of(curves).items():
        ks, values = np.array([(int(k), value) for k, value in curves[name].items()]).T
        axes.plot(ks, values, color=colour, label=name, marker="o", markevery=[values.argmax()])
    axes.locator_params("x", integer=True)
    figure.legend(loc="center right")
    return figure


def rhythms(cluster_rhythms: DataFrame) -> Figure:
    figure = Figure(figsize=(4.8, 3.3))
    panels = figure.subplots(
        1, 2, sharey=True, gridspec_kw=dict(right=0.78, bottom=0.15, wspace=0.1)
    )
    colours = colours_of(cluster_rhythms.cluster[cluster_rhythms.cluster > 0].astype(str))
    lines = {}
    for axes, days in zip(panels, ["weekday", "weekend"], strict=True):
        axes.set(title=days, xlabel="hour", xticks=[0, 6, 12, 18], xlim=(0, 23))
        for cluster, hours in cluster_rhythms[cluster_rhythms.days == days].groupby("cluster"):
            is_city = cluster == WHOLE_CITY
            style = ("--", INK) if is_city else ("-", colours[str(cluster)])
            (line,) = axes.plot(hours.hour, hours.value, style[0], color=style[1])
            lines["city" if is_city else f"cluster {cluster}"] = line
    figure.legend(lines.values(), lines, loc="center right", handlelength=1.2, labelspacing=0.2)
    return figure


def similarity(embedding: DataFrame, clusters: DataFrame | None = None) -> Figure:
    """The cosine between evenly drawn parcels, in their own order or cluster by cluster."""
    if clusters is not None:
        embedding = embedding.merge(clusters).sort_values("cluster", kind="stable")
    drawn = embedding.iloc[:: -(-len(embedding) // _COMPARED)]
    vectors = as_matrix(drawn)
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    ticks, name = {}, f"{len(drawn):,} of {len(embedding):,} parcels"
    if clusters is not None:
        rows = drawn.assign(row=range(len(drawn))).groupby("cluster").row
        middles, name = rows.mean()[rows.size() > len(drawn) / 25], f"{name}, by cluster"
        ticks = dict.fromkeys(["xticks", "yticks"], middles.to_numpy())
        ticks |= dict.fromkeys(["xticklabels", "yticklabels"], middles.index)
    return heat_map(vectors @ vectors.T, "cosine similarity", xlabel=name, **ticks)


def perplexity(by_iteration: Mapping[str, float]) -> Figure:
    figure, axes = chart(xlabel="iterations", ylabel="perplexity", left=0.16)
    axes.plot(list(map(int, by_iteration)), list(by_iteration.values()), ".-", color=RAMP[3])
    return figure
