"""Building footprints from Overture, Microsoft, Google or any file of polygons."""

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.projection import near_extent, to_metric
from ufz_core.settings import BuildingSource
from ufz_core.sources import values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.areas import as_areas
from ufz_core.sources.locate import locate, require_overlap
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.osm import tags as osm_tags
from ufz_core.sources.paths import is_osm
from ufz_core.sources.reader import Raw, read_source

_HEIGHT = ["height", "heightm", "propertiesheight", "buildingheight", "measuredheight", "高度"]
_STOREYS = [
    "buildinglevels",
    "numfloors",
    "floors",
    "floor",
    "storeys",
    "stories",
    "levels",
    "层数",
]
_USE = ["building", "class", "use", "usage", "function", "buildingtype", "type", "subtype"]
_STOREY_M, _FOOT_M = 3.0, 0.3048


def read_buildings(
    source: BuildingSource, boundary: GeoDataFrame, account: Account
) -> GeoDataFrame:
    """One row a footprint in or near the study area, as rows of land cover."""
    raws = osm.buildings(source, account) if is_osm(source.path) else read_source(source, account)
    table = pd.concat([_footprints(raw, source) for raw in raws], ignore_index=True)
    if len(table):
        require_overlap(Layer(table, account), boundary)
    near = table.index.isin(near_extent(table, to_metric(boundary)).index)
    table = account.drop(table, ~near, "far from the study area", harmless=True)
    table = as_areas([table], account, source, "buildings").table
    if table.empty and not is_osm(source.path):
        raise UfzError(f"{source.path} has no polygon near the study area. Give footprints.")
    return table


def heights(raw: Raw, named: str | None = None) -> Series:
    """Metres, from a height or else from storeys. Vendors write -1 or 0 where they know none."""
    metres = Series(np.nan, raw.frame.index)
    if (cells := raw.find("height", _HEIGHT, named)) is not None:
        words = values.text(cells)
        metres = values.numbers(words.str.replace(r"\s*(m|ft|')$", "", regex=True))
        metres *= np.where(words.str.contains(r"(?:ft|')$"), _FOOT_M, 1)
    metres = metres.where(metres > 0)
    if (cells := raw.find("storeys", _STOREYS)) is not None:
        metres = metres.fillna(values.numbers(cells) * _STOREY_M)
    return metres.where(metres > 0)


def _footprints(raw: Raw, source: BuildingSource) -> GeoDataFrame:
    rows = DataFrame({"cover": "building", "height_m": heights(raw, source.height)})
    use = raw.find("use", _USE, source.use)
    rows.insert(1, "kind", Series(dtype="str") if use is None else values.code(use))
    if "subtype" in raw.frame and not source.use:  # Overture's broader use
        rows["kind"] = rows.kind.fillna(values.code(raw.frame["subtype"]))
    buried = osm_tags.is_underground(raw.frame)
    if (flag := raw.find("underground", ["isunderground"])) is not None:
        buried |= values.code(flag).isin(["true", "1"])
    return locate(raw, source, raw.account.drop(rows, buried, "underground", harmless=True))
