"""Charts of POIs and their types."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter
from pandas import DataFrame

from ufz_core.report.charts.axes import chart
from ufz_core.report.colours import INK, RAMP, colours_of

_NAMED_TYPES, _COLOURED_CATEGORIES = 28, 9


def type_ranks(ranks: DataFrame, fit: Mapping[str, float]) -> Figure:
    """Frequency by rank, on plain and on logarithmic axes."""
    figure = Figure(figsize=(4.8, 3.3))
    frame = dict(left=0.15, right=0.97, bottom=0.15, top=0.97, wspace=0.35)
    plain, logs = figure.subplots(1, 2, gridspec_kw=frame)
    plain.set(xlabel="rank", ylabel="POIs")
    logs.set(xlabel="rank, logarithmic", xscale="log", yscale="log")
    for axis in (logs.xaxis, logs.yaxis):  # the default labels are formulas, which are turned off
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter(NullFormatter())
    for axes in (plain, logs):
        axes.plot(ranks["rank"], ranks.pois, ".", color=RAMP[3], markersize=4)
    if "slope" in fit:
        x = np.log(ranks["rank"])
        line = np.exp(np.log(ranks.pois).mean() + fit["slope"] * (x - x.mean()))
        name = f"slope {fit['slope']:.2f}\nR² {fit['r_squared']:.2f}"
        logs.plot(ranks["rank"], line, "--", color=INK, linewidth=1, label=name)
        logs.legend(loc="lower left", handlelength=1.2)
    return figure


def sequence_lengths(parcel_pois: DataFrame) -> Figure:
    """How many POIs the parcels hold, and the 90th percentile at which the paper cuts them."""
    lengths = parcel_pois.parcel_id.value_counts()
    cut, longest = np.ceil(np.percentile(lengths, [90, 99])).astype(int)
    name = f"POIs in a parcel (the last bar is {longest:,} or more)"
    figure, axes = chart(xlabel=name, ylabel="parcels", right=0.87)
    step = -(-longest // 50)
    edges = np.arange(longest + step, -step, -step)[::-1] - 0.5
    axes.stairs(*np.histogram(lengths.clip(upper=longest), edges), fill=True, color="#b9c9d6")
    total = axes.twinx()
    total.set(ylim=(0, 1.02), xlim=(0, edges[-1]))
    total.yaxis.set_major_formatter(PercentFormatter(1))
    total.ecdf(lengths, compress=True, color=RAMP[3], label="cumulative share")
    total.axvline(cut, color=INK, linestyle=":", label=f"90th percentile: {cut:,}")
    total.legend(loc="center right", frameon=True, edgecolor="none")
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


def _short(category: str) -> str:
    name = category.split(";")[-1].replace("_", " ")
    return name if len(name) <= 20 else name[:19] + "…"
