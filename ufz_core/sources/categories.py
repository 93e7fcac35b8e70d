"""Every vendor's way of writing a category, to three levels."""

import re
import unicodedata

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from ufz_core.activities import activity_of
from ufz_core.settings import PoiSource
from ufz_core.sources import columns, values
from ufz_core.sources.osm import geofabrik
from ufz_core.sources.osm import tags as osm_tags
from ufz_core.sources.reader import Raw

LEVELS = ["category_1", "category_2", "category_3"]

# Addresses, place names, gates and street furniture say nothing of what land is used for.
MEANINGLESS = frozenset(
    """地名地址信息 地名地址 室内设施 通行设施 道路附属设施 事件活动 虚拟数据 门址 出入口 行政地标
    道路 行政区划 address place_name structure_and_geography geographic_entities""".split()
) | {"states and municipalities", "road", "intersection"}

_AMAP_FIRST_LEVEL = {
    "01": "汽车服务", "02": "汽车销售", "03": "汽车维修", "04": "摩托车服务", "05": "餐饮服务",
    "06": "购物服务", "07": "生活服务", "08": "体育休闲服务", "09": "医疗保健服务",
    "10": "住宿服务", "11": "风景名胜", "12": "商务住宅", "13": "政府机构及社会团体",
    "14": "科教文化服务", "15": "交通设施服务", "16": "金融保险服务", "17": "公司企业",
    "18": "道路附属设施", "19": "地名地址信息", "20": "公共设施", "22": "事件活动",
    "97": "室内设施", "99": "通行设施",
}  # fmt: skip


def category_paths(raw: Raw, source: PoiSource) -> Series:
    """Each row's category as one text, its levels joined by `;`."""
    named = [raw.find(f"category {n}", (), name) for n, name in enumerate(source.category, 1)]
    usual = (raw.find(f"category {n}", names) for n, names in enumerate(columns.CATEGORY_LEVELS, 1))
    levels = [level for level in named or usual if level is not None]
    if len(levels) > 1:
        texts = [
            values.text(level).fillna("").str.replace(r"\|.*", "", regex=True) for level in levels
        ]
        return texts[0].str.cat(texts[1:], sep=";")

    column = levels[0] if named else raw.find("category", columns.CATEGORY)
    if column is None and not levels:
        fix = 'Name it under [pois] in city.toml, like category = "kind"'
        column = raw.find("category", columns.TYPECODE)
        column = raw.need("category", (), None, fix=fix) if column is None else column
    if column is None:
        return _paths(levels[0])
    name, paths = columns.key(column.name), _paths(column)
    if name == "fclass" and "code" in raw.frame:
        return _from_geofabrik(raw.frame)
    if name in ("categoriesprimary", "taxonomyprimary"):
        # Overture's leaves come without their parents, so the activity stands in for those.
        return values.per_distinct(paths, lambda leaf: leaf.map(activity_of, "ignore") + ";" + leaf)
    typecodes = column if name in columns.TYPECODE else raw.find("typecode", columns.TYPECODE)
    if typecodes is not None and (typecodes is column or paths.isna().any()):
        decoded = values.per_distinct(typecodes, lambda c: values.text(c).map(_amap_path, "ignore"))
        return decoded if typecodes is column else paths.fillna(decoded)
    if levels and not named:  # such as `category` beside `subcategory`, or `type` beside `大类`
        level = _paths(levels[0]).fillna("")
        is_finer = columns.key(levels[0].name) not in columns.CATEGORY_LEVELS[0]
        joined = paths + ";" + level if is_finer else level + ";" + paths
        return paths.where(paths.str.contains(";"), joined)
    return paths


def split_levels(paths: Series) -> DataFrame:
    """Three lower-case levels for each path; a missing level repeats the one above."""
    return DataFrame([_levels(path) for path in paths], columns=LEVELS, dtype="str")


def _levels(path: object) -> list[str | None]:
    if not isinstance(path, str):
        return [None] * 3
    first = unicodedata.normalize("NFKC", path).split("|")[0]
    if first.startswith("["):  # a list written out, as Foursquare's CSV files have
        first = re.split(r"""['"],|,(?=[^,]* > )(?<! Arts,)""", first.strip("[]"))[0].strip("'\" ")
    levels = [" ".join(level.split()).casefold() for level in re.split("[;>]", first)]
    levels = [level for level in levels if level][:3]
    return [*levels, *[levels[-1] if levels else None] * (3 - len(levels))]


def _paths(cells: Series) -> Series:
    """Lists are either one hierarchy (Overture) or several whole paths (Foursquare)."""

    def flatten(cell: object) -> object:
        if not isinstance(cell, list | np.ndarray):
            return cell
        return cell[0] if len(cell) and ">" in str(cell[0]) else ";".join(map(str, cell))

    return values.per_distinct(cells.map(flatten) if cells.dtype == object else cells, values.text)


def _amap_path(typecodes: str) -> str:
    code = re.split(r"[|.,]", typecodes)[0].strip().zfill(6)
    return f"{_AMAP_FIRST_LEVEL.get(code[:2], code[:2])};{code[:4]};{code}"


def _from_geofabrik(features: DataFrame) -> Series:
    tags = geofabrik.tags_of(features)
    paths = [
        osm_tags.category(key if key in osm_tags.POI_KEYS else "amenity", str(value))
        for key, value in tags.itertuples(index=False)
    ]
    return pd.Series(paths, index=features.index, dtype="str")
