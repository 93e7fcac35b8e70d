"""What `ufz check` says of a city's files."""

from collections.abc import Iterator
from typing import Any

from pandas import DataFrame

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_core.parcels.delineate import require_city_extent
from ufz_core.sources.glossary import unknown_categories
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import EMPTY_BECAUSE
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import Stamp, Stored

_SAMPLE = 5


def check_sources(city: City, warehouse: Warehouse) -> Iterator[str]:
    """Read every source, store nothing, and tell what was understood. Faults are raised last."""
    read: dict[str, Stored] = {}
    faults = []
    for name, step in STEPS.items():
        wanted = step.group == "layers" or (name == "parcels" and city.parcels.path)
        if not wanted or not set(step.parents.values()) <= set(read):
            continue
        try:
            parents = {parent: read[parent] for parent in step.parents.values()}
            read[name] = step.run(city, parents, warehouse)
            verdicts = step.check(read[name].content, city, parents, warehouse)
            faults += [f"{name}: {failure}" for failure in verdicts.values() if failure]
            yield from _account(name, read[name])
            if name == "categories" and not city.has_labels:
                faults += filter(None, [unknown_categories(read[name].content)])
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
    elif name == "categories":
        rows = stored.content
        known = rows.pois[rows.known].sum() / rows.pois.sum()
        yield f"categories: {len(rows):,}, understood for {known:.0%} of the POIs"
        for title, shown in {"known": rows[rows.known], "unknown": rows[~rows.known]}.items():
            if pairs := [f"{r.category} → {r.activity}" for r in shown.head(_SAMPLE).itertuples()]:
                yield f"  {title:9}{', '.join(pairs)}"
    else:
        yield f"{name}: kept {notes['rows_kept']:,} of {notes['rows_read']:,} rows"
        yield f"  files    {notes['files']}"
        if notes["columns"]:
            yield "  columns  " + ", ".join(f"{role} = {c}" for role, c in notes["columns"].items())
        yield f"  crs      {notes['crs']}"
        if notes["encoding"]:
            yield f"  encoding {notes['encoding']}, which reads as: {_sample(stored.content)}"
        yield from (f"  gap      {gap}" for gap in notes["gaps"][:_SAMPLE])
        if len(notes["gaps"]) > _SAMPLE:
            yield f"  gap      and {len(notes['gaps']) - _SAMPLE:,} more"
        yield from (f"  dropped  {n:,}: {reason}" for reason, n in notes["rows_dropped"].items())
        yield from (f"  note     {remark}" for remark in notes["remarks"])


def _sample(table: DataFrame) -> str:
    """Some of a layer's text. What is not ASCII comes first, since that shows a wrong encoding."""
    texts = table.head(10_000).select_dtypes("str").drop(columns="source_id", errors="ignore")
    distinct = texts.stack().dropna().unique()
    return ", ".join(sorted(distinct, key=str.isascii)[:_SAMPLE])
