"""Every vendor's way of writing a category, to three levels."""

import re
import unicodedata
from collections.abc import Iterator
from functools import reduce

import pandas as pd
from pandas import DataFrame, Series

from ufz_core.activities import OTHER, activity_of
from ufz_core.errors import UfzError
from ufz_core.settings import PoiSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import commonest
from ufz_core.sources.osm import geofabrik, tags
from ufz_core.sources.reader import Raw
from ufz_core.sources.vendors import GEOFABRIK, OSM, Vendor

NAME_IT = 'Name it under [pois] in city.toml, like category = "kind"'
NO_PLACE = "(no place)"  # the path of street furniture, as against a category that is missing
LEVELS = ["category_1", "category_2", "category_3"]

# Addresses, place names, gates and street furniture say nothing of what land is used for.
MEANINGLESS = frozenset(
    """地名地址信息 地名地址 室内设施 通行设施 道路附属设施 事件活动 虚拟数据 门址 出入口 行政地标
    道路 行政区划 address place_name structure_and_geography geographic_entities""".split()
) | {"states and municipalities", "road", "intersection", "route", "political"}

_AMAP_FIRST_LEVEL = {
    "01": "汽车服务", "02": "汽车销售", "03": "汽车维修", "04": "摩托车服务", "05": "餐饮服务",
    "06": "购物服务", "07": "生活服务", "08": "体育休闲服务", "09": "医疗保健服务",
    "10": "住宿服务", "11": "风景名胜", "12": "商务住宅", "13": "政府机构及社会团体",
    "14": "科教文化服务", "15": "交通设施服务", "16": "金融保险服务", "17": "公司企业",
    "18": "道路附属设施", "19": "地名地址信息", "20": "公共设施", "22": "事件活动",
    "97": "室内设施", "99": "通行设施",
}  # fmt: skip


def category_paths(raw: Raw, source: PoiSource, vendor: Vendor) -> Series:
    """Each row's category as one text, its levels joined by `;`."""
    if source.category:
        named = [raw.need("category", (), name, fix=NAME_IT) for name in source.category]
        spellings = [[str(cells.name) for cells in named]]
    elif vendor.name == OSM and not (given := _tags(raw)).filter(tags.POI_KEYS).empty:
        raw.account.columns["category"] = " or ".join(given.filter(tags.POI_KEYS))
        return tags.categories(given).fillna(NO_PLACE).astype("str")
    elif vendor.name == GEOFABRIK and {"code", "fclass"} <= set(raw.frame):
        raw.account.columns["category"] = "fclass"
        return _from_geofabrik(raw.frame)
    else:
        spellings = _spellings(raw, vendor)
    raw.account.columns["category"] = " or ".join(map(" > ".join, spellings))
    paths = (_joined(raw.frame[levels], vendor) for levels in spellings)
    return reduce(Series.fillna, paths)


def split_levels(paths: Series) -> DataFrame:
    """Three lower-case levels for each path; a missing level repeats the one above."""
    return DataFrame([_levels(path) for path in paths], columns=LEVELS, dtype="str")


def _levels(path: object) -> list[str | None]:
    text = unicodedata.normalize("NFKC", path) if isinstance(path, str) else ""
    levels = [" ".join(level.split()).casefold() for level in text.split(";") if level.strip()][:3]
    return [*levels, *[levels[-1] if levels else None] * (3 - len(levels))]


def _tags(raw: Raw) -> DataFrame:
    frame = raw.frame.rename(columns=str.lower)
    return frame.loc[:, ~frame.columns.duplicated()].filter(tags.COLUMNS).apply(values.text)


