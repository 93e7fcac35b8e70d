"""The names of places are kept, and those of businesses and people are not."""

import geopandas as gpd
import pandas as pd
import shapely

from ufz_core.settings import PoiSource, RoadSource
from ufz_core.sources.names import read_names
from ufz_core.sources.pois import read_pois

TAGS = {
    "Central": 'k="railway" v="station"',
    "Old Town": 'k="place" v="suburb"',
    "Lindens": 'k="leisure" v="park"',
    "Ann's Cafe": 'k="amenity" v="cafe"',
    "Dr Jones": 'k="amenity" v="doctors"',
    "Smith's Farm": 'k="place" v="farm"',
    "Stop": 'k="highway" v="bus_stop"',
}


def source(kind, file):
    return kind.model_validate({"path": file}, context={"folder": file.parent})


def test_an_extract_names_streets_stations_parks_and_neighbourhoods(tmp_path):
    nodes = "".join(
        f'<node id="{n}" lat="50.{n}" lon="6"><tag {tag}/><tag k="name" v="{name}"/></node>'
        for n, (name, tag) in enumerate(TAGS.items(), 1)
    )
    way = '<nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/><tag k="name" v="High St"/>'
    (file := tmp_path / "a.osm").write_text(
        f'<osm version="0.6">{nodes}<way id="1">{way}</way></osm>'
    )
    names = read_names(source(RoadSource, file), source(PoiSource, file), pd.DataFrame())
    assert sorted(zip(names.name, names.kind, names.geom_type, strict=True)) == [
        ("Central", "station", "Point"),
        ("High St", "street", "LineString"),
        ("Lindens", "park", "Point"),
        ("Old Town", "neighbourhood", "Point"),
    ]


def test_other_files_name_streets_stations_and_parks(tmp_path):
    lines = shapely.linestrings([[(6, 50), (6, 50.1)], [(6, 50), (6.1, 50)]])
    roads = gpd.GeoDataFrame({"name": ["High St", None]}, geometry=lines, crs=4326)
    roads.to_file(tmp_path / "roads.geojson")
    kinds = {"钟楼": "交通设施;地铁站", "Lindens": "Park", "Ann's": "cafe", "Shell": "gas station"}
    rows = pd.DataFrame({"name": list(kinds), "category": list(kinds.values()), "lon": 6.01})
    rows.assign(lat=50.01).to_csv(tmp_path / "pois.csv")
    pois = source(PoiSource, tmp_path / "pois.csv")
    names = read_names(source(RoadSource, tmp_path / "roads.geojson"), pois, read_pois(pois).table)
    assert dict(zip(names.name, names.kind, strict=True)) == {
        "High St": "street",
        "钟楼": "station",
        "Lindens": "park",
    }
