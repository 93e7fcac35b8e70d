"""Cities and a warehouse for timed runs, under UFZ_SCRATCH or in a temporary folder."""

import os
import re
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path

from benchmarks.cities import folder_of
from benchmarks.timing import Cost, ufz
from ufz_dagster.warehouse import Warehouse

FOLDER = Path(os.environ.get("UFZ_SCRATCH") or tempfile.mkdtemp(prefix="ufz-speed-"))
CITIES, WAREHOUSE = FOLDER / "cities", Warehouse(FOLDER / "warehouse")
SF = "san_francisco"
os.environ.update(UFZ_CITIES=str(CITIES), UFZ_WAREHOUSE=str(WAREHOUSE.root))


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
    if seconds and len(seconds) == len(steps):  # as it is for one city
        print("  " + ", ".join(f"{name} {s:.1f}" for name, s in seconds.items()), flush=True)
    return spent


def cold(city: str, *options: str) -> Cost:
    WAREHOUSE.remove(city)
    return ufz("run", city, *options)


def copied(name: str, city: str | None = None) -> Path:
    """A real city's folder, as that of `city`."""
    return shutil.copytree(
        folder_of(name), CITIES / (city or name), copy_function=shutil.copyfile, dirs_exist_ok=True
    )
