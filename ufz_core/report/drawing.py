"""Matplotlib figures as files, with users' text kept as text."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.text import Text

from ufz_core.errors import UfzError
from ufz_core.report.colours import INK
from ufz_core.report.fonts import fonts_for

_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_STYLE: dict = {
    "font.size": 9,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that text is as wide at any resolution
    "svg.fonttype": "none",
    "svg.hashsalt": "ufz",
    "hatch.linewidth": 0.7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3ab",
} | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK)


@contextmanager
def styled(text: str = "居住") -> Iterator[None]:
    """The style of all figures, with fonts for `text`, and by default for Chinese."""
    style: dict = _STYLE | {"font.family": fonts_for(text).families}
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def rendered(
    draw: Callable[[], Figure], kind: str, *, dpi: int = 100, need_fonts: bool = False
) -> bytes:
    """What `draw` gives, as png, svg or pdf. An SVG leaves its text to the viewer's fonts."""
    file = io.BytesIO()
    with styled():
        figure = draw()
        fonts = fonts_for("".join(text.get_text() for text in figure.findobj(Text)))
        if need_fonts and fonts.lacking and kind != "svg":
            raise UfzError(fonts.advice)
        # Journals prefer TrueType, but Matplotlib embeds fonts such as Noto CJK wrongly as that.
        mpl.rcParams["pdf.fonttype"] = 42 if len(fonts.families) == 1 else 3
        figure.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return file.getvalue()
