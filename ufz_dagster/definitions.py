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


# Dagster, and Celery's workers, find the command line's job by the name of a function.
def refresh_job() -> dg.JobDefinition:
    return defs.resolve_job_def(refresh.name)


def study_job() -> dg.JobDefinition:
    return defs.resolve_job_def(study.name)
