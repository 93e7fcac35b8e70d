"""Which parcels changed function between POI dumps.

One model of POIs alone reads every dump on today's parcels, so retraining cannot pass for change.
Nor can a vendor's coverage: a change must show both in raw counts and in counts scaled to the same
city-wide totals, and more POIs must have come or gone than the dump's general turnover explains.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Index, Series
from scipy.special import pdtrc

from ufz_core.activities import activity_names
from ufz_core.errors import NoData
from ufz_core.features.survey import tally
from ufz_core.parcels.plots import ORDINARY_BLOCK_M2
from ufz_core.threads import one_thread
from ufz_core.uses import UNKNOWN

_SHIFT, _STRONG_SHIFT = 0.2, 0.5  # of the new function's probability, or the old one's
_CHANCE = 1e-3
_LEAST_TURNOVER = 0.02
_BALANCE = 0.7  # how far rare functions are weighted up


class _Dump:
    def __init__(self, date: str, parcel_pois: DataFrame, ids: Index) -> None:
        pois = parcel_pois.dropna(subset="parcel_id")
        parcel, names = ids.get_indexer(pois.parcel_id), Index(activity_names())
        activity = names.get_indexer(pois.activity)
        self.date, self.counts = date, tally(parcel, activity, (len(ids), len(names))).toarray()
        self.types = pois.groupby([parcel, "category_3"]).size()


@one_thread
def find_changes(zones: DataFrame, dumps: Iterable[tuple[str, DataFrame]]) -> DataFrame:
    """One row for each parcel and pair of successive dumps between which its function changed.

    `dumps` are dates with their `parcel_pois`, oldest first.
    """
    read = [_Dump(date, pois, Index(zones.parcel_id)) for date, pois in dumps]
    if len(read) < 2:
        raise NoData("change takes two POI dumps, under a path with {date} in it")
    model = _model(zones, read[-1].counts)
    changes = pd.concat(_between(old, new, zones, model) for old, new in pairwise(read))
    return _as_mapped(changes.reset_index(drop=True), zones.set_index("parcel_id"))


def _as_mapped(changes: DataFrame, zones: DataFrame) -> DataFrame:
    """The map will give a changed block its new function, so the block changed from what the map
    had. A larger parcel is too varied to go by its POIs, and counts only where the map agrees."""
    mapped, area = (changes.parcel_id.map(zones[name]) for name in ("function", "area_m2"))
    differs = mapped != changes.to_function
    is_first = ~changes.parcel_id.duplicated()
    changes["from_function"] = changes.from_function.mask(is_first & differs, mapped)
    return changes[(area <= ORDINARY_BLOCK_M2) | ~differs]


def transitions(changes: DataFrame, parcels: DataFrame) -> DataFrame:
    """The parcels and the area that went from each function to each other."""
    keys = ["from_dump", "to_dump", "from_function", "to_function"]
    moved = changes.merge(parcels[["parcel_id", "area_m2"]]).groupby(keys).area_m2
    return moved.agg(parcels="size", area_m2="sum").reset_index()


def _features(counts: ndarray, zones: DataFrame) -> ndarray:
    hectares, total = zones[["area_m2"]].to_numpy() / 1e4, counts.sum(axis=1, keepdims=True)
    densities = np.log1p(np.c_[counts, total] / (hectares + 0.1))
    return np.c_[densities, 3 * counts / (total + 2), np.log1p(total), np.log(hectares)]


def _model(zones: DataFrame, counts: ndarray) -> Any:
    """Linear, so that it cannot learn today's function of a changed parcel by heart."""
    from sklearn.linear_model import LogisticRegression

    known = (zones.function != UNKNOWN).to_numpy()
    functions = zones.function[known]
    if functions.nunique() < 2:
        raise NoData("the city has fewer than two functions")
    weights = functions.map(functions.value_counts()) ** -_BALANCE
    model = LogisticRegression(C=0.1, max_iter=1_000)
    return model.fit(_features(counts, zones)[known], functions, weights / weights.mean())


def _between(old: _Dump, new: _Dump, zones: DataFrame, model: Any) -> DataFrame:
    growth = (new.counts.sum(axis=0) + 1) / (old.counts.sum(axis=0) + 1)
    raw, before, after = (
        model.predict_proba(_features(counts, zones))
        for counts in (old.counts, old.counts * growth, new.counts)
    )
    rows, was, now = np.arange(len(zones)), before.argmax(axis=1), after.argmax(axis=1)
    shift = np.minimum(
        *(np.maximum((after - p)[rows, now], (p - after)[rows, was]) for p in (raw, before))
    )

    moves = new.types.sub(old.types, fill_value=0)
    gained, lost = (
        (sign * moves).clip(0).groupby(level=0).sum().reindex(rows, fill_value=0)
        for sign in (1, -1)
    )
    had = old.counts.sum(axis=1)
    chance = np.minimum(_chance(gained, had), _chance(lost, had))
    changes = DataFrame(
        {
            "parcel_id": zones.parcel_id,
            "from_dump": old.date,
            "to_dump": new.date,
            "from_function": model.classes_[was],
            "to_function": model.classes_[now],
            "shift": shift,
            "strength": np.where(shift >= _STRONG_SHIFT, "strong", "moderate"),
            "pois_gained": gained,
            "pois_lost": lost,
        }
    )
    return changes[(was != now) & (shift >= _SHIFT) & (chance < _CHANCE)]


def _chance(moved: Series, had: ndarray) -> ndarray:
    """How likely at least so many POIs come, or go, at the rate of the whole city (Poisson)."""
    rate = max(moved.sum() / max(had.sum(), 1), _LEAST_TURNOVER)
    return np.where(moved > 0, pdtrc(moved - 1, rate * (had + 1)), 1)
