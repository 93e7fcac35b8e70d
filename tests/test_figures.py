"""The papers' figures, and the tables that only they read."""

import numpy as np
import pandas as pd
import pytest
import scenes
from matplotlib.colors import to_hex
from towns import add_settings

from ufz_core.report import charts
from ufz_core.report.colours import BLANK, USUAL
from ufz_core.vectors import as_embedding
from ufz_core.zoning.clusters import cluster, cuts
from ufz_core.zoning.evaluation.study import best_forest, forest_grid
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.registry import METHODS


def test_every_figure_reads_tables_that_exist():
    assert {table for chart in charts.list_figures(METHODS) for table in chart.tables} <= set(STEPS)


def test_the_command_writes_what_is_fresh_and_says_what_the_rest_lack(town, home, ufz):
    add_settings(town, "dmr.topics = 5\n")
    said = ufz("figures", "town", home / "figures", "--format", "svg")
    assert "No forest_grid: run `ufz run town --study` first." in said
    assert "No perplexity: run `ufz run town` first." in said
    assert "corpus P" in (home / "figures" / "importance.svg").read_text(encoding="utf-8")
    assert not (home / "figures" / "perplexity.svg").exists()


def test_a_map_puts_each_colour_on_its_own_parcel():
    parcels = scenes.parcels((0, 0, 50, 50), (50, 0, 100, 50), (0, 50, 50, 100))
    classes = pd.DataFrame({"case": "A", "parcel_id": ["c", "a"], "function": ["green", "mine"]})
    (image,) = charts.class_maps(parcels, classes, {"mine": "#123456"}).axes[0].images
    corners = image.get_array()[np.ix_([9, -9], [9, -9])].reshape(4, 4) / 255
    assert list(map(to_hex, corners)) == [USUAL["green"], "#ffffff", "#123456", BLANK]


def test_similarities_are_ordered_by_cluster():
    embedding = as_embedding(list("abc"), np.array([[1, 0], [0, 2], [3, 0]]))
    clusters = pd.DataFrame({"parcel_id": list("abc"), "cluster": [1, 2, 1]})
    (image,) = charts.similarity(embedding, clusters).axes[0].images
    assert image.get_array().tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


def test_cuts_are_the_clusters_of_each_k_that_the_parcels_allow():
    embedding = as_embedding(list("abcdef"), np.array([[0], [1], [2], [20], [21], [90]]))
    table = cuts(embedding, ks=[2, 3, 9], metric="euclidean")
    by_k = table.groupby("k").cluster.agg(list).to_dict()
    assert by_k == {2: [1, 1, 1, 1, 1, 2], 3: [1, 1, 1, 2, 2, 3]}
    assert cluster(embedding, ks=range(3, 4), metric="euclidean").table.cluster.tolist() == by_k[3]


@pytest.mark.parametrize(("noise", "low", "high"), [(0, 1, 1), (1e3, 0.2, 0.7)])
def test_the_forest_grid_scores_each_fold_unseen(noise, low, high):
    codes, ids = np.arange(80) % 2, np.arange(80).astype(str)
    vectors = codes[:, None] + noise * np.random.default_rng(0).normal(size=(80, 2))
    labels = pd.DataFrame({"parcel_id": ids, "label": codes.astype(str)})
    grid = forest_grid(as_embedding(ids, vectors), labels, seed=0, folds=4)
    largest = grid[grid.subject == 197].set_index("measure")
    assert set(largest.index) == {"oob_accuracy", "cv_accuracy"}
    assert largest["mean"].between(low, high).all() and largest.deviation.notna().all()
    assert best_forest(grid)["max_features"] == 2
