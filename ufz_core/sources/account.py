"""What a reader understood, and what became of every row."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from geopandas import GeoDataFrame
from pandas import Series

from ufz_core.errors import UfzError

_SHOWN_VALUES = 8


@dataclass
class Account:
    files: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # files that are error pages or failed polls
    columns: dict[str, str] = field(default_factory=dict)
    crs: set[str] = field(default_factory=set)
    encodings: set[str] = field(default_factory=set)
    dated: str | None = None
    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)  # those dropped that should have counted
    hints: dict[str, str] = field(default_factory=dict)  # for a reason of loss: values and remedy
    remarks: list[str] = field(default_factory=list)

    @property
    def kept(self) -> int:
        return self.read - self.dropped.total()

    @property
    def origin(self) -> str:
        others = len(self.files) - 1
        return self.files[0] + (f" and {others} more" if others else "")

    def drop(self, frame: Any, unwanted: Any, reason: str, *, harmless: bool = False) -> Any:
        """The frame without the unwanted rows, which are counted under `reason`."""
        unwanted = np.asarray(unwanted, dtype=bool)
        self.count(unwanted, reason, harmless=harmless)
        return frame[~unwanted] if unwanted.any() else frame

    def count(self, unwanted: Any, reason: str, *, harmless: bool = False) -> None:
        """A drop is `harmless` where the map should not have the row, as with a duplicate."""
        rows = Counter({reason: int(np.sum(unwanted))})
        self.dropped += rows
        if not harmless:
            self.lost += rows

    def hint(self, reason: str, cells: Series, remedy: str) -> None:
        """Note what the rows lost for `reason` held, and the setting that would save them."""
        if len(cells):
            self.hints[reason] = f"{commonest(cells)}. {remedy}"

    def require_rows(self, what: str) -> None:
        if self.kept == 0:
            causes = self._causes(self.dropped) or "it has no rows"
            raise UfzError(f"{self.origin} yields no {what} ({causes}).")

    def require_most(self) -> None:
        """The safety net for misreads that nobody foresaw."""
        if self.lost.total() > self.kept:
            what = f"{self.lost.total():,} of {self.read:,} rows ({self._causes(self.lost)})"
        elif len(self.gaps) > len(self.files):
            what = f"most of its files, which hold no records ({self.gaps[0]}, for one)"
        else:
            return
        raise UfzError(
            f"{self.origin} loses {what}. If that is as it should be, set accept_losses = true "
            "in its section of city.toml."
        )

    def notes(self) -> dict[str, Any]:
        return {
            "files": self.origin,
            "gaps": self.gaps,
            "columns": self.columns,
            "crs": ", ".join(sorted(self.crs)),
            "encoding": ", ".join(sorted(self.encodings)),
            "dated": self.dated,
            "rows_read": self.read,
            "rows_kept": self.kept,
            "rows_dropped": dict(self.dropped.most_common()),
            "rows_lost": dict(self.lost.most_common()),
            "remarks": self.remarks,
        }

    def _causes(self, rows: Counter[str]) -> str:
        return "; ".join(
            f"{reason}: {count:,}" + (f", {self.hints[reason]}" if reason in self.hints else "")
            for reason, count in rows.most_common()
        )


def commonest(cells: Series) -> str:
    """The commonest values, with their counts, for a message."""
    counts = cells.astype("str").fillna("").str[:40].value_counts().head(_SHOWN_VALUES)
    return "such as " + ", ".join(f"{value!r} ({count:,})" for value, count in counts.items())


class Layer(NamedTuple):
    table: GeoDataFrame
    account: Account
