"""Which sites to label next: doubtful ones unlike each other, and a random sample to score on."""

import numpy as np
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.errors import NoData
from ufz_core.features.describe import standardised
from ufz_core.geometry import union_by
from ufz_core.projection import to_metric
from ufz_core.tables import HARD, RANDOM
from ufz_core.threads import one_thread
from ufz_core.uses import UNKNOWN
from ufz_core.zoning.models.kernel import rbf_kernel
from ufz_core.zoning.predictions import Predictions, pooled

MOST = 300
_RANDOM_OF_TEN = (2, 5, 8)  # so that the list holds a random sample wherever it is cut
_CANDIDATES = 1_500
_OWN_LAND = 3.0  # an answer settles its own site, and only informs those like it


@one_thread
def suggest(
    plots: GeoDataFrame, functions: Predictions, features: DataFrame, *, seed: int = 0
) -> GeoDataFrame:
    """Unlabelled sites that show something to judge by, the most useful first."""
    rows = functions.plots
    state = DataFrame(
        {
            "doubt": 1 - rows.confidence.fillna(1),
            "blank": rows.predicted == UNKNOWN,
            "labelled": rows.label.notna(),
        }
    )
    sites = pooled(state, rows, "site_id").join(
        rows.groupby("site_id").agg({"area_m2": "sum", "parcel_id": "first"})
    )
    free = np.flatnonzero((sites.labelled < 0.5) & (sites.blank < 0.5))
    if not len(free):
        raise NoData("every site has a label, or shows nothing to judge by")
    random, area = np.random.default_rng([seed, len(sites)]), sites.area_m2.to_numpy()
    is_random = np.isin(np.arange(min(MOST, len(free))) % 10, _RANDOM_OF_TEN)
    chosen = np.empty(len(is_random), dtype=int)
    chosen[is_random], others = np.split(_drawn(free, area, random), [is_random.sum()])

    # The land that is probably wrong, for which the candidates stand as a sample.
    wrong = area * sites.doubt.to_numpy() ** 2 + 1e-9
    candidates = _drawn(others, wrong, random)[:_CANDIDATES]
    labelled = random.permutation(np.flatnonzero(sites.labelled >= 0.5))[:_CANDIDATES]
    vectors = pooled(standardised(features), rows, "site_id").to_numpy()
    own = wrong[candidates] / wrong[others].sum()
    chosen[~is_random] = candidates[
        _most_informative(vectors[candidates], vectors[labelled], own, (~is_random).sum())
    ]

    picked, plots = sites.iloc[chosen].reset_index(), to_metric(plots)
    site = Index(picked.site_id).get_indexer(plots.site_id)
    shapes = union_by(
        plots.geometry.to_numpy()[site >= 0], site[site >= 0], len(picked), robust=True
    )
    return GeoDataFrame(
        picked.assign(sample=np.where(is_random, RANDOM, HARD)), geometry=shapes, crs=plots.crs
    )


def _drawn(sites: ndarray, weights: ndarray, random: np.random.Generator) -> ndarray:
    """In a random order in which the heavier come sooner (Efraimidis and Spirakis 2006)."""
    return sites[np.argsort(random.exponential(size=len(sites)) / weights[sites], kind="stable")]


def _most_informative(candidates: ndarray, labelled: ndarray, own: ndarray, count: int) -> ndarray:
    """Greedy facility location: each pick is the candidate that best stands for the doubtful land
    that no label or earlier pick stands for yet."""
    variance = float(candidates.var(axis=0).sum())
    kernel = rbf_kernel(candidates, np.r_[candidates, labelled], variance=variance).T.copy()
    alike, to_labelled = np.split(kernel, [len(candidates)])
    covered, weights = (
        to_labelled.max(axis=0, initial=0),
        np.maximum(own, 1 / len(own)).astype(kernel.dtype),
    )
    picks: list[int] = []
    for _ in range(count):
        gains = np.maximum(alike, covered) @ weights + _OWN_LAND * own
        gains[picks] = -1
        picks.append(gains.argmax())
        covered = np.maximum(covered, alike[picks[-1]])
    return np.array(picks, dtype=int)
