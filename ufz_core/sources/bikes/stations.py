"""Which station an id means, and where it stands."""

import pandas as pd
from pandas import DataFrame, Series
from pyproj import Geod

from ufz_core.settings import BikeSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.locate import locate_points
from ufz_core.sources.reader import Raw

_SAME_LISTED_M = 10
_SAME_SEEN_M = 100  # GPS scatters a station's trips


class Stations:
    """Places by id as it is spelled: from lists of stations, or else from the records."""

    def __init__(self, source: BikeSource, account: Account, lists: list[Raw]) -> None:
        self.source, self.account = source, account
        self._places: list[DataFrame] = []
        for raw in lists:
            fix = "Name it with station under [bikes] in city.toml"
            rows = DataFrame(
                {"id": spelled(raw.need("station", columns.STATION, source.station, fix=fix))}
            )
            if (capacity := raw.find("capacity", columns.CAPACITY)) is not None:
                rows["capacity"] = values.numbers(capacity)
            self._places.append(self.locate(raw, rows).assign(listed=True))
        self.has_list = bool(lists)
        self._listed = {key for rows in self._places for key in _loosely(rows.id.dropna())}

    def is_listed(self, ids: Series) -> Series:
        return values.per_distinct(ids, lambda distinct: _loosely(distinct).isin(self._listed))

    def locate(self, raw: Raw, rows: DataFrame, **axes: str) -> DataFrame:
        """Those of `rows` that have coordinates, with `x` and `y`."""
        # The rows were counted as records; here they only lend their coordinates.
        lender = Raw(raw.name, raw.frame.loc[rows.index], Account(), raw.crs)
        located = locate_points(lender, self.source.model_copy(update=axes), rows)
        self.account.crs |= lender.account.crs
        return located

    def add(self, fixes: DataFrame) -> None:
        """Note the `x` and `y` at which records saw each `id`."""
        self._places.append(fixes[["id", "x", "y"]].assign(listed=False))

    def identify(self, ids: Series) -> tuple[Series, DataFrame]:
        """The station of each id, if known, and the `x`, `y` and `capacity` of each station.

        Spreadsheets turn `007` into `7` and `5379.10` into `5379.1`, so ids that differ only thus
        are one station, unless they stand apart.
        """
        fields = ["x", "y", "capacity", "listed"]
        places = pd.concat(self._places).reindex(columns=["id", *fields])
        places = places.astype(dict.fromkeys(fields, float)).groupby("id").median().reset_index()
        places = places.sort_values("id", key=lambda ids: -ids.str.len(), kind="stable")
        places["key"] = _loosely(places.id)
        first = places.groupby("key")[["id", "x", "y"]].transform("first")
        metres = Geod(ellps="WGS84").inv(
            *(axis.tolist() for axis in (places.x, places.y, first.x, first.y))
        )[2]
        apart = places.listed.map({1: _SAME_LISTED_M}).fillna(_SAME_SEEN_M) < metres
        several = apart.groupby(places.key).transform("any")
        places["station_id"] = values.code(first.id).mask(several, first.id.mask(apart, places.id))

        exact = places.set_index("id").station_id
        loose = places[~several].drop_duplicates("key").set_index("key").station_id
        found = values.per_distinct(
            ids, lambda ids: ids.map(exact).combine_first(_loosely(ids).map(loose)).astype("str")
        )
        return found, places.groupby("station_id")[["x", "y", "capacity"]].first()


def spelled(cells: Series) -> Series:
    return values.per_distinct(cells, values.text)


def _loosely(ids: Series) -> Series:
    return values.code(ids).str.replace(r"^0*(\d+)[.,](\d*[1-9])0*$", r"\1.\2", regex=True)
