import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings
from pages import Site
from playwright.sync_api import sync_playwright

from ufz_core.synthetic import generate_city
from ufz_dagster.cli import main
from ufz_dagster.runner import run_cities
from ufz_dagster.warehouse import Warehouse

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real():
    if not os.environ.get("UFZ_REAL_DATA"):
        pytest.skip("UFZ_REAL_DATA does not name the folder of real cities")
    return Path(os.environ["UFZ_REAL_DATA"])


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder with its own cities, warehouse and Dagster instance."""
    _move_in(tmp_path, monkeypatch)
    return tmp_path


@pytest.fixture
def ufz(home):
    """The command line. It must succeed unless told that it fails, and never with a traceback."""

    def invoke(*arguments, fails=False, **options):
        result = CliRunner().invoke(main, map(str, arguments), catch_exceptions=False, **options)
        assert bool(result.exit_code) == fails, result.output
        assert "Traceback" not in result.output
        return result.output if fails else result.stdout

    return invoke


@pytest.fixture(scope="session")
def _built_once(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    with FileLock(folder.with_suffix(".lock")), pytest.MonkeyPatch.context() as patch:
        if not folder.exists():
            generate_city(folder / "cities" / "town", side=12, pois_per_block=12)
        _move_in(folder, patch)
        (outcome,) = run_cities(["town"])
    assert not outcome.errors, outcome.errors
    return folder


@pytest.fixture
def town(home, _built_once):
    """The folder of a small generated city that is up to date."""
    skipped = shutil.ignore_patterns(".draft-*", ".locks")
    shutil.copytree(_built_once, home, ignore=skipped, dirs_exist_ok=True)
    return home / "cities" / "town"


@pytest.fixture
def warehouse(home):
    return Warehouse(home / "warehouse")


@pytest.fixture
def page():
    """A page in headless Chromium that reaches nothing but files and this machine."""
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH, and CHROMIUM does not name it")
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        yield browser.new_page(viewport={"width": 1400, "height": 850})
        browser.close()


@pytest.fixture
def site(_built_once, tmp_path, page):
    """The town's pages, which must raise no error and make no request."""
    site = Site(Warehouse(_built_once / "warehouse"), tmp_path, page.context.browser)
    yield site
    assert site.faults == []


def _move_in(folder, patch):
    patch.setenv("UFZ_CITIES", str(folder / "cities"))
    patch.setenv("UFZ_WAREHOUSE", str(folder / "warehouse"))
    patch.setenv("DAGSTER_HOME", "")
    patch.setenv("UFZ_BROKER", "")
