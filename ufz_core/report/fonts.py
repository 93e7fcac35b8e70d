"""Fonts for text in any script."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_MAIN = "DejaVu Sans"
_PREFERRED = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "SimHei"]


class Fonts(NamedTuple):
    families: list[str]
    lacking: str  # the characters that no installed font has

    @property
    def advice(self) -> str:
        return (
            f"No installed font has the characters {self.lacking[:12]}. For Chinese, Japanese and "
            "Korean, install Noto Sans CJK (fonts-noto-cjk in Debian and Ubuntu), and for another "
            "script its own Noto Sans. An .svg file leaves its text to the viewer's fonts."
        )


def fonts_for(text: str) -> Fonts:
    characters = "".join(c for c in dict.fromkeys(text) if c.isprintable())
    families, lacking = [_MAIN], _lacking(font_manager.findfont(_MAIN), characters)
    for family, file in _installed().items() if lacking else ():
        if lacking and (left := _lacking(file, lacking)) != lacking:
            families, lacking = [*families, family], left
    return Fonts(families, lacking)


def _lacking(file: str, characters: str) -> str:
    font = FT2Font(file)
    return "".join(c for c in characters if not font.get_char_index(ord(c)))


@cache
def _installed() -> dict[str, str]:
    """A file of each family. Matplotlib's list lacks what was installed after its first use."""
    manager, files = font_manager.fontManager, set(font_manager.findSystemFonts())
    for file in files - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # such as a font of bitmaps
            manager.addfont(file)
    found = {
        font.name: font.fname
        for font in manager.ttflist
        if font.fname in files and "lastresort" not in font.name.lower().replace(" ", "")
    }
    order = sorted(found, key=lambda name: ([*_PREFERRED, name].index(name), name))
    return {name: found[name] for name in order}
