"""ufz's own runs in Dagster's records. An instance may be shared, so no other run is touched."""

import _thread
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg
from sqlalchemy.exc import DBAPIError

from ufz_dagster.assets import STEPS
from ufz_dagster.orchestration.instance import CITY_TAG
from ufz_dagster.warehouse import Warehouse

OWN_TAG = "ufz/job"
PLANNED_TAG = "ufz/planned"  # on a run whose selection the planner made, and so is complete
STOPPED = "the run was stopped; the next one carries on"
_STARTING_S = 120  # by then a live run holds its city's lock
_INTERRUPTED = "DagsterExecutionInterruptedError"
_STATUS = dg.DagsterRunStatus
_CANCELLED = (_STATUS.CANCELING, _STATUS.CANCELED)
_UNFINISHED = [*{*_STATUS} - {_STATUS.SUCCESS, _STATUS.FAILURE, _STATUS.CANCELED}]


def selected_steps(run: dg.DagsterRun) -> set[str]:
    return {key.to_user_string() for key in run.asset_selection or ()} & set(STEPS)


def runs_of(instance: dg.DagsterInstance, city: str, limit: int | None = 20) -> list[dg.RunRecord]:
    """The city's runs, newest first."""
    records = instance.get_run_records(dg.RunsFilter(tags={CITY_TAG: city}), limit)
    return [record for record in records if _is_ours(record.dagster_run)]


def was_cancelled(run: dg.DagsterRun) -> bool:
    return run.status in _CANCELLED


def running_cities(instance: dg.DagsterInstance, warehouse: Warehouse) -> set[str]:
    """The cities with a live run. A run whose process died is closed, or it would jam the queue."""
    cities = set()
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run = record.dagster_run
        if not _is_ours(run):
            continue
        is_old = time.time() - record.update_timestamp.timestamp() > _STARTING_S
        is_due = was_cancelled(run) or (is_old and run.status != _STATUS.QUEUED)
        if not is_due or warehouse.is_busy(run.tags[CITY_TAG]):
            cities.add(run.tags[CITY_TAG])
        elif (run := instance.get_run_by_id(run.run_id) or run).is_finished:
            continue  # it ended between the query and the look at its lock
        elif was_cancelled(run):
            instance.report_run_canceled(run, "Its process is gone.")
        else:
            instance.report_run_failed(run, "Its process is gone.")
    return cities


@contextmanager
def obeying_terminate(instance: dg.DagsterInstance, tags: dict[str, str]) -> Iterator[None]:
    """Interrupt this process once the UI cancels the run with these tags. Dagster itself can stop
    only the runs that it launched."""
    ended, cancelled = threading.Event(), dg.RunsFilter(tags=tags, statuses=list(_CANCELLED))

    def watch() -> None:
        while not ended.wait(1):
            with suppress(DBAPIError):  # the run itself reports those
                if instance.get_runs_count(cancelled) and not ended.is_set():
                    ended.set()
                    _thread.interrupt_main()

    if threading.current_thread() is threading.main_thread():
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def failures(instance: dg.DagsterInstance, run_id: str) -> list[str]:
    """Why a run did not succeed."""
    errors = []
    for entry in instance.all_logs(run_id, dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data
        if known := failure.user_failure_data:
            errors.append(f"{entry.step_key}: {known.description}")
        elif failure.error and failure.error.cls_name != _INTERRUPTED:
            errors.append(f"{entry.step_key}: {failure.error.to_string()}")
    for entry in () if errors else instance.all_logs(run_id, dg.DagsterEventType.RUN_FAILURE):
        error = entry.get_dagster_event().job_failure_data.error
        if error and error.cls_name != _INTERRUPTED:
            errors.append(" ".join((error.cause or error).message.split()))
    return errors or [STOPPED]


def _is_ours(run: dg.DagsterRun) -> bool:
    return CITY_TAG in run.tags and bool(OWN_TAG in run.tags or selected_steps(run))
