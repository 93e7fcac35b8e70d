"""The model's predictions for plots, and the same by parcel for the scores."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.tables import Noted
from ufz_core.vectors import Features, as_features, named
from ufz_core.zoning.evaluation import gains
from ufz_core.zoning.models.lesson import Lesson
from ufz_core.zoning.models.prior import prior
from ufz_core.zoning.models.trained import packaged
from ufz_core.zoning.predictions import (
    Expectations,
    PlotModel,
    StoredPredictions,
    as_method,
    expectations,
)
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.warehouse.store import Stored

Notes = Mapping[str, dict[str, Any]]
_NAMED = ["plot_features", "plot_priors", "plot_expectations", "type_features", "plot_extras"]
MODEL_TABLES = {name: name for name in ["plots", *_NAMED]}


def plot_model(tables: Mapping[str, DataFrame], notes: Notes, seed: int) -> PlotModel:
    """The city's model, from its `MODEL_TABLES`."""
    features, priors, chances, types, extras = (as_features(tables[n], notes[n]) for n in _NAMED)
    expected = Expectations(chances, notes["plot_expectations"]["basis"])
    return PlotModel(tables["plots"], features, priors, expected, types, extras, seed)


@city_asset(group="model", settings=["seed"])
def plot_priors(city: City, plots: DataFrame, plot_features: Features) -> Noted:
    """One row per plot: its probability of each default function, before any label."""
    return named(prior(plot_features, plots.area_m2.to_numpy(), packaged(), seed=city.seed))


@city_asset(
    group="model", settings=["model", "functions"], learns_from=["lesson", "labelled_ground"]
)
def plot_expectations(
    city: City,
    source_cities: Iterable[dict[str, Stored]],
    plots: GeoDataFrame,
    plot_features: Features,
    plot_priors: Features,
    parcel_pois: GeoDataFrame,
) -> Noted:
    """One row per plot: its probabilities after other cities' lessons, in the user's own scheme.

    A city that has labelled any of this one's ground teaches it nothing.
    """
    lessons = [Lesson.load(city.model)] if city.model else []
    for source in source_cities:
        lesson, ground = source["lesson"].content, source["labelled_ground"].content
        if len(lesson) and not plots.sindex.query(ground.geometry, "intersects").size:
            lessons.append(Lesson.from_table(lesson))
    chances, basis = expectations(
        plots, plot_features, plot_priors, parcel_pois, lessons, city.functions
    )
    table, notes = named(chances)
    return Noted(table, notes | {"basis": basis})


@city_asset(group="model", parents=MODEL_TABLES, settings=["seed"])
def plot_predictions(
    city: City, notes: Notes, labelled_ground: GeoDataFrame, folds: DataFrame, **tables: DataFrame
) -> Noted:
    """One row per plot: what the model says, without sight of the plot's own label."""
    model = plot_model(tables, notes, city.seed)
    return model.predict(labelled_ground, folds[folds.split == "spatial"]).noted()


@city_asset(group="model", needs=["labelled_ground"], settings=["seed"])
def lesson(
    city: City,
    plots: GeoDataFrame,
    plot_features: Features,
    plot_priors: Features,
    labelled_ground: GeoDataFrame,
) -> DataFrame:
    """One row per row of the arrays in which this city's labels are passed on to another."""
    model = PlotModel(plots, plot_features, plot_priors, Expectations(plot_priors), seed=city.seed)
    return model.lesson(labelled_ground).as_table()


@city_asset(
    group="predictions", parents=MODEL_TABLES, needs=["labelled_ground", "folds"], settings=["seed"]
)
def fused_predictions(
    city: City,
    notes: Notes,
    labelled_ground: GeoDataFrame,
    folds: DataFrame,
    plot_predictions: StoredPredictions,
    **tables: DataFrame,
) -> Noted:
    """One row per parcel and split. It adds the random folds, for which the map does not wait.

    The model reads mapped land use, so it is scored on the user's own labels alone.
    """
    model = plot_model(tables, notes, city.seed)
    random = model.predict(labelled_ground, folds[folds.split == "random"])
    splits = [as_method(plot_predictions, folds, "spatial"), as_method(random, folds, "random")]
    return Noted(pd.concat(splits), {"classes": random.probabilities.columns.tolist()})


@city_asset(
    group="scores",
    parents=MODEL_TABLES,
    needs=["plot_extras", "labelled_ground"],
    settings=["seed"],
)
def layer_gains(
    city: City, notes: Notes, labelled_ground: GeoDataFrame, folds: DataFrame, **tables: DataFrame
) -> DataFrame:
    """One row per layer: how much it adds to kappa. It is built where a city has further data."""
    model = plot_model(tables, notes, city.seed)
    return gains.layer_gains(model, labelled_ground, folds[folds.split == "spatial"])
