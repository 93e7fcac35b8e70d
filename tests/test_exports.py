"""Pictures and files for print and GIS."""

import sqlite3
from contextlib import closing
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from ufz_core.report.colours import USUAL


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF")])
def test_the_map_for_print(town, home, ufz, suffix, start):
    ufz("export", "town", file := home / f"map.{suffix}")
    assert file.read_bytes().startswith(start)


def test_a_geopackage_brings_its_colours(town, home, ufz):
    ufz("export", "town", home / "zones.gpkg")
    with closing(sqlite3.connect(home / "zones.gpkg")) as package:
        query = "SELECT styleQML FROM layer_styles WHERE f_table_name = 'zones' AND useAsDefault"
        style = ElementTree.fromstring(package.execute(query).fetchone()[0])
    symbol = style.find(".//category[@value='commercial']").get("symbol")
    assert (
        style.find(f".//symbol[@name='{symbol}']//*[@name='color']").get("value") == "200,40,30,255"
    )


@pytest.mark.parametrize(
    "sight",  # Machado et al. 2009: without red, green and blue cones
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
)
def test_colour_blind_readers_tell_the_functions_apart(sight):
    linear = np.array([to_rgb(colour) for colour in USUAL.values()]) ** 2.2
    seen = (linear @ np.transpose(sight)).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 0.18
