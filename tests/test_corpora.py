from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import scenes
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from ufz_core.corpora.blocks import block_sequences
from ufz_core.corpora.neighbourhoods import influence_corpus, road_corpus
from ufz_core.corpora.paths import shortest_path
from ufz_core.corpora.types import influence_distances, rank_types
from ufz_core.corpora.within import centre_corpus, path_corpus
from ufz_core.corpora.words import RARE, capped_words
from ufz_core.errors import UfzError
from ufz_core.settings import Block2vecSettings, MultiPatternSettings, Source

DEFAULTS = MultiPatternSettings()
PARCELS = scenes.parcels((0, 0, 200, 100), (220, 0, 400, 100))
POIS = scenes.pois(
    (110, 50, "m", "a"), (10, 10, "w", "a"), (190, 95, "e", "a"), (70, 60, "n", "a"),
    (230, 90, "x", "b"), (390, 10, "y", "b"),
)  # fmt: skip


def said(corpus):
    return [(row.parcel_id, "".join(row.words)) for row in corpus.itertuples()]


def reaching(**metres):
    return pd.DataFrame({"word": list(metres), "distance_m": list(metres.values())})


def test_a_walks_between_the_farthest_pair_and_drops_short_sentences():
    assert said(path_corpus(PARCELS, POIS)) == [("a", "wnme")]


def test_b_goes_outwards_from_the_centroid():
    assert said(centre_corpus(PARCELS, POIS)) == [("a", "mnwe")]


def test_c_looks_around_every_50_m_of_road():
    road = scenes.roads([(100, 105), (200, 105)])  # sampled at x = 125 and 175
    assert said(road_corpus(PARCELS, POIS, road, settings=DEFAULTS)) == [("a", "men"), ("a", "exm")]


def test_p_reaches_across_borders_by_manhattan_distance():
    influence = reaching(w=100, n=120, m=150, e=130, x=170, y=100)
    assert said(influence_corpus(PARCELS, POIS, influence, settings=DEFAULTS)) == [
        ("a", "nmw"),
        ("a", "mnew"),
        ("a", "exm"),
        ("b", "xem"),
    ]


def plain_path(points):
    distance = cdist(points, points)
    first, last = sorted(divmod(distance.argmax(), len(points)), key=lambda end: points[end, 0])
    path, free = [first], set(range(len(points))) - {first, last}
    while free:
        path.append(min(free, key=distance[path[-1]].__getitem__))
        free.remove(path[-1])
    return [*path, last] if len(points) > 1 else path


@given(st.integers(0, 10_000), st.integers(1, 400))
def test_the_shortest_path_matches_brute_force(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 2))
    assert shortest_path(points).tolist() == plain_path(points)


@given(st.integers(0, 10_000))
def test_every_corpus_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    edges = np.cumsum(rng.uniform(100, 300, 5))
    parcels = scenes.parcels(*[(x0, 0, x1, 300) for x0, x1 in pairwise(edges)])
    points = rng.uniform([edges[0], 0], [edges[-1], 300], (60, 2))
    words, parcel = rng.choice(list("pqrs"), 60), np.searchsorted(edges, points[:, 0]) - 1
    pois = scenes.pois(*zip(*points.T, words, parcels.parcel_id[parcel], strict=True))
    reach = dict(p=100, q=150, r=220, s=300)
    members = {p: np.flatnonzero(parcel == p) for p in np.unique(parcel)}
    centres = np.column_stack([(edges[:-1] + edges[1:]) / 2, np.full(4, 150)])

    def near(point, metres, metric, among=range(60)):
        distance = cdist([point], points, metric)[0].round(3)
        return sorted((n for n in among if distance[n] <= metres), key=distance.__getitem__)

    def written(sentences):
        return [("abcd"[p], "".join(words[found])) for p, found in sentences if len(found) >= 3]

    paths = {p: own[plain_path(points[own])] for p, own in members.items()}
    assert said(path_corpus(parcels, pois)) == written(paths.items())
    assert said(centre_corpus(parcels, pois)) == written(
        (p, near(centres[p], np.inf, "euclidean", own)) for p, own in members.items()
    )
    road, stops = [(edges[0], -9), (edges[0] + 400, -9)], edges[0] + np.arange(25, 400, 50)
    assert said(road_corpus(parcels, pois, scenes.roads(road), settings=DEFAULTS)) == written(
        (np.searchsorted(edges, x) - 1, near((x, -9), 100, "euclidean")) for x in stops
    )
    assert said(influence_corpus(parcels, pois, reaching(**reach), settings=DEFAULTS)) == written(
        (p, near(points[n], reach[words[n]], "cityblock")) for p in paths for n in paths[p]
    )


