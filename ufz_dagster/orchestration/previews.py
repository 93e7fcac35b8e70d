"""What Dagster's UI shows of each stored asset. Users' text is never rendered as Markdown."""

import base64
from functools import partial
from pkgutil import resolve_name
from typing import Any

import dagster as dg
from pandas import DataFrame

from ufz_dagster.warehouse.store import PAGES, Stored

_FIGURES = {  # by name, since importing matplotlib takes a second
    "parcels": "picture:sketch",
    "plot_zones": "picture:sketch",
    "zones": "picture:sketch",
    "scores": "charts:methods",
    "cluster_rhythms": "charts:rhythms",
    "type_map": "charts:type_map",
}
_ROWS = 10


def metadata_of(name: str, stored: Stored) -> dict[str, Any]:
    metadata = {
        key: dg.MetadataValue.json(note) if isinstance(note, dict | list) else note
        for key, note in stored.stamp.notes.items()
        if note is not None
    }
    if name in PAGES:
        return metadata
    table = stored.content
    metadata["dagster/partition_row_count"] = metadata["rows"] = len(table)
    if len(table):
        metadata["preview"] = _preview(table.head(100 if name == "scores" else _ROWS))
    if len(table) and name in _FIGURES:
        return {"figure": _figure(name, table)} | metadata  # the page shows them in this order
    return metadata


def _figure(name: str, table: DataFrame) -> dg.MarkdownMetadataValue:
    from ufz_core.report.drawing import rendered

    png = rendered(partial(resolve_name(f"ufz_core.report.{_FIGURES[name]}"), table), "png")
    return dg.MetadataValue.md(f"![{name}](data:image/png;base64,{base64.b64encode(png).decode()})")


def _preview(rows: DataFrame) -> dg.TableMetadataValue:
    cells = DataFrame(rows).drop(columns="geometry", errors="ignore").astype(object)
    texts = cells.map(lambda cell: str(round(cell, 4) if isinstance(cell, float) else cell)[:80])
    texts = texts.mask(cells.isna(), "")
    return dg.MetadataValue.table(
        [dg.TableRecord(row) for row in texts.to_dict("records")],
        dg.TableSchema([dg.TableColumn(column) for column in texts]),
    )
