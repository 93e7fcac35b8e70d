"""Dagster's GraphQL API and its daemon's ticks, in this process."""

import logging
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableJob, ReconstructableRepository
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.test_utils import InProcessTestWorkspaceLoadTarget
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._daemon.sensor import execute_sensor_iteration
from dagster._scheduler.scheduler import launch_scheduled_runs
from dagster_graphql.test.utils import execute_dagster_graphql

from ufz_dagster.orchestration.instance import CITY_TAG, open_instance

MODULE = "ufz_dagster.definitions"
WHERE = {"repositoryLocationName": MODULE, "repositoryName": "__repository__"}
LOG = logging.getLogger(__name__)


@dataclass
class Dashboard:
    instance: dg.DagsterInstance
    workspace: Any

    def ask(self, query, **variables):
        context = self.workspace.create_request_context()
        (answer,) = execute_dagster_graphql(context, query, variables).data.values()
        return answer

    def states(self, city="town"):
        """The assets that are shown as stale, and those that are shown as failed."""
        nodes = self.ask(
            """query($city: String) { assetNodes { assetKey { path } staleStatus(partition: $city)
            red: assetPartitionStatuses { ... on DefaultPartitionStatuses { failedPartitions } }
            } }""",
            city=city,
        )
        named = {node["assetKey"]["path"][0]: node for node in nodes}
        return (
            {name for name, node in named.items() if node["staleStatus"] == "STALE"},
            {name for name, node in named.items() if city in node["red"]["failedPartitions"]},
        )

    def materializations(self, asset):
        return self.ask(
            """query($key: AssetKeyInput!) { assetOrError(assetKey: $key) { ... on Asset {
            assetMaterializations(limit: 1) { timestamp description metadataEntries { label } }
            } } }""",
            key={"path": [asset]},
        ).get("assetMaterializations", [])

    def tick(self, sensor):
        """A tick of one sensor, with the other switched off. It gives the tick's reason and log."""
        request = self.workspace.create_request_context()
        for other in (
            request.get_code_location(MODULE).get_repository("__repository__").get_sensors()
        ):
            self.instance.start_sensor(other)
            if other.name != sensor:
                self.instance.stop_sensor(other.get_remote_origin_id(), other.selector_id, other)
        for state in self.instance.all_instigator_state():
            if state.instigator_name == sensor:  # so that no interval has to pass
                due = state.instigator_data._replace(
                    last_tick_timestamp=None, last_tick_start_timestamp=None
                )
                self.instance.update_instigator_state(state.with_data(due))
        assert not list(filter(None, execute_sensor_iteration(self.workspace, LOG, None, None)))
        (tick,) = self.ask(
            """query($it: SensorSelector!) { sensorOrError(sensorSelector: $it) { ... on Sensor {
            sensorState { ticks(limit: 1) { skipReason
            logEvents { events { message } } } } } } }""",
            it=WHERE | {"sensorName": sensor},
        )["sensorState"]["ticks"]
        return tick["skipReason"], " ".join(e["message"] for e in tick["logEvents"]["events"])

    def schedule(self, now):
        assert not any(launch_scheduled_runs(self.workspace, LOG, now, {}))

    def queued(self):
        return self.instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED]))

    def work_off(self):
        """Execute the one run in the queue."""
        (run,) = self.queued()
        job = ReconstructableJob(ReconstructableRepository.for_module(MODULE, "defs"), run.job_name)
        run = run.with_status(dg.DagsterRunStatus.STARTING)
        return execute_run(job, run, self.instance)

    def materialize(self, assets, city="town"):
        """Launch a selection in the graph."""
        selector = {"jobName": "__ASSET_JOB", "assetSelection": [{"path": [a]} for a in assets]}
        answer = self.ask(
            "mutation($it: ExecutionParams!) { launchRun(executionParams: $it) { __typename } }",
            it={
                "selector": WHERE | selector,
                "executionMetadata": {"tags": [{"key": CITY_TAG, "value": city}]},
            },
        )
        assert answer == {"__typename": "LaunchRunSuccess"}
        return self.work_off()

    def terminate(self, run_id):
        self.ask("mutation($id: String!) { terminateRun(runId: $id) { __typename } }", id=run_id)


@contextmanager
def open_dashboard():
    origin = InProcessCodeLocationOrigin(
        LoadableTargetOrigin(module_name=MODULE), location_name=MODULE
    )
    target = InProcessTestWorkspaceLoadTarget(origin)
    with open_instance() as instance, WorkspaceProcessContext(instance, target) as workspace:
        yield Dashboard(instance, workspace)
