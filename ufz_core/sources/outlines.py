"""A boundary, and users' own parcels."""

import shapely
from pandas import DataFrame

from ufz_core.settings import ParcelSettings, Source
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas
from ufz_core.sources.locate import locate
from ufz_core.sources.reader import read_source


def read_outline(source: Source) -> Layer:
    """The polygons of a boundary file. A closed line counts as the area inside it."""
    account = Account()
    parts = [locate(raw, source, raw.frame[[]]) for raw in read_source(source, account)]
    for part in parts:
        rings = part.geom_type.str.endswith("LineString")
        part.loc[rings, "geometry"] = shapely.build_area(part.geometry[rings].to_numpy())
    return as_areas(parts, account, source, "polygons")


def read_parcels(source: ParcelSettings) -> Layer:
    """A user's own parcels, with `parcel_id` where the file has one."""
    account = Account()
    parts = []
    for raw in read_source(source, account):
        ids = raw.find("id", columns.PARCEL_ID, source.id)
        rows = DataFrame({"parcel_id": None if ids is None else values.text(ids)}, raw.frame.index)
        parts.append(locate(raw, source, rows))
    return as_areas(parts, account, source, "parcels")
