"""What an asset is: a function of its parents' tables and of the settings that it declares."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pandas import DataFrame, Series

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.tables import Noted
from ufz_dagster.engine.code import code_hash
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.archive import History
from ufz_dagster.warehouse.fingerprints import fingerprint
from ufz_dagster.warehouse.store import PAGES, Stamp, Stored

Check = Callable[..., str | None]
Reader = Callable[[Any, dict[str, Any]], Any]  # from a table and its notes to an argument
EMPTY_BECAUSE = "empty_because"
STUDY = "study"
CONTEXT = ("city", "notes", "history", "source_cities")  # parameters that are no tables


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    group: str
    compute: Callable[..., Any]
    parents: Mapping[str, str]  # table by parameter
    readers: Mapping[str, Reader]  # by parameter
    optional: Sequence[str]
    needs: Sequence[str]
    settings: Sequence[str]
    learns_from: Sequence[str]
    checks: Sequence[Check]
    version: int
    is_builtin: bool  # a user's table has no declared columns

    @cached_property
    def code_version(self) -> str:
        """A hash of the step's code, options and columns, and of the files packaged with it."""
        columns = [f"{name} {kind}" for name, kind in tables.columns_of(self.name).items()]
        return fingerprint([self.version, code_hash(self.compute), columns])

    def fingerprint(self, city: City, parents: Mapping[str, str], warehouse: Warehouse) -> str:
        """A hash of all that the result depends on, given the parents' own."""
        own = {name: getattr(city, name) for name in self.settings}
        marks = [parents[name] for name in self.parents.values()]
        marks += self._optional(city, parents, warehouse).values()
        borrowed = [
            warehouse.stamp(t, other) for other in city.learn_from for t in self.learns_from
        ]
        marks += [stamp.fingerprint if stamp else "missing" for stamp in borrowed]
        return fingerprint([self.name, self.code_version, own, marks])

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
            result = Noted(self._empty(), {EMPTY_BECAUSE: str(reason)})
        content, notes = result if isinstance(result, Noted) else (result, {})
        if self.name not in PAGES:
            content = (tables.conform if self.is_builtin else tables.storable)(content, self.name)
        return Stored(content, Stamp(mark, ancestors, notes))

    def check(
        self, table: Any, city: City, parents: Mapping[str, Stored], warehouse: Warehouse
    ) -> dict[str, str | None]:
        """Why the table that `run` gave fails each check, or None where it passes."""
        arguments = self._arguments(city, parents, warehouse) if self.checks else {}
        arguments["table"] = table
        return {check.__name__: _call(check, arguments) for check in self.checks}

    def _empty(self) -> DataFrame:
        return (
            tables.empty(self.name)
            if self.is_builtin
            else DataFrame({"parcel_id": Series(dtype="str")})
        )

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
        given = {parameter: parents[name].content for parameter, name in self.parents.items()}
        for parameter, read in self.readers.items():
            given[parameter] = read(given[parameter], parents[self.parents[parameter]].stamp.notes)
        return given | {
            "city": _DeclaredSettings(self, city),
            "notes": {name: parent.stamp.notes for name, parent in parents.items()},
            "history": History(warehouse, city),
            "source_cities": (
                {name: warehouse.load(name, other) for name in self.learns_from}
                for other in city.learn_from
            ),
        }


@dataclass(frozen=True)
class _DeclaredSettings:
    """Only what is declared can be read, so no setting can escape the fingerprint."""

    _step: Step
    _city: City

    def __getattr__(self, name: str) -> Any:
        if name not in self._step.settings:
            raise AttributeError(
                f"{self._step.name} reads the setting {name!r} without declaring it. "
                f"Add {name!r} to its settings=[...]."
            )
        return getattr(self._city, name)


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    wanted = inspect.signature(function).parameters
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in wanted.values())
    names = [name for name in arguments if name in wanted or (takes_any and name not in CONTEXT)]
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
