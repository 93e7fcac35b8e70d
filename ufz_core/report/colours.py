"""A colour for each function."""

from collections.abc import Iterable, Mapping
from itertools import cycle

from ufz_core.function_names import usual_function
from ufz_core.settings import FunctionSettings

Chosen = Mapping[str, str | None]  # as `City.colours` gives them

# The planners' usual hues, at lightnesses that keep them apart for colour-blind readers.
USUAL = {
    "residential": "#f9e27a",
    "commercial": "#c8281e",
    "industrial": "#55257a",
    "public": "#4a90e2",
    "green": "#6fb48a",
    "transport": "#7d7466",
    "mixed": "#f0962e",
    "unknown": "#c9cdd4",
}
OTHERS = (
    "#332288 #88ccee #117733 #ddcc77 #cc6677 #aa4499 #44aa99 #999933 #882255 #6699cc "
    "#e6842a #661100 #777777 #b5e08a #f2b5d4 #0b5d6b #c49a6c #9d8df1 #3d3d3d "
    "#00b3a4 #ff8c94 #5c4b8a #8c6d1f #b3c7e6 #d95fbc"
).split()
RAMP = ["#f3efc1", "#a9d3ad", "#55aab4", "#2f6fa3", "#253470"]
WATER, ROAD, BLANK, INK = "#d3e6f3", "#8b8b8b", "#ebebe8", "#22303c"


def scheme_colours(scheme: Mapping[str, FunctionSettings]) -> dict[str, str | None]:
    """Each own function's given colour, else that of the first default function that it has."""
    colours = {name: own.colour for name, own in scheme.items()}
    for name, own in scheme.items():
        free = [USUAL[part] for part in own.functions if USUAL[part] not in colours.values()]
        colours[name] = own.colour or next(iter(free), None)
    return colours


def colours_of(names: Iterable[str], chosen: Chosen | None = None) -> dict[str, str]:
    """The user's own scheme in its order, then the usual functions in theirs, then other names.

    A usual function has its usual colour in any language, unless another name has taken that.
    """
    names, chosen = set(names), chosen or {}
    usual = {name: name if name in USUAL else usual_function(name) for name in names}

    def rank(name: str) -> tuple[int, int, int, str]:
        own, default = [*chosen, name].index(name), [*USUAL, usual[name]].index(usual[name])
        return own, default, len(name) if name.isdigit() else 0, name

    colours: dict[str, str] = {}
    others = cycle(OTHERS)
    for name in sorted(names, key=rank):
        colour = chosen.get(name) or USUAL.get(usual[name] or "")
        is_free = colour not in [*colours.values(), *chosen.values()] or chosen.get(name)
        colours[name] = colour if colour and is_free else next(others)
    return colours
