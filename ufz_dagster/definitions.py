"""The code location that Dagster loads."""

import dagster as dg

from ufz_dagster.adapter import as_asset, warehouse_io_manager
from ufz_dagster.assets import STEPS
from ufz_dagster.automation import changed_cities, nightly, refresh, study
from ufz_dagster.folders import broker_url

# A process for each step would spend longer on imports than on work.
executor = dg.in_process_executor
if broker_url():
    from ufz_dagster.cluster import celery as executor

defs = dg.Definitions(
    assets=[as_asset(step) for step in STEPS.values()],
    jobs=[refresh, study],
    sensors=[changed_cities],
    schedules=[nightly],
    resources={"io_manager": warehouse_io_manager},
    executor=executor,
)


def everything() -> dg.JobDefinition:
    """The job from which the command line selects. Celery's workers find it by this name."""
    return defs.resolve_implicit_global_asset_job_def()
