"""What stands around a map: text, a legend, a scale bar and a north arrow."""

import re

import numpy as np
from geopandas import GeoSeries
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.patches import Patch, Polygon, Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory
from pyproj import CRS

from ufz_core.projection import WGS84
from ufz_core.report.colours import INK

SCALE_INCHES = 0.32  # the strip below the map
_WORD = re.compile(r"\s*(?:[⺀-￿][，。、：；）]?|[^\s⺀-￿]+)")


def inches_of(artist: Text | Legend) -> np.ndarray:
    figure = artist.get_figure(root=True)
    assert figure
    return np.array(artist.get_window_extent().size) / figure.dpi


def add_text(figure: Figure, words: str, *, width: float, points: float) -> Text:
    """The words as written, broken into lines only where they are wider than `width` inches."""
    text = figure.text(0, 0, "", size=points, va="bottom", transform=figure.dpi_scale_trans)
    lines = []
    for paragraph in words.splitlines():
        lines.append("")
        for word in _WORD.findall(paragraph):
            text.set_text(lines[-1] + word)
            if lines[-1] and inches_of(text)[0] > width:
                lines.append(word.lstrip())
            else:
                lines[-1] += word
    text.set_text("\n".join(lines))
    return text


def add_legend(figure: Figure, entries: dict[str, Patch], *, title: str, width: float) -> Legend:
    """In as few rows as fit into `width` inches."""
    for columns in sorted({-(-len(entries) // rows) for rows in range(1, len(entries) + 1)})[::-1]:
        if columns > max(width / 0.4, 1):
            continue
        for old in figure.legends[:]:
            old.remove()
        legend = figure.legend(
            entries.values(), entries, title=title, ncols=columns, loc="lower left",
            alignment="left", fontsize=7.5, title_fontsize=8, borderpad=0, borderaxespad=0,
            columnspacing=1.2, handlelength=1.6, handleheight=1.1, handletextpad=0.5,
            labelspacing=0.35,
        )  # fmt: skip
        if inches_of(legend)[0] <= width:
            break
    return legend


def add_scale_bar(axes: Axes) -> None:
    west, east = axes.get_xlim()
    power = 10 ** np.floor(np.log10((east - west) / 3))
    metres = max(step * power for step in (1, 2, 5) if step * power <= (east - west) / 3)
    place = blended_transform_factory(axes.transData, _inches_from(axes, 0))
    for half, fill in enumerate([INK, "white"]):
        corner = (west + half * metres / 2, -0.2)
        bar = Rectangle(corner, metres / 2, 0.05, fc=fill, ec=INK, lw=0.6, transform=place)
        axes.add_artist(bar).set_clip_on(False)
    name = f" {metres / 1000:g} km" if metres >= 1000 else f" {metres:g} m"
    axes.text(west + metres, -0.175, name, transform=place, size=7.5, va="center_baseline")


def add_north_arrow(axes: Axes, crs: CRS) -> None:
    """It points to true north, from which the grid's differs."""
    middle = GeoSeries.from_xy([np.mean(axes.get_xlim())], [np.mean(axes.get_ylim())], crs=crs)
    step = middle.to_crs(WGS84).translate(yoff=0.001).to_crs(crs)
    turn = np.arctan2(middle.x[0] - step.x[0], step.y[0] - middle.y[0])
    corner = _inches_from(axes, 1)
    place = Affine2D().rotate(turn).translate(-0.07, -0.17) + corner
    for side, fill in [(-0.055, INK), (0.055, "white")]:
        points = [(0, 0.11), (side, -0.1), (0, -0.05)]
        half = Polygon(points, fc=fill, ec=INK, lw=0.6, transform=place, joinstyle="round")
        axes.add_artist(half).set_clip_on(False)
    axes.text(-0.15, -0.175, "N", transform=corner, size=8, ha="right", va="center_baseline")


def _inches_from(axes: Axes, x: float) -> Affine2D:
    """Measured from a point on the map's lower edge."""
    return axes.figure.dpi_scale_trans + ScaledTranslation(x, 0, axes.transAxes)  # type: ignore
