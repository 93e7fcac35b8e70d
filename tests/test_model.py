"""The model: what it may learn from, and what it says with no labels, few and many."""

import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import scenes
import shapely
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import cohen_kappa_score as kappa
from towns import add_settings, replace_setting, stale

from ufz_core import tables
from ufz_core.errors import UfzError
from ufz_core.features.catalogue import CATALOGUE, keys_of
from ufz_core.features.describe import Layers, describe, scaled
from ufz_core.features.survey import Survey
from ufz_core.parcels.plots import make_plots
from ufz_core.synthetic import generate_city
from ufz_core.vectors import as_features
from ufz_core.zoning.models.network import Examples, Network, Training
from ufz_core.zoning.models.trees import Trees
from ufz_core.zoning.predictions import Expectations, PlotModel, by_parcel


@pytest.fixture
def model(town, warehouse):
    stored = (
        warehouse.load(name, "town") for name in ("plot_features", "type_features", "plot_priors")
    )
    features, types, priors = (as_features(table, stamp.notes) for table, stamp in stored)
    return PlotModel(warehouse.read("plots", "town"), features, priors, Expectations(priors), types)


@pytest.fixture
def predict(model, warehouse):
    """Spatial predictions for the town's labelled parcels, had their labels been changed so."""
    folds = warehouse.read("folds", "town").query("split == 'spatial'")
    given = warehouse.read("labelled_ground", "town").drop(columns="fold").merge(folds)

    def with_labels(change):
        ground = given.assign(label=change(given))
        return by_parcel(model.predict(ground, folds)).merge(ground, on="parcel_id")

    return with_labels


def test_shuffled_labels_score_at_chance(predict):
    found = predict(lambda given: np.random.default_rng(0).permutation(given.label.to_numpy()))
    assert abs(kappa(found.label, found.predicted)) < 0.15


def test_a_folds_labels_do_not_reach_its_predictions(predict):
    before = predict(lambda given: given.label)
    after = predict(lambda given: given.label.mask(given.fold == 2, "green"))
    own, (was, now) = before.fold == 2, (np.stack(t.probabilities) for t in (before, after))
    assert np.array_equal(was[own], now[own]) and not np.allclose(was[~own], now[~own])


def test_a_class_of_one_parcel_is_neither_a_crash_nor_a_hit(predict):
    found = predict(lambda given: given.label.mask(given.index == 0, "port"))
    assert (found.predicted[found.label == "port"] != "port").all()
    assert np.allclose(np.stack(found.probabilities).sum(axis=1), 1, atol=1e-5)


def test_the_users_own_classes_replace_the_default_ones(predict):
    found = predict(lambda given: given.label.str[:3] + "区")
    assert found.predicted.isin(found.label).all() and kappa(found.label, found.predicted) > 0.7


@pytest.mark.parametrize("chosen", ["label == 'green'", "label != 'residential'", "index == 3"])
def test_few_or_skewed_labels_do_no_harm(model, warehouse, chosen):
    ground = warehouse.read("labelled_ground", "town")
    given = ground.query(chosen)[:25]
    rest = ground.drop(given.index).query("label == 'residential'")
    none, few = (by_parcel(model.predict(g)).merge(rest) for g in (None, given))
    assert (few.predicted == few.label).sum() >= (none.predicted == none.label).sum() - 3


def test_without_labels_the_trained_model_names_the_functions(town, warehouse, ufz):
    truth = warehouse.read("parcel_labels", "town")
    blank = shutil.copytree(town, town.with_name("blank"))
    replace_setting(blank, 'labels = "labels.parquet"', 'learn_from = ["town"]')
    ufz("run", "blank", "--select", "zones")  # labels on the same ground teach nothing
    zones = warehouse.read("zones", "blank").drop(columns="label").merge(truth)
    assert set(zones.basis) == {"trained"} and kappa(zones.label, zones.function) > 0.3


def test_a_city_learns_from_another_or_from_its_saved_model(town, home, warehouse, ufz):
    generate_city(source := town.with_name("source"), side=12, seed=1)
    for file in [*source.glob("[rl]*.parquet"), source / "boundary.geojson"]:
        layer = gpd.read_file(file) if file.suffix == ".geojson" else gpd.read_parquet(file)
        moved = layer.set_geometry(layer.translate(0.1)).replace(
            {"label": {"residential": "homes"}}
        )
        moved.to_file(file) if file.suffix == ".geojson" else moved.to_parquet(file)
    pd.read_parquet(source / "pois.parquet").eval("lon = lon + 0.1").to_parquet(
        source / "pois.parquet"
    )
    replace_setting(source, 'bikes = "bikes.parquet"', "")
    truth = warehouse.read("parcel_labels", "town").replace({"residential": "homes"})
    replace_setting(town, 'labels = "labels.parquet"', 'learn_from = "source"')

    ufz("run", "town", "--select", "zones")
    taught = warehouse.read("zones", "town").drop(columns="label").merge(truth)
    assert set(taught.basis) == {"learn_from"} and kappa(taught.label, taught.function) > 0.5
    ufz("export", "source", town / "model.npz")
    gpd.read_parquet(source / "labels.parquet")[5:].to_parquet(source / "labels.parquet")
    assert "zones" not in stale(town, warehouse)

    assert "not up to date" in ufz("export", "source", town / "model.npz", fails=True)
    ufz("remove", "source", "--yes")
    replace_setting(town, 'learn_from = "source"', 'model = "model.npz"')
    ufz("run", "town", "--select", "zones")
    saved = warehouse.read("zones", "town").drop(columns="label").merge(truth)
    assert saved.confidence.tolist() == taught.confidence.tolist()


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


