"""`ufz add`, with the network replaced."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pyrosm
import pytest
from pyrosm.utils import download as network

from ufz_core.city import load_city


@pytest.fixture(autouse=True)
def fetched(monkeypatch):
    """The URLs that were downloaded. Each gives central Helsinki."""
    urls = []

    def download(url, filename, update, target_dir):
        urls.append(url)
        return shutil.copy(pyrosm.get_data("helsinki_pbf"), Path(target_dir, filename))

    head = SimpleNamespace(headers={"Content-Length": "123400000"})
    monkeypatch.setattr(network, "download", download)
    monkeypatch.setattr(network, "open_url", lambda *_, **__: nullcontext(head))
    return urls


def test_add_downloads_an_extract(home, ufz, fetched):
    said = ufz("add", "home_town", "--place", "Helsinki")
    assert said.startswith(f"Fetching the city Helsinki from BBBike (123.4 MB): {fetched[0]}\n")
    assert [path.name for path in (home / "cities").iterdir()] == ["home_town"]
    assert "roads: kept" in ufz("check", "home_town")


@pytest.mark.parametrize(
    ("place", "file"),
    [
        ("berlin", "Berlin"),
        ("beijing", "Beijing"),
        ("MADRID", "Madrid"),
        ("san_francisco", "SanFrancisco"),
        ("new_york", "NewYork"),
        ("New York City", "NewYork"),
        ("washington", "WashingtonDC"),
        ("Zürich", "Zuerich"),
        ("zurich", "Zuerich"),
        ("Łódź", "Lodz"),
        ("us/new_york", "new-york-latest"),
        ("Île-de-France", "ile-de-france-latest"),
    ],
)
def test_a_place_is_its_city_before_its_region(ufz, fetched, place, file):
    said = ufz("add", "town", "--place", place)
    assert [url.rpartition("/")[2] for url in fetched] == [f"{file}.osm.pbf"]
    assert ("whole region" in said) == file.endswith("latest")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["san_fransisco"], "Near names: SanFrancisco"),
        (["atlantis"], "ufz add atlantis FILE"),
        (["georgia"], "--place europe/georgia or --place us/georgia"),
        (["town", "town.osm.pbf", "--place", "berlin"], "not both"),
    ],
)
def test_a_doubtful_place_fetches_nothing(home, ufz, fetched, arguments, message):
    assert message in ufz("add", *arguments, fails=True)
    assert not fetched and not list(home.glob("cities/*"))


@pytest.mark.parametrize("failure", [OSError("connection reset"), KeyboardInterrupt()])
def test_a_failed_download_leaves_nothing(home, ufz, monkeypatch, failure):
    def cut_short(url, filename, update, target_dir):
        Path(target_dir, filename).write_bytes(b"half")
        raise failure

    def no_answer(*_, **__):
        raise TimeoutError

    monkeypatch.setattr(network, "download", cut_short)
    monkeypatch.setattr(network, "open_url", no_answer)
    said = ufz("add", "berlin", fails=True)
    assert "(size unknown)" in said and str(failure) in said
    assert not list((home / "cities").iterdir())


def test_a_download_overwrites_nothing(home, ufz, fetched):
    (home / "cities/berlin").mkdir(parents=True)
    (home / "cities/berlin/Berlin.osm.pbf").write_bytes(b"mine")
    assert "exists already" in ufz("add", "berlin", fails=True) and not fetched


@pytest.mark.parametrize("name", ["a.osm.pbf", "a.osm", "a.osm.bz2", "a-latest-free.gpkg.zip"])
def test_every_osm_container_supplies_all_layers(home, ufz, name):
    (home / name).write_bytes(b"unread")
    ufz("add", "town", home / name)
    settings = (home / "cities/town/city.toml").read_text(encoding="utf-8")
    assert "\nosm = " in settings and '# buildings = "footprints.parquet"' in settings
    assert load_city(home / "cities/town").osm
