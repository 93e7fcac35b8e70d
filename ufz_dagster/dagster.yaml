telemetry:
  enabled: false

nux:
  enabled: false

# A run holds one city in one process; cities go side by side.
concurrency:
  runs:
    max_concurrent_runs: 2

# Steps report through the event log, so only the sensors' logs are kept here.
compute_logs:
  module: ufz_dagster.orchestration.tick_logs
  class: TickLogs

python_logs:
  managed_python_loggers: [ufz_core]
  python_log_level: INFO
