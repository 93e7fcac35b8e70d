"""Features of the user's further data. They count once a city has labels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame, Index

from ufz_core.errors import UfzError
from ufz_core.features.survey import Columns, Survey, one_hot
from ufz_core.geometry import coordinates, holder_of
from ufz_core.settings import ExtraSource
from ufz_core.sources.account import Account
from ufz_core.sources.extras import read_extra

_HOURS = 3  # in each part of the day


def extra_features(
    parcels: GeoDataFrame,
    plots: GeoDataFrame,
    sources: Mapping[str, ExtraSource],
    timezone: str | None,
) -> DataFrame:
    """A row for each plot, and columns such as `taxi: starts near`, under their source's name."""
    survey, parts = Survey(parcels, plots), []
    for name, source in sources.items():
        account = Account()
        read = read_extra(
            source, GeoSeries(survey.points, crs=survey.parcels.crs), timezone, account
        )
        if not source.accept_losses:
            account.require_most()
        if isinstance(read, dict):
            local = {kind: survey.local(table) for kind, table in read.items()}
            if not any(map(len, local.values())):
                raise UfzError(
                    f"{account.origin} does not overlap the study area. Check its path and crs."
                )
            read = pd.concat(
                [DataFrame(_described(survey, *each)) for each in local.items()], axis=1
            )
        parts.append(read.add_prefix(f"{name}: "))
    return pd.concat(parts, axis=1).set_axis(Index(plots.plot_id))


def source_of(features: DataFrame) -> Index:
    """The name of each column's source."""
    return features.columns.str.split(": ").str[0]


def ranked(features: DataFrame) -> DataFrame:
    """Columns of any unit on one scale: their ranks, centred. What is missing is the middle."""
    return (3.5 * (features.rank(pct=True) - 0.5)).fillna(0).astype("f4")


def _described(survey: Survey, kind: str, table: GeoDataFrame) -> Columns:
    if kind == "polygons":
        table = table.iloc[np.argsort(table.area.to_numpy(), kind="stable")].reset_index(drop=True)
        own = table.drop(columns="geometry").reindex(
            holder_of(survey.points, table.geometry.to_numpy())
        )
        return {str(name): cells.to_numpy() for name, cells in own.items()}
    xy, weights = coordinates(table), table.weight.to_numpy()
    columns = {
        f"{kind} {s}": survey.per_m2(s, xy, weights[:, None])[:, 0] * 1e4
        for s in ("here", "near", "around")
    }
    if "time" in table:
        part = (table.time.dt.hour // _HOURS).fillna(-1).to_numpy(int)
        weekend = np.where(table.time.dt.day_of_week >= 5, weights, 0)
        names = [*(f"from {hour:02}:00" for hour in range(0, 24, _HOURS)), "at weekends"]
        amounts = np.c_[one_hot(part, 24 // _HOURS, weights).toarray(), weekend]
        usual = amounts.sum(axis=0) / max(weights.sum(), 1e-9)
        # Few events say little, so their rhythm is drawn towards the city's.
        near = columns[f"{kind} near"]
        prior = max(near.mean() / 5, 1e-9)
        shares = (survey.per_m2("near", xy, amounts) * 1e4 + prior * usual) / (near + prior)[
            :, None
        ]
        columns |= {f"{kind} {name}": share for name, share in zip(names, shares.T, strict=True)}
    return columns
