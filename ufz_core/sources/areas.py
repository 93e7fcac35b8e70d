"""The polygon layers: land cover, labels, a boundary and users' own parcels."""

import typing
from typing import Any

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import NoData, UfzError
from ufz_core.geometry import POINT, valid_polygons
from ufz_core.settings import CoverClass, CoverSource, LabelSource, ParcelSettings, Source
from ufz_core.sources import columns, osm, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.archives import unpacked
from ufz_core.sources.classes import classify
from ufz_core.sources.locate import locate
from ufz_core.sources.paths import RASTER, is_osm, suffix
from ufz_core.sources.raster import read_raster
from ufz_core.sources.reader import Raw, read_files, read_source
from ufz_core.spreadsheet import GUARD
from ufz_core.tables import HARD, RANDOM

# The numbers are ESA WorldCover's codes.
_ALSO_KNOWN_AS = {
    "building": "buildings 50",
    "water": "river lake 80",
    "trees": "tree forest wood 10 95",
    "grass": "shrub shrubs grassland meadow 20 30 40 90 100",
    "bare": "sand barren 60 70",
    "impervious": "paved road",
}
COVER_CLASSES = {c: [c, *_ALSO_KNOWN_AS[c].split()] for c in typing.get_args(CoverClass)}
_MAX_LABELS = 100


def read_land_cover(
    source: CoverSource, boundary: GeoDataFrame, *, labelled_by_osm: bool = False
) -> Layer:
    """One row a polygon of a cover class; buildings have their kind and height where known."""
    account = Account()
    if is_osm(source.path):
        raws = osm.land_cover(source.path, account, labelled=labelled_by_osm)
    else:
        raws = _read_classified(source, boundary, account)
    return _polygons([_cover(raw, source) for raw in raws], account, source, "land cover")


def read_labels(
    source: LabelSource, boundary: GeoDataFrame, extra: LabelSource | None = None
) -> Layer:
    """One row a labelled polygon or point, from one source or two."""
    account, parts = Account(), []
    for each in filter(None, [source, extra]):
        if is_osm(each.path):
            raws = osm.labels(each.path, account)
        else:
            raws = _read_classified(each, boundary, account)
        parts += [_labels(raw, each) for raw in raws]
    if not account.kept and "sample" in account.columns:
        raise NoData(f"no label is filled in yet in {account.origin}")
    labels = _polygons(parts, account, source, "labels", keep_points=True).table

    # `Residential` and `residential` are one class, under its commonest spelling.
    spellings = labels.label.sort_values().value_counts().index.to_series()
    labels["label"] = values.code(labels.label).map(
        spellings.groupby(values.code(spellings)).first()
    )
    if labels.label.nunique() > _MAX_LABELS:
        raise UfzError(
            f"{account.origin} has {labels.label.nunique():,} different labels, over the limit of "
            f"{_MAX_LABELS}. Name the right column, or group them under [labels.classes]."
        )
    return Layer(labels, account)


def read_outline(source: Source) -> Layer:
    """The polygons of a boundary file. A closed line counts as the area inside it."""
    account = Account()
    parts = [locate(raw, source, raw.frame[[]]) for raw in read_source(source, account)]
    for part in parts:
        rings = part.geom_type.str.endswith("LineString")
        part.loc[rings, "geometry"] = shapely.build_area(part.geometry[rings].to_numpy())
    return _polygons(parts, account, source, "polygons")


def read_parcels(source: ParcelSettings) -> Layer:
    """A user's own parcels, with `parcel_id` where the file has one."""
    account = Account()
    parts = []
    for raw in read_source(source, account):
        ids = raw.find("id", columns.PARCEL_ID, source.id)
        rows = DataFrame({"parcel_id": None if ids is None else values.text(ids)}, raw.frame.index)
        parts.append(locate(raw, source, rows))
    layer = _polygons(parts, account, source, "parcels")
    ids = layer.table.parcel_id.dropna()
    if ids.duplicated().any():
        raise UfzError(
            f"{account.origin} gives the id {ids[ids.duplicated()].iloc[0]!r} to several parcels. "
            "Name a column of distinct values with id under [parcels]."
        )
    return layer


def _read_classified(source: Source, boundary: GeoDataFrame, account: Account) -> list[Raw]:
    with unpacked(source.path) as files:
        rasters = [file for file in files if suffix(file.path) in RASTER]
        if not rasters:
            return read_files(files, source, account)
        raws = [read_raster(file, source, boundary, account) for file in rasters]
    if not account.read:
        raise UfzError(f"{account.origin} does not overlap the study area. Check its path and crs.")
    return [raw for raw in raws if len(raw.frame)]


def _cover(raw: Raw, source: CoverSource) -> GeoDataFrame:
    fix = "Name it with column under [land_cover] in city.toml"
    cells = raw.need("class", columns.COVER_CLASS, source.column, fix=fix)
    classes: Any = source.classes or COVER_CLASSES
    cover = classify(cells, classes, file=raw.name, section="land_cover")
    codes = values.code(cells).dropna()
    if not source.classes and (codes.str.isdigit() & cover.isna() & (codes != "0")).any():
        raise UfzError(
            f"{raw.name}: its codes ({', '.join(codes.unique()[:20])}) are not WorldCover's. "
            "Map them under [land_cover.classes] in city.toml."
        )
    kind, height = (
        raw.find("building kind", ["building"]),
        raw.find("height", ["height", "heightm"]),
    )
    rows = DataFrame({"cover": cover})
    rows["kind"] = Series(dtype="str") if kind is None else values.code(kind)
    rows["height_m"] = np.nan if height is None else values.numbers(height)
    rows = raw.account.drop(rows, cover.isna(), "a class that is not listed")
    return locate(raw, source, rows)


def _labels(raw: Raw, source: LabelSource) -> GeoDataFrame:
    fix = "Name it with column under [labels] in city.toml"
    cells = raw.need("label", columns.LABEL, source.column, fix=fix)
    folds = raw.find("fold", (), source.fold_column)
    rows = DataFrame({"label": values.text(cells).str.replace(GUARD, r"\1", regex=True)})
    rows["fold"] = Series(dtype="str") if folds is None else values.code(folds)
    marks = raw.find("sample", ["sample"])  # as `ufz suggest` writes it
    rows["sample"] = Series(dtype="str") if marks is None else values.code(marks)
    rows = raw.account.drop(rows, rows.label.str.lower().fillna("unknown") == "unknown", "no label")
    if source.classes:
        rows["label"] = classify(rows.label, source.classes, file=raw.name, section="labels")
        rows = raw.account.drop(rows, rows.label.isna(), "a class that is not listed")
    labels = locate(raw, source, rows)
    # An answer is about one parcel, whichever outline it was drawn with.
    answers = labels["sample"].isin([RANDOM, HARD])
    labels.loc[answers, "geometry"] = labels[answers].representative_point()
    return labels


def _polygons(
    parts: list[GeoDataFrame],
    account: Account,
    source: Source,
    what: str,
    *,
    keep_points: bool = False,
) -> Layer:
    table = pd.concat(parts, ignore_index=True)
    shapes = table.geometry.to_numpy()
    points = keep_points & (shapely.get_dimensions(shapes) == POINT)
    table = table.set_geometry(np.where(points, shapes, valid_polygons(shapes)), crs=table.crs)
    table = account.drop(table, table.geometry.isna(), "no area")
    if not is_osm(source.path):  # an extract need not have every layer
        account.require_rows(what)
    return Layer(table.reset_index(drop=True), account)
