"""The frames that the charts share."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ufz_core.report.colours import RAMP

SHADES = LinearSegmentedColormap.from_list("ufz", RAMP)


def chart(*, left: float = 0.14, right: float = 0.96, **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.3))
    return figure, figure.add_axes((left, 0.15, right - left, 0.82), **labels)


def heat_map(values: Any, measure: str, *, extent: Any = None, **labels: Any) -> Figure:
    """A matrix, with its scale beside it."""
    figure, axes = chart(right=0.8)
    image = axes.imshow(values, SHADES, aspect="auto", extent=extent, interpolation="nearest")
    figure.colorbar(image, figure.add_axes((0.82, 0.15, 0.025, 0.82)), label=measure)
    axes.set(**labels)
    return figure
