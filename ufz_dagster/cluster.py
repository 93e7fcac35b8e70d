"""The same assets on Celery. A worker starts with `celery -A ufz_dagster.cluster worker`."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import dagster as dg
from celery import signals, states
from celery.result import AsyncResult
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, RetryMode, _submit_task
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from filelock import FileLock

from ufz_dagster.folders import broker_url, warehouse_folder
from ufz_dagster.orchestration.resources import changing
from ufz_dagster.warehouse import Warehouse

_SETTINGS = {
    # Redis hands a task to a second worker after this long, and a study's step may take hours.
    "broker_transport_options": {"visibility_timeout": 7 * 24 * 3600},
    "task_track_started": True,
    "worker_disable_prefetch": True,  # a dead worker must take no waiting step with it
}
warnings.filterwarnings("ignore", "Task name 'execute_plan' is already")  # by each submission
_held: dict[str, FileLock] = {}


@signals.task_prerun.connect
def _hold(task_id: str, **_: Any) -> None:
    """A step holds a lock while it runs, so a free lock shows that its worker has died."""
    _held[task_id] = Warehouse(warehouse_folder()).lock(f"_task-{task_id}")
    _held[task_id].acquire()


@signals.task_postrun.connect
def _release(task_id: str, **_: Any) -> None:
    _held.pop(task_id).release()


@dataclass
class _Watched:
    """A step's result, which Celery alone would await for ever if its worker died."""

    result: AsyncResult
    siblings: list["_Watched"]

    def ready(self) -> bool:
        result, warehouse = self.result, Warehouse(warehouse_folder())
        is_lost = result.state == states.STARTED and not warehouse.is_busy(f"_task-{result.id}")
        if is_lost and result.state == states.STARTED:  # it may have ended since the first look
            death = ChildProcessError("Its worker has died. Run the city again.")
            result.backend.mark_as_failure(result.id, death)
            for sibling in self.siblings:  # no worker may be left to take them
                sibling.revoke()
        if is_ready := result.ready():
            (warehouse.root / ".locks" / f"_task-{result.id}").unlink(missing_ok=True)
        return is_ready

    def get(self) -> Any:
        return self.result.get()

    def revoke(self) -> None:
        if self.result.state == states.PENDING:
            self.result.revoke()
            self.result.backend.mark_as_revoked(self.result.id)


class _TakingTurns(CeleryExecutor):
    """The run holds its city's lock, so that its steps may go side by side."""

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        submitted: list[_Watched] = []

        def submit(*step: Any) -> _Watched:
            submitted.append(_Watched(_submit_task(*step), submitted))
            return submitted[-1]

        with changing(Warehouse(warehouse_folder()), plan_context.dagster_run):
            yield from core_celery_execution_loop(plan_context, execution_plan, submit)


_executor = _TakingTurns(RetryMode.DISABLED, broker_url(), broker_url(), [], _SETTINGS)
app = make_app(_executor.app_args())
create_task(app)


@dg.executor(requirements=dg.multiple_process_executor_requirements())
def celery(_context: dg.InitExecutorContext) -> dg.Executor:
    return _executor
