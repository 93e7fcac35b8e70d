"""The adjacency graph of each parcel's objects, and their centrality in it."""

import numpy as np
import pandas as pd
import rustworkx
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame
from scipy.sparse import csr_array

from ufz_core.geometry import in_threads, widened
from ufz_core.projection import to_metric

_EXACT_OBJECTS = 2_000  # exact betweenness is quadratic in a parcel's objects
_PIVOTS = 64


def adjacency(objects: GeoDataFrame, *, tolerance_m: float) -> DataFrame:
    """One row for each pair of a parcel's objects that come within the tolerance of each other."""
    shapes = to_metric(objects).geometry.to_numpy()
    reach = shapely.box(*(widened(shapely.bounds(shapes), tolerance_m)).T)
    one, other = shapely.STRtree(shapes).query(reach)
    parcel = pd.factorize(objects.parcel_id)[0]
    rank = np.argsort(np.argsort(shapely.get_num_coordinates(shapes), kind="stable"))
    candidates = (parcel[one] == parcel[other]) & (rank[one] > rank[other])
    one, other = one[candidates], other[candidates]

    # The shape with more vertices is indexed, so a vast yard is not walked for each house in it.
    near = _within(shapes, one, other, tolerance_m)
    source, target = np.sort([one[near], other[near]], axis=0)
    edges = DataFrame({"parcel_id": objects.parcel_id.array[source], "source": source})
    return edges.assign(target=target).sort_values(["source", "target"], ignore_index=True)


def centralities(objects: DataFrame, edges: DataFrame, *, seed: int = 0) -> DataFrame:
    """Each object's degree, and its betweenness: the shortest paths of its parcel that pass it."""
    pairs = edges[["source", "target"]].to_numpy()
    starts = np.flatnonzero(~objects.parcel_id.duplicated())
    cuts = np.searchsorted(pairs[:, 0], starts[1:])
    sizes = np.diff(starts, append=len(objects))
    betweenness = [
        _betweenness(size, own - start, seed)
        for start, size, own in zip(starts, sizes, np.split(pairs, cuts), strict=True)
    ]
    degree = np.bincount(pairs.ravel(), minlength=len(objects))
    return objects[["object_id"]].assign(degree=degree, betweenness=np.concatenate(betweenness))


def adjacency_events(objects: DataFrame, edges: DataFrame) -> DataFrame:
    """How many edges join each pair of classes: the upper triangle of each parcel's matrix."""
    codes, covers = pd.factorize(objects.cover, sort=True)
    first, second = np.sort([codes[edges.source], codes[edges.target]], axis=0)
    events = edges[["parcel_id"]].assign(cover=covers[first], neighbour=covers[second])
    return events.groupby(list(events)).size().reset_index(name="edges")


def sampled_betweenness(size: int, pairs: ndarray, pivots: ndarray) -> ndarray:
    """Brandes' algorithm from some sources only, scaled up to all (Brandes and Pich 2007)."""
    both_ways = np.r_[pairs, pairs[:, ::-1]]
    graph = csr_array((np.ones(len(both_ways)), both_ways.T), (size, size))
    paths = np.zeros((size, len(pivots)))
    paths[pivots, np.arange(len(pivots))] = 1
    depth, rings = paths - 1, 0
    while (reached := np.where(depth < 0, graph @ np.where(depth == rings, paths, 0), 0)).any():
        rings += 1
        paths, depth = paths + reached, np.where(reached > 0, rings, depth)
    credit = np.zeros_like(paths)
    for ring in range(rings, 1, -1):
        owed = np.where(depth == ring, 1 + credit, 0) / np.maximum(paths, 1)
        credit += np.where(depth == ring - 1, (graph @ owed) * paths, 0)
    return credit.sum(axis=1) * size / len(pivots) / 2


def _betweenness(size: int, pairs: ndarray, seed: int) -> ndarray:
    if size > _EXACT_OBJECTS:
        pivots = np.random.default_rng(seed).choice(size, _PIVOTS, replace=False)
        return sampled_betweenness(size, pairs, pivots)
    graph: rustworkx.PyGraph = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from_no_data(list(map(tuple, pairs.tolist())))
    scores = rustworkx.betweenness_centrality(graph, normalized=False, parallel_threshold=size + 1)
    return np.fromiter(scores.values(), float, size)


def _within(shapes: ndarray, indexed: ndarray, other: ndarray, distance: float) -> ndarray:
    """Threads cannot share an index, so each takes whole runs of the sorted `indexed` shapes."""
    near = np.zeros(len(indexed), dtype=bool)

    def test(ids: ndarray) -> ndarray:
        run = slice(*np.searchsorted(indexed, [ids[0], ids[-1] + 1])) if len(ids) else slice(0)
        shapely.prepare(shapes[ids])
        near[run] = shapely.dwithin(shapes[indexed[run]], shapes[other[run]], distance)
        shapely.destroy_prepared(shapes[ids])
        return ids

    in_threads(test, np.unique(indexed))
    return near