def test_rounds_of_few_labels(town, warehouse, ufz):
    (town / "rounds").mkdir()
    ufz("suggest", "town", first := town / "rounds" / "1.csv", "--count", 4)
    replace_setting(town, '"labels.parquet"', '"rounds"')
    assert "labels: none" in ufz("check", "town")

    form = pd.read_csv(first).assign(label=["Commercial", "Commercial", "Green", "Unknown"])
    form.to_csv(first, index=False)
    form[:1].assign(label="Public").to_csv(first.with_stem("2"), index=False)
    assert "1 label changed nothing" in ufz("run", "town", "--select", "zones")
    zones = warehouse.read("zones", "town").set_index("parcel_id")
    assert zones.label[form.parcel_id].fillna("").tolist() == ["Public", "Commercial", "Green", ""]
    assert zones.function.nunique() == zones.function.str.lower().nunique()


def test_features_are_the_catalogue_and_a_layer_that_is_lacking_is_missing(model):
    assert list(model.features) == list(CATALOGUE)
    assert model.features[keys_of("land_use")].isna().all(axis=None)
    assert model.features[keys_of("pois", "buildings", "tenants", "street")].notna().all(axis=None)
    with pytest.raises(KeyError, match="to_fod"):
        scaled(model.features.rename(columns={"to_food": "to_fod"}))
    with pytest.raises(UfzError, match="one row for each plot_id"):
        PlotModel(model.plots[::-1], model.features, model.priors, model.expected)


def test_features_of_any_point_on_paper():
    parcels = scenes.parcels((0, 0, 100, 100))
    plots = make_plots(parcels, *map(tables.empty, ["land_use", "land_cover", "roads"]))
    layers = Layers(scenes.pois((20, 50, "school", "a")), scenes.roads([(0, -5), (100, -5)]))
    (row,) = describe(parcels, plots, layers, scenes.frame([shapely.Point(50, 10)])).itertuples()
    assert (row.to_education, row.education_pois_parcel, row.to_food) == (50, 1, 2_000)
    assert row.to_street == pytest.approx(15, abs=2) and row.depth_in_parcel == pytest.approx(
        10, abs=3
    )


def test_kernel_densities_match_plain_sums():
    targets, sources = np.split(np.random.default_rng(0).uniform(0, 1_000, (3_020, 2)), [20])
    parcels = scenes.parcels((0, 0, 1_000, 1_000))
    survey = Survey(parcels, parcels, scenes.frame(shapely.points(targets)))
    found = survey.per_m2("near", sources + scenes.ORIGIN, np.ones((3_000, 1)))[:, 0]
    squares = ((targets[:, None] - sources) ** 2).sum(axis=2)
    assert found == pytest.approx(
        np.exp(-squares / 2 / 70**2).sum(axis=1) / (2 * np.pi * 70**2), rel=0.08
    )


def test_trees_as_arrays_give_scikit_learns_scores():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2_000, 4)).astype("f4")
    answers = np.digitize(inputs[:, 0] + inputs[:, 1] * inputs[:, 2], [-0.5, 0.5])
    inputs[::5, 1] = np.nan
    booster = HistGradientBoostingClassifier(max_iter=8, max_leaf_nodes=16).fit(inputs, answers)
    for rows in (inputs[::5], inputs[1::5]):
        scores = Trees.of(booster).scores(rows.T.copy(), 3)
        assert scores == pytest.approx(booster.decision_function(rows), abs=1e-4)


def test_a_network_learns_from_answers_that_allow_two_classes():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2_000, 2)).astype("f4")
    answers = (inputs[:, 0] * inputs[:, 1] > 0).astype(int)
    allowed = np.eye(4, dtype=bool)[answers] | np.eye(4, dtype=bool)[random.integers(2, 4, 2_000)]
    examples = Examples(inputs, allowed, np.ones(2_000), np.zeros((2_000, 4), "f4"))
    network = Network.untrained([2, 32, 4], random).fit(
        examples, Training(1_500, dropout=0), random
    )
    assert (network.scores(inputs).argmax(axis=1) == answers).mean() > 0.9
