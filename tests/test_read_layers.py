import pytest
import scenes
import shapely
from geopandas import GeoDataFrame

from ufz_core.errors import UfzError
from ufz_core.parcels.own import mend_parcels
from ufz_core.settings import LabelSource, ParcelSettings, RoadSource
from ufz_core.sources.labels import read_labels
from ufz_core.sources.locate import require_overlap
from ufz_core.sources.outlines import read_parcels
from ufz_core.sources.roads import read_roads

AREA = scenes.frame([shapely.box(0, 0, 100, 100)]).to_crs(4326)
LINES = [shapely.LineString([(0, n), (100, n)]) for n in range(3)]
BOXES = [shapely.box(n, 0, n + 10, 10) for n in (0, 20, 40)]


@pytest.fixture
def saved(tmp_path):
    def save(shapes, **columns):
        scenes.frame(shapes, **columns).to_file(tmp_path / "layer.gpkg")
        return tmp_path / "layer.gpkg"

    return save


@pytest.mark.parametrize(
    ("columns", "settings", "expected"),
    [
        ({"highway": ["Primary", "trunk_link", None]}, {}, ["primary", "link", "unclassified"]),
        ({"fclass": ["living_street", "steps", "proposed"]}, {}, ["residential", "path"]),
        ({"k": [1, 2, 3]}, {"column": "K", "classes": {"trunk": [1, 2]}}, ["trunk"] * 2),
        ({}, {}, ["unclassified"] * 3),
    ],
)
def test_road_classes(saved, columns, settings, expected):
    roads, account = read_roads(RoadSource(path=saved(LINES, **columns), **settings))
    assert roads.road_class.tolist() == expected and account.kept == len(expected)


def test_unknown_road_classes_are_listed(saved):
    with pytest.raises(UfzError, match=r"A1.*\[roads.classes\]"):
        read_roads(RoadSource(path=saved(LINES, type=["A1", "A2", "B"])))


def test_tunnels(saved):
    roads, _ = read_roads(RoadSource(path=saved(LINES, tunnel=["T", "F", "building_passage"])))
    assert roads.tunnel.tolist() == [True, False, False]


def test_labels_in_several_spellings_are_one_class(saved):
    labels, _ = read_labels(LabelSource(path=saved(BOXES, Use=["Park", "park ", "park"])), AREA)
    assert labels.label.tolist() == ["park"] * 3


def own(saved, shapes, **columns):
    return mend_parcels(read_parcels(ParcelSettings(path=saved(shapes, **columns))))


def test_an_id_for_two_shapes_is_refused(saved):
    with pytest.raises(UfzError, match="gives the id '7' to several"):
        own(saved, BOXES, id=[7, 7, 8])


def test_repeated_and_overlapping_lots_are_mended_and_counted(saved):
    lots = [*BOXES, BOXES[0].reverse(), shapely.box(48, 0, 70, 10)]
    parcels, account = own(saved, lots, id=list("abcde"))
    areas = dict(zip(parcels.parcel_id, parcels.area_m2, strict=True))
    assert areas == pytest.approx({"a": 100, "b": 100, "c": 100, "e": 200}, rel=1e-3)
    assert account.dropped == {"a repeated shape": 1} and "1 parcels gave up" in account.remarks[0]


def test_two_layers_of_parcels_are_refused_by_their_ids(saved):
    with pytest.raises(UfzError, match=r"overlap on 3.%.* [abc] and block"):
        own(saved, [*BOXES, shapely.box(0, 0, 50, 10)], id=["a", "b", "c", "block"])


def test_a_layer_with_swapped_axes_is_named_as_such(saved):
    layer = read_roads(RoadSource(path=saved(LINES)))
    swapped = GeoDataFrame(geometry=AREA.transform(lambda xy: xy[:, ::-1]))
    with pytest.raises(UfzError, match=r"does not overlap.*swapped"):
        require_overlap(layer, swapped)
