"""Declaring steps, and joining them into a graph."""

import difflib
import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_dagster.engine.steps import CONTEXT, Check, Step
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import Stored

F = TypeVar("F", bound=Callable[..., Any])
Parents = Mapping[str, str]  # table by parameter
PLUGINS = "plugins"  # the group of a user's assets

DECLARED: dict[str, Step] = {}
STEPS: dict[str, Step] = {}  # parents before children, once `assemble` has run
_LATE: dict[str, Callable[[], Parents]] = {}


def city_asset(
    function: Any = None,
    *,
    group: str = PLUGINS,
    name: str | None = None,
    description: str | None = None,
    parents: Parents | Callable[[], Parents] | None = None,
    optional: Sequence[str] = (),
    needs: Sequence[str] = (),
    settings: Sequence[str] = (),
    learns_from: Sequence[str] = (),
    checks: Sequence[Check] = (),
    cautions: Sequence[Check] = (),
    version: int = 1,
) -> Callable[[F], F]:
    """Declare a function as an asset, partitioned by city.

    Each parameter takes the table of its name, or the one that `parents` gives it. Where `parents`
    is a function, it is called once every plugin has been imported. A parameter annotated as
    `Annotated[T, read]` takes `read(table, notes)` instead.

    `city` takes the declared `settings`, `notes` those of the parents, `history` the
    city's archive, and `source_cities` the `learns_from` tables of each city under `learn_from`.
    A check takes the result as `table`, and any of these. A caution is a check that only warns.

    Where a table in `needs` is empty, so is the result. An `optional` table is given where it
    exists and is in step, and is never built for this asset. A change of the function's code makes
    its table stale; raise `version` where something else, such as a library, changes the result.
    """

    def declare(compute: F) -> F:
        signature = inspect.signature(compute).parameters.values()
        own = [p for p in signature if p.kind != p.VAR_KEYWORD and p.name not in CONTEXT]
        step = Step(
            name=name or compute.__name__,
            description=description or inspect.getdoc(compute) or "",
            group=group,
            compute=compute,
            parents={p.name: p.name for p in own}
            | ({} if callable(parents) else dict(parents or {})),
            readers={p.name: m[0] for p in own if (m := getattr(p.annotation, "__metadata__", ()))},
            optional=optional,
            needs=needs,
            settings=settings,
            learns_from=learns_from,
            checks=checks,
            cautions=cautions,
            version=version,
            is_builtin=compute.__module__.startswith("ufz_dagster.") or group == "embeddings",
        )
        _validate(step)
        DECLARED[step.name] = step
        if callable(parents):
            _LATE[step.name] = parents
        return compute

    return declare(function) if function else declare


def assemble() -> None:
    """Fill `STEPS` with all that is declared, in an order that depends on the graph alone."""
    steps = {
        name: replace(step, parents={**step.parents, **_LATE.get(name, dict)()})
        for name, step in sorted(DECLARED.items())
    }
    for step in steps.values():
        read = [*step.parents.values(), *step.optional, *step.learns_from]
        _require_among(read, steps, f"{step.name} reads the table")
        _require_among(step.needs, step.parents, f"{step.name} needs the parameter")
    graph = {name: sorted([*s.parents.values(), *s.optional]) for name, s in steps.items()}
    try:
        STEPS.update({name: steps[name] for name in TopologicalSorter(graph).static_order()})
    except CycleError as error:
        raise UfzError(f"Assets depend on each other: {' → '.join(error.args[1])}.") from None


def users_tables() -> dict[str, str]:
    """What one row is, for each table that a plugin adds."""
    return {name: step.description for name, step in DECLARED.items() if not step.is_builtin}


def replay(name: str, city: City, warehouse: Warehouse, **replaced: Stored) -> Stored:
    """What an asset would be if some tables upstream were others. Nothing is stored."""

    @cache
    def differs(name: str) -> bool:
        return name in replaced or any(map(differs, STEPS[name].parents.values()))

    @cache
    def table(name: str) -> Stored:
        if name in replaced or not differs(name):
            return replaced.get(name) or warehouse.load(name, city.name)
        parents = {parent: table(parent) for parent in STEPS[name].parents.values()}
        return STEPS[name].run(city, parents, warehouse)

    return table(name)


def _validate(step: Step) -> None:
    _require_among(
        step.settings, {*City.model_fields, *dir(City)}, f"{step.name} declares the setting"
    )
    if not re.fullmatch(r"[a-z][a-z0-9_]*", step.name) or step.name in ("history", "reports"):
        raise UfzError(f"{step.name!r} cannot name an asset. Use lower-case letters, digits and _.")
    if step.name in DECLARED:
        raise UfzError(f"There is an asset {step.name!r} already. Give yours another name.")
    if STEPS:
        raise UfzError(
            f"{step.name} is declared after the graph was built. Name its module in UFZ_PLUGINS."
        )


def _require_among(names: Iterable[str], known: Iterable[str], what: str) -> None:
    for name in sorted(set(names) - set(known)):
        hint = "".join(
            f" Did you mean {n!r}?" for n in difflib.get_close_matches(name, list(known), 1)
        )
        raise UfzError(f"{what} {name!r}, which does not exist.{hint}")
