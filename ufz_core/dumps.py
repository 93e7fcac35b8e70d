"""When a POI dump is held back: it has lost more than a city's own change explains."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from geopandas import GeoDataFrame
from pandas import Series

from ufz_core.geometry import coordinates, point_keys
from ufz_core.projection import METRES_PER_DEGREE

_LOST_POIS = 0.3  # of all
_OLDEST_MAY_LACK = 0.5  # of today's POIs: vendors grow, so an old dump may well be smaller
_MAJOR = 0.03  # a category's share of all POIs
_REMNANT = 0.2  # the share of such a category below which it counts as lost
_CELL_M, _DISTRICT_CELLS, _DISTRICT_POIS = 250, 5, 50


class Dump(NamedTuple):
    name: str  # its date, or else the start of its files' hash
    pois: GeoDataFrame
    file_hash: str


def why_held_back(dump: Dump, last_good: Dump | None, accepted: Collection[str]) -> str | None:
    """Why a dump must not follow the last good one, if so. Settings alone never hold one back."""
    if last_good is None or last_good.file_hash == dump.file_hash:
        return None
    return _reason(dump.name, losses(last_good.pois, dump.pois), accepted)


def why_oldest_held_back(
    dump: Dump, current: GeoDataFrame, accepted: Collection[str]
) -> str | None:
    """The oldest dump has none before it, so it is judged against the current POIs."""
    return _reason(dump.name, losses(current, dump.pois, tolerated=_OLDEST_MAY_LACK), accepted)


def _reason(dump: str, lost: list[str], accepted: Collection[str]) -> str | None:
    if not lost or dump in accepted:
        return None
    return (
        f"The POI dump {dump} lacks {' and '.join(lost)}, so it is held back. Replace its file "
        f'or, if that is right, add "{dump}" to accept_dumps = [...] at the top of city.toml.'
    )


def losses(old: GeoDataFrame, new: GeoDataFrame, *, tolerated: float = _LOST_POIS) -> list[str]:
    """What a POI dump lacks of another, beyond what a city's own change explains."""
    if len(new) < (1 - tolerated) * len(old):
        return [
            f"{1 - len(new) / len(old):.0%} of the POIs ({len(new):,} of {len(old):,} are left)"
        ]
    before = old.category_1.value_counts()
    after = new.category_1.value_counts().reindex(before.index, fill_value=0)
    gone = before[(before >= max(_MAJOR * len(old), 20)) & (after < _REMNANT * before)]
    lost = [
        f"the category {name!r} ({after[name]:,} of {n:,} are left)" for name, n in gone.items()
    ]
    return lost + _lost_district(coordinates(old), coordinates(new))


def _lost_district(old: np.ndarray, new: np.ndarray) -> list[str]:
    """The adjacent cells that had most POIs and have none now."""
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    scale = METRES_PER_DEGREE / _CELL_M * np.array([np.cos(np.radians(np.median(old[:, 1]))), 1])
    had, has = (Series(point_keys(np.floor(points * scale))) for points in (old, new))
    emptied = had[~had.isin(has)].value_counts()
    if emptied.empty:
        return []
    if emptied.sum() == len(old):
        return ["every place that the other dump covers"]
    tree = cKDTree(np.c_[emptied.index.to_numpy().real, emptied.index.to_numpy().imag])
    _, patch = connected_components(tree.sparse_distance_matrix(tree, 1.5))
    worst = patch == np.bincount(patch, emptied).argmax()
    if worst.sum() < _DISTRICT_CELLS or (count := emptied[worst].sum()) < _DISTRICT_POIS:
        return []
    lon, lat = (tree.data[worst].mean(axis=0) + 0.5) / scale
    return [f"a whole district ({count:,} POIs around longitude {lon:.3f}, latitude {lat:.3f})"]
