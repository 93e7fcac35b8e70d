import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rasterio.features
import scenes
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.as_written import rang_block
from ufz_core.cover import graph
from ufz_core.cover.objects import cover_objects
from ufz_core.embeddings import rang
from ufz_core.settings import CoverSource
from ufz_core.sources.cover import read_land_cover

BLOCK = scenes.parcels((0, 0, 100, 60))
# Impervious ground fills the rest. It touches the grass, the water, the bare ground, the trees
# and the two houses that share a wall.
SCENE = scenes.cover(
    ("grass", (0, 0, 40, 60)),
    ("building", (10, 10, 20, 20)),  # amid the grass
    ("trees", (40, 40, 70, 60)),
    ("building", (50, 45, 60, 55)),  # amid the trees
    ("building", (40.3, 10, 50, 20)),  # a gap short of the grass
    ("building", (50, 10, 70, 30)),
    ("water", (90, 0, 100, 10)),
    ("bare", (90, 50, 130, 60)),
)


def analyse(cover, parcels=BLOCK, shore_m=0):
    objects = cover_objects(parcels, cover, tolerance_m=0.5, shore_m=shore_m)
    edges = graph.adjacency(objects, tolerance_m=0.5)
    nodes = graph.centralities(objects, edges)
    return objects.merge(nodes), edges, rang.indices(parcels, objects, nodes, edges)


def test_every_index_of_a_block_worked_out_on_paper():
    objects, edges, indices = analyse(SCENE)
    assert (len(objects), len(edges)) == (9, 11)
    narrow = 4 * np.pi * 97 / 39.4**2
    assert indices.iloc[0].to_dict() == pytest.approx(
        dict(
            parcel_id="a",
            top_degree_cover="impervious", second_degree_cover="grass",
            top_betweenness_cover="impervious", second_betweenness_cover="grass",
            building_mean_degree=(1 + 1 + 3 + 2) / 4,
            water_edge_share=1 / 11, trees_edge_share=3 / 11, grass_edge_share=4 / 11,
            building_trees_edge_share=1 / 11, building_grass_edge_share=2 / 11,
            buildings_beside_trees=1 / 4, buildings_beside_grass=2 / 4,
            buildings_amid_trees=1 / 4, buildings_amid_grass=1 / 4,
            building_neighbour_diversity=(1 + 1 + 3 + 2) / 4,
            edges_per_object=11 / 9,
            water_share=100 / 6000, trees_share=500 / 6000, grass_share=2300 / 6000,
            bare_share=100 / 6000, building_share=697 / 6000,
            building_mean_compactness=(3 * np.pi / 4 + narrow) / 4, building_mean_rectangularity=1,
            building_max_area_m2=400, building_mean_area_m2=697 / 4, building_median_area_m2=100,
            buildings=4, buildings_per_ha=4 / 0.6,
            block_area_m2=6000, block_perimeter_m=320,
            block_compactness=4 * np.pi * 6000 / 320**2, block_rectangularity=1,
        )
    )  # fmt: skip
    events = graph.adjacency_events(objects, edges).set_index(["cover", "neighbour"]).edges
    assert events["building", "grass"] == 2 and events.sum() == 11


@given(st.integers(0, 10_000))
def test_random_scenes_match_geopandas_and_networkx(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-10, 90, (14, 2))
    boxes = np.c_[corners, corners + rng.uniform(5, 30, (14, 2))]
    cover = scenes.cover(*zip(rng.choice(["building", "grass", "trees"], 14), boxes, strict=True))

    def summary(objects):
        table = objects.assign(area=objects.area)[["area", "degree", "betweenness"]].round(4)
        return sorted(map(tuple, table.to_numpy()))

    assert summary(analyse(cover)[0]) == summary(rang_block(BLOCK.geometry[0], cover))


@given(st.integers(0, 10_000))
def test_centralities_match_networkx(seed):
    reference = nx.gnp_random_graph(40, 0.08, seed=seed)
    edges = pd.DataFrame(sorted(reference.edges), columns=["source", "target"])
    nodes = graph.centralities(pd.DataFrame({"object_id": range(40), "parcel_id": "a"}), edges)
    expected = list(nx.betweenness_centrality(reference, normalized=False).values())
    assert nodes.degree.tolist() == [degree for _, degree in reference.degree]
    assert nodes.betweenness.tolist() == pytest.approx(expected)
    assert graph.sampled_betweenness(40, edges.to_numpy(), np.arange(40)) == pytest.approx(expected)


def test_a_raster_gives_the_indices_of_its_polygons_within_five_percent(tmp_path):
    apart = SCENE.drop(index=4)  # a raster cannot show a shared wall
    codes = {"grass": 30, "trees": 10, "building": 50, "water": 80, "bare": 60}
    transform = rasterio.Affine(0.3, 0, scenes.ORIGIN[0], 0, -0.3, scenes.ORIGIN[1] + 60)
    cells = rasterio.features.rasterize(
        zip(apart.geometry, apart.cover.map(codes), strict=True),
        (200, 340),
        transform=transform,
        dtype="uint8",
    )
    profile = dict(count=1, dtype="uint8", crs=scenes.CRS, transform=transform, nodata=0)
    with rasterio.open(
        tmp_path / "worldcover.tif", "w", height=200, width=340, **profile
    ) as target:
        target.write(cells, 1)
    raster = read_land_cover(
        CoverSource(path=tmp_path / "worldcover.tif"), BLOCK.to_crs(4326)
    ).table
    pd.testing.assert_frame_equal(analyse(raster)[2], analyse(apart)[2], rtol=0.05)


def test_a_huge_parcel_is_sampled_and_keeps_its_centre():
    houses = [
        ("building", (x, y, x + 8, y + 8)) for x in range(5, 999, 20) for y in range(5, 999, 20)
    ]
    indices = analyse(scenes.cover(*houses), scenes.parcels((0, 0, 1000, 1000)))[2].iloc[0]
    assert (indices.buildings, indices.top_betweenness_cover) == (2_500, "impervious")


def test_a_parcel_with_no_cover_is_one_impervious_object():
    indices = analyse(SCENE, scenes.parcels((500, 0, 600, 50)))[2]
    assert indices.top_degree_cover[0] == "impervious" and indices.edges_per_object[0] == 0


def test_open_water_counts_to_the_parcel_on_its_bank_and_not_across_a_road():
    parcels = scenes.parcels((0, 0, 100, 60), (0, 100, 90, 160), (-50, 0, 0, 60))
    lakes = [("water", (100, 0, 900, 60)), ("water", (100, 100, 900, 160))]
    cover = scenes.cover(*lakes, ("water", (-10, 0, 0, 60)))  # and a pond of the third parcel
    *_, indices = analyse(cover, parcels, shore_m=25)
    assert indices.water_share.tolist() == pytest.approx([25 / 125, 0, 10 / 50])
    assert indices.water_edge_share.tolist() == [1, 0, 1]
