"""A style that QGIS applies when it opens a layer."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from ufz_core.report.colours import INK

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def filled(column: str, colours: dict[str, str]) -> str:
    """QML that fills polygons by their class."""
    root = Element("qgis", version="3.28.0", styleCategories="Symbology")
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=column)
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for number, (name, colour) in enumerate(colours.items()):
        SubElement(
            categories, "category", value=name, label=name, symbol=str(number), render="true"
        )
        symbols.append(_symbol(number, color=_rgba(colour), style="solid", outline_style="no"))
    return xml_text(root)


def outlined(label: str | None = None) -> str:
    """QML for a layer that is laid over the map, and must not hide it."""
    root = Element("qgis", version="3.28.0", labelsEnabled="1" if label else "0")
    symbols = SubElement(SubElement(root, "renderer-v2", type="singleSymbol"), "symbols")
    symbols.append(_symbol(0, style="no", outline_color=_rgba(INK), outline_width="0.4"))
    if label:
        settings = SubElement(SubElement(root, "labeling", type="simple"), "settings")
        text = SubElement(settings, "text-style", fieldName=label, fontSize="10", textOpacity="1")
        SubElement(text, "text-buffer", bufferDraw="1", bufferSize="1", bufferOpacity="1")
    return xml_text(root)


def xml_text(root: Element) -> str:
    return _NOT_IN_XML.sub("", tostring(root, "unicode"))


def _symbol(number: int, **look: str) -> Element:
    symbol = Element("symbol", type="fill", name=str(number), alpha="1")
    fill = SubElement(symbol, "layer", {"class": "SimpleFill", "enabled": "1"})
    options = SubElement(fill, "Option", type="Map")
    for key, value in look.items():
        SubElement(options, "Option", type="QString", name=key, value=value)
    return symbol


def _rgba(colour: str) -> str:
    return ",".join(map(str, bytes.fromhex(colour[1:] + "ff")))
