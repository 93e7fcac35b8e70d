"""Each plot's probabilities, from whatever is known: nothing, other cities' lessons, or labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core import tables
from ufz_core.features.describe import standardised
from ufz_core.features.extras import ranked
from ufz_core.features.survey import tally
from ufz_core.geometry import holder_of, middles
from ufz_core.parcels.slivers import is_sliver
from ufz_core.projection import project, to_metric
from ufz_core.tables import Noted
from ufz_core.vectors import require_ids
from ufz_core.zoning.evaluation.folds import spatial_folds
from ufz_core.zoning.models.adapt import NO_FOLD, Adaptation
from ufz_core.zoning.models.classify import UNLABELLED, MayTrain, as_predictions
from ufz_core.zoning.models.lesson import Lesson, with_lessons
from ufz_core.zoning.scheme import Scheme, in_scheme

MODEL, TRANSFER, TRAINED = "model", "learn_from", "trained"  # what predictions stand on
_NEIGHBOURS, _PULL, _ROUNDS = 8, 0.55, 2
_ACROSS_AN_EDGE = 0.15  # how much a neighbour in another mapped polygon counts


class Predictions(NamedTuple):
    plots: DataFrame  # `plot_id`, `parcel_id`, `site_id`, `area_m2`, `label` and `sample`
    probabilities: DataFrame  # a row a plot and a column a class
    basis: str

    def noted(self) -> Noted:
        classes = self.probabilities.columns
        table = self.plots.assign(**as_predictions(self.probabilities.to_numpy(), classes))
        return Noted(table, {"classes": classes.tolist(), "basis": self.basis})


def as_stored(table: DataFrame, notes: dict[str, Any]) -> Predictions:
    matrix = np.stack(table.probabilities.to_numpy())
    return Predictions(
        table, DataFrame(matrix, Index(table.plot_id), notes["classes"]), notes["basis"]
    )


StoredPredictions = Annotated[Predictions, as_stored]  # as a step's parameter


class Expectations(NamedTuple):
    """What is believed of each plot before the city's own labels."""

    probabilities: DataFrame
    basis: str = TRAINED


def expectations(
    plots: GeoDataFrame,
    features: DataFrame,
    priors: DataFrame,
    parcel_pois: GeoDataFrame,
    lessons: Sequence[Lesson] = (),
    scheme: Scheme | None = None,
) -> Expectations:
    """The priors after other cities' lessons, in the user's own scheme of functions."""
    chances = with_lessons(features, priors, lessons) if lessons else priors
    chances = in_scheme(chances, scheme, plots, features, parcel_pois) if scheme else chances
    return Expectations(chances, TRANSFER if lessons else TRAINED)


