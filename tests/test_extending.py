"""The examples of docs/extending.md, run from outside the package, and mistakes in declarations."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from towns import UFZ

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_dagster import city_asset
from ufz_dagster.engine import graph
from ufz_dagster.warehouse.store import PAGES

ROOT = Path(__file__).parent.parent


@pytest.fixture
def outside(town, home):
    """Run a command in a folder that holds the page's modules."""
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", page, re.DOTALL):
        (home / name).write_text(code, encoding="utf-8")

    def run(*command, **variables):
        variables |= os.environ | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, cwd=home, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_plugin_reaches_the_scores_the_views_and_the_report(outside, warehouse, ufz):
    outside(*UFZ, "run", "town", UFZ_PLUGINS="my_plugin")
    assert warehouse.read("scores", "town").query("method == 'counts'").kappa.min() > 0.2
    assert (
        ufz("sql", "--csv", "SELECT count(*), min(title) FROM largest_parcels").split()[-1]
        == "3,Town"
    )
    first, second = (warehouse.path(name, "town").read_text(encoding="utf-8") for name in PAGES)
    assert "counts, largest_parcels</a>" in first
    assert "counts predictions" in second and "three largest parcels" in second


def test_plain_assets_take_and_give_data_frames(outside, warehouse, ufz):
    program = """
import dagster as dg
from my_definitions import defs
from ufz_dagster.orchestration.instance import open_instance

job = defs.resolve_implicit_global_asset_job_def()
assert dg.AssetKey("counts_embedding") in job.asset_layer.executable_asset_keys
with open_instance() as instance:
    for name, city in [("green_parcels", "town"), ("league", None)]:
        keys = [dg.AssetKey(name)]
        job.execute_in_process(instance=instance, partition_key=city, asset_selection=keys)
"""
    outside(sys.executable, "-c", program, UFZ_PLUGINS="my_plugin")
    green = warehouse.read("zones", "town").query("function == 'green'")
    assert warehouse.read("green_parcels", "town").geometry.tolist() == green.geometry.tolist()
    said = ufz("sql", "--csv", "SELECT city, area_m2 FROM league WHERE function = 'green'")
    assert said.split()[-1].startswith(f"town,{int(green.area_m2.sum())}")


@pytest.fixture
def declare(monkeypatch):
    """Declare a step in a graph of its own."""
    monkeypatch.setattr(graph, "DECLARED", {})
    monkeypatch.setattr(graph, "STEPS", {})

    def assembled(*functions, **options):
        for function in functions:
            city_asset(**options)(function)
        graph.assemble()
        return graph.STEPS

    return assembled


def child(parent):
    return parent


def parent(city):
    return city.seed


def test_order_comes_from_the_graph(declare):
    assert list(declare(child, parent)) == ["parent", "child"]


@pytest.mark.parametrize(
    ("functions", "options", "message"),
    [
        ([child], {}, "child reads the table 'parent', which does not exist"),
        ([parent], {"settings": ["sed"]}, "Did you mean 'seed'"),
        ([parent], {"needs": ["pois"]}, "needs the parameter 'pois'"),
        ([parent, parent], {}, "an asset 'parent' already"),
        ([child], {"parents": {"parent": "child"}}, "depend on each other"),
    ],
)
def test_a_wrong_declaration_is_named(declare, functions, options, message):
    with pytest.raises(UfzError, match=message):
        declare(*functions, **options)


def test_a_setting_that_was_not_declared_is_named(declare, town, warehouse):
    with pytest.raises(AttributeError, match="reads the setting 'seed' without declaring it"):
        declare(parent)["parent"].run(load_city(town), {}, warehouse)
