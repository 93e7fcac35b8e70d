"""Steps as Dagster assets."""

import inspect
import warnings
from typing import Any

import dagster as dg
from dagster._core.definitions.data_version import DATA_VERSION_TAG

from ufz_core.city import City, load_city
from ufz_core.errors import UfzError
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import STUDY, Step
from ufz_dagster.orchestration.previews import metadata_of
from ufz_dagster.orchestration.resources import CITIES, Folders, as_failure
from ufz_dagster.orchestration.runs import OWN_TAG, PLANNED_TAG, selected_steps
from ufz_dagster.planner import plan, targets
from ufz_dagster.progress import STEP_LOG
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import PAGES, REPORT, Stored

_TO_ZONES, _TO_MAP = targets(["zones"]), targets([REPORT])
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")


def as_asset(step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        code_version=step.code_version,
        # Loaded below: as inputs, each would cost Dagster more than most steps take.
        deps=list(step.parents.values()),
        op_tags={"dagster/priority": _priority(step)},
        partitions_def=CITIES,
        output_required=step.group != STUDY,
        check_specs=[
            dg.AssetCheckSpec(
                check.__name__,
                asset=step.name,
                description=inspect.getdoc(check),
                blocking=check in step.checks,
                partitions_def=CITIES,
            )
            for check in (*step.checks, *step.cautions)
        ],
    )
    def asset(context: dg.AssetExecutionContext, folders: Folders) -> Any:
        if step.group == STUDY and not _asks_for_studies(context.run):
            context.log.info("Skipped. To run a study, use the job `study` or select it by itself.")
            return
        STEP_LOG.info(step.name)
        with as_failure():
            city = load_city(folders.cities_path / context.partition_key)
            warehouse = Warehouse(folders.warehouse_path)
            if PLANNED_TAG not in context.run.tags:
                _build_above(step, city, warehouse, context)
            stored, verdicts = _build(step, city, warehouse)
        # A table that fails a check is never stored, so it can never count as fresh.
        if not (failure := step.failure(verdicts)):
            version = dg.DataVersion(stored.stamp.fingerprint)
            yield dg.Output(stored, metadata=metadata_of(step.name, stored), data_version=version)
        for check in (*step.checks, *step.cautions):
            if verdict := verdicts[check.__name__]:
                context.log.warning(verdict)
            yield dg.AssetCheckResult(
                check_name=check.__name__,
                passed=not verdict,
                description=verdict,
                severity=dg.AssetCheckSeverity("ERROR" if check in step.checks else "WARN"),
            )
        if failure:
            raise dg.Failure(failure, allow_retries=False)

    return asset


def _build(step: Step, city: City, warehouse: Warehouse) -> tuple[Stored, dict[str, str | None]]:
    parents = {name: warehouse.load(name, city.name) for name in step.parents.values()}
    stored = step.run(city, parents, warehouse)
    return stored, step.check(stored.content, city, parents, warehouse)


def _build_above(
    step: Step, city: City, warehouse: Warehouse, context: dg.AssetExecutionContext
) -> None:
    """A selection in the graph may leave out what it needs, so that is built first."""
    with warehouse.lock(f"{city.name}.above"):  # on a cluster, steps go side by side
        for name in plan(city, warehouse, targets([step.name])):
            if name == step.name:
                continue
            stored, verdicts = _build(STEPS[name], city, warehouse)
            if failure := STEPS[name].failure(verdicts):
                raise UfzError(f"{name}: {failure}")
            warehouse.write(name, city.name, stored)
            context.log_event(
                dg.AssetMaterialization(
                    name,
                    partition=city.name,
                    metadata=metadata_of(name, stored),
                    tags={DATA_VERSION_TAG: stored.stamp.fingerprint},
                )
            )


def _asks_for_studies(run: dg.DagsterRun) -> bool:
    """Whether studies are what a run is for, as against being below something else."""
    selected = selected_steps(run) - set(PAGES)
    studies = [name for name in selected if STEPS[name].group == STUDY]
    return run.tags.get(OWN_TAG) == "study" or bool(studies and selected <= set(targets(studies)))


def _priority(step: Step) -> int:
    """Zones first, then the map's page, and studies late. What shows them comes after them."""
    if step.optional:
        return -2
    if step.name in _TO_MAP:
        return 2 if step.name in _TO_ZONES else 1
    return -1 if step.group == STUDY else 0
