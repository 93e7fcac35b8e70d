"""Cells as people and spreadsheets write them, to text, numbers and times."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas import Series

from ufz_core.errors import UfzError

_NOTHING = ["", "[]", "null", "none", "nan", "n/a", "#n/a", "na", "<na>", "\\n", "-", "—", "–"]
_NO = ["0", "f", "false", "no", "n"]
_ZONED = r"(?i)\d:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_NEGATIVE = r"^(?:[−–SW]([\d.,]+)|([\d.,]+)[-SW]|\(([\d.,]+)\))$"
_YEAR_LAST = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})\b"


def text(cells: Series) -> Series:
    """Trimmed text, missing where a cell says nothing. A whole number loses its `.0`."""
    words = cells.astype("str").str.strip()
    if cells.dtype != "str":
        words = words.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return words.mask(words.str.lower().isin(_NOTHING))


def code(cells: Series) -> Series:
    """Text to match on: without case or width, and with `07`, `7` and `7.0` alike."""

    def plain(distinct: Series) -> Series:
        words = text(distinct).str.normalize("NFKC").str.casefold().str.removesuffix(".")
        return words.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)

    return per_distinct(cells, plain)


def is_no(cells: Series) -> Series:
    return code(cells).isin(_NO)


def per_distinct(cells: Series, convert: Callable[[Series], Any]) -> Any:
    """`convert(cells)`, computed once for each distinct cell."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return convert(Series(distinct)).take(codes).set_axis(cells.index)


def numbers(cells: Series, *, large: bool = False) -> Series:
    """Floats, missing where a cell is no number. A comma may be the decimal mark.

    Where values are `large`, as projected coordinates are, `551,234` is in the thousands.
    """
    try:
        floats = pa.array(cells, from_pandas=True).cast(pa.float64())
        return Series(floats.to_numpy(zero_copy_only=False), index=cells.index)
    except pa.ArrowException:
        words = (
            text(cells).str.normalize("NFKC").str.replace(r"[\s'’°]|^[NE]|[NE]$", "", regex=True)
        )
    words = words.str.replace(_NEGATIVE, r"-\1\2\3", regex=True)
    grouped = words.str.contains(r",\d{3}[,.]" + (r"|^-?\d{1,3},\d{3}$" if large else ""))
    words = words.mask(grouped, words.str.replace(",", ""))
    dotted = words.str.contains(r"\.\d{3}[,.]")
    words = words.mask(dotted, words.str.replace(".", "")).str.replace(",", ".")
    return pd.to_numeric(words, errors="coerce").astype("float64")


def times(cells: Series, *, zone: str | None, day_first: bool | None, file: str) -> Series:
    """Times in `zone`, missing where a cell is none. A time with no offset is local already.

    Without a zone, local times are returned as if they were UTC.
    """
    return per_distinct(
        cells, lambda distinct: _times(text(distinct).str.normalize("NFKC"), zone, day_first, file)
    )


def _times(words: Series, zone: str | None, day_first: bool | None, file: str) -> Series:
    count = numbers(words.where(words.str.fullmatch(r"[\d.,]+(?:[eE]\+?\d+)?")))
    seconds = count.where(count.between(1e9, 4e9), (count / 1e3).where(count.between(1e12, 4e12)))
    serial_days = count.where(count.between(30_000, 80_000))  # as spreadsheets count them
    words = _year_first(words.mask(seconds.notna() | serial_days.notna()), day_first, file)
    zoned = words.str.contains(_ZONED)
    absolute = _parse(words.where(zoned)).fillna(pd.to_datetime(seconds, unit="s", utc=True))
    if zone is None and absolute.notna().any():
        raise UfzError(
            f"{file} gives absolute times, and rhythms need local ones. "
            'Add the city\'s zone at the top of city.toml, like timezone = "Europe/Berlin".'
        )
    serial = pd.to_datetime((serial_days - 25_569) * 86_400, unit="s", utc=True).dt.round("s")
    clock = _parse(words.mask(zoned)).fillna(serial).dt.tz_localize(None)
    # The hour that autumn repeats is taken as its first occurrence.
    local = clock.dt.tz_localize(
        zone or "UTC", ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward"
    )
    return local.fillna(absolute.dt.tz_convert(zone or "UTC"))


def _parse(words: Series) -> Series:
    parsed = pd.to_datetime(words, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    others = words[parsed.isna() & words.notna()]
    others = others.str.replace("[年月]", "-", regex=True).str.replace("日", " ")
    return parsed.fillna(pd.to_datetime(others, format="mixed", errors="coerce", utc=True))


def _year_first(words: Series, day_first: bool | None, file: str) -> Series:
    """Rewrite 31/01/2024 and 1/31/24 as 2024-01-31, in the one order that fits every row."""
    dated = words[words.str.contains(re.sub(r"\((?!\?)", "(?:", _YEAR_LAST))]
    if dated.empty:
        return words
    days = dated.str.replace(_YEAR_LAST + ".*", r"\1 \2", regex=True).unique()
    first, second = np.array([day.split() for day in days], dtype=int).T
    if day_first is None:
        day_first = bool(first.max() > 12 or dated.str.match(r"\d+\.").all())
        fits_both = not day_first and second.max() <= 12 and (first != second).any()
        if fits_both or (day_first and second.max() > 12):
            raise UfzError(
                f"{file}: dates such as {dated.iloc[0]!r} could have the day or the month first. "
                "Set day_first = true or false in its section of city.toml."
            )
    iso = dated.str.replace(_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)
    return words.mask(
        words.index.isin(dated.index), iso.str.replace(r"^(\d\d-)", r"20\1", regex=True)
    )
