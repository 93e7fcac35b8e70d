"""The same assets on Celery. A worker starts with `celery -A ufz_dagster.cluster worker`."""

import warnings
from collections.abc import Iterator
from typing import Any

import dagster as dg
from dagster_celery.executor import CeleryExecutor, RetryMode
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from ufz_dagster.folders import broker_url, warehouse_folder
from ufz_dagster.orchestration.resources import changing
from ufz_dagster.warehouse import Warehouse

# Redis hands a task to a second worker after this long, and a study's step may take hours.
_SETTINGS = {"broker_transport_options": {"visibility_timeout": 7 * 24 * 3600}}
warnings.filterwarnings("ignore", "Task name 'execute_plan' is already")  # by each submission


class _TakingTurns(CeleryExecutor):
    """The run holds its city's lock, so that its steps may go side by side."""

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        with changing(Warehouse(warehouse_folder()), plan_context.dagster_run):
            yield from super().execute(plan_context, execution_plan)


_executor = _TakingTurns(RetryMode.DISABLED, broker_url(), broker_url(), [], _SETTINGS)
app = make_app(_executor.app_args())
create_task(app)


@dg.executor(requirements=dg.multiple_process_executor_requirements())
def celery(_context: dg.InitExecutorContext) -> dg.Executor:
    return _executor
