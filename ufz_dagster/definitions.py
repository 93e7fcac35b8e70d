"""The code location that Dagster loads."""

import dagster as dg

from ufz_core.city import city_names
from ufz_dagster.adapter import CITIES, as_asset, warehouse_io_manager
from ufz_dagster.assets import STEPS
from ufz_dagster.folders import cities_folder
from ufz_dagster.planner import targets

refresh = dg.define_asset_job(
    "refresh", targets(), description="From a city's files to its report."
)


@dg.sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def new_cities(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Each new city folder becomes a partition."""
    known = context.instance.get_dynamic_partitions("city")
    new = [name for name in city_names(cities_folder()) if name not in known]
    return dg.SensorResult(dynamic_partitions_requests=[CITIES.build_add_request(new)])


defs = dg.Definitions(
    assets=[as_asset(step) for step in STEPS.values()],
    jobs=[refresh],
    sensors=[new_cities],
    resources={"io_manager": warehouse_io_manager},
    # A process for each step would spend longer on imports than on work.
    executor=dg.in_process_executor,
)
