"""The refresh planner: which of a city's assets are stale, and what a run has to build."""

import difflib
from collections.abc import Iterable

from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import STUDY
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.archive import History


def plan(city: City, warehouse: Warehouse, names: list[str], *, force: bool = False) -> list[str]:
    """Those of `names` that a run has to build."""
    if "dumps" in names:
        History(warehouse, city).require_whole(forget_missing=force)
    stale = stale_assets(city, warehouse, names)
    return names if force else stale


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


def borrowed_tables(names: Iterable[str]) -> list[str]:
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
