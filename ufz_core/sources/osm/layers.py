"""An OSM extract, split into raw layers. An object that gives a label gives no feature."""

import warnings
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.geometry import LINE, POLYGON, WGS84, parts_of
from ufz_core.sources.account import Account
from ufz_core.sources.formats.archives import File, unpacked
from ufz_core.sources.osm import coast, geofabrik
from ufz_core.sources.osm import tags as osm_tags
from ufz_core.sources.paths import files_of
from ufz_core.sources.reader import Raw

_IN_MEMORY_BYTES = 300 * 2**20
_STOREY_M = 3.0
_STREETS = ["residential", "unclassified", "tertiary"]


def pois(path: Path, account: Account, *, labelled: bool) -> list[Raw]:
    def select(objects: GeoDataFrame) -> DataFrame:
        tagged = objects[objects[list(osm_tags.POI_KEYS)].notna().any(axis=1)]
        return tagged[["id", "name", "geometry"]].assign(category=osm_tags.categories(tagged))

    (raw,) = _layer(path, account, select, labelled=labelled)
    raw.frame = account.drop(raw.frame, raw.frame.category.isna(), "street furniture, not a place")
    return [raw]


def roads(path: Path, account: Account) -> list[Raw]:
    def select(objects: GeoDataFrame) -> DataFrame:
        is_way = (_dimension(objects) > 0) & (objects["area"] != "yes")
        is_way &= ~objects.id.str.startswith("relation")
        return objects.loc[objects.highway.notna() & is_way, ["highway", "tunnel", "geometry"]]

    return _layer(path, account, select)


def land_cover(path: Path, account: Account, *, labelled: bool) -> list[Raw]:
    def select(objects: GeoDataFrame) -> DataFrame:
        cover = _meaning(objects, osm_tags.COVER).mask(_is_building(objects), "building")
        cover = cover.mask(_is_island(objects, cover == "water"))
        height = pd.to_numeric(objects.height.str.removesuffix("m"), errors="coerce")
        storeys = pd.to_numeric(objects["building:levels"], errors="coerce")
        areas = objects[["geometry"]].assign(
            cover=cover, building=objects.building, height=height.fillna(storeys * _STOREY_M)
        )
        sea = _sea(objects)
        seas = DataFrame({"cover": "water", "geometry": sea}, index=-1 - np.arange(len(sea)))
        return pd.concat([areas[cover.notna() & (_dimension(objects) == POLYGON)], seas])

    return _layer(path, account, select, labelled=labelled)


def labels(path: Path, account: Account) -> list[Raw]:
    return _layer(path, account, lambda objects: objects[["label", "geometry"]].dropna())


def _layer(
    path: Path,
    account: Account,
    select: Callable[[GeoDataFrame], DataFrame],
    *,
    labelled: bool = False,
) -> list[Raw]:
    files = files_of(path)
    objects = _objects(path, tuple((file, file.stat().st_ctime_ns) for file in files))
    rows = DataFrame(select(objects))
    account.files += map(str, files)
    account.read += len(rows)
    account.dated = _date_of(files[0])
    if labelled:
        rows = account.drop(rows, objects.label.reindex(rows.index).notna(), "gives a label")
    return [Raw(account.origin, rows, account, WGS84)]


@lru_cache(maxsize=1)
def _objects(path: Path, _versions: object) -> GeoDataFrame:
    """Every object with a tag of interest. One parse serves all four layers."""
    with unpacked(path) as files:
        extracts = [file for file in files if file.path.suffix.lower() == ".pbf"]
        try:
            frames = [_read_pbf(file) for file in extracts] or [geofabrik.read_download(files)]
        except Exception as error:  # pyrosm's errors have no common base
            raise UfzError(
                f"{files[0].name} is damaged, cut short or no OSM extract ({error}). "
                "Download it again."
            ) from None
    objects = pd.concat(frames).drop_duplicates("id", ignore_index=True)
    tags = objects.reindex(columns=["id", *osm_tags.KEYS, *osm_tags.OTHER_TAGS]).astype("str")
    objects = GeoDataFrame(tags, geometry=objects.geometry)
    is_ground = (_dimension(objects) == POLYGON) & ~_is_building(objects)
    return objects.assign(label=_meaning(objects, osm_tags.LABELS).where(is_ground))


def _read_pbf(file: File) -> GeoDataFrame:
    from pyrosm import OSM

    engine = "in_memory" if file.path.stat().st_size < _IN_MEMORY_BYTES else "out_of_core"
    extract = OSM(str(file.path), engine=engine, keep_metadata=False, progress=False)
    kinds = ("nodes", "ways", "relations")
    with warnings.catch_warnings(action="ignore"):  # of kinds that the extract has none of
        # Asked for together, pyrosm drops the tagged ways that are members of a relation.
        frames = [
            extract.get_data_by_custom_criteria(
                dict.fromkeys(osm_tags.KEYS, True),
                tags_as_columns=osm_tags.KEYS + osm_tags.OTHER_TAGS,
                **{f"keep_{other}": other == kind for other in kinds},
            )
            for kind in kinds
        ]
    objects = pd.concat(frames, ignore_index=True)
    return objects.assign(id=objects.osm_type + "/" + objects.id.astype("str"))


def _date_of(file: Path) -> str | None:
    """The day that an extract's header gives for its data, if it gives one."""
    from pyrosm.proto import fileformat_pb2, osmformat_pb2

    if file.suffix.lower() != ".pbf":
        return None
    with file.open("rb") as pbf:
        heading = fileformat_pb2.BlobHeader.FromString(pbf.read(int.from_bytes(pbf.read(4))))
        blob = fileformat_pb2.Blob.FromString(pbf.read(heading.datasize))
    header = osmformat_pb2.HeaderBlock.FromString(blob.raw or zlib.decompress(blob.zlib_data))
    seconds = header.osmosis_replication_timestamp
    return f"{pd.Timestamp(seconds, unit='s'):%Y-%m-%d}" if seconds else None


def _meaning(objects: DataFrame, tags: osm_tags.Tags) -> Series:
    meaning = Series(None, index=objects.index, dtype=object)
    for key, meanings in tags.items():
        meaning = meaning.fillna(objects[key].map(meanings))
    return meaning


def _is_building(objects: DataFrame) -> Series:
    return objects.building.notna() & (objects.building != "no")


def _dimension(objects: GeoDataFrame) -> np.ndarray:
    return shapely.get_dimensions(objects.geometry.to_numpy())


def _is_island(objects: GeoDataFrame, is_water: Series) -> np.ndarray:
    """Where an extract cuts a river's outer ring, its islands are left to pass for the water.
    Their streets give them away."""
    suspects = np.flatnonzero(is_water & objects.id.str.startswith("relation"))
    on_the_ground = objects.bridge.isna() & objects.tunnel.isna()
    streets = objects.geometry[objects.highway.isin(_STREETS) & on_the_ground]
    holder, _ = streets.sindex.query(objects.geometry.iloc[suspects], predicate="contains")
    return np.bincount(suspects[holder], minlength=len(objects)) >= 3


def _sea(objects: GeoDataFrame) -> np.ndarray:
    shores = objects.geometry[objects.natural == "coastline"].to_numpy()
    islands, _ = parts_of(shores, POLYGON)
    rings = shapely.boundary(shapely.orient_polygons(islands))
    lines, _ = parts_of(np.r_[shores, rings], LINE)
    streets = shapely.geometrycollections(objects.geometry[objects.highway.notna()].to_numpy())
    return coast.sea(lines, streets) if len(lines) else lines
