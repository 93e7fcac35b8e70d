"""A layer's column as a GeoTIFF."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from geopandas import GeoDataFrame

from ufz_core.errors import UfzError
from ufz_core.export.qgis import xml_text
from ufz_core.projection import to_metric
from ufz_core.report.colours import Chosen
from ufz_core.report.theme import is_measure, theme_of

_MAX_CELLS = 400_000_000


def write_geotiff(
    layer: GeoDataFrame, file: Path, *, column: str, cell_m: float, colours: Chosen, credit: str
) -> None:
    """Classes count from 1, with a colour table and their names. A measure keeps its values."""
    import rasterio
    from rasterio import features

    layer = to_metric(layer)
    west, south = np.floor(layer.total_bounds[:2] / cell_m).astype(int)
    east, north = np.floor(layer.total_bounds[2:] / cell_m).astype(int) + 1
    height, width = int(north - south), int(east - west)
    if height * width > _MAX_CELLS:
        raise UfzError(f"That would be over {_MAX_CELLS:,} cells. Choose a larger --cell.")
    transform = rasterio.Affine(cell_m, 0, west * cell_m, 0, -cell_m, north * cell_m)

    legend: dict[str, str] = {}
    values, kind, nodata = layer[column], "float32", np.nan
    if not is_measure(values):
        classes, legend = theme_of(values, colours)
        values, kind, nodata = classes.map({n: i for i, n in enumerate(legend, 1)}), "uint8", 0
    shapes = zip(layer.geometry, values.astype(float).fillna(nodata), strict=True)
    cells = features.rasterize(shapes, (height, width), nodata, transform=transform, dtype=kind)
    with rasterio.open(
        file, "w", "GTiff", width, height, 1, layer.crs, transform, kind, nodata,
        compress="deflate", tiled=True,
    ) as raster:  # fmt: skip
        if legend:
            table = enumerate(["#ffffff", *legend.values()])
            raster.write_colormap(1, {code: tuple(bytes.fromhex(c[1:])) for code, c in table})
            raster.update_tags(1, **{f"CLASS_{code}": name for code, name in enumerate(legend, 1)})
        raster.update_tags(TIFFTAG_COPYRIGHT=credit)
        raster.set_band_description(1, column)
        raster.write(cells, 1)
    file.with_name(f"{file.name}.aux.xml").write_text(_sidecar(legend), encoding="utf-8")


def _sidecar(legend: dict[str, str]) -> str:
    """A GIS makes its legend from this. A TIFF's own colour table has no names, and 256 rows."""
    root = Element("PAMDataset")
    if legend:
        band = SubElement(root, "PAMRasterBand", band="1")
        names, table = SubElement(band, "CategoryNames"), SubElement(band, "ColorTable")
        for name, colour in [("", "#ffffff"), *legend.items()]:
            SubElement(names, "Category").text = name
            red, green, blue = map(str, bytes.fromhex(colour[1:]))
            SubElement(table, "Entry", c1=red, c2=green, c3=blue, c4="255" if name else "0")
    return xml_text(root)
