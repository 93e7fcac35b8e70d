"""Where the sensors' logs are kept. `dagster.yaml` names this module."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import Any

from dagster._core.storage.compute_log_manager import CapturedLogContext
from dagster._core.storage.local_compute_log_manager import LocalComputeLogManager

from ufz_dagster.folders import warehouse_folder


class TickLogs(LocalComputeLogManager):
    """It captures no run's standard output, which would take four more processes a run."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "TickLogs":
        return cls(str(warehouse_folder() / ".logs"), inst_data=inst_data)

    @contextmanager
    def capture_logs(self, log_key: Sequence[str]) -> Generator[CapturedLogContext, None, None]:
        yield CapturedLogContext(log_key)
