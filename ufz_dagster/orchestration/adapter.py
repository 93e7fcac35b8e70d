"""Steps as Dagster assets."""

import inspect
import logging
import warnings
from typing import Any

import dagster as dg

from ufz_core.city import load_city
from ufz_dagster.engine.steps import STUDY, Step
from ufz_dagster.orchestration.previews import metadata_of
from ufz_dagster.orchestration.resources import CITIES, Folders, as_failure
from ufz_dagster.planner import targets
from ufz_dagster.warehouse import Warehouse

_TO_ZONES = targets(["zones"])
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")


def as_asset(step: Step) -> dg.AssetsDefinition:
    checks = {check.__name__: check for check in step.checks}

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        code_version=step.code_version,
        # Loaded below: as inputs, each would cost Dagster more than most steps take.
        deps=list(step.parents.values()),
        op_tags={"dagster/priority": _priority(step)},
        partitions_def=CITIES,
        check_specs=[
            dg.AssetCheckSpec(
                name,
                asset=step.name,
                description=inspect.getdoc(check),
                blocking=True,
                partitions_def=CITIES,
            )
            for name, check in checks.items()
        ],
    )
    def asset(context: dg.AssetExecutionContext, folders: Folders) -> Any:
        logging.getLogger(__name__).info(step.name)
        with as_failure():
            city = load_city(folders.cities_path / context.partition_key)
            warehouse = Warehouse(folders.warehouse_path)
            parents = {name: warehouse.load(name, city.name) for name in step.parents.values()}
            stored = step.run(city, parents, warehouse)
            verdicts = step.check(stored.content, city, parents, warehouse)
        # A table that fails a check is never stored, so it can never count as fresh.
        if not (failures := list(filter(None, verdicts.values()))):
            version = dg.DataVersion(stored.stamp.fingerprint)
            yield dg.Output(stored, metadata=metadata_of(step.name, stored), data_version=version)
        for name, failure in verdicts.items():
            yield dg.AssetCheckResult(check_name=name, passed=not failure, description=failure)
        if failures:
            raise dg.Failure(" ".join(failures), allow_retries=False)

    return asset


def _priority(step: Step) -> int:
    """Zones first and studies late. What shows the studies comes after them."""
    if step.optional:
        return -2
    return 1 if step.name in _TO_ZONES else -1 if step.group == STUDY else 0
