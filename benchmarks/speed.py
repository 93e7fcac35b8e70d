"""The whole product, with peak memory, at several sizes and beside its peers."""

import os
import re
import shutil
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import pandas as pd

from benchmarks import drawing, papers
from benchmarks.timing import Cost, cost, peer, real_city, run_parts, timed, ufz
from ufz_core.features.places import poi_features
from ufz_core.features.survey import Survey
from ufz_core.parcels.delineate import delineate
from ufz_core.settings import ParcelSettings
from ufz_core.synthetic import generate_city
from ufz_dagster.cli.starter import add_demo_cities
from ufz_dagster.warehouse import Warehouse

FOLDER = Path(os.environ.get("UFZ_SCRATCH") or tempfile.mkdtemp(prefix="ufz-speed-"))
WAREHOUSE = Warehouse(FOLDER / "warehouse")
SF = "san_francisco"


def show(work: str, spent: Cost, beside: Cost | None = None) -> Cost:
    ratio = (
        f", beside {beside.seconds:.2f} s: {spent.seconds / beside.seconds:.2f} of its time"
        if beside
        else ""
    )
    print(f"{work}: {spent.seconds:.2f} s, {spent.peak_gb:.2f} GB{ratio}", flush=True)
    steps = [
        (at, found[1]) for at, line in spent.lines if (found := re.search(r"/\d+\] (\w+)$", line))
    ]
    seconds = {name: end - at for (at, name), (end, _) in pairwise([*steps, (spent.seconds, "")])}
    if seconds:
        print("  " + ", ".join(f"{name} {s:.1f}" for name, s in seconds.items()), flush=True)
    return spent


def cold(city: str, *options: str) -> Cost:
    WAREHOUSE.remove(city)
    return ufz("run", city, *options)


def commands(city: str) -> None:
    def best(*command: str) -> Cost:
        return min((ufz if command[0] != sys.executable else cost)(*command) for _ in range(3))

    dagster, duckdb = (
        best(sys.executable, "-c", f"import {name}") for name in ("dagster", "duckdb")
    )
    show("nothing changed, beside import dagster", best("run", city), dagster)
    show("--help, beside import duckdb", best("--help"), duckdb)
    show("sql, beside import duckdb", best("sql", "SELECT count(*) FROM zones"), duckdb)
    for command in ("check", "status"):
        show(command, ufz(command, city))
    with tempfile.TemporaryDirectory() as out:
        for command, file in [("export", "a.gpkg"), ("export", "a.png"), ("suggest", "a.csv")]:
            show(f"{command} {file}", ufz(command, city, Path(out, file)))


def copied(name: str) -> Path:
    return shutil.copytree(
        real_city(name), FOLDER / "cities" / name, copy_function=shutil.copyfile, dirs_exist_ok=True
    )


def tiny() -> None:
    generate_city(FOLDER / "cities" / "tiny", side=12)
    show("raw files to the map", cold("tiny", "--select", "report"))
    show("the rest of the default run", ufz("run", "tiny"))
    commands("tiny")


def helsinki() -> None:
    add_demo_cities(FOLDER / "cities")
    dagster = min(cost(sys.executable, "-c", "import dagster") for _ in range(3))
    show("to the map, beside import dagster", cold("helsinki", "--select", "report"), dagster)
    show("the default run, beside import dagster", cold("helsinki"), dagster)


def san_francisco() -> None:
    folder, (theirs, their_parcels) = copied(SF), peer("raw_to_zones")
    first = show("raw files to the map, beside the peers", cold(SF, "--select", "report"), theirs)
    pd.read_parquet(folder / "pois.parquet")[50:].to_parquet(folder / "pois.parquet")
    show("a new dump to the map, beside the cold run", ufz("run", SF, "--select", "report"), first)
    show("the rest of the default run", ufz("run", SF))
    commands(SF)

    layers = [WAREHOUSE.read(name, SF) for name in ("roads", "boundary", "land_cover")]
    ours, _ = timed(lambda: delineate(*layers, settings=ParcelSettings()), repeats=3)
    for name, found in {
        "geopandas": peer("buffered")[1],
        "neatnet and momepy": their_parcels,
    }.items():
        print(
            f"roads to parcels: {ours:.2f} s, {name} {found['seconds']:.1f} s, "
            f"{found['seconds'] / ours:.1f}×"
        )
    drawing.measure(WAREHOUSE.path("report", SF))


def pois_and_roads() -> None:
    copied(SF)
    settings = copied(city := f"{SF}_blocks") / "city.toml"
    settings.write_text(re.sub(r"\[(bikes|land_cover)\][^\[]*", "", settings.read_text()))
    theirs, found = peer("blocks_to_zones")
    show(
        f"to the map, beside the peers (kappa {found['kappa']:.2f})",
        cold(city, "--select", "report"),
        theirs,
    )
    parcels, plots, pois = (WAREHOUSE.read(n, city) for n in ("parcels", "plots", "parcel_pois"))
    ours, _ = timed(lambda: poi_features(s := Survey(parcels, plots), s.local(pois)), repeats=3)
    print(
        f"POI features: {ours:.2f} s, srai {found['seconds']:.1f} s, {found['seconds'] / ours:.1f}×"
    )


def wuhan() -> None:
    """2,400 parcels and 540,000 POIs."""
    generate_city(FOLDER / "cities" / "wuhan", side=49, block_m=500, pois_per_block=225)
    show("the default run", cold("wuhan"))


def tenfold() -> None:
    """50,000 parcels, 500,000 POIs and 1.6 million buildings, beside a tenth of each."""
    for name, side in {"onefold": 71, "tenfold": 224}.items():
        generate_city(FOLDER / "cities" / name, side=side, buildings_per_block=27)
    ordinary = show("raw files to the map", cold("onefold", "--select", "report"))
    show("ten times the city", cold("tenfold", "--select", "report"), ordinary)


def tenfold_default() -> None:
    """The papers' methods and their page, after `tenfold`."""
    ordinary = show("the rest of the default run", ufz("run", "onefold"))
    show("ten times the city", ufz("run", "tenfold"), ordinary)


if __name__ == "__main__":
    os.environ.update(UFZ_CITIES=str(FOLDER / "cities"), UFZ_WAREHOUSE=str(WAREHOUSE.root))
    parts = tiny, helsinki, san_francisco, pois_and_roads, wuhan, tenfold, tenfold_default
    run_parts(*parts, papers.word2vec, papers.block2vec, papers.rang)
