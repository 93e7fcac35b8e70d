"""Dumps over time, and what changed between them."""

from typing import Any

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core import tables
from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.parcels.contents import assign_pois
from ufz_core.sources.glossary import read_additions
from ufz_core.tables import Noted
from ufz_core.zoning import change
from ufz_core.zoning.plot_zones import most_land
from ufz_core.zoning.predictions import StoredPredictions
from ufz_dagster.engine.graph import city_asset, replay
from ufz_dagster.warehouse.archive import ARCHIVED, History, Review, content_hash, stamped
from ufz_dagster.warehouse.store import Stamp, Stored


def none_held_back(table: DataFrame) -> str | None:
    """Every earlier dump is in the history."""
    return " ".join(table.held_back.dropna()) or None


@city_asset(
    group="history", settings=["poi_dumps", "dump", "accept_dumps"], cautions=[none_held_back]
)
def dumps(city: City, history: History, notes: dict[str, Any], pois: GeoDataFrame) -> Noted:
    """One row per dated POI dump, archived unless it is held back."""
    if not city.poi_dumps and not history.dumps():
        raise NoData("the city has no dated dumps: put {date} in the path of its POIs")

    def row(review: Review) -> dict[str, Any]:
        if review.pois:
            history.keep("pois", review.dump, review.pois)
        count = len(review.pois.content) if review.pois else 0
        return {"dump": review.dump, "pois": count, "held_back": review.held_back}

    rows = [row(review) | {"current": False} for review in history.earlier(pois)]
    if dump := city.dump:
        origin = history.origin(dump)
        if len(pois) and not origin.items() <= notes["pois"].items():
            raise UfzError("The POIs have changed since they were read. Run the city again.")
        rows.append(row(Review(dump, stamped(pois, origin))) | {"current": True})
    return Noted(DataFrame(rows).sort_values("dump"), {ARCHIVED: history.listing("pois")})


@city_asset(group="history", needs=["dumps"])
def zone_history(history: History, dumps: DataFrame, zones: GeoDataFrame) -> Noted:
    """One row per dump and parcel: its function when that dump was the newest.

    A dump that arrived late is given the zones that it yields with today's other layers.
    """
    unchanged = Stored(tables.empty("zone_changes"), Stamp(""))
    rows = []
    for dump, is_current in dumps[dumps.pois > 0][["dump", "current"]].to_numpy():
        pois, kept = history.load("pois", dump), history.load("zones", dump)
        assert pois is not None
        about = {"pois": pois.stamp.fingerprint}
        if not kept or kept.stamp.notes != about or is_current:
            table = zones
            if not is_current:
                replaced = {"pois": pois, "zone_changes": unchanged}
                table = replay("zones", history.city, history.warehouse, **replaced).content
            kept = Stored(
                table,
                Stamp(content_hash(table[["parcel_id", "function", "confidence"]]), {}, about),
            )
            history.keep("zones", dump, kept)
        rows.append(kept.content.assign(dump=dump, revision=len(history.revisions("zones", dump))))
    return Noted(pd.concat(rows), {ARCHIVED: history.listing("zones")})


@city_asset(group="history", needs=["dumps"], settings=["activities", "categories"])
def zone_changes(
    city: City,
    history: History,
    dumps: DataFrame,
    parcels: GeoDataFrame,
    plot_predictions: StoredPredictions,
    boundary: GeoDataFrame,
) -> DataFrame:
    """One row per parcel whose function changed from one dump to the next."""
    additions = read_additions(city.categories, city.activities)
    placed = (
        (dump, assign_pois(parcels, pois.content, boundary, additions))
        for dump in dumps.dump
        if (pois := history.load("pois", dump)) and pois.stamp.notes["cleaning"] == history.cleaning
    )
    plots = plot_predictions.plots
    functions = most_land(
        plots.assign(function=plots.label.fillna(plots.predicted)), ["parcel_id"], "function"
    )
    return change.find_changes(parcels.join(functions, on="parcel_id"), placed)


@city_asset(group="history", needs=["zone_changes"])
def zone_transitions(zone_changes: DataFrame, parcels: DataFrame) -> DataFrame:
    """One row per pair of dumps and of functions: the parcels that went from one to the other."""
    return change.transitions(zone_changes, parcels)
