"""The figures below the map. Dagster's UI shows the same ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from ufz_core.report.colours import INK, RAMP, ROAD, colours_of
from ufz_core.zoning.annotate import WHOLE_CITY

_NAMED_TYPES, _COLOURED_CATEGORIES = 28, 9


def methods(scores: DataFrame) -> Figure:
    figure, axes = _chart(xlabel="kappa (0 is chance, 1 is perfect)", left=0.22)
    spatial = scores[scores.split == "spatial"].sort_values("kappa", kind="stable")
    random = spatial.method.map(scores[scores.split == "random"].set_index("method").kappa)
    shades = np.where(spatial.method == "fused", RAMP[3], "#b9c9d6")
    rows = np.arange(len(spatial))
    bars = axes.barh(rows, spatial.kappa, 0.62, color=shades, tick_label=spatial.method)
    spans = axes.hlines(rows, spatial.kappa_low, spatial.kappa_high, INK, linewidth=1)
    dots = axes.scatter(random.astype(float), rows, 14, "#e6842a", zorder=3)
    axes.set_xlim(right=1)
    names = ["spatial folds", "95% interval", "random folds"]
    axes.legend([bars, spans, dots], names, loc="lower right")
    return figure


def calibration(bins: DataFrame) -> Figure:
    figure, axes = _chart(xlabel="confidence", ylabel="share right", xlim=(0, 1.04), ylim=(0, 1.06))
    axes.plot([0, 1], [0, 1], ":", color=ROAD)
    sizes = 10 + 250 * np.sqrt(bins.parcels / bins.parcels.sum())
    axes.scatter(bins.confidence, bins.accuracy, sizes, RAMP[3])
    return figure


def silhouettes(curves: Mapping[str, Mapping[str, float]]) -> Figure:
    figure, axes = _chart(xlabel="clusters", ylabel="silhouette", right=0.7)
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


def type_map(types: DataFrame) -> Figure:
    """The 3-D map of types, seen from the side from which it spreads most."""
    figure = Figure(figsize=(4.8, 4.2))
    axes = figure.add_axes((0.08, 0.2, 0.84, 0.78))
    axes.set_axis_off()
    types = types.sort_values("pois", ascending=False, kind="stable")
    space = (types[["x", "y", "z"]] - types[["x", "y", "z"]].mean()).to_numpy()
    flat = space @ np.linalg.eigh(space.T @ space)[1][:, :0:-1]
    flat /= np.ptp(flat, axis=0) + 1e-9
    common = types.groupby("category_1").pois.sum().nlargest(_COLOURED_CATEGORIES).index
    colours, sizes = colours_of(common), 4 + 90 * np.sqrt(types.pois / types.pois.max())
    x, y = flat.T
    axes.scatter(x, y, sizes, types.category_1.map(colours).fillna("#cccccc"), alpha=0.8, lw=0)
    taken: list[np.ndarray] = []
    for word, place in zip(types.word, flat, strict=True):
        if len(taken) < _NAMED_TYPES and all(
            (abs(place - at) > [0.26, 0.055]).any() for at in taken
        ):
            axes.text(place[0], place[1] + 0.02, _short(word), size=7.5, ha="center")
            taken.append(place)
    dots = [axes.scatter([], [], 25, colour) for colour in colours.values()]
    names = list(map(_short, colours))
    figure.legend(dots, names, loc="lower center", ncols=3, fontsize=7.5, handletextpad=0)
    return figure


def _chart(*, left: float = 0.14, right: float = 0.96, **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.3))
    return figure, figure.add_axes((left, 0.15, right - left, 0.82), **labels)


def _short(category: str) -> str:
    name = category.split(";")[-1].replace("_", " ")
    return name if len(name) <= 20 else name[:19] + "…"
