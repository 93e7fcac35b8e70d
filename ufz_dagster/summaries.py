"""What the command line says about a city."""

from collections.abc import Iterator
from typing import Any

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_core.parcels.delineate import require_city_extent
from ufz_dagster.assets import STEPS
from ufz_dagster.runner import Outcome
from ufz_dagster.steps import EMPTY_BECAUSE
from ufz_dagster.warehouse import REPORT, Stamp, Stored, Warehouse


def check_sources(city: City) -> Iterator[str]:
    """Read every source, store nothing, and tell what was understood. Faults are raised last."""
    read: dict[str, Stored] = {}
    faults = []
    for name, step in STEPS.items():
        wanted = step.group == "layers" or (name == "parcels" and city.parcels.path)
        if not wanted or not set(step.parents.values()) <= set(read):
            continue
        try:
            read[name] = step.run(city, {parent: read[parent] for parent in step.parents.values()})
            faults += [f"{name}: {c}" for check in step.checks if (c := check(read[name].content))]
            yield from _account(name, read[name])
        except UfzError as error:
            faults.append(f"{name}: {error}")
            if name != "boundary":  # the other layers can still be read
                read[name] = Stored(tables.empty(name), Stamp(""))
                if name == "roads" and city.outline is None:
                    break
    if faults:
        raise UfzError("\n".join(faults))


def _account(name: str, stored: Stored) -> Iterator[str]:
    notes: dict[str, Any] = stored.stamp.notes
    if name == "boundary":
        box = ", ".join(f"{edge:.3f}" for edge in stored.content.total_bounds)
        yield f"boundary: from the {stored.content.origin[0]}, within {box}"
        try:
            require_city_extent(stored.content)
        except UfzError as error:
            yield f"  note     {error}"
    elif EMPTY_BECAUSE in notes:
        yield f"{name}: none"
    else:
        yield f"{name}: kept {notes['rows_kept']:,} of {notes['rows_read']:,} rows"
        yield f"  files    {notes['files']}"
        if notes["columns"]:
            yield "  columns  " + ", ".join(f"{role} = {c}" for role, c in notes["columns"].items())
        yield f"  crs      {notes['crs']}"
        yield from (f"  dropped  {n:,}: {reason}" for reason, n in notes["rows_dropped"].items())
        yield from (f"  note     {remark}" for remark in notes["remarks"])


def summarise(outcome: Outcome, warehouse: Warehouse, names: list[str]) -> Iterator[str]:
    """A few lines on a run that went well, about those assets that it was to bring up to date."""
    city = outcome.city
    done = f"built {len(outcome.built)} assets in {outcome.seconds:.0f} s"
    yield f"{city}: {done if outcome.built else 'up to date'}"
    if outcome.built and "zones" in names:
        functions = warehouse.read("zones", city).function.value_counts()
        listed = ", ".join(f"{name} {count:,}" for name, count in functions.head(8).items())
        yield f"  {functions.sum():,} parcels: {listed}"
    if outcome.built and "scores" in names:
        scores, stamp = warehouse.load("scores", city)
        if scores.empty:
            yield f"  no scores: {stamp.notes[EMPTY_BECAUSE]}"
        else:
            spatial = scores[scores.split == "spatial"].set_index("method")
            best = spatial.loc[spatial.kappa.idxmax()]
            yield (
                f"  {best.measures}: {best.accuracy:.2f}, kappa {best.kappa:.2f} ({best.name}, "
                f"spatial folds; majority {spatial.accuracy['majority']:.2f}; "
                f"{best.labelled_share:.0%} of parcels labelled)"
            )
    if REPORT in names:
        yield f"  map: {warehouse.path(REPORT, city)}"
