"""POIs from any vendor, cleaned as the papers clean them."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import NoData
from ufz_core.projection import WGS84
from ufz_core.settings import PoiSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.categories import (
    LEVELS,
    MEANINGLESS,
    NAME_IT,
    NO_PLACE,
    category_paths,
    split_levels,
)
from ufz_core.sources.locate import locate_points
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw, read_source
from ufz_core.sources.vendors import Vendor, recognise


def read_pois(source: PoiSource, *, labelled_by_osm: bool = False) -> Layer:
    """One row a POI, with three category levels, in an order that does not depend on the file's."""
    account = Account()
    if is_osm(source.path):
        raws = osm.pois(source, account, labelled=labelled_by_osm)
        source = PoiSource(path=source.path, category=("category",), exclude=source.exclude)
    else:
        raws = read_source(source, account)
    if not account.kept:
        raise NoData(f"{account.origin} holds no POIs")
    pois = pd.concat([standard_pois(raw, source) for raw in raws], ignore_index=True)

    pois["path"], paths = pd.factorize(pois.path, use_na_sentinel=False)
    kinds = split_levels(pd.Series(paths))
    meaningless = kinds.category_1.isin(MEANINGLESS) | kinds.category_2.isin(MEANINGLESS)
    excluded = kinds.isin([name.strip().casefold() for name in source.exclude]).any(axis=1)
    for unwanted, reason in [
        (kinds.category_1 == NO_PLACE, "street furniture, not a place"),
        (meaningless, "an address or place name"),
        (excluded, "excluded in city.toml"),
    ]:
        pois = account.drop(pois, unwanted.to_numpy()[pois.path], reason, harmless=True)
    pois = account.drop(pois, kinds.category_1.isna().to_numpy()[pois.path], "no category")
    account.hints["no category"] = f"in the column {account.columns['category']}. {NAME_IT}"
    account.require_rows("POIs")

    pois = pois.assign(kind=kinds.groupby(LEVELS, dropna=False).ngroup().to_numpy()[pois.path])
    pois = _without_duplicates(pois.iloc[_by_place(pois)], account).reset_index(drop=True)
    table = pois[["source_id"]].join(kinds.take(pois.path).reset_index(drop=True))
    return Layer(GeoDataFrame(table, geometry=shapely.points(pois.x, pois.y), crs=WGS84), account)


def standard_pois(raw: Raw, source: PoiSource) -> DataFrame:
    """A file's open POIs: their category `path`, `source_id`, `name`, `x` and `y`."""
    vendor = recognise(raw.frame.columns)
    if vendor.name:
        raw.account.columns["layout"] = vendor.name
    rows = DataFrame({"path": category_paths(raw, source, vendor)}, dtype="str")
    for role, column, usual, named in [
        ("id", "source_id", columns.POI_ID, source.id),
        ("name", "name", columns.NAME, source.name),
    ]:
        cells = raw.find(role, usual, named)
        rows[column] = pd.Series(dtype="str") if cells is None else values.text(cells)
    rows = raw.account.drop(rows, _is_closed(raw, vendor), "closed", harmless=True)
    own_place = set(vendor.coordinates) <= set(map(columns.key, raw.frame.columns))
    if vendor.coordinates and own_place and not (source.lon or source.geometry):
        source = source.model_copy(
            update=dict(zip(("lon", "lat"), vendor.coordinates, strict=True))
        )
    return locate_points(raw, source, rows)


def _is_closed(raw: Raw, vendor: Vendor) -> Series:
    closed = Series(False, raw.frame.index)
    for name, cells in raw.frame.items():
        if marks := vendor.closed.get(columns.key(name)):
            said = values.code(cells.explode())
            hits = said.notna() if marks == ["*"] else said.isin(map(str.casefold, marks))
            closed |= hits.groupby(level=0).any()
    return closed


def _by_place(pois: DataFrame) -> np.ndarray:
    """The order by x, y and category. Sorting only the ties on all three is far cheaper."""
    order = np.argsort(pois.x.to_numpy())
    tied = _with_twin(pois[["x"]].to_numpy()[order])
    ties = order[tied]
    order[tied] = ties[np.lexsort((ties, *pois[["kind", "y", "x"]].to_numpy()[ties].T))]
    return order


def _with_twin(sorted_rows: np.ndarray) -> np.ndarray:
    same = (sorted_rows[1:] == sorted_rows[:-1]).all(axis=1)
    return np.r_[same, False] | np.r_[False, same]


def _without_duplicates(pois: DataFrame, account: Account) -> DataFrame:
    """Repeats of an id, or of a name, category and place. Nameless POIs may share a point."""
    if pois.source_id.notna().any():
        suspects = pois[pois.source_id.duplicated(keep=False) & pois.source_id.notna()]
        # A plain number may be a row number, which every file of a dump starts afresh.
        counted = suspects.source_id.str.fullmatch(r"[\d.,eE+]{1,12}")
        repeated = suspects.duplicated(["source_id", "x", "y"])
        repeated |= suspects.source_id.duplicated() & ~counted
        pois = account.drop(
            pois, repeated.reindex(pois.index, fill_value=False), "duplicate id", harmless=True
        )

    suspects = pois[_with_twin(pois[["x", "y", "kind"]].to_numpy()) & pois.name.notna()]
    suspects = suspects[suspects.source_id.fillna("0").str.fullmatch(r"\d{1,12}")]
    repeated = suspects.assign(name=suspects.name.str.casefold()).duplicated(
        ["name", "x", "y", "kind"]
    )
    return account.drop(
        pois,
        repeated.reindex(pois.index, fill_value=False),
        "duplicate name, category and place",
        harmless=True,
    )
