"""The papers' studies and presets, and a city's own activities."""

import pandas as pd
import pytest
from towns import add_settings

from ufz_core.city import load_city
from ufz_core.zoning.evaluation import protocols
from ufz_core.zoning.evaluation.folds import TRAIN_ONLY

# What docs/papers.md says that each preset sets.
PUBLISHED = {
    "multi_pattern": {
        "parcels": {"scale": "arterial"},
        "word2vec": {
            "level": 2,
            "epochs": 500,
            "min_pois": 3,
            "route": "insertion",
            "shuffle": False,
        },
        # The most words that are allowed: whole corpora.
        "multi_pattern": {"corpus_words": 200_000_000, "tsne_iterations": 10_000, "grid_folds": 10},
        "scores": {"train_share": 0.7, "covered_only": True},
    },
    "block2vec": {
        "parcels": {"scale": "arterial"},
        "word2vec": {"level": 3, "min_pois": 1, "route": "insertion"},
        # The percentile alone cuts.
        "block2vec": {
            "level": 3,
            "epochs": 100,
            "min_length": 1,
            "held_out": 0,
            "long_memory": False,
        },
        "scores": {"train_share": 0.5, "covered_only": True},
    },
}
CASES = {
    "corpus_single_study": "P A B C",
    "corpus_pair_study": "P+A P+B P+C A+B A+C B+C",
    "corpus_triple_study": "P+A+B P+A+C P+B+C A+B+C",
    "corpus_quadruple_study": "P+A+B+C",
    "four_seeds_study": "A0+A1+A2+A3",
    "block2vec_study": "tfidf lda word2vec block2vec",
    "dimensions_study": "10 50 100 150 200 250 300",
    "rang_study": "graph morphology both",
}
QUICK = """
word2vec = {dimensions = 4, epochs = 5}
multi_pattern = {tsne_iterations = 300}
block2vec = {dimensions = 8, epochs = 1}
"""


def settings_of(folder, text):
    (folder / "city").mkdir(exist_ok=True)
    (folder / "city" / "city.toml").write_text(text, encoding="utf-8")
    return load_city(folder / "city").model_dump()


def test_a_study_adds_every_protocol_and_resumes(town, warehouse, ufz):
    assert not any(warehouse.stamp(name, "town") for name in CASES)
    add_settings(town, f"{QUICK}clusters.k = 3\nstudy.repeats = 2\n")
    ufz("run", "town", "--study")

    for name, cases in CASES.items():
        table = warehouse.read(name, "town")
        accuracy = table[table.measure == "accuracy"]
        assert sorted(accuracy.case) == sorted(cases.split()), name
        assert accuracy["mean"].between(0.1, 1).all() and accuracy.deviation.notna().all(), name
        assert {"kappa", "macro_f1", "producers_accuracy", "confusion"} <= set(table.measure), name

    corpora = warehouse.read("corpus_quadruple_study", "town").query("measure == 'importance'")
    assert set(corpora.subject) == set("PABC") and corpora["mean"].sum() == pytest.approx(1)
    maps = warehouse.read("combination_zones", "town").groupby("case", sort=False).size()
    assert maps.index.tolist() == ["labels", *" ".join(list(CASES.values())[:4]).split()]
    assert "\nNo " not in ufz("figures", "town", town / "figures", "--dpi", 50)
    assert warehouse.read("forest_grid_study", "town")["mean"].between(0, 1).all()
    kappa = warehouse.read("same_classifier_study", "town").query("measure == 'kappa'")
    kappa = kappa.set_index("case")["mean"]
    assert {"multi_pattern", "block2vec", "dmr", "rang"} <= set(kappa.index)
    assert kappa["tfidf"] > 0.2

    written = {name: warehouse.path(name, "town").stat().st_mtime_ns for name in CASES}
    warehouse.path("rang_study", "town").unlink()
    ufz("run", "town", "--study")
    again = [n for n in CASES if warehouse.path(n, "town").stat().st_mtime_ns != written[n]]
    assert again == ["rang_study"]


