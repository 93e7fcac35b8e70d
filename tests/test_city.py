import pytest

from ufz_core.city import city_names, load_city, paths_in
from ufz_core.errors import UfzError


@pytest.fixture
def city(tmp_path):
    def load(text):
        (tmp_path / "town").mkdir(exist_ok=True)
        (tmp_path / "town" / "city.toml").write_text(text, encoding="utf-8")
        return load_city(tmp_path / "town")

    return load


def test_osm_supplies_each_layer_without_a_section(city):
    town = city('osm = "a.osm.pbf"\nland_cover = false\n[pois]\npath = "p.csv"')
    assert (town.roads.path.name, town.pois.path.name) == ("a.osm.pbf", "p.csv")
    assert town.land_cover is None and town.scores_measure == "agreement with OSM"


@pytest.mark.parametrize("typed", ["gcj02", "GCJ-02", "gcj_02"])
def test_a_datum_may_be_spelled_any_way(city, typed):
    assert city(f'[pois]\npath = "p.csv"\ncrs = "{typed}"').pois.crs == "GCJ-02"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[pois]\npth = "p.csv"', "Did you mean 'path'"),
        ('[poi]\npath = "p.csv"', "Did you mean 'pois'"),
        ('[pois]\npath = "p.csv"\ntimezone = "UTC"', "above the first"),
        ('[pois]\npath = "p.csv"\ncrs = "mars"', "EPSG code"),
        ('timezone = "Berlin"', "Europe/Berlin"),
        ('[parcels]\npath = "p.gpkg"\ngrid_m = 100', "not both"),
        ("osm = “a.pbf”", "straight quotes"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(city, text, message):
    with pytest.raises(UfzError, match=rf"(?s)city\.toml.*{message}"):
        city(text)


def test_only_slugs_name_cities(tmp_path):
    for name in ["ok-1", "1st", "a b"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "city.toml").touch()
    assert city_names(tmp_path) == ["ok-1"]


@pytest.mark.parametrize("setting", ["buildings", "extra_labels", "extra.shops"])
def test_an_extract_is_watched_and_credited_wherever_it_is_named(tmp_path, setting):
    (folder := tmp_path / "town").mkdir()
    (folder / "city.toml").write_text(f'pois = "a.csv"\n{setting} = "b.osm.pbf"')
    for name in ("a.csv", "b.osm.pbf"):
        (folder / name).touch()
    city = load_city(folder)
    assert {path.name for path in paths_in(city)} == {"a.csv", "b.osm.pbf"}
    assert "OpenStreetMap" in city.credit