def _spellings(raw: Raw, vendor: Vendor) -> list[list[str]]:
    """The columns that may hold a row's category, best first. Each entry lists its levels."""
    names = {columns.key(name): name for name in reversed(raw.frame.columns)}

    def filled(usual: tuple[str, ...]) -> list[str]:
        return [names[n] for n in usual if n in names and raw.frame[names[n]].notna().any()]

    levels = {n: found[0] for n, u in enumerate(columns.CATEGORY_LEVELS) if (found := filled(u))}
    known = [found for spelling in vendor.category if (found := filled(spelling))]
    codes = [[name] for usual in columns.CATEGORY_CODES.values() for name in filled(usual)]
    if len(levels) > 1:
        return [list(levels.values()), *known]
    if known and known != codes:
        return known
    plain = _only_candidate(raw, filled(columns.CATEGORY))
    # Such as `category` beside `subcategory`, or `type` beside `大类`.
    own = [*levels.values(), *plain] if 0 in levels else [*plain, *levels.values()]
    if not own and not codes:
        raise raw.lacks("category column", NAME_IT)
    return [own, *codes] if own else codes


def _only_candidate(raw: Raw, names: list[str]) -> list[str]:
    """A column that says the same of every row, or repeats another, is no rival."""
    if len(names) > 1:
        texts = raw.frame[names].apply(values.text)
        texts = texts.loc[:, ~texts.head(1_000).T.duplicated()]
        names = list(texts.columns[texts.nunique() > 1]) or list(texts)
    if len(names) > 1:
        samples = "; ".join(f"{name} has values {commonest(raw.frame[name])}" for name in names)
        raise UfzError(
            f"{raw.name} has several columns that could be the category: {samples}. "
            f'Name one under [pois] in city.toml, like category = "{names[0]}".'
        )
    return names


def _joined(levels: DataFrame, vendor: Vendor) -> Series:
    paths = [_paths(cells, vendor) for _, cells in levels.items()]
    if len(paths) == 1:
        return paths[0]
    joined = paths[0].fillna("").str.cat(paths[1:], sep=";", na_rep="").str.strip(";")
    for path in paths:  # a column that holds a whole path needs no other
        joined = joined.mask(path.str.contains(";"), path)
    return joined.mask(joined == "")


def _paths(cells: Series, vendor: Vendor) -> Series:
    column = columns.key(cells.name)
    scheme = next((s for s, names in columns.CATEGORY_CODES.items() if column in names), None)

    def path(cell: object) -> str | None:
        if isinstance(cell, tuple) and column in vendor.hierarchies:
            return ";".join(map(str, cell))
        choices = [_decoded(text, scheme, vendor) for text in _several(cell, vendor)]
        telling = (path for path in choices if activity_of(*path.split(";")) != OTHER)
        chosen = next(telling, choices[0]) if len(choices) > 1 else next(iter(choices), None)
        if chosen and column in vendor.parentless:  # the activity stands in for its parents
            return f"{activity_of(chosen)};{chosen}"
        return chosen

    def paths(distinct: Series) -> Series:
        is_list = distinct.map(lambda cell: isinstance(cell, tuple)).astype(bool)
        plain = values.text(distinct).astype(object).mask(is_list, distinct)
        return Series(list(map(path, plain)), dtype="str")

    return values.per_distinct(cells, paths)


def _several(cell: object, vendor: Vendor) -> Iterator[str]:
    """The categories in a cell, of which the first that tells an activity counts."""
    texts = re.split(vendor.several, cell) if isinstance(cell, str) else cell
    if isinstance(texts, list | tuple):
        yield from (text.strip() for text in texts if isinstance(text, str) and text.strip())


def _decoded(text: str, scheme: str | None, vendor: Vendor) -> str:
    if scheme == "amap" and text[0].isdigit():
        code = re.split(r"[.,]", text)[0].zfill(6)
        return f"{_AMAP_FIRST_LEVEL.get(code[:2], code[:2])};{code[:4]};{code}"
    if scheme and (found := re.match(r"([A-Za-z]? ?\d\d?)[\d.]*[A-Za-z]?\b|[A-Z]$", text)):
        return f"{scheme} {found[1] or found[0]};{scheme} {found[0]}"
    return re.sub(vendor.levels, ";", unicodedata.normalize("NFKC", text))


def _from_geofabrik(features: DataFrame) -> Series:
    paths = [
        tags.category(key if key in tags.POI_KEYS else "amenity", str(value))
        for key, value in geofabrik.tags_of(features).itertuples(index=False)
    ]
    return pd.Series(paths, index=features.index, dtype="str").fillna(NO_PLACE)
