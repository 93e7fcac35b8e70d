"""The candidates that a message offers for a name."""

from collections.abc import Iterable
from difflib import SequenceMatcher

_SHOWN = 15


def nearest(name: str | None, names: Iterable[str]) -> list[int]:
    """The positions of `names`, those most like `name` first."""
    wanted = (name or "").casefold()
    likeness = [SequenceMatcher(None, wanted, other.casefold()).ratio() for other in names]
    return sorted(range(len(likeness)), key=lambda position: -likeness[position])


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return "; ".join(names[:_SHOWN]) + more
