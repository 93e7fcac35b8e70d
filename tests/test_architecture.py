"""The layers stay in order, and a step's hash covers whatever shapes its result."""

import ast
import json
import shutil
import subprocess
import sys
import threading
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from ufz_core.city import load_city
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.code import CORE, reach
from ufz_dagster.planner import targets

ROOT = Path(__file__).parent.parent
# A package may import only from those before it.
CORE_LAYERS = (
    "activities sources parcels corpora cover features embeddings papers zoning report mapping"
)
WIRING_LAYERS = "warehouse engine assets planner orchestration cluster definitions runner cli"
LAYERS = [f"ufz_core.{name}" for name in CORE_LAYERS.split()]
LAYERS += [f"ufz_dagster.{name}" for name in WIRING_LAYERS.split()]


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    files = {module_of(file): file for file in ROOT.glob("ufz_*/**/*.py")}
    graph = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in files else node.module for name in names}
    return graph


def layer_of(module):
    return next((n for n, layer in enumerate(LAYERS) if f"{module}.".startswith(f"{layer}.")), None)


def test_no_import_runs_in_a_circle(imports):
    assert len(list(TopologicalSorter(imports).static_order())) > 100


def test_imports_lead_down_the_layers(imports):
    pairs = [(module, other) for module, others in imports.items() for other in others]
    layered = [(a, b) for a, b in pairs if None not in (layer_of(a), layer_of(b))]
    assert [(a, b) for a, b in layered if layer_of(a) < layer_of(b)] == []
    assert [(a, b) for a, b in pairs if a.startswith("ufz_core") and "dagster" in b] == []


def test_all_the_science_that_a_step_runs_is_in_its_hash(town, warehouse):
    city, plumbing = load_city(town), {"tables.py", "settings.py", "city.py"}
    for name in targets(["zones", "districts", "rang_clusters"]):
        step, ran = STEPS[name], set()
        parents = {parent: warehouse.load(parent, "town") for parent in step.parents.values()}

        def note(frame, event, _, ran=ran, own=step.compute.__code__):
            if event == "call" and frame.f_code.co_filename.startswith(str(CORE)):
                caller = frame
                while caller and caller.f_code is not own:
                    caller = caller.f_back
                if caller or threading.current_thread() is not threading.main_thread():
                    ran.add(Path(frame.f_code.co_filename))

        threading.setprofile(note)
        sys.setprofile(note)
        try:
            step.run(city, parents, warehouse)
        finally:
            sys.setprofile(None)
            threading.setprofile(None)
        assert {f for f in ran if f.name not in plumbing} <= set(reach(step.compute)[1]), name


def code_versions(folder):
    program = (
        "import json; from ufz_dagster.assets import STEPS;"
        "print(json.dumps({name: step.code_version for name, step in STEPS.items()}))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=folder))


def test_a_release_changes_the_hashes_of_what_it_touches(tmp_path):
    for package in ("ufz_core", "ufz_dagster"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("*.pyc"))
    before = {name: step.code_version for name, step in STEPS.items()}
    for file, old, new in [
        ("ufz_dagster/assets/methods.py", "trees=172", "trees=10"),
        ("ufz_core/cover/graph.py", "_PIVOTS = 64", "_PIVOTS = 65"),
        ("ufz_core/tables.py", "tunnel=BOOL", "tunnel=INT"),
        ("ufz_core/activities/languages/german.toml", "-schule", "-schul"),
    ]:
        text = (tmp_path / file).read_text(encoding="utf-8")
        assert old in text
        (tmp_path / file).write_text(text.replace(old, new), encoding="utf-8")
    changed = {name for name, version in code_versions(tmp_path).items() if version != before[name]}
    assert {"multi_pattern_predictions", "cover_nodes", "roads", "parcel_pois"} <= changed
    assert not {"tfidf_predictions", "multi_pattern_clusters", "folds", "bikes"} & changed
