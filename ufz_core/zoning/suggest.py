"""Which parcels to label next: doubtful ones unlike each other, and a random sample to score on."""

import numpy as np
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame

from ufz_core.errors import NoData
from ufz_core.tables import HARD, RANDOM
from ufz_core.threads import one_thread
from ufz_core.zoning.models.stack import rbf_kernel

MOST = 300
_RANDOM_OF_TEN = (2, 5, 8)  # so that the list holds a random sample wherever it is cut
_CANDIDATES = 1_500


@one_thread
def suggest(
    zones: GeoDataFrame, embedding: DataFrame, predictions: DataFrame, *, seed: int = 0
) -> GeoDataFrame:
    """Unlabelled parcels, the most useful first. `embedding` has a row for each of `zones`."""
    labelled = zones.label.notna().to_numpy()
    if labelled.all():
        raise NoData("every parcel has a label")
    is_random = np.isin(np.arange(min(MOST, (~labelled).sum())) % 10, _RANDOM_OF_TEN)
    lot = np.random.default_rng([seed, len(zones)]).permutation(len(zones))
    chosen = np.empty(len(is_random), dtype=int)
    chosen[is_random], others = np.split(lot[~labelled[lot]], [is_random.sum()])

    margins = predictions.set_index("parcel_id").probabilities.map(
        lambda p: np.ptp(np.sort(p)[-2:])
    )
    doubt = 1 - zones.parcel_id.map(margins).fillna(1).to_numpy(float)
    doubt *= (2 * zones.area_m2 / zones.area_m2.median()).clip(upper=1).to_numpy()  # slivers wait
    candidates = others[np.argsort(-doubt[others], kind="stable")[:_CANDIDATES]]
    known = lot[labelled[lot]][:_CANDIDATES]
    picks = _spread(embedding.to_numpy(), candidates, known, doubt**2, (~is_random).sum())
    chosen[~is_random] = picks
    return zones.iloc[chosen].assign(sample=np.where(is_random, RANDOM, HARD))


def _spread(
    vectors: ndarray, candidates: ndarray, known: ndarray, doubt: ndarray, count: int
) -> ndarray:
    """One after another, the candidate most like the doubtful ones that nothing yet resembles."""
    kernel = rbf_kernel(vectors[candidates], vectors[np.r_[candidates, known]], width=1).T.copy()
    alike, to_known = np.split(kernel, [len(candidates)])
    covered, weights = to_known.max(axis=0, initial=0), doubt[candidates].astype(kernel.dtype)
    picks: list[int] = []
    for _ in range(count):
        gains = np.maximum(alike, covered) @ weights
        gains[picks] = -1
        picks.append(gains.argmax())
        covered = np.maximum(covered, alike[picks[-1]])
    return candidates[picks]