@pytest.mark.parametrize(("repeats", "expected"), [(None, [100, 100, 30]), (2, [2, 2, 2])])
def test_the_protocols_split_as_published(town, warehouse, monkeypatch, repeats, expected):
    def splits(*_, train_share, repeats, **__):
        return pd.DataFrame({"train_share": [train_share], "repeats": repeats})

    monkeypatch.setattr(protocols, "repeated_splits", splits)
    study = protocols.Protocols(warehouse.read("parcel_labels", "town"), repeats=repeats)
    types, pois = {"A": warehouse.read("path_types", "town")}, warehouse.read("parcel_pois", "town")
    grid = pd.DataFrame({"case": [2], "measure": "oob_accuracy", "subject": 7, "mean": 1.0})
    asked = [
        study.corpora(types, 1, pois, grid, load_city(town).word2vec),
        study.baselines({"lda": warehouse.read("lda_embedding", "town")}),
        study.rang(pd.DataFrame([range(32)], ["a parcel"])),
    ]
    assert [table.train_share.iloc[0] for table in asked] == [0.7, 0.5, 0.3]
    assert [table.repeats.iloc[0] for table in asked] == expected


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_preset_sets_what_its_paper_published(tmp_path, preset):
    settings = settings_of(tmp_path, f'preset = "{preset}"')
    for section, published in PUBLISHED[preset].items():
        assert {key: settings[section][key] for key in published} == published


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_setting_overrides_one_key_of_a_preset_and_keeps_the_rest(tmp_path, preset):
    expected = settings_of(tmp_path, f'preset = "{preset}"')
    expected["scores"]["train_share"] = 0.2
    assert settings_of(tmp_path, f'preset = "{preset}"\nscores.train_share = 0.2') == expected


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_preset_cuts_parcels_at_main_roads_only(town, warehouse, ufz, preset):
    add_settings(town, f'preset = "{preset}"\n')
    ufz("run", "town", "--select", "parcels")
    assert 9 <= len(warehouse.read("parcels", "town")) <= 36


@pytest.mark.parametrize(
    ("preset", "min_pois", "train_share"), [("multi_pattern", 3, 0.7), ("block2vec", 1, 0.5)]
)
def test_a_preset_runs_its_method(town, warehouse, ufz, preset, min_pois, train_share):
    # The town has too few arterial parcels to train on.
    add_settings(town, f'preset = "{preset}"\nparcels.scale = "street"{QUICK}')
    ufz("run", "town", "--select", f"{preset}_predictions")
    pois = warehouse.read("parcel_pois", "town").parcel_id.value_counts()
    embedded = warehouse.read(f"{preset}_embedding", "town").parcel_id
    assert set(embedded) == set(pois.index[pois >= min_pois])
    folds = warehouse.read("folds", "town").query("split == 'random'")
    assert (folds.fold == TRAIN_ONLY).mean() == pytest.approx(train_share, abs=0.01)
    predicted = warehouse.read(f"{preset}_predictions", "town").query("split == 'random'")
    assert set(predicted.parcel_id) == set(folds.parcel_id[folds.fold == 0])


def test_activities_correct_the_categories_that_they_name_and_no_others(town, warehouse, ufz):
    before = warehouse.read("parcel_pois", "town")
    add_settings(town, '[activities]\nindustry = "cafe"\nworship = ["bank"]\n')
    ufz("run", "town", "--select", "parcel_pois")
    expected = before.category_2.map({"cafe": "industry", "bank": "worship"})
    assert set(before.activity[expected.notna()]) == {"food", "services"}
    after = warehouse.read("parcel_pois", "town")
    assert after.activity.tolist() == expected.fillna(before.activity).tolist()


def test_an_unknown_activity_is_refused_with_the_known_ones(town, ufz):
    add_settings(town, '[activities]\nfactories = "cafe"\n')
    said = ufz("run", "town", "--select", "parcel_pois", fails=True)
    assert "activities.factories: use one of" in said and "industry" in said
