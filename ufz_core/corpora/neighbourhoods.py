"""Corpora whose sentences are the POIs around a point, nearest first, across parcel borders."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame
from scipy.spatial import cKDTree

from ufz_core.corpora.paths import shortest_path
from ufz_core.corpora.within import Placed
from ufz_core.corpora.words import sentences
from ufz_core.parcels.contents import parcel_of
from ufz_core.projection import near_extent
from ufz_core.settings import MultiPatternSettings, Route
from ufz_core.sources.roads import BARRIERS

_CHUNK = 512  # centres searched at once, which bounds memory


def road_corpus(
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    roads: GeoDataFrame,
    *,
    settings: MultiPatternSettings,
    level: int = 2,
    seed: int = 0,
) -> DataFrame:
    """Corpus C: the POIs around sampling points along the roads (Niu and Silva 2021)."""
    pois = Placed(parcels, parcel_pois, level)
    streets = near_extent(
        roads[~roads.tunnel & ~roads.road_class.isin(["path", *BARRIERS])], pois.parcels
    )
    points = points_along(streets.geometry.to_numpy(), settings.road_step_m)
    parcel = parcel_of(points, pois.parcels)
    order = np.argsort(parcel, kind="stable")[(parcel < 0).sum() :]
    reach = np.full(len(order), settings.road_reach_m)
    centres = shapely.get_coordinates(points[order])
    members, lengths = _within_reach(centres, reach, pois.points, 2, settings.corpus_words, seed)
    return sentences(pois.ids[parcel[order]], pois.words[members], lengths)


def influence_corpus(
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    influence: DataFrame,
    *,
    settings: MultiPatternSettings,
    level: int = 2,
    route: Route = "nearest",
    seed: int = 0,
) -> DataFrame:
    """Corpus P: each POI and those within its type's influence, by Manhattan distance.

    Parcels follow the shortest path through their centroids, and sentences that through their POIs.
    """
    pois = Placed(parcels, parcel_pois, level)
    paths, occupied = pois.along_paths(route), np.flatnonzero(pois.counts)
    documents = occupied[shortest_path(pois.centres[occupied], route)]
    order = np.concatenate([paths[parcel] for parcel in documents])
    reach = influence.set_index("word").distance_m[pois.words[order]].to_numpy()
    members, lengths = _within_reach(
        pois.points[order], reach, pois.points, 1, settings.corpus_words, seed
    )
    return sentences(pois.ids[pois.parcel[order]], pois.words[members], lengths)


def points_along(lines: ndarray, step_m: float) -> ndarray:
    """A point every `step_m` along each stretch between junctions, from half a step in."""
    stretches = shapely.get_parts(shapely.line_merge(shapely.geometrycollections(lines)))
    counts = np.round(shapely.length(stretches) / step_m).astype(int)
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return shapely.line_interpolate_point(stretches.repeat(counts), (steps + 0.5) * step_m)


def _within_reach(
    centres: ndarray, reach: ndarray, points: ndarray, norm: int, budget: int, seed: int
) -> tuple[ndarray, ndarray]:
    """The points within reach of each centre, nearest first, and how many each centre has.

    Their number grows with the square of density, so centres are taken in random order, and those
    left once `budget` points are found get none.
    """
    tree, runs = cKDTree(points), [np.empty(0, dtype=np.int64)] * len(centres)
    shuffled = np.random.default_rng(seed).permutation(len(centres))
    for start in range(0, len(centres), _CHUNK):
        chunk = shuffled[start : start + _CHUNK]
        pairs = cKDTree(centres[chunk]).sparse_distance_matrix(
            tree, reach[chunk].max(), p=norm, output_type="ndarray"
        )
        pairs = pairs[pairs["v"] <= reach[chunk][pairs["i"]]]
        # Centre, millimetres and point in one integer sort ten times faster than three keys.
        keys = np.sort(pairs["i"] << 53 | (pairs["v"] * 1e3).round().astype(int) << 29 | pairs["j"])
        ends = np.searchsorted(keys >> 53, np.arange(1, len(chunk)))
        for centre, run in zip(chunk, np.split(keys & (2**29 - 1), ends), strict=True):
            runs[centre] = run
        if (budget := budget - len(keys)) <= 0:
            break
    return np.concatenate([shuffled[:0], *runs]), np.array([len(run) for run in runs], dtype=int)
