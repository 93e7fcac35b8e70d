"""A city's state. The command line, the sensors and the UI all tell this one.

Finding it out reads every file and table of the city, so it is kept until one of them changes.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ufz_core.city import City, load_city
from ufz_core.errors import UfzError
from ufz_core.sources.paths import stray_dumps
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import EMPTY_BECAUSE
from ufz_dagster.planner import borrowed_tables, plan, targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.files import Version
from ufz_dagster.warehouse.fingerprints import glimpse


@dataclass(frozen=True)
class Survey:
    name: str
    city: City | None = None  # None where it has a fault
    stale: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    dump: str | None = None  # the one that the stored POIs are from
    state: str = ""  # a hash of the code and the files that all this follows from
    fault: str | None = None


def survey(folder: Path, warehouse: Warehouse, *, afresh: bool = False) -> Survey:
    """A survey made `afresh` passes over what the last one found."""
    try:
        city = load_city(folder)
        state, file = _state(city, warehouse), warehouse.survey_file(city.name)
        with suppress(OSError, ValueError, LookupError, TypeError):
            if not afresh:
                return _told(city, state, *json.loads(file.read_bytes())[state])
        pois = warehouse.stamp("pois", city.name)
        stale, dump = plan(city, warehouse, targets()), pois.notes.get("dump") if pois else None
        found = stale, _held_back(city, warehouse), dump
        with suppress(OSError):  # a warehouse that is read-only, or not there yet
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps({state: found}))
        return _told(city, state, *found)
    except (UfzError, OSError) as error:
        return Survey(folder.name, fault=str(error))


def dumps_left_out(city: City, warehouse: Warehouse) -> list[str]:
    """Why some dumps are not in the history."""
    return _misnamed(city) + _held_back(city, warehouse)


def _told(
    city: City, state: str, stale: list[str], held_back: list[str], dump: str | None
) -> Survey:
    return Survey(city.name, city, stale, _misnamed(city) + held_back, dump, state)


def _state(city: City, warehouse: Warehouse) -> str:
    settings = sorted({name for step in STEPS.values() for name in step.settings})
    files = [warehouse.path(name, city.name) for name in STEPS]
    files += [warehouse.path(t, other) for other in city.learn_from for t in borrowed_tables(STEPS)]
    versions = []
    for file in [*files, *sorted(warehouse.history(city.name).glob("*/*.parquet"))]:
        with suppress(FileNotFoundError):
            versions.append(Version.of(file)[1:])
    code = [[name, step.code_version, *step.parents.values()] for name, step in STEPS.items()]
    return glimpse([code, {name: getattr(city, name) for name in settings}, versions])


def _misnamed(city: City) -> list[str]:
    if not city.pois:
        return []
    advice = f"is left out. To make it a dump, name it like {city.pois.path}."
    return [f"{file} {advice}" for file in stray_dumps(city.pois.path)]


def _held_back(city: City, warehouse: Warehouse) -> list[str]:
    if (stamp := warehouse.stamp("dumps", city.name)) and EMPTY_BECAUSE not in stamp.notes:
        return list(warehouse.read("dumps", city.name).held_back.dropna())
    return []
