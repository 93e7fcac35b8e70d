"""What an asset is: a function of its parents' tables and of the settings that it declares."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from filelock import Timeout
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
_SOURCE_CITY_S = 600  # bounded, since two cities may learn from each other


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
    cautions: Sequence[Check]
    version: int
    is_builtin: bool  # a user's table has no declared columns

    @cached_property
    def code_version(self) -> str:
        """A hash of the step's code, options and columns, and of the files packaged with it."""
        columns = [f"{name} {kind}" for name, kind in tables.columns_of(self.name).items()]
        return fingerprint([self.version, code_hash(self.compute), columns])

    def fingerprint(self, city: City, parents: Mapping[str, str], warehouse: Warehouse) -> str:
        """A hash of all that the result depends on, given the parents' own."""
        borrowed = [
            warehouse.stamp(t, other) for other in city.learn_from for t in self.learns_from
        ]
        return self._fingerprint(city, parents, warehouse, self._sources(city), borrowed)

    def run(self, city: City, parents: Mapping[str, Stored], warehouse: Warehouse) -> Stored:
        ancestors, sources = _ancestors(city.name, parents), self._sources(city)
        lent = [_borrow(self.learns_from, other, warehouse) for other in city.learn_from]
        borrowed = [stored.stamp for loan in lent for stored in loan.values()]
        mark = self._fingerprint(city, ancestors, warehouse, sources, borrowed)
        try:
            for parent in (self.parents[parameter] for parameter in self.needs):
                if parents[parent].content.empty:
                    raise NoData(
                        parents[parent].stamp.notes.get(EMPTY_BECAUSE, f"{parent} is empty")
                    )
            arguments = self._arguments(city, parents, warehouse) | {"source_cities": lent}
            for name in self._optional(city, ancestors, warehouse):
                arguments[name] = warehouse.read(name, city.name)
            result = _call(self.compute, arguments)
        except NoData as reason:
            result = Noted(self._empty(), {EMPTY_BECAUSE: str(reason)})
        if self._sources(city) != sources:
            raise UfzError(f"A file changed while it was read. Run `ufz run {city.name}` again.")
        content, notes = result if isinstance(result, Noted) else (result, {})
        if self.name not in PAGES:
            content = (tables.conform if self.is_builtin else tables.storable)(content, self.name)
        return Stored(content, Stamp(mark, ancestors, notes))

    def check(
        self, table: Any, city: City, parents: Mapping[str, Stored], warehouse: Warehouse
    ) -> dict[str, str | None]:
        """Why the table that `run` gave fails each check, or None where it passes."""
        checks = [*self.checks, *self.cautions]
        arguments = self._arguments(city, parents, warehouse) if checks else {}
        arguments["table"] = table
        return {check.__name__: _call(check, arguments) for check in checks}

    def failure(self, verdicts: Mapping[str, str | None]) -> str:
        """Why the table must not be stored, if so."""
        return " ".join(filter(None, (verdicts[check.__name__] for check in self.checks)))

    def _sources(self, city: City) -> str:
        """A hash of the step's own settings, and of the files that they name."""
        return fingerprint({name: getattr(city, name) for name in self.settings})

    def _fingerprint(
        self,
        city: City,
        parents: Mapping[str, str],
        warehouse: Warehouse,
        sources: str,
        borrowed: Sequence[Stamp | None],
    ) -> str:
        marks = [parents[name] for name in self.parents.values()]
        marks += self._optional(city, parents, warehouse).values()
        marks += [stamp.fingerprint if stamp else "missing" for stamp in borrowed]
        return fingerprint([self.name, self.code_version, sources, marks])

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


def _borrow(names: Sequence[str], city: str, warehouse: Warehouse) -> dict[str, Stored]:
    """Another city's tables. Where they are not in step, its run may be about to mend that."""

    def read() -> dict[str, Stored]:
        loan = {name: warehouse.load(name, city) for name in names}
        _ancestors(city, loan)
        return loan

    with suppress(UfzError):
        return read()
    with suppress(Timeout), warehouse.lock(city).acquire(_SOURCE_CITY_S):
        return read()
    return read()


def _ancestors(city: str, parents: Mapping[str, Stored]) -> dict[str, str]:
    """The fingerprint of everything upstream. Parents must agree on it, or they do not join."""
    merged: dict[str, str] = {}
    for parent, (_, stamp) in parents.items():
        for name, mark in (stamp.ancestors | {parent: stamp.fingerprint}).items():
            if merged.setdefault(name, mark) != mark:
                raise UfzError(
                    f"The inputs of this step were built from different versions of {name}. "
                    f"Run `ufz run {city}` to bring them into step."
                )
    return merged
