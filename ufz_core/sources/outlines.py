"""A boundary, the areas to total by, and users' own parcels."""

import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.settings import AreaSource, BoundarySource, ParcelSettings, Source
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas
from ufz_core.sources.choices import listed, nearest
from ufz_core.sources.locate import locate, require_overlap
from ufz_core.sources.osm import administrative
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw, read_source

_AREA_NAME = (*columns.NAME, *"neighbourhood neighborhood ward district nom nombre".split())


def read_outline(source: Source) -> Layer:
    """The polygons of a boundary file, or the area in it that the source names."""
    account = Account()
    name = source.name if isinstance(source, BoundarySource) else None
    if is_osm(source.path):
        return Layer(administrative.named(source.path, name, account), account)
    raws = read_source(source, account)
    rows = _named(raws, name) if name else [raw.frame[[]] for raw in raws]
    parts = [_polygons(raw, source, own) for raw, own in zip(raws, rows, strict=True) if len(own)]
    return as_areas(parts, account, source, "polygons")


def read_areas(source: AreaSource, boundary: GeoDataFrame) -> Layer:
    """One row for each named area that meets the study area."""
    account, study = Account(), boundary.union_all()
    if is_osm(source.path):
        return Layer(administrative.within(source.path, source.level, study, account), account)
    parts = []
    for raw in read_source(source, account):
        fix = "Name it with column under [areas] in city.toml"
        rows = DataFrame(
            {"area": values.text(raw.need("name", _AREA_NAME, source.column, fix=fix))}
        )
        parts.append(_polygons(raw, source, account.drop(rows, rows["area"].isna(), "no name")))
    areas = as_areas(parts, account, source, "areas").table
    require_overlap(Layer(areas, account), boundary)
    areas = account.drop(areas, ~areas.intersects(study), "outside the study area", harmless=True)
    return Layer(areas.dissolve("area", as_index=False), account)


def read_parcels(source: ParcelSettings) -> Layer:
    """A user's own parcels, with `parcel_id` where the file has one."""
    account = Account()
    parts = []
    for raw in read_source(source, account):
        ids = raw.find("id", columns.PARCEL_ID, source.id)
        rows = DataFrame({"parcel_id": None if ids is None else values.text(ids)}, raw.frame.index)
        parts.append(locate(raw, source, rows))
    return as_areas(parts, account, source, "parcels")


def _polygons(raw: Raw, source: Source, rows: DataFrame) -> GeoDataFrame:
    """A closed line counts as the area inside it."""
    part = locate(raw, source, rows)
    rings = part.geom_type.str.endswith("LineString")
    part.loc[rings, "geometry"] = shapely.build_area(part.geometry[rings].to_numpy())
    return part


def _named(raws: list[Raw], name: str) -> list[DataFrame]:
    """Each file's rows of the one area that has `name` as its name, or else in any column."""
    cells = pd.concat([raw.frame for raw in raws], keys=range(len(raws)))
    cells = cells.drop(columns=[c for c in cells if columns.key(c) in columns.GEOMETRY])
    cells = DataFrame({c: values.text(cells[c]) for c in cells}, cells.index)
    usual = [c for c in cells if columns.key(c) in _AREA_NAME]
    matches = DataFrame({c: values.code(cells[c]) == name.strip().casefold() for c in cells})
    found = cells.loc[matches.index[matches[usual].any(axis=1)]]
    found = found if len(found) else cells.loc[matches.index[matches.any(axis=1)]]
    if not len(found):
        names = cells[usual or list(cells)].stack().dropna().unique()
        raise UfzError(
            f"{raws[0].name} has no area {name!r}. Under [boundary] in city.toml, remove name or "
            f"set it to one of: {listed(names[nearest(name, names)]) or 'none'}."
        )
    if len(distinct := found.drop_duplicates()) > 1:
        candidates = (", ".join(row.dropna()[:6]) for _, row in distinct.iterrows())
        raise UfzError(
            f"{raws[0].name} has {len(distinct)} areas named {name!r}: {listed(candidates)}. "
            "Set name to a value that only one of them has, such as its code."
        )
    file, row = (found.index.get_level_values(level) for level in (0, 1))
    return [raw.frame.loc[row[file == n], []] for n, raw in enumerate(raws)]
