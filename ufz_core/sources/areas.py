"""What the polygon layers share."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from ufz_core.errors import UfzError
from ufz_core.geometry import POINT, valid_polygons
from ufz_core.settings import Source
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.formats.archives import unpacked
from ufz_core.sources.formats.raster import read_raster
from ufz_core.sources.paths import RASTER, is_osm, suffix
from ufz_core.sources.reader import Raw, read_files, read_source


def read_classified(source: Source, boundary: GeoDataFrame, account: Account) -> list[Raw]:
    if source.frame is not None:
        return read_source(source, account)
    with unpacked(source.path) as files:
        rasters = [file for file in files if suffix(file.path) in RASTER]
        if not rasters:
            return read_files(files, source, account)
        raws = [read_raster(file, source, boundary, account) for file in rasters]
    if not account.read:
        raise UfzError(f"{account.origin} does not overlap the study area. Check its path and crs.")
    return [raw for raw in raws if len(raw.frame)]


def as_areas(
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
