"""The local time of bike records."""

from dataclasses import dataclass

from pandas import Series

from ufz_core.errors import UfzError
from ufz_core.sources import values
from ufz_core.sources.reader import Raw

_TIME_OF_DAY = r"(?i)\d\d?(?::\d\d(?::[\d.]+)?)?\s*(?:[ap]m)?"


@dataclass(frozen=True)
class Clock:
    zone: str | None
    day_first: bool | None

    def times(self, raw: Raw, cells: Series, days: Series | None = None) -> Series:
        """The moments in `cells`. Where those are times of day, `days` has their dates."""
        sample = values.text(cells.head(1_000)).dropna()
        if len(sample) and sample.str.fullmatch(_TIME_OF_DAY).mean() > 0.5:
            if days is None or days.name == cells.name:
                raise UfzError(
                    f"{raw.name}: {cells.name} has times such as {sample.iloc[0]!r}, with no date. "
                    "Under [bikes] in city.toml, name a column that has both."
                )
            clock = values.text(cells).str.replace(r"^(\d\d?)$", r"\1:00", regex=True)
            cells = values.per_distinct(days, lambda d: self.times(raw, d).dt.strftime("%Y-%m-%d "))
            cells += clock
        return values.times(cells, zone=self.zone, day_first=self.day_first, file=raw.name)


def floor(times: Series, unit: str) -> Series:
    """Zoned times rounded down on the local clock, exactly across its changes."""
    clock = times.dt.tz_localize(None)
    return times - (clock - clock.dt.floor(unit))
