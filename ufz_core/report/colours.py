"""A colour for each function."""

from collections.abc import Iterable
from itertools import cycle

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
    "#e6842a #661100 #777777 #b5e08a #f2b5d4 #0b5d6b #c49a6c #9d8df1 #3d3d3d"
).split()
RAMP = ["#f3efc1", "#a9d3ad", "#55aab4", "#2f6fa3", "#253470"]
WATER, ROAD, BLANK, INK = "#d3e6f3", "#8b8b8b", "#ebebe8", "#22303c"


def colours_of(names: Iterable[str]) -> dict[str, str]:
    """The usual functions first, in their usual order, then the others by name."""
    names = set(names)
    usual = {n: colour for key, colour in USUAL.items() for n in sorted(names) if n.lower() == key}
    others = sorted(names - set(usual), key=lambda name: (len(name) * name.isdigit(), name))
    return usual | dict(zip(others, cycle(OTHERS)))
