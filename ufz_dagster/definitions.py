"""The code location that Dagster loads."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from ufz_dagster.assets import STEPS
from ufz_dagster.engine.plugins import import_plugins
from ufz_dagster.folders import broker_url
from ufz_dagster.orchestration.adapter import as_asset
from ufz_dagster.orchestration.automation import (
    changed_cities,
    city_states,
    nightly,
    refresh,
    study,
)
from ufz_dagster.orchestration.resources import Folders, warehouse_io_manager


def build_defs(assets: Iterable[Any] = (), *, folders: Folders | None = None) -> dg.Definitions:
    """ufz's assets, jobs and automation, with further Dagster `assets` of your own."""
    # A process for each step would spend longer on imports than on work.
    executor = dg.in_process_executor
    if broker_url():
        from ufz_dagster.cluster import celery as executor

    return dg.Definitions(
        assets=[*map(as_asset, STEPS.values()), *assets],
        jobs=[refresh, study],
        sensors=[changed_cities, city_states],
        schedules=[nightly],
        resources={"io_manager": warehouse_io_manager, "folders": folders or Folders()},
        executor=executor,
    )


defs = build_defs(dg.load_assets_from_modules(import_plugins()))


# Dagster, and Celery's workers, find the command line's job by the name of a function.
def refresh_job() -> dg.JobDefinition:
    return defs.resolve_job_def(refresh.name)


def study_job() -> dg.JobDefinition:
    return defs.resolve_job_def(study.name)