@dataclass
class PlotModel:
    """The model of one city. `types` has a row for each parcel, and the others for each plot."""

    plots: GeoDataFrame
    features: DataFrame
    priors: DataFrame
    expected: Expectations
    types: DataFrame = field(default_factory=DataFrame)
    extras: DataFrame = field(default_factory=DataFrame)
    seed: int = 0

    def __post_init__(self) -> None:
        for table in (self.features, self.priors, self.expected.probabilities):
            require_ids(table.index, self.plots.plot_id)
        self.plots = to_metric(self.plots)
        self.points = middles(self.plots.geometry.to_numpy())

    def predict(
        self,
        ground: GeoDataFrame | None = None,
        folds: DataFrame | None = None,
        may_train: MayTrain | None = None,
    ) -> Predictions:
        """With labelled `ground`, no plot's prediction has seen its own label or, where `folds`
        give its parcel one, any label of that fold. `may_train` takes and gives masks of plots."""
        plots = self._labelled(tables.empty("labelled_ground") if ground is None else ground)
        if plots.label.isna().all():
            return Predictions(
                plots, self._smoothed(self.expected.probabilities), self.expected.basis
            )
        fold = self._folds(plots, tables.empty("folds") if folds is None else folds)
        probabilities = self._adaptation(plots).cross_predict(fold, may_train or np.logical_not)
        return Predictions(plots, self._smoothed(probabilities), MODEL)

    def lesson(self, ground: GeoDataFrame) -> Lesson:
        """What all the labels teach, for use in another city."""
        return self._adaptation(self._labelled(ground)).lesson()

    def _adaptation(self, plots: DataFrame) -> Adaptation:
        inputs = standardised(self.features.dropna(axis=1, how="all"))
        inputs = inputs.join(ranked(self.extras)) if len(self.extras) else inputs
        return Adaptation(
            plots, inputs, self.priors, self.expected.probabilities, self.types, self.seed
        )

    def _labelled(self, ground: GeoDataFrame) -> DataFrame:
        """A plot takes the label at its middle, or else that of a small patch within it."""
        shapes = project(ground, self.plots.crs).geometry.to_numpy()
        patch = holder_of(self.points, shapes)
        if len(missed := np.setdiff1d(np.arange(len(shapes)), patch)):
            missed = missed[~is_sliver(shapes[missed])]
            plot = holder_of(
                shapely.point_on_surface(shapes[missed]), self.plots.geometry.to_numpy()
            )
            free = (plot >= 0) & (patch[plot] < 0)
            patch[plot[free]] = missed[free]
        given = {
            name: ground[name].array.take(patch, allow_fill=True) for name in ("label", "sample")
        }
        return DataFrame(self.plots[["plot_id", "parcel_id", "site_id", "area_m2"]]).assign(**given)

    def _folds(self, plots: DataFrame, folds: DataFrame) -> ndarray:
        """A labelled site outside the folds' parcels joins the nearest fold."""
        fold = (
            plots.parcel_id.map(folds.set_index("parcel_id").fold)
            .fillna(NO_FOLD)
            .to_numpy(int, copy=True)
        )
        loose = plots.label.notna().to_numpy() & (fold == NO_FOLD)
        if loose.any():
            xy = shapely.get_coordinates(self.points)
            sites = DataFrame(xy[loose]).groupby(plots.site_id.to_numpy()[loose])
            centres, dealt = sites.mean().to_numpy(), np.flatnonzero(fold != NO_FOLD)
            own = (
                fold[dealt[cKDTree(xy[dealt]).query(centres)[1]]]
                if len(dealt)
                else spatial_folds(centres, seed=self.seed)
            )
            fold[loose] = own[sites.ngroup()]
        return fold

    def _smoothed(self, probabilities: DataFrame) -> DataFrame:
        """Drawn towards the neighbours in the same parcel, so that the map does not speckle."""
        own = smoothed = probabilities.to_numpy()
        for _ in range(_ROUNDS):
            smoothed = (1 - _PULL) * own + _PULL * (self._neighbours @ smoothed)
        return DataFrame(smoothed, probabilities.index, probabilities.columns, "f4")

    @cached_property
    def _neighbours(self) -> csr_array:
        parcel, polygon = (
            self.plots.parcel_id.factorize()[0],
            self.features.site_area.fillna(0).to_numpy(),
        )
        xy, count = shapely.get_coordinates(self.points), min(_NEIGHBOURS + 1, len(parcel))
        other = cKDTree(xy).query(xy, range(1, count + 1))[1]
        own = np.arange(len(parcel))[:, None].repeat(count, axis=1)
        weights = np.where(polygon[own] == polygon[other], 1, _ACROSS_AN_EDGE)
        weights = np.where(
            parcel[own] == parcel[other], weights * np.sqrt(self.plots.area_m2.to_numpy())[other], 0
        )
        weights /= weights.sum(axis=1, keepdims=True)
        return tally(own.ravel(), other.ravel(), (len(parcel), len(parcel)), weights.ravel())


def pooled(values: DataFrame, plots: DataFrame, by: str = "parcel_id") -> DataFrame:
    """The mean by area of plots' values, in each parcel or site."""
    group, ids = plots[by].factorize()
    share = plots.area_m2.to_numpy() / np.bincount(group, plots.area_m2)[group]
    pool = tally(group, np.arange(len(group)), (len(ids), len(group)), share).astype("f4")
    return DataFrame(pool @ values.to_numpy("f4"), Index(ids, name=by), values.columns)


def over_regions(values: DataFrame, plots: GeoDataFrame, regions: GeoDataFrame) -> DataFrame:
    """The mean by area of the plots whose middles lie in each region, else the nearest plot's."""
    spots, shapes = (
        shapely.STRtree(middles(plots.geometry.to_numpy())),
        project(regions, plots.crs).geometry.to_numpy(),
    )
    region, plot = spots.query(shapes, predicate="intersects")
    lone = np.setdiff1d(np.arange(len(regions)), region)
    region, plot = np.r_[region, lone], np.r_[plot, spots.nearest(shapes[lone])]
    members = plots.iloc[plot].assign(region=region)
    return pooled(values.iloc[plot], members, "region").sort_index().set_axis(regions.index)


def by_parcel(predictions: Predictions) -> DataFrame:
    """Each parcel's class with most predicted land, its mean probabilities, and that class's."""
    chances = predictions.probabilities
    votes = np.eye(chances.shape[1], dtype="f4")[chances.to_numpy().argmax(axis=1)]
    means, shares = (pooled(each, predictions.plots) for each in (chances, DataFrame(votes)))
    best = (shares.to_numpy() + means.to_numpy() / 100).argmax(axis=1)
    return DataFrame(
        {
            "parcel_id": means.index,
            "predicted": chances.columns[best],
            "confidence": means.to_numpy()[np.arange(len(best)), best],
            "probabilities": list(means.to_numpy()),
        }
    )


def as_method(predictions: Predictions, folds: DataFrame, split: str) -> DataFrame:
    """By parcel, in the form of every method's predictions."""
    table, own = by_parcel(predictions), folds[folds.split == split]
    held_out = table.parcel_id.isin(own.parcel_id[own.fold >= 0])
    table = table.assign(split=np.where(held_out, split, UNLABELLED), has_vector=True)
    return table if split == "spatial" else table[held_out]
