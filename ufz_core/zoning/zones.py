"""Parcels, districts and totals, all counted from the plots."""

import json

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series
from scipy.special import entr

from ufz_core.geometry import POLYGON, holder_of, in_threads, parts_of
from ufz_core.projection import to_metric
from ufz_core.threads import on_all_cores
from ufz_core.uses import FUNCTIONS, UNKNOWN
from ufz_core.zoning.plot_zones import LABEL, most_land
from ufz_core.zoning.predictions import TRANSFER, Predictions, pooled

_SECOND_USE = 0.25  # the share from which a second function makes a parcel's type a mixed one
_BRIDGE_M = 20  # beyond the usual gap between parcels: the extra width of a main road


def make_zones(
    parcels: GeoDataFrame, given: DataFrame, functions: Predictions, plot_zones: DataFrame
) -> GeoDataFrame:
    """The `given` label where a parcel has one, else the function with most of its land."""
    plots, by = functions.plots, ["parcel_id"]
    zones = parcels.merge(given[["parcel_id", "label"]], how="left").set_index("parcel_id")
    labelled = zones.label.notna()
    zones["predicted"] = most_land(plots, by, "predicted")
    zones["predicted"] = zones.predicted.where(labelled, most_land(plot_zones, by, "function"))

    chances = pooled(functions.probabilities, plots).reindex(zones.index)
    column = chances.columns.get_indexer(zones.predicted)
    confidence = np.where(column < 0, np.nan, chances.to_numpy()[np.arange(len(zones)), column])
    agreeing = plots[plots.predicted == plots.parcel_id.map(zones.predicted)]
    basis = most_land(agreeing, by, "basis").reindex(zones.index).fillna(functions.basis)
    return zones.assign(
        function=zones.label.fillna(zones.predicted),
        confidence=confidence,
        basis=basis.mask(labelled, LABEL),
        calibrated=(column >= 0) & (functions.basis != TRANSFER),
        disagrees=labelled & (column >= 0) & (zones.label != zones.predicted),
        evidence=most_land(agreeing, by, "evidence"),
        **_mix(land_shares(plot_zones)),
    ).reset_index()


def land_shares(plot_zones: DataFrame) -> Series:
    """The share of each parcel's land that each function has."""
    areas = plot_zones.groupby(["parcel_id", "function"]).area_m2.sum()
    return areas / areas.groupby("parcel_id").transform("sum")


def _mix(shares: Series) -> dict[str, Series]:
    """The entropy of the known land's shares, over that of six equal ones; and the mixed type."""
    rows = shares.sort_values(ascending=False, kind="stable").reset_index(name="share")
    known = rows[rows.function != UNKNOWN]
    known = known.assign(share=known.share / known.groupby("parcel_id").share.transform("sum"))
    rank = known.groupby("parcel_id").cumcount()
    leading = known[(rank == 0) | ((rank == 1) & (known.share >= _SECOND_USE))]
    members = rows.function.map(json.dumps) + ": " + rows.share.round(3).astype("str")
    return {
        "shares": "{" + members.groupby(rows.parcel_id).agg(", ".join) + "}",
        "mix": (entr(known.share).groupby(known.parcel_id).sum() / np.log(len(FUNCTIONS))).clip(
            0, 1
        ),
        "mixed_type": leading.groupby("parcel_id").function.agg("–".join),
    }


def by_function(functions: Predictions, plot_zones: DataFrame) -> DataFrame:
    """One row for each parcel and function, with its mean probability and its share of the land."""
    chances = pooled(functions.probabilities, functions.plots).rename_axis(columns="function")
    table = DataFrame({"probability": chances.stack(), "share": land_shares(plot_zones)})
    return table.fillna(0).reset_index()


def dissolve(plot_zones: GeoDataFrame, parcels: GeoDataFrame) -> GeoDataFrame:
    """Land of one function that only a street parts, as one district. The largest is first."""
    zones = to_metric(plot_zones)
    shapes, blocks = zones.geometry.to_numpy(), parcels.geometry.to_crs(zones.crs).to_numpy()
    _, gaps = shapely.STRtree(blocks).query_nearest(
        blocks[:: len(blocks) // 500 + 1], 200, True, exclusive=True
    )
    reach = (np.median(gaps if len(gaps) else 0) + _BRIDGE_M) / 2
    grown = in_threads(shapely.buffer, shapely.simplify(shapes, 1), distance=reach, quad_segs=1)

    def outlines(function: str) -> GeoDataFrame:
        own = (zones.function == function).to_numpy()
        areas, _ = parts_of(np.array([shapely.union_all(grown[own])]), POLYGON)
        district = holder_of(shapely.point_on_surface(shapes[own]), areas)
        sizes = (
            zones[own]
            .groupby(district)
            .agg(parcels=("parcel_id", "nunique"), area_m2=("area_m2", "sum"))
        )
        shrunk = shapely.buffer(areas[sizes.index], 1 - reach, quad_segs=1)
        return GeoDataFrame(sizes.assign(function=function), geometry=shrunk, crs=zones.crs)

    districts = pd.concat(on_all_cores(outlines, sorted(zones.function.unique())))
    districts = districts.sort_values("area_m2", ascending=False, kind="stable")
    return districts.assign(district_id=np.arange(len(districts)) + 1)


def function_areas(plot_zones: DataFrame, zones: DataFrame) -> DataFrame:
    """Each function's land, and the number of parcels in which it leads."""
    areas = plot_zones.groupby("function")[["area_m2"]].sum()
    areas["parcels"] = zones.function.value_counts().reindex(areas.index, fill_value=0)
    areas = areas.sort_values("area_m2", ascending=False, kind="stable").reset_index()
    return areas.assign(share=areas.area_m2 / areas.area_m2.sum())
