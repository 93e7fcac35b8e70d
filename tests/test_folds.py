"""How labelled parcels are split into folds, and how predictions are scored."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score
from towns import add_settings, replace_setting

from ufz_core.projection import centres_of
from ufz_core.zoning.evaluation.folds import FOLDS, TRAIN_ONLY, spatial_cells, spatial_folds
from ufz_core.zoning.evaluation.scores import confusion, measures


def folds_of(warehouse, split):
    folds = warehouse.read("folds", "town")
    return folds[folds.split == split].set_index("parcel_id").fold


def give_folds(town, names):
    """Give the labels a `fold_column` that divides the town into strips, from west to east."""
    labels = gpd.read_parquet(town / "labels.parquet")
    labels["strip"] = np.array(names)[pd.cut(labels.bounds.minx, len(names), labels=False)]
    labels.to_parquet(town / "labels.parquet")
    replace_setting(town, '"labels.parquet"', '{path = "labels.parquet", fold_column = "strip"}')
    return labels


def scikit_learns(labels, predicted):
    return {
        "accuracy": accuracy_score(labels, predicted),
        "kappa": cohen_kappa_score(labels, predicted),
        "macro_f1": f1_score(labels, predicted, labels=np.unique(labels), average="macro"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_square_kilometre_stays_in_one_fold(seed):
    points = np.random.default_rng(seed).uniform(0, 8_000, (2_000, 2))
    folds = pd.Series(spatial_folds(points, seed=seed))
    assert folds.groupby(list(points.T // 1_000)).nunique().max() == 1
    assert np.bincount(folds) == pytest.approx([len(points) / FOLDS] * FOLDS, rel=0.1)


def test_the_smaller_cells_of_a_town_stay_in_one_fold_too(town, warehouse):
    spatial, random = folds_of(warehouse, "spatial"), folds_of(warehouse, "random")
    parcels = warehouse.read("parcels", "town")
    cells = spatial_cells(centres_of(parcels)[parcels.parcel_id.isin(spatial.index)])
    cells = pd.Series(cells, parcels.parcel_id[parcels.parcel_id.isin(spatial.index)])
    assert spatial.groupby(cells).nunique().max() == 1 and spatial.nunique() == FOLDS
    assert random.groupby(cells).nunique().max() > 1


def test_a_fold_column_gives_the_spatial_folds(town, warehouse, ufz):
    random = folds_of(warehouse, "random")
    labels = give_folds(town, ["west", "middle", "east"])
    ufz("run", "town", "--select", "folds")
    spots = labels.set_geometry(shapely.centroid(labels.geometry.to_numpy()), crs=labels.crs)
    strips = warehouse.read("parcels", "town").sjoin(spots).set_index("parcel_id").strip
    expected = strips.map({"east": 0, "middle": 1, "west": 2})
    assert folds_of(warehouse, "spatial").to_dict() == expected.to_dict()
    assert folds_of(warehouse, "random").equals(random)


def test_a_fold_column_of_one_fold_is_refused(town, ufz):
    give_folds(town, ["everywhere"])
    assert "Give it 2 to 20" in ufz("run", "town", "--select", "folds", fails=True)


def test_a_train_share_makes_the_random_split_one_hold_out(town, warehouse, ufz):
    spatial = folds_of(warehouse, "spatial")
    add_settings(town, "[scores]\ntrain_share = 0.7\n")
    ufz("run", "town", "--select", "tfidf_predictions")
    random = folds_of(warehouse, "random")
    assert set(random) == {TRAIN_ONLY, 0}
    assert (random == TRAIN_ONLY).sum() == pytest.approx(0.7 * len(random), abs=1)
    predicted = warehouse.read("tfidf_predictions", "town").query("split == 'random'")
    assert set(predicted.parcel_id) == set(random.index[random == 0])
    assert folds_of(warehouse, "spatial").equals(spatial)


@pytest.mark.parametrize(
    ("labels", "predicted"),
    [
        pytest.param("aaaaabbbcc", "aaabcbbacc", id="some errors"),
        pytest.param("aabbcc", "aabbcc", id="no errors"),
        pytest.param("aaabbb", "bbbaab", id="worse than chance"),
        pytest.param("aaaaaabbc", "aaaaaaaaa", id="classes that are never predicted"),
        pytest.param("aaabbb", "aazbbz", id="a class that is never a label"),
    ],
)
def test_the_measures_are_scikit_learns(labels, predicted):
    labels, predicted = list(labels), list(predicted)
    ours = measures(confusion(labels, predicted).to_numpy())
    assert ours == pytest.approx(scikit_learns(labels, predicted))


@pytest.mark.parametrize("split", ["spatial", "random"])
def test_the_stored_scores_are_scikit_learns(town, warehouse, split):
    scores = warehouse.read("scores", "town").set_index(["method", "split"])
    labels = warehouse.read("parcel_labels", "town")
    for method in ("majority", "tfidf", "multi_pattern", "block2vec", "dmr", "rang"):
        predictions = warehouse.read(f"{method}_predictions", "town")
        both = predictions[predictions.split == split].merge(labels, on="parcel_id")
        expected = scikit_learns(both.label, both.predicted)
        assert scores.loc[(method, split), list(expected)].to_dict() == pytest.approx(expected)
