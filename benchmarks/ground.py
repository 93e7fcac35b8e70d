"""The map on the ground, by area, against official maps that its model never saw."""

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame

from benchmarks.cities import (
    ALL,
    BARE,
    NO_LAND_USE,
    SCORED,
    Described,
    described,
    official_points,
    region_of,
)
from benchmarks.timing import run_parts
from benchmarks.training import model_without
from ufz_core import tables
from ufz_core.features.places import type_features
from ufz_core.geometry import middles
from ufz_core.parcels.contents import parcel_of
from ufz_core.parcels.labels import labelled_ground
from ufz_core.uses import FUNCTIONS, UNKNOWN
from ufz_core.zoning.evaluation.reference import compare
from ufz_core.zoning.evaluation.scores import calibration_error, confusion, measures
from ufz_core.zoning.models.prior import prior
from ufz_core.zoning.plot_zones import make_plot_zones, plot_functions
from ufz_core.zoning.predictions import Expectations, PlotModel, Predictions
from ufz_core.zoning.suggest import suggest

NO_GROUND = tables.empty("labelled_ground")


class Trial:
    """One city, with a model that never trained on its region."""

    def __init__(self, name: str, layers: str = ALL) -> None:
        self.city: Described = described(name, layers)
        parcels, plots, given, features, boundary = self.city
        self.official = official_points(name, boundary).to_crs(plots.crs)
        priors = prior(features, plots.area_m2.to_numpy(), model_without(region_of(name)))
        types = type_features(parcels, given.parcel_pois, given.buildings)
        self.model = PlotModel(plots, features, priors, Expectations(priors), types)

    def functions(
        self, ground: GeoDataFrame = NO_GROUND, folds: pd.DataFrame | None = None
    ) -> Predictions:
        predictions, city = self.model.predict(ground, folds), self.city
        unchanged = tables.empty("zone_changes")
        table, _ = plot_functions(
            city.plots, predictions, city.features, city.layers.parcel_pois, unchanged
        )
        return predictions._replace(plots=table)

    def score(self, functions: Predictions, shown: GeoDataFrame = NO_GROUND) -> dict[str, float]:
        zones = make_plot_zones(self.city.plots, functions.plots, shown)
        sample = compare(self.official, zones, self.city.boundary, mapped=False)
        figures = measures(confusion(sample.label, sample.predicted).to_numpy())
        named = sample[sample.predicted != UNKNOWN]
        confidence = zones.confidence.array[parcel_of(named.geometry.to_numpy(), zones)]
        right = (named.label == named.predicted).reset_index(drop=True)
        return figures | {"calibration_error": calibration_error(pd.Series(confidence), right)}

    def answered(self, sites: GeoDataFrame) -> GeoDataFrame:
        """The ground that a user sets who gives each site its commonest official function."""
        inside = self.official.sjoin(sites)
        nearest = sites.set_geometry(middles(sites.geometry.to_numpy())).sjoin_nearest(
            self.official, max_distance=60
        )
        label = inside.groupby("site_id").label.agg(lambda own: own.mode()[0])
        label = label.combine_first(nearest.groupby("site_id").label.first())
        answers = sites.assign(label=sites.site_id.map(label), fold=None, correction=False)
        answers = answers.set_geometry(sites.representative_point())[
            answers.label.isin(FUNCTIONS[:5])
        ]
        return labelled_ground(
            self.city.parcels, self.city.plots, answers, self.city.boundary
        ).table


def show(case: str, figures: dict[str, float]) -> None:
    cells = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
    print(f"{case:28} mean {np.mean(list(figures.values())):.3f}  {cells}", flush=True)


def no_labels() -> None:
    for layers in (ALL, NO_LAND_USE, BARE):
        scores = {name: (trial := Trial(name, layers)).score(trial.functions()) for name in SCORED}
        show(layers, {name: own["kappa"] for name, own in scores.items()})
        for measure in ("accuracy", "calibration_error"):
            show(f"  {measure}", {name: own[measure] for name, own in scores.items()})


def answers() -> None:
    """100 sites from `ufz suggest`. Those whose official class is no function stay unanswered."""
    gains = {}
    for name in SCORED:
        trial = Trial(name)
        before = trial.functions()
        ground = trial.answered(suggest(trial.city.plots, before, trial.city.features)[:100])
        gains[name] = (
            trial.score(trial.functions(ground), ground)["kappa"] - trial.score(before)["kappa"]
        )
    show("gain from 100 answers", gains)


def official_labels() -> None:
    """Every official point as a label of its plot, each predicted with its fold held out."""
    figures = {}
    for name in ("vienna", "singapore"):
        trial = Trial(name)
        plots, points = trial.city.plots, trial.official[trial.official.label.isin(FUNCTIONS[:5])]
        label = (
            points.sjoin(plots)
            .value_counts(["plot_id", "label"])
            .reset_index()
            .drop_duplicates("plot_id")
        )
        ground = plots.merge(label).assign(fold=None, sample=None)
        figures[name] = trial.score(trial.functions(ground))["kappa"]
    show("official labels, in folds", figures)


if __name__ == "__main__":
    run_parts(no_labels, answers, official_labels)
