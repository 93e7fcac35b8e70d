"""Charts of how well the methods do."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pandas import DataFrame, Series

from ufz_core.report.charts.axes import SHADES, chart, heat_map
from ufz_core.report.colours import INK, RAMP, ROAD, colours_of


def methods(scores: DataFrame) -> Figure:
    figure, axes = chart(xlabel="kappa (0 is chance, 1 is perfect)", left=0.25)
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
    figure, axes = chart(xlabel="confidence", ylabel="share right", xlim=(0, 1.04), ylim=(0, 1.06))
    axes.plot([0, 1], [0, 1], ":", color=ROAD)
    sizes = 10 + 250 * np.sqrt(bins.parcels / bins.parcels.sum())
    axes.scatter(bins.confidence, bins.accuracy, sizes, RAMP[3])
    return figure


def confusion(counts: DataFrame) -> Figure:
    """Parcels by label and prediction, shaded by their share of the label."""
    names = list(colours_of([*counts.label, *counts.predicted]))
    matrix = counts.pivot(index="label", columns="predicted", values="parcels")
    cells = matrix.reindex(index=names, columns=names).fillna(0).to_numpy(int)
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    side = max(4.2, 1.6 + 0.4 * len(names))
    figure = Figure(figsize=(side + 0.6, side), layout="constrained")
    axes = figure.add_subplot(xlabel="predicted", ylabel="label")
    axes.imshow(shares, SHADES, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    for at in zip(*cells.nonzero(), strict=True):
        ink = "white" if shares[at] > 0.6 else INK
        axes.text(at[1], at[0], f"{cells[at]:,}", color=ink, ha="center", va="center", size=8)
    return figure


def forest_grid(study: DataFrame) -> Figure:
    cells = study[study.measure == "oob_accuracy"].astype({"case": int, "subject": int})
    grid = cells.pivot(index="case", columns="subject", values="mean").iloc[::-1]
    trees, features, best = grid.columns, grid.index, cells.loc[cells["mean"].idxmax()]
    extent = (trees.min() - 2.5, trees.max() + 2.5, features.min() - 1, features.max() + 1)
    labels = dict(xlabel="trees (the ring marks the best)", ylabel="features a split")
    figure = heat_map(grid, "out-of-bag accuracy", extent=extent, yticks=features[::2], **labels)
    figure.axes[0].scatter(best.subject, best.case, 45, "none", edgecolors="#e6842a", lw=2)
    return figure


def importance(features: Sequence[str], gini: Sequence[float]) -> Figure:
    """Each dimension of the multi-pattern vector, whose name starts with its corpus's letter."""
    ranked = Series(gini or 0.0, list(features)).sort_values(ascending=False, kind="stable")
    corpus = ranked.index.str[0]
    colours, totals = colours_of(corpus), ranked.groupby(corpus).sum()
    figure, axes = chart(xlabel="dimensions, by rank", ylabel="Gini importance", left=0.16)
    axes.bar(np.arange(len(ranked)) + 1, ranked, color=corpus.map(colours))
    axes.locator_params("x", integer=True)
    axes.set_ylim(top=1.25 * ranked.max() or None)
    names = [f"corpus {letter}: {totals[letter]:.0%}" for letter in colours]
    axes.legend([Patch(color=ink) for ink in colours.values()], names, ncols=2, loc="upper right")
    return figure


def dimensions(study: DataFrame) -> Figure:
    figure, axes = chart(xlabel="size of the state", ylabel="mean and standard deviation")
    for measure, colour in [("accuracy", RAMP[3]), ("kappa", "#e6842a")]:
        rows = study[study.measure == measure]
        sizes = rows.case.astype(int)
        axes.errorbar(sizes, rows["mean"], rows.deviation, fmt="o-", color=colour, label=measure)
    axes.margins(y=0.15)
    axes.legend(loc="upper right", ncols=2)
    return figure
