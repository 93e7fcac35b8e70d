"""Matplotlib figures as files, with users' text kept as text."""

import io
import warnings
from collections.abc import Callable
from functools import cache

import matplotlib as mpl
from matplotlib.figure import Figure

from ufz_core.report.colours import INK

_CHINESE = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "SimHei"]
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


def rendered(draw: Callable[[], Figure], kind: str, *, dpi: int = 100) -> bytes:
    """What `draw` gives, as png, svg or pdf. An SVG leaves its text to the viewer's fonts."""
    file = io.BytesIO()
    with mpl.rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        draw().savefig(file, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return file.getvalue()


@cache
def _style() -> dict:
    from matplotlib.font_manager import get_font_names

    return {
        "font.family": ["DejaVu Sans", *sorted(set(_CHINESE) & set(get_font_names()))[:1]],
        "font.size": 9,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "ufz",
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#9aa3ab",
    } | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK)
