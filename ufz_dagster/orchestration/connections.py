"""Keeping Dagster's SQLite files open while it works.

By itself it connects anew for each event, so it compiles each statement again, and each close
flushes the whole file to disk. That takes longer than most of a town's steps.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from sqlalchemy import Connection, Engine, create_engine, event

_INDEX = "index"  # the file that all runs share; each has its own too


@contextmanager
def kept_open(instance: dg.DagsterInstance | None) -> Iterator[None]:
    log = instance.event_log_storage if instance else None
    if type(log) is not SqliteEventLogStorage or "run_connection" in vars(log):
        yield
        return
    engines: dict[str, Engine] = {}

    @contextmanager
    def connect(run_id: str = _INDEX) -> Iterator[Connection]:
        if run_id not in engines:
            with SqliteEventLogStorage.run_connection(log, run_id):  # makes its tables
                engines[run_id] = _engine(log.conn_string_for_shard(run_id))
        with engines[run_id].begin() as connection:
            yield connection

    vars(log).update(
        run_connection=connect, index_connection=connect, has_table=cache(log.has_table)
    )
    try:
        yield
    finally:
        del log.run_connection, log.index_connection, log.has_table
        for engine in engines.values():
            engine.dispose()


def _engine(url: str) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 30})
    # A power cut may then lose the last events, but damages nothing. `mirror` restates them.
    event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous=NORMAL"))
    return engine
