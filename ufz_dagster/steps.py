"""What an asset is: a function of its parents' tables and of the settings that it declares."""

import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.tables import Noted
from ufz_dagster.fingerprints import fingerprint
from ufz_dagster.warehouse import REPORT, Stamp, Stored

Check = Callable[[Any], str | None]
F = TypeVar("F", bound=Callable[..., Any])
EMPTY_BECAUSE = "empty_because"
STUDY = "study"


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    group: str
    compute: Callable[..., Any]
    parents: Mapping[str, str]  # table by parameter
    needs: Sequence[str]
    settings: Sequence[str]
    checks: Sequence[Check]
    version: int

    def fingerprint(self, city: City, parents: Mapping[str, str]) -> str:
        """A hash of all that the result depends on, given the parents' own."""
        own = {name: getattr(city, name) for name in self.settings}
        return fingerprint(
            [self.name, self.version, own, [parents[p] for p in self.parents.values()]]
        )

    def run(self, city: City, parents: Mapping[str, Stored]) -> Stored:
        logging.getLogger(__name__).info(self.name)
        ancestors = _ancestors(city, parents)
        mark = self.fingerprint(city, ancestors)
        try:
            result = self.compute(**self._arguments(city, parents))
        except NoData as reason:
            result = Noted(tables.empty(self.name), {EMPTY_BECAUSE: str(reason)})
        content, notes = result if isinstance(result, Noted) else (result, {})
        if self.name != REPORT:
            content = tables.conform(content, self.name)
        return Stored(content, Stamp(mark, ancestors, notes))

    def _arguments(self, city: City, parents: Mapping[str, Stored]) -> dict[str, Any]:
        for parent in (self.parents[parameter] for parameter in self.needs):
            if parents[parent].content.empty:
                raise NoData(parents[parent].stamp.notes.get(EMPTY_BECAUSE, f"{parent} is empty"))
        context = {
            # Only what is declared can be read, so no setting can escape the fingerprint.
            "city": SimpleNamespace(**{name: getattr(city, name) for name in self.settings}),
            "notes": {name: parent.stamp.notes for name, parent in parents.items()},
        }
        wanted = inspect.signature(self.compute).parameters
        arguments = {parameter: parents[name].content for parameter, name in self.parents.items()}
        return arguments | {name: value for name, value in context.items() if name in wanted}


STEPS: dict[str, Step] = {}  # parents before children


def city_asset(
    *,
    group: str,
    name: str | None = None,
    description: str | None = None,
    parents: Mapping[str, str] | None = None,
    needs: Sequence[str] = (),
    settings: Sequence[str] = (),
    checks: Sequence[Check] = (),
    version: int = 1,
) -> Callable[[F], F]:
    """Declare a function as an asset, partitioned by city.

    Each parameter takes the table of its name, or the one that `parents` gives it; `city` takes
    the declared `settings`, and `notes` the parents' notes. Where a table in `needs` is empty, so
    is the result. Raise `version` whenever the same inputs come to give another result.
    """

    def declare(compute: F) -> F:
        parameters = inspect.signature(compute).parameters.values()
        own = [
            p.name
            for p in parameters
            if p.kind != p.VAR_KEYWORD and p.name not in ("city", "notes")
        ]
        step = Step(
            name=name or compute.__name__,
            description=description or inspect.getdoc(compute) or "",
            group=group,
            compute=compute,
            parents={parameter: parameter for parameter in own} | dict(parents or {}),
            needs=needs,
            settings=settings,
            checks=checks,
            version=version,
        )
        STEPS[step.name] = step
        return compute

    return declare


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
