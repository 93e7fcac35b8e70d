"""What a reader understood, and what became of every row."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from geopandas import GeoDataFrame

from ufz_core.errors import UfzError


@dataclass
class Account:
    files: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    crs: set[str] = field(default_factory=set)
    dated: str | None = None
    read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    @property
    def kept(self) -> int:
        return self.read - self.dropped.total()

    @property
    def origin(self) -> str:
        others = len(self.files) - 1
        return self.files[0] + (f" and {others} more" if others else "")

    def drop(self, frame: Any, unwanted: Any, reason: str) -> Any:
        """The frame without the unwanted rows, which are counted under `reason`."""
        unwanted = np.asarray(unwanted, dtype=bool)
        self.count(unwanted, reason)
        return frame[~unwanted] if unwanted.any() else frame

    def count(self, unwanted: Any, reason: str) -> None:
        self.dropped += Counter({reason: int(np.sum(unwanted))})

    def require_rows(self, what: str) -> None:
        if self.kept == 0:
            causes = "; ".join(f"{reason}: {n:,}" for reason, n in self.dropped.most_common())
            raise UfzError(f"{self.origin} yields no {what} ({causes or 'it has no rows'}).")

    def notes(self) -> dict[str, Any]:
        return {
            "files": self.origin,
            "columns": self.columns,
            "crs": ", ".join(sorted(self.crs)),
            "dated": self.dated,
            "rows_read": self.read,
            "rows_kept": self.kept,
            "rows_dropped": dict(self.dropped.most_common()),
            "remarks": self.remarks,
        }


class Layer(NamedTuple):
    table: GeoDataFrame
    account: Account
