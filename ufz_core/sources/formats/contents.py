"""What any container gives."""

from typing import NamedTuple

from pandas import DataFrame


class Contents(NamedTuple):
    frames: list[DataFrame]
    crs: str | None = None  # where the file states one
    encoding: str | None = None  # where it had to be found or was named


class NoRecords(ValueError):
    """The file is an error page, or an answer with nothing in it."""
