"""What an asset is: a function of its parents' tables and of the settings that it declares."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.tables import Noted
from ufz_dagster.fingerprints import fingerprint
from ufz_dagster.history import History
from ufz_dagster.warehouse import REPORT, Stamp, Stored, Warehouse

Check = Callable[..., str | None]
F = TypeVar("F", bound=Callable[..., Any])
EMPTY_BECAUSE = "empty_because"
STUDY = "study"
_CONTEXT = ("city", "notes", "stamps", "history", "teachers")  # parameters that are no tables


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    group: str
    compute: Callable[..., Any]
    parents: Mapping[str, str]  # table by parameter
    optional: Sequence[str]
    needs: Sequence[str]
    settings: Sequence[str]
    learns_from: Sequence[str]
    checks: Sequence[Check]
    version: int

    def fingerprint(self, city: City, parents: Mapping[str, str], warehouse: Warehouse) -> str:
        """A hash of all that the result depends on, given the parents' own."""
        own = {name: getattr(city, name) for name in self.settings}
        marks = [parents[name] for name in self.parents.values()]
        marks += self._optional(city, parents, warehouse).values()
        lessons = [warehouse.stamp(t, other) for other in city.learn_from for t in self.learns_from]
        marks += [stamp.fingerprint if stamp else "missing" for stamp in lessons]
        return fingerprint([self.name, self.version, own, marks])

    def run(self, city: City, parents: Mapping[str, Stored], warehouse: Warehouse) -> Stored:
        ancestors = _ancestors(city, parents)
        mark = self.fingerprint(city, ancestors, warehouse)
        try:
            for parent in (self.parents[parameter] for parameter in self.needs):
                if parents[parent].content.empty:
                    raise NoData(
                        parents[parent].stamp.notes.get(EMPTY_BECAUSE, f"{parent} is empty")
                    )
            arguments = self._arguments(city, parents, warehouse)
            for name in self._optional(city, ancestors, warehouse):
                arguments[name] = warehouse.read(name, city.name)
            result = _call(self.compute, arguments)
        except NoData as reason:
            result = Noted(tables.empty(self.name), {EMPTY_BECAUSE: str(reason)})
        content, notes = result if isinstance(result, Noted) else (result, {})
        if self.name != REPORT:
            content = tables.conform(content, self.name)
        return Stored(content, Stamp(mark, ancestors, notes))

    def complaints(
        self, table: Any, city: City, parents: Mapping[str, Stored], warehouse: Warehouse
    ) -> dict[str, str | None]:
        """What each check has against the table that `run` gave."""
        arguments = self._arguments(city, parents, warehouse) | {"table": table}
        return {check.__name__: _call(check, arguments) for check in self.checks}

    def _optional(
        self, city: City, marks: Mapping[str, str], warehouse: Warehouse
    ) -> dict[str, str]:
        """The fingerprints of the optional tables that are in `marks`, or in step with them."""
        found = {}
        for name in self.optional:
            stamp = warehouse.stamp(name, city.name)
            if name in marks:
                found[name] = marks[name]
            elif stamp and all(marks.get(a, mark) == mark for a, mark in stamp.ancestors.items()):
                found[name] = stamp.fingerprint
        return found

    def _arguments(
        self, city: City, parents: Mapping[str, Stored], warehouse: Warehouse
    ) -> dict[str, Any]:
        return {parameter: parents[name].content for parameter, name in self.parents.items()} | {
            # Only what is declared can be read, so no setting can escape the fingerprint.
            "city": SimpleNamespace(**{name: getattr(city, name) for name in self.settings}),
            "stamps": {name: parent.stamp for name, parent in parents.items()},
            "notes": {name: parent.stamp.notes for name, parent in parents.items()},
            "history": History(warehouse, city),
            "teachers": (
                {name: warehouse.load(name, other) for name in self.learns_from}
                for other in city.learn_from
            ),
        }


STEPS: dict[str, Step] = {}  # parents before children


def city_asset(
    *,
    group: str,
    name: str | None = None,
    description: str | None = None,
    parents: Mapping[str, str] | None = None,
    optional: Sequence[str] = (),
    needs: Sequence[str] = (),
    settings: Sequence[str] = (),
    learns_from: Sequence[str] = (),
    checks: Sequence[Check] = (),
    version: int = 1,
) -> Callable[[F], F]:
    """Declare a function as an asset, partitioned by city.

    Each parameter takes the table of its name, or the one that `parents` gives it. `city` takes
    the declared `settings`, `notes` and `stamps` those of the parents, `history` the city's
    archive, and `teachers` the `learns_from` tables of each city under `learn_from`. A check takes
    the result as `table`, and any of these. Where a table in `needs` is empty, so is the result.
    An `optional` table is given where it exists and is in step, and is never built for this asset.
    Raise `version` whenever the same inputs come to give another result.
    """

    def declare(compute: F) -> F:
        parameters = inspect.signature(compute).parameters.values()
        own = [p.name for p in parameters if p.kind != p.VAR_KEYWORD and p.name not in _CONTEXT]
        step = Step(
            name=name or compute.__name__,
            description=description or inspect.getdoc(compute) or "",
            group=group,
            compute=compute,
            parents={parameter: parameter for parameter in own} | dict(parents or {}),
            optional=optional,
            needs=needs,
            settings=settings,
            learns_from=learns_from,
            checks=checks,
            version=version,
        )
        STEPS[step.name] = step
        return compute

    return declare


def replay(name: str, city: City, warehouse: Warehouse, **replaced: Stored) -> Stored:
    """What an asset would be if some tables upstream were others. Nothing is stored."""

    @cache
    def differs(name: str) -> bool:
        return name in replaced or any(map(differs, STEPS[name].parents.values()))

    @cache
    def table(name: str) -> Stored:
        if name in replaced or not differs(name):
            return replaced.get(name) or warehouse.load(name, city.name)
        step = STEPS[name]
        return step.run(
            city, {parent: table(parent) for parent in step.parents.values()}, warehouse
        )

    return table(name)


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    wanted = inspect.signature(function).parameters
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in wanted.values())
    names = [name for name in arguments if name in wanted or (takes_any and name not in _CONTEXT)]
    return function(**{name: arguments[name] for name in names})


def _ancestors(city: City, parents: Mapping[str, Stored]) -> dict[str, str]:
    """The fingerprint of everything upstream. Parents must agree on it, or they do not join."""
    merged: dict[str, str] = {}
    for parent, (_, stamp) in parents.items():
        for name, mark in (stamp.ancestors | {parent: stamp.fingerprint}).items():
            if merged.setdefault(name, mark) != mark:
                raise UfzError(
                    f"The inputs of this step were built from different versions of {name}. "
                    f"Run `ufz run {city.name}` to bring them into step."
                )
    return merged
