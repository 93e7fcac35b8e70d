"""`ufz.duckdb`: one view for each table, over every city's Parquet file.

Any open reader blocks a writer of a DuckDB file, so it is built aside and renamed into place.
"""

import glob
from pathlib import Path

import duckdb

from ufz_core.errors import UfzError
from ufz_dagster.warehouse.files import replacing
from ufz_dagster.warehouse.store import stamp_of

DATABASE = "ufz.duckdb"
_OFFLINE: dict = {"autoinstall_known_extensions": False}


def rebuild_views(warehouse: Path) -> None:
    if _is_current(warehouse):
        return
    from filelock import FileLock

    with FileLock(warehouse / ".locks" / "_views"), replacing(warehouse / DATABASE) as draft:
        draft.with_name(f"{draft.name}.wal").unlink(missing_ok=True)  # left by a killed run
        try:
            _write_views(warehouse, draft)
        except duckdb.Error as error:
            raise UfzError(f"{warehouse / DATABASE} cannot be written: {error}") from None


def _tables(warehouse: Path) -> dict[str, str]:
    """The files of each table, as a pattern within its folder."""
    return {
        file.relative_to(warehouse).parts[0]: pattern
        for pattern in ("data.parquet", "city=*/data.parquet")
        for file in sorted(warehouse.glob(f"*/{pattern}"))
    }


def _is_current(warehouse: Path) -> bool:
    """Views read their files afresh, so only a move, other tables or damage outdates them."""
    query = """SELECT warehouse_path(), view_name FROM duckdb_views()
        WHERE NOT internal AND contains(sql, 'read_parquet')"""
    try:
        with duckdb.connect(warehouse / DATABASE, read_only=True, config=_OFFLINE) as database:
            views = set(database.execute(query).fetchall())
    except duckdb.Error:
        return False
    return views == {(str(warehouse), table) for table in _tables(warehouse)}


def _write_views(warehouse: Path, file: Path) -> None:
    with duckdb.connect(file, config=_OFFLINE) as database:
        database.begin()
        database.execute(f"CREATE MACRO warehouse_path() AS {_literal(str(warehouse))}")
        for table, pattern in _tables(warehouse).items():
            query = _query(warehouse / table, pattern)
            database.execute(f"""CREATE VIEW "{table.replace('"', '""')}" AS {query}""")
        database.commit()
        database.execute("CHECKPOINT")  # closing would hide a full disk


def _query(folder: Path, pattern: str) -> str:
    """The view of a table with a damaged file says so, and stands in the way of no other."""
    if damaged := next((file for file in folder.glob(pattern) if not stamp_of(file)), None):
        fault = f"{damaged} is damaged. Run its city to build it again, or delete it."
        return f"SELECT 1 AS damaged WHERE error({_literal(fault)})"
    files = _literal(f"{glob.escape(str(folder))}/{pattern}")
    by_city = "true, hive_types = {'city': VARCHAR}" if "*" in pattern else "false"
    return f"FROM read_parquet({files}, hive_partitioning = {by_city}, union_by_name = true)"


def connect(warehouse: Path) -> duckdb.DuckDBPyConnection:
    """A read-only connection. The views of a warehouse that has moved are mended first."""
    if not (warehouse / DATABASE).exists():
        raise UfzError(f"{warehouse} holds no tables yet. Start with `ufz demo` or `ufz run`.")
    rebuild_views(warehouse)
    return duckdb.connect(warehouse / DATABASE, read_only=True, config=_OFFLINE)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
