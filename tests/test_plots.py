"""Plots, the map that they make, corrections to it, and its score against a reference."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pyrosm
import pytest
import scenes
import shapely
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from towns import add_settings, stale

from ufz_core import tables
from ufz_core.parcels.delineate import delineate
from ufz_core.parcels.labels import labelled_ground
from ufz_core.parcels.plots import make_plots
from ufz_core.settings import ParcelSettings
from ufz_core.uses import FUNCTION_OF_USE
from ufz_core.zoning.evaluation import reference
from ufz_core.zoning.zones import dissolve

LARGE = scenes.parcels((0, 0, 1_000, 1_000))
NO_ROADS = tables.empty("roads")
HOUSES = [
    ("building", (x, y, x + 12, y + 12)) for x in range(20, 300, 30) for y in range(20, 300, 30)
]


def land_use(*rows):
    uses = [use for use, _ in rows]
    return scenes.frame(
        [shapely.box(*box) for _, box in rows],
        use=uses,
        function=[FUNCTION_OF_USE[u] for u in uses],
    )


@given(st.integers(0, 10_000))
def test_plots_tile_their_parcels(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-100, 600, (40, 2))
    boxes = np.c_[corners, corners + random.uniform(1, 3, (40, 2)) ** 5 + 1]
    parcels = scenes.parcels((0, 0, 500, 300), (0, 310, 500, 500))
    use, cover = (
        land_use(*[("park", box) for box in boxes[:8]]),
        scenes.cover(*[("building", b) for b in boxes[8:]]),
    )
    plots = make_plots(parcels, use, cover, NO_ROADS)
    assert plots.is_valid.all() and plots.plot_id.is_unique
    joined = plots.dissolve("parcel_id", aggfunc={"area_m2": "sum"})
    assert joined.area_m2.tolist() == pytest.approx([150_000, 95_000]) == joined.area.tolist()


def test_edges_follow_what_is_mapped_and_run_between_buildings():
    cover = scenes.cover(*HOUSES, ("building", (400, 100, 520, 160)))
    plots = make_plots(LARGE, land_use(("hospital", (600, 600, 900, 800))), cover, NO_ROADS)
    assert len(cover.sjoin(plots, predicate="within")) == len(cover)
    hospital = plots[plots.within(scenes.frame([shapely.box(599, 599, 901, 801)]).geometry[0])]
    assert hospital.area.sum() == pytest.approx(60_000) and hospital.site_id.nunique() == 1
    among_houses = plots.intersects(cover.geometry[: len(HOUSES)].union_all())
    assert plots.area[among_houses].median() < 4_000 < 20_000 < plots.area.max()


def parcel_areas(*lines, **columns):
    roads = scenes.roads(*lines, **columns)
    return sorted(delineate(roads, LARGE, scenes.cover(), settings=ParcelSettings()).area_m2)


def test_railways_rivers_and_short_underpasses_bound_parcels():
    across, down = [(-50, 500), (1_050, 500)], [[(x, -50), (x, 1_050)] for x in (500, 520, 540)]
    assert len(parcel_areas(across, down[0], road_class=["residential", "river"])) == 4
    yards = parcel_areas(across, *down, road_class=["residential", *["rail"] * 3])
    assert len(yards) == 6 and yards[0] == pytest.approx(48 * 495, rel=0.02)
    gate = [[(500, -50), (500, 200)], [(500, 200), (500, 260)], [(500, 260), (500, 500)]]
    assert len(parcel_areas(across, *gate, tunnel=[False, False, True, False])) == 3


def ground_of(parcels, *rows, use=()):
    plots = make_plots(
        parcels,
        land_use(*use) if use else tables.empty("land_use"),
        scenes.cover(*HOUSES),
        NO_ROADS,
    )
    labels = scenes.frame(
        [shape for _, shape in rows], label=[name for name, _ in rows], fold=None, correction=False
    )
    ground, notes = labelled_ground(parcels, plots, labels.assign(sample=None), parcels)
    return dict(zip(ground.label, ground.area_m2.round(), strict=True)), notes["labels_unused"]


def test_a_point_speaks_for_an_ordinary_block_and_otherwise_for_its_site():
    point = ("public", shapely.Point(150, 150))
    assert ground_of(scenes.parcels((0, 0, 200, 200)), point) == ({"public": 40_000}, 0)
    assert ground_of(LARGE, point, use=[("hospital", (0, 0, 400, 400))]) == ({"public": 160_000}, 0)
    assert ground_of(LARGE, point)[0]["public"] < 5_000
    assert ground_of(LARGE, ("green", shapely.Point(-90, 5)), ("x", shapely.box(3, 3, 33, 13))) == (
        {"x": 300},
        1,
    )


def test_parcels_districts_and_totals_are_counted_from_plots(town, warehouse):
    plot_zones, zones = (warehouse.read(name, "town") for name in ("plot_zones", "zones"))
    land = plot_zones.groupby("function").area_m2.sum()
    for name in ("function_areas", "districts"):
        assert warehouse.read(name, "town").groupby(
            "function"
        ).area_m2.sum().to_dict() == pytest.approx(land.to_dict())
    assert land.sum() == pytest.approx(zones.area_m2.sum())
    shares = pd.DataFrame(map(json.loads, zones.shares)).fillna(0)
    assert shares.idxmax(axis=1).tolist() == zones.function.tolist()
    assert ((zones.mix == 0) == (shares.max(axis=1) == 1)).all() and zones.mix.max() > 0
    assert zones.disagrees.equals(zones.label.notna() & (zones.label != zones.predicted))
    assert zones.evidence[zones.predicted == "green"].str.contains("grass|trees|park").mean() > 0.7


def test_districts_bridge_a_street_but_not_another_function():
    zones = scenes.parcels(*[(x, 0, x + 100, 100) for x in range(0, 440, 110)])
    districts = dissolve(zones.assign(function=list("aaba")), zones)
    assert districts[["function", "parcels"]].to_numpy().tolist() == [["a", 2], ["a", 1], ["b", 1]]


def test_corrections_do_what_they_say(town, warehouse, ufz):
    zones = warehouse.read("zones", "town")
    labelled, blank = (zones[zones.label.notna() == flag].iloc[0] for flag in (True, False))
    ufz("export", "town", town / "fixes" / "edited.gpkg")
    edited = gpd.read_file(town / "fixes/edited.gpkg", layer="zones")
    edited.loc[edited.parcel_id == blank.parcel_id, "function"] = "transport"
    edited.to_file(town / "fixes/edited.gpkg", layer="zones")
    patch = gpd.GeoDataFrame(
        {"label": ["shrine"]}, geometry=[labelled.geometry.centroid.buffer(2e-4)], crs=4326
    )
    patch.to_file(town / "fixes/patch.geojson")
    add_settings(town, 'extra_labels = "fixes"\n')
    assert "plots" not in stale(town, warehouse)

    ufz("run", "town", "--select", "zones")
    after = warehouse.read("plot_zones", "town")
    assert after.area_m2[after.function == "shrine"].sum() == pytest.approx(
        patch.to_crs(32626).area[0], rel=0.01
    )
    assert set(after.function[after.parcel_id == blank.parcel_id]) == {"transport"}
    assert warehouse.read("zones", "town").label.count() == zones.label.count() + 1


def test_land_with_no_evidence_is_unknown_even_with_labels(town, warehouse, ufz):
    wide = gpd.read_file(town / "boundary.geojson").buffer(0.012, join_style="mitre")
    wide.to_file(town / "wide.geojson")
    (town / "city.toml").write_text(
        'boundary = "wide.geojson"\npois = "pois.parquet"\nlabels = "labels.parquet"'
    )
    ufz("run", "town", "--select", "zones")
    zones, pois = (warehouse.read(name, "town").to_crs(32626) for name in ("plot_zones", "pois"))
    far = zones.distance(pois.union_all()) > 300
    assert (
        far.sum() > 50
        and set(zones.function[far]) == {"unknown"}
        and set(zones.basis[far]) == {"none"}
    )


def test_a_reference_is_scored_by_area_and_changes_no_prediction(town, warehouse, ufz):
    plan = gpd.read_parquet(town / "labels.parquet")
    wrong = plan[plan.label == "green"]
    plan.replace({"green": "industrial"}).to_parquet(town / "plan.parquet")
    add_settings(town, 'reference = "plan.parquet"\n')
    assert {name for name in stale(town, warehouse) if not name.startswith("reference")} == {
        "report"
    }

    ufz(
        "run",
        "town",
        *(f"--select=reference_{name}" for name in ("scores", "confusion", "departures")),
    )
    (score,), area = (
        warehouse.read("reference_scores", "town").itertuples(),
        wrong.to_crs(32626).area.sum(),
    )
    assert score.accuracy == pytest.approx(1 - area / plan.to_crs(32626).area.sum(), abs=0.005)
    assert score.kappa_low < score.kappa < score.kappa_high
    hectares = (
        warehouse.read("reference_confusion", "town").set_index(["reference", "function"]).hectares
    )
    assert hectares["industrial", "green"] == pytest.approx(area / 1e4, rel=0.02)
    assert warehouse.read("reference_departures", "town").area_m2.sum() == pytest.approx(
        area, rel=0.01
    )


def test_reference_points_count_as_the_published_scorer_counts_them():
    zones = scenes.parcels((0, 0, 100, 100), (110, 0, 200, 100)).assign(
        function=["residential", "industrial"]
    )
    rows = [
        (50, "Residential"),
        (104, "green"),
        (150, "commercial|industrial"),
        (260, "green"),
        (9, "transport"),
    ]
    points = scenes.frame(
        [shapely.Point(x, 50) for x, _ in rows], label=[label for _, label in rows]
    )
    sample = reference.compare(points, zones, LARGE, mapped=False)
    expected = (
        ["residential", "green", "industrial", "green"],
        ["residential", "residential", "industrial", "unknown"],
    )
    assert (sample.label.tolist(), sample.predicted.tolist()) == expected
    assert reference.reference_scores(sample).kappa[0] == pytest.approx(
        cohen_kappa_score(*expected)
    )


def test_an_extracts_land_use_is_evidence_and_the_map_is_not_scored_on_it(home, ufz, warehouse):
    ufz("add", "helsinki", pyrosm.get_data("helsinki_pbf"))
    ufz(
        "run",
        "helsinki",
        "--select",
        "zones",
        "--select",
        "fused_predictions",
        "--select",
        "tfidf_predictions",
    )
    zones = warehouse.read("plot_zones", "helsinki")
    assert "land_use" in set(zones.basis) and "label" not in set(zones.basis)
    assert warehouse.read("fused_predictions", "helsinki").empty
    assert len(warehouse.read("tfidf_predictions", "helsinki")) > 30
