"""The one call from GeoDataFrames to a map."""

import json
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pytest
from towns import replace_setting

from ufz_core import map_zones, papers
from ufz_core.errors import UfzError
from ufz_core.vectors import as_matrix


@pytest.fixture
def frames(town):
    pois = pd.read_parquet(town / "pois.parquet")
    layers = {
        name: gpd.read_parquet(town / f"{name}.parquet")
        for name in ("roads", "land_cover", "labels")
    }
    return layers | {
        "pois": gpd.GeoDataFrame(
            pois[["category"]], geometry=gpd.points_from_xy(pois.lon, pois.lat), crs=4326
        ),
        "boundary": gpd.read_file(town / "boundary.geojson"),
    }


def test_it_gives_the_map_that_the_assets_give(town, frames, warehouse, ufz):
    replace_setting(town, 'bikes = "bikes.parquet"', "")
    ufz("run", "town", "--select", "zones")
    result = map_zones(**frames)
    for name in ("plot_zones", "zones"):
        pd.testing.assert_frame_equal(
            getattr(result, name), warehouse.read(name, "town"), atol=1e-4
        )


def test_frames_as_osmnx_and_overture_give_them(frames, tmp_path):
    cover, roads = frames["land_cover"].to_crs(3857), frames["roads"].to_crs(3857)
    edges = roads.assign(highway=[[kind, "footway"] for kind in roads.highway], u=roads.index, v=0)
    places = frames["pois"].assign(
        categories=[{"primary": c.split(";")[1]} for c in frames["pois"].category]
    )
    given = {
        "roads": edges.set_index(["u", "v"]),
        "pois": places.drop(columns="category").rename_geometry("geom"),
        "buildings": cover[cover["class"] == "building"][["geometry"]].assign(building="yes"),
    }
    result = map_zones(**given, labels=frames["labels"].replace({"green": "Grün"}))
    assert result.zones.area_m2.sum() == pytest.approx(result.zones.to_crs(32626).area.sum())
    result.save_model(tmp_path / "model")
    assert "Grün" in set(map_zones(**given, model=tmp_path / "model").zones.function)

    regions = result.embed(result.zones.set_index("parcel_id")[:5])
    pd.testing.assert_frame_equal(regions, result.embedding[:5], atol=1e-4)
    middles = result.plots.set_geometry(result.plots.to_crs(32626).centroid)[:9]
    assert result.embed(middles).to_numpy() == pytest.approx(
        result._vectors[:9].to_numpy(), abs=0.01
    )
    assert len(result.plot().axes) >= 1


def test_a_layer_from_elsewhere_and_a_misspelt_setting_are_refused(frames):
    astray = frames["labels"].set_geometry(frames["labels"].to_crs(4326).translate(20))
    with pytest.raises(UfzError, match="labels does not overlap the study area"):
        map_zones(**frames | {"labels": astray})
    with pytest.raises(UfzError, match="no layer 'poiz'"):
        map_zones(**frames, settings={"poiz": {"category": "kind"}})


def test_the_notebook_runs_without_dagster_or_torch(tmp_path):
    root = Path(__file__).parent.parent
    cells = json.loads((root / "docs" / "map_zones.ipynb").read_text(encoding="utf-8"))["cells"]
    program = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    program += "\nimport sys; assert not {'dagster', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=root, check=True)


@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("multi_pattern", ["parcel_pois", "roads"]),
        ("block2vec", ["parcel_pois"]),
        ("dmr", ["parcel_pois", "bikes", "boundary"]),
        ("rang", ["land_cover"]),
    ],
)
def test_a_papers_call_gives_the_embedding_of_its_asset(town, warehouse, name, layers):
    found = getattr(papers, name)(
        *(warehouse.read(table, "town") for table in ["parcels", *layers])
    )
    stored = warehouse.read(f"{name}_embedding", "town")
    assert as_matrix(found) == pytest.approx(as_matrix(stored), rel=1e-3, abs=1e-4, nan_ok=True)
