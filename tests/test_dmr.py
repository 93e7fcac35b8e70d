from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scenes
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ufz_core.corpora import rentals
from ufz_core.embeddings import dmr
from ufz_core.settings import BikeSource, DmrSettings, PoiSource
from ufz_core.sources.bikes import read_bikes
from ufz_core.sources.pois import read_pois
from ufz_core.synthetic import generate_city
from ufz_core.vectors import as_matrix
from ufz_core.zoning import annotate
from ufz_core.zoning.clusters import cluster

MONDAY_8 = pd.Timestamp("2026-06-01 08:00")
SERVICE = pd.DataFrame({"parcel_id": list("aab"), "station_id": list("stt")})


def records(**columns):
    hours = MONDAY_8 + pd.to_timedelta([0, 0, 1], unit="h")
    return pd.DataFrame({"station_id": list("sts"), "hour": hours, "docks": np.nan} | columns)


def test_the_service_distance_comes_from_the_citys_own_stations():
    stations = scenes.frame(shapely.points([0, 100, 300, 1500], 0), station_id=list("stuv"))
    parcels = scenes.parcels((-20, 150, 0, 200), (0, 900, 50, 950))
    boundary = scenes.frame([shapely.box(-50, -50, 1000, 1000)])
    pairs, notes = rentals.serve_parcels(parcels, stations, boundary, service_m=None)
    assert notes == {"service_m": 160}  # the 80th percentile of 100, 100 and 200
    assert pairs.to_numpy().tolist() == [["a", "s"]]


def test_the_rental_ratio_pools_stations_and_a_full_one_reads_empty():
    bikes = records(bikes=[10, 0, 5], docks=[0, 30, 0])
    rhythms = as_matrix(rentals.weekly_rhythms(bikes, SERVICE).table)
    assert rhythms[0, 8:10].tolist() == [0.75, 0] and np.isnan(rhythms[1, 9])
    documents = rentals.rental_corpus(bikes, SERVICE).table.words
    assert list(map(list, documents)) == [["Mon08low", "Mon09empty"], ["Mon08moderate"]]


def test_net_flow_stands_in_where_there_are_only_trips():
    bikes = records(departures=[5, 1, 0], arrivals=[1, 1, 2])
    assert as_matrix(rentals.weekly_rhythms(bikes, SERVICE).table)[0, 8:10].tolist() == [2, -2]


@given(st.lists(st.integers(0, 100), min_size=5, max_size=12, unique=True))
def test_jenks_breaks_are_optimal(numbers):
    values = np.array(numbers + numbers[:3], dtype=float)

    def spread(breaks):
        level = np.searchsorted(breaks, values)
        return sum(values[level == n].var() * (level == n).sum() for n in np.unique(level))

    best = min(map(spread, combinations(sorted(numbers)[:-1], 4)))
    assert spread(rentals.jenks_breaks(values, 5)) == pytest.approx(best)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    blocks = generate_city(folder, side=36, block_m=260, pois_per_block=30)
    blocks["parcel_id"] = blocks.index.map("{:04}".format)
    bikes = read_bikes(BikeSource(path=folder / "bikes.parquet"), "Atlantic/Azores").table
    service = rentals.serve_parcels(blocks, bikes, blocks, service_m=10).table
    corpus = rentals.rental_corpus(bikes, service).table
    pois = read_pois(PoiSource(path=folder / "pois.parquet")).table
    return blocks, corpus, dmr.poi_shares(blocks, pois, corpus), bikes, service


def clustered(corpus, shares, seed=0):
    topics = dmr.embed(corpus, shares, settings=DmrSettings(topics=5, iterations=300), seed=seed)
    return cluster(topics.table, ks=range(5, 6), metric="euclidean").table


def test_dmr_recovers_planted_rhythms_of_served_parcels_only(planted):
    blocks, corpus, shares, bikes, service = planted
    clusters = clustered(corpus, shares)
    assert len(clusters) == len(blocks) / 4
    assert annotate.agreement({"dmr": clusters}, blocks).v_measure[0] > 0.7
    curves = annotate.cluster_rhythms(clusters, rentals.weekly_rhythms(bikes, service).table)
    homes = curves.query("cluster == 1 and days == 'weekday'").set_index("hour").value
    assert homes[12] > homes[3] + 0.3  # the largest cluster's bikes are out by day


def test_dmr_beats_lda_where_documents_are_short(planted):
    blocks, corpus, shares, *_ = planted
    rng = np.random.default_rng(0)
    short = corpus.assign(words=[rng.choice(words, 8, replace=False) for words in corpus.words])
    both = {"dmr": clustered(short, shares), "lda": clustered(short, None)}
    with_pois, without = annotate.agreement(both, blocks).v_measure
    assert with_pois > without + 0.05


def test_word_clouds_keep_what_sets_a_cluster_apart():
    kinds = {
        "a": ["high_school", "coffee_shop"],
        "b": ["factory building", "coffee_shop"],
        "c": ["公园相关", "coffee_shop", "hotel", "gym", "bank", "museum"],
    }
    pois = scenes.pois(*[(0, 0, kind, parcel) for parcel in kinds for kind in kinds[parcel]])
    clusters = pd.DataFrame({"parcel_id": list(kinds), "cluster": [1, 2, 3]})
    cloud = annotate.cluster_words({"m": clusters}, pois).set_index("word")
    assert not {"coffee", "shop", "building"} & set(cloud.index)
    assert cloud.theme[["school", "factory"]].tolist() == ["public", "business"]
    assert cloud.cluster["公园"] == 3


def test_a_word_weighs_its_count_by_its_rarity_and_transport_has_no_say():
    rows = [("school", "a"), ("school", "a"), ("school", "b"), ("bus_stop", "a"), ("factory", "c")]
    pois = scenes.pois(*[(0, 0, *row) for row in rows]).assign(category_3="finer")
    clusters = pd.DataFrame({"parcel_id": list("abcd"), "cluster": [1, 1, 2, 2]})
    cloud = annotate.cluster_words({"m": clusters}, pois).set_index("word")
    assert cloud.weight.to_dict() == pytest.approx({"school": 3 * np.log(2), "factory": np.log(4)})


def test_clusters_stand_for_the_label_that_they_cover_most():
    ids = {"parcel_id": list("abcdef")}
    table = annotate.label_coverage(
        pd.DataFrame(ids | {"k": 3, "cluster": [1, 2, 3, 3, 3, 1]}),
        pd.DataFrame(ids | {"label": list("xxxyzz"), "share": 1}),
        pd.DataFrame(ids | {"area_m2": [60, 10, 30, 5, 5, 5]}),
    )
    assert table.clusters.fillna("").tolist() == ["1, 2", "3", ""]
    assert table.coverage.tolist() == pytest.approx([0.7, 1, 0])
    assert table.overall.tolist() == pytest.approx([0.85] * 3)


def test_coverage_is_by_area():
    ids = {"parcel_id": list("abc")}
    table = annotate.coverage(
        pd.DataFrame(ids | {"cluster": [1, 1, 2]}),
        pd.DataFrame(ids | {"label": list("xyy"), "share": [1, 0.5, 1]}),
        pd.DataFrame(ids | {"area_m2": [30, 20, 40]}),
    )
    assert table.share_of_cluster.tolist() == [0.75, 0.25, 1]
    assert table.share_of_label.tolist() == [1, 0.2, 0.8]
