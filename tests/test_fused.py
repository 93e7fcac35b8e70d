"""The fused model: what it may learn from, and what it says without labels."""

import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import scenes
from towns import add_settings, replace_setting, stale

from ufz_core import tables
from ufz_core.features.form import form_features
from ufz_core.features.nearby import gaussian_sums
from ufz_core.features.places import place_features
from ufz_core.geometry import centres_of
from ufz_core.synthetic import generate_city
from ufz_core.vectors import as_features
from ufz_core.zoning.evaluation.folds import outside_buffer
from ufz_core.zoning.evaluation.scores import calibration_error, confusion, measures, score_methods
from ufz_core.zoning.models import fused
from ufz_core.zoning.zones import dissolve


def kappa(labels, predicted):
    return measures(confusion(labels, predicted).to_numpy())["kappa"]


@pytest.fixture
def predict(town, warehouse):
    """Spatial predictions for the town, had its labels been changed so."""
    embedding, stamp = warehouse.load("fused_embedding", "town")
    folds = warehouse.read("folds", "town").query("split == 'spatial'")
    given = warehouse.read("parcel_labels", "town").drop(columns="fold").merge(folds)

    def with_labels(change):
        labels = given.assign(label=change(given), share=1.0)
        table, _ = fused.cross_predict(as_features(embedding, stamp.notes), labels, labels, folds)
        return table.merge(labels, on="parcel_id")

    return with_labels


def test_shuffled_labels_score_at_chance(predict):
    found = predict(lambda given: np.random.default_rng(0).permutation(given.label.to_numpy()))
    assert abs(kappa(found.label, found.predicted)) < 0.15


def test_a_folds_labels_do_not_reach_its_predictions(predict):
    before = predict(lambda given: given.label)
    after = predict(lambda given: given.label.mask(given.fold == 2, "green"))
    own = before.fold == 2
    assert np.array_equal(np.stack(before.probabilities[own]), np.stack(after.probabilities[own]))
    assert not np.allclose(
        np.stack(before.probabilities[~own]), np.stack(after.probabilities[~own])
    )


def test_a_class_of_one_parcel_is_neither_a_crash_nor_a_hit(predict):
    found = predict(lambda given: given.label.mask(given.index == 0, "port"))
    assert (found.predicted[found.label == "port"] != "port").all()
    assert np.allclose(np.stack(found.probabilities).sum(axis=1), 1)


def test_zones_carry_probabilities_shares_and_evidence(town, warehouse):
    zones = warehouse.read("zones", "town").set_index("parcel_id")
    chances = warehouse.read("zone_probabilities", "town").groupby("parcel_id")
    assert np.allclose(chances.probability.max(), zones.confidence)
    assert np.allclose(chances[["probability", "share"]].sum(), 1)
    assert zones.disagrees.equals(zones.label.notna() & (zones.label != zones.predicted))
    assert zones.evidence[zones.predicted == "green"].str.contains("grass|trees|park").mean() > 0.7
    areas = warehouse.read("function_areas", "town")
    assert areas.area_m2.sum() == pytest.approx(warehouse.read("districts", "town").area_m2.sum())


def test_without_labels_rules_or_another_city_name_the_functions(town, warehouse, ufz):
    truth = warehouse.read("parcel_labels", "town")
    blank = shutil.copytree(town, town.with_name("blank"))
    replace_setting(blank, 'labels = "labels.parquet"', "")
    ufz("run", "blank", "--select", "zones")
    zones = warehouse.read("zones", "blank").drop(columns="label").merge(truth)
    assert set(zones.basis) == {"rules"} and not zones.calibrated.any()
    assert kappa(zones.label, zones.function) > 0.3

    add_settings(blank, 'learn_from = ["town"]\n')  # the same ground teaches nothing
    ufz("run", "blank", "--select", "zones")
    assert set(warehouse.read("zones", "blank").basis) == {"rules"}


def test_a_city_learns_from_another_that_is_built_for_it(town, warehouse, ufz):
    generate_city(source := town.with_name("source"), side=12, seed=1)
    for file in [*source.glob("[rl]*.parquet"), source / "boundary.geojson"]:
        layer = gpd.read_file(file) if file.suffix == ".geojson" else gpd.read_parquet(file)
        moved = layer.set_geometry(layer.translate(0.1))
        moved.to_file(file) if file.suffix == ".geojson" else moved.to_parquet(file)
    pd.read_parquet(source / "pois.parquet").eval("lon = lon + 0.1").to_parquet(
        source / "pois.parquet"
    )
    replace_setting(source, 'bikes = "bikes.parquet"', "")
    truth = warehouse.read("parcel_labels", "town")
    replace_setting(town, 'labels = "labels.parquet"', 'learn_from = "source"')

    ufz("run", "town", "--select", "zones")
    zones = warehouse.read("zones", "town").drop(columns="label").merge(truth)
    assert set(zones.basis) == {"learn_from"} and kappa(zones.label, zones.function) > 0.6
    gpd.read_parquet(source / "labels.parquet")[5:].to_parquet(source / "labels.parquet")
    assert "zones" not in stale(town, warehouse)
    ufz("run", "source", "--select", "parcel_labels")
    assert "zones" in stale(town, warehouse)


