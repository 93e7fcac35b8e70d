"""The real cities, end to end. They are built under UFZ_WAREHOUSE, so a second run is quick."""

import pytest
import shapely

from benchmarks.timing import built
from ufz_core.checks import no_overlaps, valid_shapes
from ufz_dagster.runner import run_cities

pytestmark = pytest.mark.acceptance
LABELLED = [
    "aachen",
    "vancouver",
    "baltimore",
    "yuen_long",
    "san_francisco",
    "san_francisco_blocks",
]


@pytest.fixture
def warehouse(real, monkeypatch):
    monkeypatch.setenv("UFZ_CITIES", str(real / "cities"))
    return built([*LABELLED, "xian"])


def spatial_scores(warehouse, city):
    return warehouse.read("scores", city).query("split == 'spatial'").set_index("method")


@pytest.mark.parametrize("city", [*LABELLED, "xian"])
def test_every_parcel_has_a_zone_and_a_second_run_builds_nothing(warehouse, city):
    zones = warehouse.read("zones", city)
    assert zones.parcel_id.equals(warehouse.read("parcels", city).parcel_id)
    assert zones.function.notna().all() and not valid_shapes(zones) and not no_overlaps(zones)
    assert run_cities([city])[0].built == []


@pytest.mark.parametrize(
    ("city", "water"), [("vancouver", (-123.1235, 49.2695)), ("baltimore", (-76.6085, 39.2838))]
)
def test_no_parcel_lies_in_the_harbour(warehouse, city, water):
    assert not warehouse.read("parcels", city).intersects(shapely.Point(water)).any()


@pytest.mark.parametrize("city", ["yuen_long", "san_francisco", "san_francisco_blocks"])
def test_fused_is_ahead(warehouse, city):
    assert spatial_scores(warehouse, city).kappa.idxmax() == "fused"


def test_the_methods_reach_their_marks(warehouse):
    scores = spatial_scores(warehouse, "san_francisco_blocks")
    marks = {"multi_pattern": 0.26, "block2vec": 0.35, "rang": 0.62, "fused": 0.755}
    assert [name for name, mark in marks.items() if scores.kappa[name] < mark] == []


def test_the_service_distance_is_derived_as_in_the_paper(warehouse):
    notes = warehouse.stamp("station_service", "san_francisco").notes
    assert notes["service_m"] == pytest.approx(352, abs=5)
