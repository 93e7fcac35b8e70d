telemetry:
  enabled: false

nux:
  enabled: false

# A run holds one city in one process; cities go side by side.
concurrency:
  runs:
    max_concurrent_runs: 2

# Steps report through the event log, so their standard output need not be captured.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

python_logs:
  managed_python_loggers: [ufz_core]
  python_log_level: INFO