def test_a_parcel_with_no_evidence_gets_no_prediction():
    parcels = scenes.parcels((0, 0, 100, 100), (5_000, 0, 5_100, 100))
    nothing = [tables.empty(name) for name in ("buildings", "land_cover", "roads")]
    places = place_features(parcels, scenes.pois((50, 50, "school", "a")), nothing[0])
    features = form_features(parcels, *nothing).join(places)
    found = fused.by_rules(features, centres_of(parcels)).table
    assert found[["parcel_id", "predicted"]].to_numpy().tolist() == [["a", "public"]]


@pytest.mark.parametrize("suffix", ["csv", "gpkg"])
def test_suggestions_come_back_as_labels(town, home, warehouse, ufz, suffix):
    ufz("suggest", "town", file := town / f"mine.{suffix}", "--count", 20)
    assert "may hold labels" in ufz("suggest", "town", file, fails=True)
    form = pd.read_csv(file) if suffix == "csv" else gpd.read_file(file)
    assert form["sample"].value_counts().to_dict() == {"hard": 14, "random": 6}
    assert not form.parcel_id.isin(warehouse.read("parcel_labels", "town").parcel_id).any()

    form = form.assign(label=["Public"] * 19 + [None])
    form.to_csv(file, index=False) if suffix == "csv" else form.to_file(file, layer="labels")
    add_settings(town, f'extra_labels = "{file.name}"\n')
    ufz("run", "town", "--select", "parcel_labels")
    marked = warehouse.read("parcel_labels", "town").dropna(subset="sample")
    assert set(marked.parcel_id) == set(form.parcel_id[:19]) and marked.label.nunique() == 1


def test_scores_come_from_the_random_sample_and_say_how_far_they_reach():
    parcels = scenes.parcels(*[(x, 0, x + 50, 50) for x in [*range(0, 1_900, 100), 9_000]])
    labels = pd.DataFrame({"parcel_id": parcels.parcel_id[:16], "label": list("xy") * 8})
    labels["sample"] = ["random"] * 10 + ["hard"] * 6
    said = labels[["parcel_id"]].assign(
        split="spatial", predicted=list("xy" * 5 + "yx" * 3), confidence=0.75, has_vector=True
    )
    (row,) = score_methods({"fused": said}, labels, parcels).itertuples()
    assert (row.accuracy, row.parcels, row.sample) == (1, 10, "random sample")
    assert (row.calibration_error, row.labelled_reach) == (0.25, 0.95)
    assert row.accuracy_low == pytest.approx(0.72, abs=0.01)

    labels["sample"] = ["random"] + [None] * 15  # one parcel does not speak for a city
    assert score_methods({"fused": said}, labels, parcels).parcels.tolist() == [16]


def test_calibration_error_weighs_each_bin_by_its_parcels():
    confidence, right = pd.Series([0.95, 0.95, 0.95, 0.5]), pd.Series([True, True, True, False])
    assert calibration_error(confidence, right) == pytest.approx((3 * 0.05 + 0.5) / 4)


def test_the_buffer_keeps_near_parcels_out_of_training():
    centres = np.array([[0, 0], [400, 0], [600, 0]])
    assert outside_buffer(centres, np.array([True, False, False]), buffer_m=500).tolist() == [
        0,
        0,
        1,
    ]


def test_districts_bridge_a_street_but_not_another_function():
    zones = scenes.parcels(*[(x, 0, x + 100, 100) for x in range(0, 440, 110)])
    districts = dissolve(zones.assign(function=list("aaba")))
    assert districts[["function", "parcels"]].to_numpy().tolist() == [["a", 2], ["a", 1], ["b", 1]]


def test_pooled_neighbourhood_sums_match_plain_ones():
    targets, sources = np.split(np.random.default_rng(0).uniform(0, 1_000, (3_020, 2)), [20])
    distances = np.linalg.norm(targets[:, None] - sources, axis=2)
    plain = (np.exp(-((distances / 100) ** 2) / 2) * (distances < 250)).sum(axis=1)
    assert gaussian_sums(targets, sources, np.ones(3_000), 100) == pytest.approx(plain, rel=0.03)


def test_rounds_of_few_labels(town, warehouse, ufz):
    (town / "rounds").mkdir()
    ufz("suggest", "town", first := town / "rounds" / "1.csv", "--count", 4)
    replace_setting(town, '"labels.parquet"', '"rounds"')
    assert "labels: none" in ufz("check", "town")

    form = pd.read_csv(first).assign(label=["Commercial", "Commercial", "Green", "Unknown"])
    form.to_csv(first, index=False)
    form[:1].assign(label="Public").to_csv(first.with_stem("2"), index=False)
    ufz("run", "town", "--select", "zones")
    zones = warehouse.read("zones", "town").set_index("parcel_id")
    assert zones.label[form.parcel_id].fillna("").tolist() == ["Public", "Commercial", "Green", ""]
    assert zones.function.nunique() == zones.function.str.lower().nunique()
