"""How time and memory grow with a city's size, and with the number of cities."""

import shutil
import sys

from benchmarks.scratch import CITIES, SF, WAREHOUSE, cold, copied, show
from benchmarks.timing import Cost, cost, run_parts, ufz
from ufz_core.city import load_city
from ufz_core.synthetic import generate_city
from ufz_dagster.planner import expected_fingerprints, targets
from ufz_dagster.warehouse.store import PAGES, Stamp, Stored

# The sensor's process stays alive, so its later ticks are timed by themselves too.
TICK = """
import time
import dagster as dg
from ufz_dagster.definitions import defs
from ufz_dagster.orchestration.automation import changed_cities
from ufz_dagster.orchestration.instance import open_instance
from ufz_dagster.orchestration.resources import Folders
with open_instance() as instance:
    for _ in range({ticks}):
        started = time.perf_counter()
        context = dg.build_sensor_context(
            definitions=defs, resources=dict(folders=Folders()), instance_ref=instance.get_ref()
        )
        assert changed_cities.evaluate_tick(context).skip_message == "Every city is up to date."
print(time.perf_counter() - started)
"""


def singapore() -> None:
    costs = []
    for city in ("vienna", "singapore"):
        copied(city)
        costs.append(cold(city, "--select", "report"))
        km2 = WAREHOUSE.read("parcels", city).area_m2.sum() / 1e6
        size = f"{len(WAREHOUSE.read('buildings', city)):,} buildings on {km2:.0f} km²"
        show(f"{city}, {size}, to the map", costs[-1], costs[0])


def lots() -> None:
    """San Francisco with its 153,000 lots as parcels."""
    copied(SF)
    with (copied(SF, "lots") / "city.toml").open("a") as settings:
        settings.write('\n[parcels]\npath = "land_use.parquet"\n')
    blocks = show("blocks to zones", cold(SF, "--select", "zones"))
    show("lots to zones", cold("lots", "--select", "zones"), blocks)


def wuhan() -> None:
    """2,400 parcels and 540,000 POIs."""
    generate_city(CITIES / "wuhan", side=49, block_m=500, pois_per_block=225)
    show("the default run", cold("wuhan"))


def tenfold() -> None:
    """50,000 parcels, 500,000 POIs and 1.6 million buildings, beside a tenth of each."""
    for name, side in {"onefold": 71, "tenfold": 224}.items():
        generate_city(CITIES / name, side=side, buildings_per_block=27)
    ordinary = show("raw files to the map", cold("onefold", "--select", "report"))
    show("ten times the city", cold("tenfold", "--select", "report"), ordinary)


def tenfold_default() -> None:
    """The papers' methods and their page, after `tenfold`."""
    ordinary = show("the rest of the default run", ufz("run", "onefold"))
    show("ten times the city", ufz("run", "tenfold"), ordinary)


def forty_cities() -> None:
    _clear()
    for number in range(40):
        generate_city(CITIES / f"town_{number}", side=6, seed=number)
    for options in (["--select", "report"], []):
        shutil.rmtree(WAREHOUSE.root, ignore_errors=True)
        one = ufz("run", "town_0", *options)
        shutil.rmtree(WAREHOUSE.root)
        show(f"40 towns {' '.join(options)}, beside one", ufz("run", "--all", *options), one)


def idle() -> None:
    """200 cities that are up to date, beside one. They are copies, with blank pages."""
    _clear()
    generate_city(CITIES / "town", side=6)
    ufz("run", "town")
    one = _idle_costs()
    for number in range(199):
        city = load_city(shutil.copytree(CITIES / "town", CITIES / f"town_{number}"))
        for table in WAREHOUSE.root.glob("*/city=town"):
            shutil.copytree(table, table.with_name(f"city={city.name}"))
        expected = expected_fingerprints(city, WAREHOUSE, targets())
        for page in PAGES:
            WAREHOUSE.write(page, city.name, Stored("<!doctype html>\n", Stamp(expected[page])))
    show("the first status, which reads every table", ufz("status"), one["status"])
    for name, spent in _idle_costs().items():
        show(name, spent, one[name])


def _idle_costs() -> dict[str, Cost]:
    third = cost(sys.executable, "-c", TICK.format(ticks=3))
    return {
        "status": min(ufz("status") for _ in range(3)),
        "a tick": min(cost(sys.executable, "-c", TICK.format(ticks=1)) for _ in range(3)),
        "a later tick alone": Cost(float(third.lines[-1][1]), third.peak_gb, []),
    }


def _clear() -> None:
    for folder in (CITIES, WAREHOUSE.root):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    run_parts(singapore, lots, wuhan, tenfold, tenfold_default, forty_cities, idle)
