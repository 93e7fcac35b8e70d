"""The activity of a whole category, from what its levels say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ufz_core.activities.codes import activity_of_code
from ufz_core.activities.phrases import Evidence, Reading, read, words_of

if TYPE_CHECKING:
    from numpy import ndarray
    from pandas import DataFrame

Additions = Mapping[str, Sequence[str]]  # categories by activity
OTHER = "other"

_NAMES = """housing lodging food retail services office trades industry automotive health hospital
    education training civic worship culture sport park transport other""".split()
_GROUNDS = "housing lodging hospital education training civic worship culture sport park transport"
# What a level cannot be under such a parent: `shop;golf` sells clubs, `pitch;tennis` is open land.
_OVERRULES = {
    "retail": {*_GROUNDS.split(), "trades"},
    "food": set(_GROUNDS.split()),
    "park": {"sport"},
}


def activity_names() -> list[str]:
    """The activities, in the order of the features made from them."""
    return list(_NAMES)


def activity_of(*levels: str, additions: Additions | None = None) -> str:
    """The activity of a category, given from its first level to its finest.

    A user's additions come first: for the whole path `a;b;c`, then for a level, finest first.
    """
    return _find(levels, _by_path(additions)) or OTHER


def is_known(*levels: str, additions: Additions | None = None) -> bool:
    """Whether the category is understood. A bus stop is, although its activity is `other`."""
    return _find(levels, _by_path(additions)) is not None


def activities_of(pois: DataFrame, additions: Additions | None = None) -> ndarray:
    """The activity of each row of a table with the three category levels."""
    import numpy as np

    added = _by_path(additions)
    kinds = pois.groupby(["category_1", "category_2", "category_3"], dropna=False, observed=True)
    names = [_find(levels, added) or OTHER for levels in kinds.size().index]
    return np.array(names, dtype=object)[kinds.ngroup().to_numpy()]


def _by_path(additions: Additions | None) -> dict[tuple[str, ...], str]:
    return {
        _path(category.split(";")): activity
        for activity, categories in (additions or {}).items()
        for category in categories
    }


def _path(levels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(words_of(level)) or level for level in levels if level))


def _find(levels: Sequence[object], added: Mapping[tuple[str, ...], str]) -> str | None:
    texts = [level for level in levels if isinstance(level, str)]
    path = _path(texts)
    for key in [path, *((level,) for level in reversed(path))]:
        if key in added:
            return added[key]
    return _built_in(list(dict.fromkeys(texts)))


def _built_in(levels: list[str]) -> str | None:
    """The finest of the levels with the best evidence, unless a parent overrules it."""
    pair = read(" ".join(levels[-2:]))  # `information;office` is no office
    if pair and pair.evidence is Evidence.WHOLE:
        levels = [*levels[:-2], " ".join(levels[-2:])]
    found = None
    for level in levels:
        code = activity_of_code(level)
        reading = Reading(code, Evidence.WHOLE) if code else read(level)
        if reading and (found is None or _refines(reading, found)):
            found = reading
    return found.activity if found else None


def _refines(child: Reading, parent: Reading) -> bool:
    if parent.evidence >= Evidence.HEAD and child.activity in _OVERRULES.get(parent.activity, ()):
        return False
    return child.evidence >= min(parent.evidence, Evidence.HEAD)
