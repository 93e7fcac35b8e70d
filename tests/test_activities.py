import subprocess
import sys
import tomllib
from collections import Counter
from importlib import resources

import pytest
from pandas import DataFrame

from ufz_core.activities import activities_of, activity_names, activity_of, is_known
from ufz_core.activities.phrases import LANGUAGES

# Categories are parted by |, and their levels by ;
EXPECTED = {
    "housing": "trailer park|lodging;dormitory|civic;community;nursing_home|商务住宅;1203;120302|"
    "Studentenwohnheim|maison de retraite|жилой комплекс|naics 623110",
    "lodging": "Hotels (except Casino Hotels) and Motels|hôtel|ビジネスホテル|숙박|nace 55",
    "food": "Full-Service Restaurants|mexican|restaurants;newamerican|Bäckereien|baeckerei|"
    "beer garden|火锅店|飲食店|음식|ristoranti|naics 722511|nace 56.10|nace 5610|nace i56.10|"
    "nace 56|nace i|nace 56.10.1|nace 56.10a|56.10",
    "retail": "Furniture Stores|retail park|shopping;shop;swimming_pool|shop;golf|Blumenladen|"
    "tienda de deportes|магазин одежды|コンビニ|소매|naics 44-45|naics 455110|Retail sale of cars",
    "services": "barber shop|post office|salon de coiffure|美容院",
    "office": "business park|radio station|Offices of Lawyers|offices;office;company|부동산",
    "trades": "industry;craft;plumber|plumbing service|nace 43.22",
    "industry": "industrial park|power station|Manufacture of furniture|parque industrial|"
    "Kraftwerk|Restaurant Equipment Merchant Wholesalers|工廠|nace c",
    "automotive": "gas station|autorepair|Tankstelle|naics 447110|naics 457110",
    "health": "Offices of Dentists|hospital;clinic|animal hospital|Zahnarztpraxis|動物病院|의료",
    "hospital": "General Medical and Surgical Hospitals|hôpitaux|Kinderklinik|病院|醫院|nace 86.10",
    "education": "Community and Government;Education;Primary and Secondary School|Grundschulen|"
    "catholic school|детский сад|小学校|초등학교|科教文化服务;1412;141203",
    "training": "driving school|Fahrschule|auto-école|학문/교육",
    "civic": "police station|fire station|offices;office;government|hôtel de ville|Finanzamt",
    "worship": "Religious Organizations|Churches|église catholique|chiese|神社",
    "culture": "amusement park|movie_theater|parc d'attractions|arts centre",
    "sport": "tennis;tennis|Gyms|salle de sport",
    "park": "state park|dog park|pitch;tennis|Landmarks and Outdoors;Park|Friedhof|"
    "городской парк|公園",
    "transport": "car park|park and ride|railway;station|Hauptbahnhof|estación de tren",
    "other": "bus;bus_stop|bicycle_parking|information;office|Landmarks and Outdoors;Structure|"
    "services;bank;atm|交通设施服务;公交车站;公交车站相关",
}


@pytest.mark.parametrize("activity", EXPECTED)
def test_categories_get_their_activity(activity):
    paths = {text: text.lower().split(";") for text in EXPECTED[activity].split("|")}
    assert {text: activity_of(*p) for text, p in paths.items()} == dict.fromkeys(paths, activity)
    assert all(is_known(*path) for path in paths.values())


def test_the_names_keep_their_order():
    assert activity_names() == list(EXPECTED)


@pytest.mark.parametrize(
    "category", ["", "?", "widgets", "amenities;amenity;xyz", "other;xyz", "crêpbar", "シルバー"]
)
def test_what_is_not_understood_is_other_and_not_known(category):
    assert activity_of(*category.split(";")) == "other"
    assert not is_known(*category.split(";"))


def test_additions_come_first_and_a_path_before_a_level():
    additions = {"industry": ["Café"], "other": ["food;cafe", "xyz"], "park": ["food"]}
    assert activity_of("drink", "cafe", additions=additions) == "industry"
    assert activity_of("food", "cafe", "cafe", additions=additions) == "other"
    assert activity_of("food", "bar", additions=additions) == "park"
    assert is_known("xyz", additions=additions)


def test_a_table_with_as_many_additions_as_categories():
    kinds = [f"kind {number}" for number in range(20_000)]
    pois = DataFrame({"category_1": "a", "category_2": [*kinds, "school", None]})
    pois["category_3"] = pois.category_2
    found = activities_of(pois, {"food": [f"a;{kind}" for kind in kinds]})
    assert found.tolist() == ["food"] * len(kinds) + ["education", "other"]


def test_each_list_gives_a_term_one_real_activity():
    package = resources.files("ufz_core.activities")
    languages = [*(package / "languages").iterdir()]
    assert {file.name for file in languages} == {f"{name}.toml" for name in LANGUAGES}
    for file in [*languages, *(package / "code_lists").iterdir()]:
        data = tomllib.loads(file.read_text(encoding="utf-8"))
        tables = [data["terms"], data["vague"]] if file in languages else [data]
        assert all(set(table) <= set(activity_names()) for table in tables)
        terms = Counter(term for table in tables for term in " ".join(table.values()).split())
        assert not [term for term, count in terms.items() if count > 1], file.name


def test_the_import_is_light():
    code = "import sys, ufz_core.activities; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
