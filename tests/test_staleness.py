"""Which assets each setting of `city.toml` makes stale. The planner answers, and nothing is run."""

import tomllib
from functools import cache

import pytest
from towns import add_settings, stale

from ufz_core.city import City
from ufz_core.settings import FunctionSettings
from ufz_core.synthetic import generate_city
from ufz_core.zoning.scheme import owners
from ufz_dagster.planner import expected_fingerprints, targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.fingerprints import fingerprint

# A change to city.toml, some assets that it must make stale, and some that it must leave fresh.
# The first key of a change is the setting that it covers.
CHANGES = [
    ('title = "Atlantis"', "report", "parcels zones scores"),
    ('credits = "The survey office."', "report", "parcels zones scores"),
    ("synthetic = false", "scores report", "parcels folds zones"),
    ("seed = 1", "folds lda_embedding zones rang_study", "parcels parcel_pois tfidf_embedding"),
    ('preset = "multi_pattern"', "parcels path_types folds scores", "roads pois labels"),
    ('preset = "block2vec"', "parcels block2vec_embedding folds scores", "roads pois labels"),
    ('learn_from = "twin"', "zones report", "parcels folds tfidf_predictions"),
    ("accept_dumps = [2026-02-01]", "dumps zone_history", "parcels plot_predictions"),
    ('timezone = "Asia/Shanghai"', "bikes dmr_embedding", "parcels parcel_pois lda_embedding"),
    ('osm = "other.osm"\nroads = {}', "roads parcels zones", ""),
    ('boundary = "other.csv"', "boundary parcels zones", "roads"),
    ('pois = "other.csv"', "pois parcel_pois tfidf_embedding zones", "parcels folds bikes"),
    ('categories = "other.csv"', "categories parcel_pois zones", "pois parcels folds"),
    ('activities.industry = "cafe"', "categories parcel_pois zones", "pois parcels folds"),
    ('roads = "other.csv"', "roads parcels road_corpus zones", ""),
    ('bikes = "other.csv"', "bikes dmr_embedding scores", "parcels folds tfidf_embedding"),
    ('land_cover = "other.csv"', "land_cover parcels rang_embedding", "roads pois labels"),
    ('buildings = "other.csv"', "land_cover rang_embedding zones", "roads pois labels"),
    ('land_use = "other.csv"', "land_use plots zones", "parcels parcel_pois labels"),
    ('reference = "other.csv"', "reference_scores report", "plots plot_zones zones scores"),
    ('areas = "other.csv"', "areas area_totals report", "boundary parcels plot_zones zones"),
    ('extra.taxi = "other.csv"', "plot_extras zones layer_gains", "plots plot_priors"),
    ('functions.homes = "residential"', "plot_expectations zones", "plots plot_priors"),
    ('model = "other.csv"', "plot_expectations zones", "plot_priors folds"),
    ('labels = "other.csv"', "labels folds zones scores", "plots parcel_pois lda_embedding"),
    ('extra_labels = "other.csv"', "labels folds zones scores", "parcels lda_embedding"),
    ("parcels.grid_m = 200", "parcels parcel_pois folds zones", "roads pois labels bikes"),
    ("word2vec.level = 3", "path_corpus tfidf_embedding lda_embedding", "block_sequences zones"),
    ("multi_pattern.road_step_m = 80", "road_corpus multi_pattern_embedding", "path_types zones"),
    ("block2vec.epochs = 1", "block2vec_embedding dimensions_study", "word2vec_embedding zones"),
    ("lda.topics = 5", "lda_embedding lda_predictions scores", "tfidf_embedding zones"),
    ("dmr.topics = 5", "dmr_embedding dmr_clusters scores", "bikes lda_embedding folds"),
    ("rang.tolerance_m = 2", "cover_edges rang_embedding rang_study", "land_cover parcels"),
    ("category_ratio.weights.food = 2", "ratio_zones scores confusion", "tfidf_embedding zones"),
    ("clusters.k = 4", "tfidf_clusters dmr_clusters methods_report", "scores zones report"),
    ("scores.train_share = 0.5", "folds tfidf_predictions scores", "parcels tfidf_embedding"),
    ("scores.covered_only = true", "scores class_scores", "parcels tfidf_embedding"),
    ("study.repeats = 2", "rang_study corpus_pair_study", "forest_grid_study scores zones"),
]
EXEMPT = {"name": "it is the name of the folder, and city.toml cannot set it"}


@pytest.fixture(scope="module")
def made_stale(tmp_path_factory):
    """The assets whose expected fingerprints a change of settings alters, studies included."""
    folder = tmp_path_factory.mktemp("staleness")
    generate_city(folder, side=4)
    for name in ("other.csv", "other.osm"):
        (folder / name).write_text("The planner hashes this file, and does not parse it.")
    settings = tomllib.loads((folder / "city.toml").read_text(encoding="utf-8")) | {"name": "town"}

    @cache
    def fingerprints(change):
        city = City.model_validate(settings | tomllib.loads(change), context={"folder": folder})
        return expected_fingerprints(city, Warehouse(folder / "warehouse"), targets(study=True))

    return lambda change, since="": {
        name for name, mark in fingerprints(change).items() if mark != fingerprints(since)[name]
    }


@pytest.mark.parametrize(("change", "outdated", "fresh"), CHANGES, ids=[c[0] for c in CHANGES])
def test_a_setting_makes_stale_what_depends_on_it_and_no_more(made_stale, change, outdated, fresh):
    found = made_stale(change)
    assert found >= set(outdated.split())
    assert set(fresh.split()) <= set(targets(study=True)) - found


def test_a_boundary_makes_stale_the_layers_of_an_extract(made_stale):
    cut = 'osm = "other.osm"\nroads = {}\n'
    assert "roads" in made_stale(cut + 'boundary = "other.csv"', since=cut)


def test_every_setting_reaches_a_step_or_is_exempt():
    covered = {next(iter(tomllib.loads(change))) for change, outdated, _ in CHANGES if outdated}
    assert covered == set(City.model_fields) - set(EXEMPT)


@pytest.mark.parametrize("change", ["seed = 0", "lda.topics = 20", 'pois.path = "pois.parquet"'])
def test_another_way_to_say_the_same_makes_nothing_stale(made_stale, change):
    assert made_stale(change) == set()


def test_a_built_city_is_stale_where_the_fingerprints_differ(made_stale, town, warehouse):
    assert stale(town, warehouse) == set()
    add_settings(town, "lda.topics = 5\n")
    assert stale(town, warehouse) == made_stale("lda.topics = 5") & set(targets())


def test_the_order_of_functions_counts_since_it_decides_which_owns_a_shared_one():
    one, other = (
        {name: FunctionSettings.model_validate("public") for name in names}
        for names in ("AB", "BA")
    )
    assert owners(one) != owners(other)
    assert fingerprint(one) != fingerprint(other)
