"""A style inside a GeoPackage, which QGIS applies when it opens the layer."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import pyogrio
from pandas import DataFrame


def add_style(file: Path, layer: str, column: str, colours: dict[str, str]) -> None:
    root = Element("qgis", version="3.28.0", styleCategories="Symbology")
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=column)
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for number, (name, colour) in enumerate(colours.items()):
        SubElement(
            categories, "category", value=name, label=name, symbol=str(number), render="true"
        )
        symbol = SubElement(symbols, "symbol", type="fill", name=str(number), alpha="1")
        fill = SubElement(symbol, "layer", {"class": "SimpleFill", "enabled": "1"})
        options = SubElement(fill, "Option", type="Map")
        rgba = ",".join(map(str, bytes.fromhex(colour[1:] + "ff")))
        for key, value in {"color": rgba, "style": "solid", "outline_style": "no"}.items():
            SubElement(options, "Option", type="QString", name=key, value=value)
    style = dict(
        f_table_catalog="", f_table_schema="", f_table_name=layer, f_geometry_column="geom",
        styleName=column, styleQML=tostring(root, "unicode"), styleSLD="", useAsDefault=True,
        description="", owner="", ui="", update_time="",
    )  # fmt: skip
    pyogrio.write_dataframe(DataFrame([style]), file, layer="layer_styles")
