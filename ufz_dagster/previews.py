"""What Dagster's UI shows of each stored asset. Users' text is never rendered as Markdown."""

import base64
from typing import Any

import dagster as dg
from pandas import DataFrame

from ufz_dagster.warehouse import REPORT, Stored

_MAPPED = ("parcels", "zones")
_ROWS = 10


def metadata_of(name: str, stored: Stored) -> dict[str, Any]:
    metadata = {
        key: dg.MetadataValue.json(note) if isinstance(note, dict | list) else note
        for key, note in stored.stamp.notes.items()
    }
    if name == REPORT:
        return metadata
    table = stored.content
    metadata["dagster/partition_row_count"] = metadata["rows"] = len(table)
    if len(table):
        metadata["preview"] = _preview(table.head(100 if name == "scores" else _ROWS))
    if name in _MAPPED:
        from ufz_core.report.picture import thumbnail

        png = base64.b64encode(thumbnail(table)).decode()
        metadata["map"] = dg.MetadataValue.md(f"![map](data:image/png;base64,{png})")
    return metadata


def _preview(rows: DataFrame) -> dg.TableMetadataValue:
    cells = DataFrame(rows).drop(columns="geometry", errors="ignore").astype(object)
    texts = cells.map(lambda cell: str(round(cell, 4) if isinstance(cell, float) else cell)[:80])
    texts = texts.mask(cells.isna(), "")
    return dg.MetadataValue.table(
        [dg.TableRecord(row) for row in texts.to_dict("records")],
        dg.TableSchema([dg.TableColumn(column) for column in texts]),
    )
