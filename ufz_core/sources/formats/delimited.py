"""CSV and spreadsheets: find the table among titles, blank rows and footers."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas import DataFrame

from ufz_core.sources.columns import key

_HEADER_WITHIN = 50  # rows
_SEPARATORS = ",\t;|"
_COORDINATE = re.compile(r"(?<![\w.])\d+[.,]\d+(?![\w.])")
csv.field_size_limit(2**31 - 1)  # a polygon's WKT is one long field


def read_csv(data: bytes, known: Collection[str]) -> DataFrame:
    """Every cell of UTF-8 `data` as text. `known` names tell the header from a title above it."""
    lines = [line.decode(errors="ignore") for line in data[:100_000].splitlines()[:_HEADER_WITHIN]]
    number, separator, header = _header(lines, known)
    above = re.match(rb"(?:[^\r\n]*(?:\r\n|\r|\n|$)){%d}" % (number + 1), data)
    body = pa.py_buffer(data)[above.end() if above else len(data) :]
    if body.size == 0:
        return DataFrame(columns=_column_names(header), dtype="str")

    ragged: list[str] = []

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged.append(row.text)
        return "skip"

    names = _column_names(header)
    table = pa.csv.read_csv(
        body,
        pa.csv.ReadOptions(column_names=names, block_size=1 << 24),
        pa.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    _refuse_cut(data, ragged, separator, len(names))
    mended = [_fit(row, separator, len(names)) for row in sorted(ragged)]
    parts = [table.to_pandas(), DataFrame(mended, columns=names, dtype="str")]
    return pd.concat(parts, ignore_index=True)


def read_workbook(path: Path, known: Collection[str], sheet: str | None) -> list[DataFrame]:
    """The named sheet, or else every sheet whose header is the most telling one."""
    from python_calamine import CalamineWorkbook

    found = []
    with CalamineWorkbook.from_path(path) as workbook:
        if sheet is not None and sheet not in workbook.sheet_names:
            raise ValueError(f"it has no sheet {sheet!r}, only {workbook.sheet_names}")
        for name in [sheet] if sheet else workbook.sheet_names:
            if rows := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python():
                scores = [_header_score(row, known) for row in islice(rows, _HEADER_WITHIN)]
                at = scores.index(max(scores))
                frame = DataFrame(rows[at + 1 :], columns=_column_names(rows[at]), dtype=object)
                found.append((scores[at][0], frame))
    return [frame for score, frame in found if score == max(best for best, _ in found)]


def _header(lines: list[str], known: Collection[str]) -> tuple[int, str, list[str]]:
    """The number, separator and cells of the line that looks most like a header.

    A line that fits a header above it is a row, so another separator in it is part of a cell.
    """
    candidates, widths = [], set()
    for number, line in enumerate(lines):
        splits = {separator: _split(line, separator) for separator in _SEPARATORS}
        fitting = [s for s, cells in splits.items() if (s, len(cells)) in widths]
        for separator in fitting or splits:
            candidates.append((number, separator, cells := splits[separator]))
            if len(cells) > 1 and _header_score(cells, known)[0]:
                widths.add((separator, len(cells)))
    return max(candidates, key=lambda found: _header_score(found[2], known))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader(io.StringIO(line, newline=""), delimiter=separator), [])


def _header_score(cells: Sequence[object], known: Collection[str]) -> tuple[int, int]:
    names = {key(cell) for cell in cells} - {""}
    words = [name for name in names if not name.isdigit()]
    return sum(name in known for name in names), len(words)


def _column_names(header: Sequence[object]) -> list[str]:
    names = [str(cell).strip().strip('"') for cell in header]
    if len(_COORDINATE.findall(" ".join(names))) >= 2:
        raise ValueError(
            f"its header is missing, as its first row is {', '.join(names)[:80]}; add a row that "
            "names the columns, such as category, lon and lat"
        )
    return [
        name if name and name not in names[:at] else f"{name} (column {at + 1})".strip()
        for at, name in enumerate(names)
    ]


def _fit(row: str, separator: str, width: int) -> list[str]:
    """Pad a short row, such as a footer. A long one has its cells under the wrong headers."""
    cells = _split(row, separator)
    if any(cell.strip() for cell in cells[width:]):
        raise ValueError(
            f"the row {row[:80]!r} has {len(cells)} cells under {width} headers; "
            f"put quotes around cells that contain {separator!r}"
        )
    return (cells + [""] * width)[:width]


def _refuse_cut(data: bytes, ragged: list[str], separator: str, width: int) -> None:
    """A file that stops in the middle of a row was not copied to its end."""
    last = data[max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 :].decode()
    if not last.strip():
        return
    cells = _split(last, separator)
    is_footer = len(cells) == 1 and bool(re.search(r"[\s:：]", last.strip()))
    is_short = ragged == [last] and len(cells) < width and not is_footer
    if is_short or (last.count('"') % 2 and data.count(b'"') % 2):
        raise ValueError(f"it is cut short in the row {last[:80]!r}")
