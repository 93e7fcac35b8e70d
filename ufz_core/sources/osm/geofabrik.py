"""Geofabrik's shapefiles or GeoPackage, back to the OSM tags that they were made from."""

from pathlib import Path

import pandas as pd
import pyogrio
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.sources.osm.extract import Box

SUFFIXES = {".shp", ".gpkg"}

# A feature's `code` says which key its `fclass` came from; longer prefixes win.
_KEY_BY_CODE = {
    "10": "place",
    "15": "building", "2": "amenity", "22": "leisure", "24": "tourism", "25": "shop",
    "27": "tourism", "29": "man_made", "3": "amenity", "414": "natural", "51": "highway",
    "525": "amenity", "526": "amenity", "56": "amenity", "61": "railway",
    "81": "waterway", "72": "landuse", "7202": "leisure",
    "7210": "leisure", "7217": "natural", "7219": "natural", "82": "natural",
}  # fmt: skip
_VALUE_BY_CODE = {"3": "place_of_worship", "820": "water", "822": "wetland"}


def read_download(files: list[Path], box: Box | None = None) -> GeoDataFrame:
    frames = [
        pyogrio.read_dataframe(file, layer=layer, on_invalid="fix", bbox=box)
        for file in files
        if file.suffix.lower() in SUFFIXES
        for layer, _ in pyogrio.list_layers(file)
        if layer.startswith("gis_osm_")
    ]
    if not frames:
        raise ValueError("it has no layer named gis_osm_*")
    objects = pd.concat(frames, ignore_index=True)
    if objects.empty:
        return objects.assign(id=None)
    keys, values = tags_of(objects).T.to_numpy()
    tags = DataFrame({key: Series(values).where(keys == key) for key in set(_KEY_BY_CODE.values())})
    if "type" in objects:
        tags["building"] = tags.building.mask(tags.building.notna(), objects["type"].fillna("yes"))
    tags = tags.join(objects.filter(["name", "tunnel", "bridge"]))
    # One object stands in several files, such as a park in both POIs and land use.
    tags["id"] = objects.osm_id.astype("str") + objects.geom_type.str.removeprefix("Multi")
    merged = tags.assign(geometry=objects.geometry.to_numpy()).groupby("id", sort=False).first()
    return GeoDataFrame(merged.reset_index(), crs=objects.crs)


def tags_of(features: DataFrame) -> DataFrame:
    """The OSM `key` and `value` of each row, from its `code` and `fclass`."""
    code = features["code"].astype("str")
    tags = DataFrame({"key": None, "value": features["fclass"]}, dtype=object)
    for column, by_prefix in {"key": _KEY_BY_CODE, "value": _VALUE_BY_CODE}.items():
        for prefix in sorted(by_prefix, key=len):
            tags.loc[code.str.startswith(prefix), column] = by_prefix[prefix]
    return tags
