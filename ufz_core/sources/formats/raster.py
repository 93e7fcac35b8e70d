"""Rasters, read only where the study area is: classes as polygons, and measures at points."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame

from ufz_core import limits
from ufz_core.errors import UfzError
from ufz_core.geometry import widened
from ufz_core.projection import WGS84
from ufz_core.settings import Source
from ufz_core.sources.account import Account
from ufz_core.sources.datums import TO_WGS84
from ufz_core.sources.formats.archives import File
from ufz_core.sources.reader import Raw

_MOST_CELLS, _MOST_PATCHES = 60_000_000, 250_000
_OFFSET_DEGREES = 0.015  # covers the shift of China's datums
_CELL_M = 30  # finer measures are averaged to this
_MOST_VALUES = 50_000_000  # cells times bands, beyond which cells are averaged further


@dataclass
class Patches(Raw):
    """A raster's patches, with what it says of itself."""

    about: str = ""
    colours: dict[int, tuple[int, ...]] = field(default_factory=dict)


def read_raster(file: File, source: Source, boundary: GeoDataFrame, account: Account) -> Raw:
    """One row for each patch of cells that share a value."""
    import rasterio
    from rasterio import features, warp, windows

    account.files.append(file.name)
    try:
        with rasterio.open(file.path) as raster:
            crs = source.crs or (raster.crs and raster.crs.to_string())
            if not crs:
                raise _no_crs(file)
            if raster.count != 1:
                raise UfzError(f"{file.name} has {raster.count} bands. Give one band of classes.")
            about, colours = f"{raster.tags()} {raster.tags(1)} {raster.descriptions}", {}
            if raster.colorinterp[0] == rasterio.enums.ColorInterp.palette:
                colours = {code: colour[:3] for code, colour in raster.colormap(1).items()}
            box = boundary.total_bounds
            if crs in TO_WGS84:
                box = widened(box, _OFFSET_DEGREES)
            else:
                box = warp.transform_bounds(WGS84, crs, *box)
            window = features.geometry_window(raster, [shapely.box(*box)])
            if window.width * window.height > limits.RASTER_CELLS:
                raise UfzError(
                    f"{file.name} has over {limits.RASTER_CELLS:,} cells in the study area. "
                    "Resample it to coarser cells."
                )
            step = math.ceil(math.sqrt(window.width * window.height / _MOST_CELLS))
            shape = math.ceil(window.height / step), math.ceil(window.width / step)
            cells = raster.read(1, window=window, out_shape=shape, masked=True)
            stretch = window.width / shape[1], window.height / shape[0]
            transform = _stretched(windows.transform(window, raster.transform), *stretch)
    except rasterio.errors.WindowError:  # one tile of many may lie elsewhere
        account.remarks.append(f"{file.path.name} does not overlap the study area")
        return Raw(file.name, DataFrame(), account)
    except rasterio.errors.RasterioError as error:
        raise UfzError(f"{file.name} is damaged or cut short ({error}). Copy it again.") from None

    known = ~np.ma.getmaskarray(cells) & np.isfinite(cells.data)
    if cells.dtype.kind == "f" and (cells.data[known] % 1).any():
        raise UfzError(f"{file.name} holds measurements, not classes. Give a classified raster.")
    codes = cells.data if cells.dtype == np.uint8 else np.where(known, cells.data, 0).astype("i4")
    while _corners(codes) > _MOST_PATCHES:
        codes, known, step = codes[::2, ::2], known[::2, ::2], 2 * step
        transform = _stretched(transform, 2, 2)
    if step > 1:
        account.remarks.append(f"one cell in {step} × {step} of {file.path.name} is read")
    patches = [
        (shapely.geometry.shape(patch), int(value))
        for patch, value in features.shapes(codes, known, transform=transform)
    ]
    account.read += len(patches)
    frame = DataFrame(patches, columns=["geometry", "class"])
    return Patches(file.name, frame, account, crs, about=about, colours=colours)


def sample_bands(files: list[File], source: Source, points: GeoSeries) -> DataFrame:
    """Each band at each of the metric `points`.

    Where files have the same bands, as tiles do, a point takes the first that covers it.
    """
    import rasterio
    from rasterio.enums import Resampling
    from rasterio.vrt import WarpedVRT

    west, south, east, north = widened(points.total_bounds, _CELL_M)
    width, height = east - west, north - south
    found = DataFrame(index=points.index)
    for file in files:
        try:
            with rasterio.open(file.path) as raster:
                if not (crs := source.crs or raster.crs):
                    raise _no_crs(file)
                cell = max(_CELL_M, np.sqrt(width * height * raster.count / _MOST_VALUES))
                with WarpedVRT(
                    raster, src_crs=crs, crs=points.crs, resampling=Resampling.average,
                    transform=rasterio.Affine(cell, 0, west, 0, -cell, north),
                    width=int(width / cell) + 1, height=int(height / cell) + 1,
                    dtype="float32", nodata=np.nan,
                ) as view:  # fmt: skip
                    cells = view.read()
                names = [name or f"band {n}" for n, name in enumerate(raster.descriptions, 1)]
        except (rasterio.errors.RasterioError, rasterio.errors.CRSError) as error:
            raise UfzError(f"{file.name} cannot be read ({error}). Mend or replace it.") from None
        row = ((north - points.y) // cell).astype(int)
        column = ((points.x - west) // cell).astype(int)
        found = found.combine_first(DataFrame(cells[:, row, column].T, points.index, names))
    if found.isna().all(axis=None):
        raise UfzError(f"{source.path} does not overlap the study area. Check its path and crs.")
    return found


def _no_crs(file: File) -> UfzError:
    return UfzError(f"{file.name} does not state its CRS. Set crs in city.toml.")


def _stretched(transform: Any, across: float, down: float) -> Any:
    """The transform of larger cells. Affine 3 warns of `*`, and Affine 2 has no `@`."""
    from rasterio import Affine

    a, b, c, d, e, f = transform[:6]
    return Affine(a * across, b * down, c, d * across, e * down, f)


def _corners(codes: np.ndarray) -> int:
    """About how many patches there are: each has a cell unlike those above it and to its left."""
    inner = codes[1:, 1:]
    return int(np.count_nonzero((inner != codes[:-1, 1:]) & (inner != codes[1:, :-1])))