def test_p_stops_near_its_budget():
    points = np.random.default_rng(0).uniform(0, 100, (2_000, 2))
    pois = scenes.pois(*[(x, y, "p", "a") for x, y in points])
    settings = MultiPatternSettings(corpus_words=100_000)
    corpus = influence_corpus(PARCELS, pois, reaching(p=300), settings=settings)
    assert len(corpus) < 600 and set(corpus.words.map(len)) == {2_000}


def typed(**counts):
    return scenes.pois(*[(0, 0, word, "a") for word, n in counts.items() for _ in range(n)])


def test_rare_types_reach_farthest():
    influence = influence_distances(typed(a=100, b=10, c=1), None)
    assert influence.distance_m.tolist() == pytest.approx([100, 200, 300])


def test_a_users_hit_counts_are_scaled_to_metres(tmp_path):
    (file := tmp_path / "hits.csv").write_text('Category,Hits\nA,"1,000"\nB,5000\nC,2000\n')
    influence = influence_distances(typed(a=1, b=1, c=1, d=1), Source(path=file))
    assert influence.distance_m.tolist() == [100, 300, 150, 150]
    with pytest.raises(UfzError, match="lists none"):
        influence_distances(typed(z=1), Source(path=file))


def test_zipfs_law_fits_perfectly():
    assert rank_types(typed(a=12, b=6, c=4, d=3)).notes == {"slope": -1, "r_squared": 1}


@pytest.mark.parametrize(("min_length", "longest"), [(1, 10), (100, 50)])
def test_block_sequences_are_cut_and_have_four_neighbours(min_length, longest):
    parcels = scenes.parcels(*[(n * n, 0, n * n + 1, 1) for n in range(12)])
    counts = dict(zip(parcels.parcel_id, [*range(1, 11), 50], strict=False))
    pois = scenes.pois(*[(0, 0, "p", name) for name, n in counts.items() for _ in range(n)])
    table = block_sequences(parcels, pois, settings=Block2vecSettings(min_length=min_length))
    assert len(table) == 11 and table.words.map(len).max() == longest
    assert "".join(table.context[3]) == "ceba"


def test_insertion_takes_a_side_trip_on_the_way_and_the_walk_comes_back_for_it():
    points = np.array([(0, 0), (10, 0), (20, 0), (30, 0), (100, 0), (4, 12)], dtype=float)
    assert shortest_path(points, "nearest").tolist() == [0, 1, 2, 3, 5, 4]
    assert shortest_path(points, "insertion").tolist() == [0, 5, 1, 2, 3, 4]
    pois = scenes.pois(*[(x, y, word, "a") for (x, y), word in zip(points, "uvwxyz", strict=True)])
    assert said(path_corpus(PARCELS, pois, route="insertion")) == [("a", "uzvwxy")]


@pytest.mark.parametrize(
    ("most", "expected"), [(6, "pppppqrstu"), (3, "ppppp?FFF?"), (2, "ppppp?????")]
)
def test_rare_types_give_way_to_coarser_ones_and_then_to_one_word(most, expected):
    pois = pd.DataFrame({"category_1": list("FFFFFFFFFG"), "category_2": list("pppppqrstu")})
    assert "".join(capped_words(pois, 2, most)).replace(RARE, "?") == expected


def test_free_text_categories_leave_block2vec_a_small_vocabulary():
    parcels = scenes.parcels(*[(n, 0, n + 1, 1) for n in range(5)])
    pois = scenes.pois(*[(0, 0, "p", "abcde"[n % 5]) for n in range(100)])
    pois["category_3"] = [f"shop {n}" for n in range(100)]
    table = block_sequences(parcels, pois, settings=Block2vecSettings(max_types=10))
    words = np.concatenate(table.words)
    assert len(set(words)) == 10 and (words == "p").sum() == 91
