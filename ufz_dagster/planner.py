"""The refresh planner: which of a city's assets are stale, and what stands in a run's way."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ufz_core.city import City, load_city
from ufz_core.errors import UfzError
from ufz_core.sources.paths import stray_dumps
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import EMPTY_BECAUSE, STUDY
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.archive import History


@dataclass(frozen=True)
class Survey:
    """A city's state. The command line, the sensors and the UI all tell this one."""

    name: str
    city: City | None = None  # None where it has a fault
    stale: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    fault: str | None = None


def survey(folder: Path, warehouse: Warehouse) -> Survey:
    try:
        city = load_city(folder)
        stale = plan(city, warehouse, targets())
        return Survey(city.name, city, stale, dumps_left_out(city, warehouse))
    except (UfzError, OSError) as error:
        return Survey(folder.name, fault=str(error))


def plan(city: City, warehouse: Warehouse, names: list[str], *, force: bool = False) -> list[str]:
    """Those of `names` that a run has to build."""
    if "dumps" in names:
        History(warehouse, city).require_whole(forget_missing=force)
    stale = stale_assets(city, warehouse, names)
    return names if force else stale


def dumps_left_out(city: City, warehouse: Warehouse) -> list[str]:
    """Why some dumps are not in the history."""
    reasons = []
    if city.pois:
        advice = f"is left out. To make it a dump, name it like {city.pois.path}."
        reasons += [f"{file} {advice}" for file in stray_dumps(city.pois.path)]
    if (stamp := warehouse.stamp("dumps", city.name)) and EMPTY_BECAUSE not in stamp.notes:
        reasons += list(warehouse.read("dumps", city.name).held_back.dropna())
    return reasons


def targets(select: Iterable[str] = (), *, study: bool = False) -> list[str]:
    """The selected assets (by default all but the studies) and all that they are built from."""
    wanted = set(select) or {name for name, step in STEPS.items() if study or step.group != STUDY}
    for name in wanted - set(STEPS):
        nearest = difflib.get_close_matches(name, STEPS, n=1, cutoff=0)[0]
        raise UfzError(f"There is no asset {name!r}. Did you mean {nearest!r}?")
    for name in reversed(STEPS):
        if name in wanted:
            wanted.update(STEPS[name].parents.values())
    return [name for name in STEPS if name in wanted]


def borrowed_tables(names: list[str]) -> list[str]:
    """The tables that these assets read from the cities under `learn_from`."""
    return [table for name in names for table in STEPS[name].learns_from]


def expected_fingerprints(city: City, warehouse: Warehouse, names: list[str]) -> dict[str, str]:
    expected: dict[str, str] = {}
    for name in names:
        expected[name] = STEPS[name].fingerprint(city, expected, warehouse)
    return expected


def stale_assets(city: City, warehouse: Warehouse, names: list[str]) -> list[str]:
    """Those of `names`, as `targets` gives them, that differ from what a run would store now."""
    stamps = {name: warehouse.stamp(name, city.name) for name in names}
    return [
        name
        for name, expected in expected_fingerprints(city, warehouse, names).items()
        if (stamp := stamps[name]) is None or stamp.fingerprint != expected
    ]
