"""Any POI taxonomy, to one small set of activities."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources

import numpy as np
from numpy import ndarray
from pandas import DataFrame

Additions = Mapping[str, Sequence[str]]  # categories by activity
OTHER = "other"


@cache
def built_in_terms() -> dict[str, str]:
    """The activity of each term in `activities.toml`."""
    text = resources.files("ufz_core").joinpath("activities.toml").read_text(encoding="utf-8")
    return {term: name for name, terms in tomllib.loads(text).items() for term in terms.split()}


def activity_names() -> list[str]:
    return list(dict.fromkeys([*built_in_terms().values(), OTHER]))


def activity_of(*levels: str, additions: Additions | None = None) -> str:
    """The activity of a category, given from its first level to its finest.

    A user's additions come first. Then, finest level first, a whole level is looked up, and
    failing that its last word, which is the head of the phrase in English and Chinese alike.
    """
    finest_first = [_term(level) for level in reversed(levels)]
    added = {_term(term): name for name, terms in (additions or {}).items() for term in terms}
    heads = [head for level in finest_first for head in _endings(level)]
    words = [word for level in finest_first for word in level.split("_")]
    terms = built_in_terms()
    found = [added.get(level) for level in finest_first]
    found += [terms.get(term) for term in [*finest_first, *heads, *words]]
    return next(filter(None, found), OTHER)


def activities_of(pois: DataFrame, additions: Additions | None = None) -> ndarray:
    """The activity of each row of a table with the three category levels."""
    kinds = pois.groupby(["category_1", "category_2", "category_3"])
    names = [activity_of(*levels, additions=additions) for levels in kinds.size().index]
    return np.array(names, dtype=object)[kinds.ngroup().to_numpy()]


def _term(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def _endings(term: str) -> list[str]:
    """Longest first: `a_b_c` ends in `b_c` and `c`; Chinese has no gaps, so any tail counts."""
    return [term[at:] for at in range(1, len(term)) if term[at - 1] == "_" or not term.isascii()]
