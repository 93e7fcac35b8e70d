"""From GeoDataFrames to a map in one call, with no files, warehouse or Dagster."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core import settings as s
from ufz_core import tables
from ufz_core.errors import NoData, UfzError
from ufz_core.features.built import place_buildings
from ufz_core.features.describe import Layers, describe, standardised
from ufz_core.features.places import type_features
from ufz_core.geometry import POINT
from ufz_core.parcels.boundary import study_area
from ufz_core.parcels.contents import assign_pois
from ufz_core.parcels.delineate import delineate
from ufz_core.parcels.labels import dominant_labels, label_shares, labelled_ground
from ufz_core.parcels.own import mend_parcels
from ufz_core.parcels.plots import make_plots
from ufz_core.projection import project
from ufz_core.report.colours import scheme_colours
from ufz_core.sources.acceptance import accounted
from ufz_core.sources.account import Layer
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.glossary import list_categories, unknown_categories
from ufz_core.sources.labels import read_labels
from ufz_core.sources.land_use import read_land_use
from ufz_core.sources.outlines import read_parcels
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads
from ufz_core.tables import conform
from ufz_core.zoning.evaluation.folds import make_folds
from ufz_core.zoning.models.lesson import Lesson
from ufz_core.zoning.models.prior import prior
from ufz_core.zoning.models.trained import packaged
from ufz_core.zoning.plot_zones import make_plot_zones, plot_functions
from ufz_core.zoning.predictions import (
    Expectations,
    PlotModel,
    as_stored,
    expectations,
    over_regions,
    pooled,
)
from ufz_core.zoning.scheme import Scheme, labels_in_scheme
from ufz_core.zoning.zones import make_zones

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Frame: TypeAlias = GeoDataFrame | None
_LAYERS = "pois roads buildings land_use land_cover labels boundary parcels".split()


@dataclass
class ZoneMap:
    """The tables are those of the warehouse, with the same columns."""

    plot_zones: GeoDataFrame
    zones: GeoDataFrame
    plots: GeoDataFrame
    boundary: GeoDataFrame
    layers: Layers
    features: DataFrame  # a row for each plot
    _priors: DataFrame
    _ground: GeoDataFrame
    _scheme: Scheme

    @cached_property
    def embedding(self) -> DataFrame:
        """A row for each parcel: the mean of its plots' features. It has seen no label."""
        return pooled(self._vectors, self.plots)

    def embed(self, places: GeoDataFrame) -> DataFrame:
        """The same features at any points, or as the mean by area over any regions."""
        places = project(places, self.plots.crs)
        if (shapely.get_dimensions(places.geometry.to_numpy()) == POINT).all():
            at_points = describe(self.zones, self.plots, self.layers, places)
            return standardised(at_points[self._vectors.columns], like=self.features)
        return over_regions(self._vectors, self.plots, places)

    def plot(self) -> "Figure":
        from ufz_core.report.picture import sketch

        return sketch(self.plot_zones, colours=scheme_colours(self._scheme))

    def save_model(self, file: str | Path) -> None:
        """What the labels taught, for `map_zones(model=file)` or `model` in another `city.toml`."""
        if self._ground.empty:
            raise UfzError("With no labels, the model is the one that comes with ufz.")
        model = PlotModel(self.plots, self.features, self._priors, Expectations(self._priors))
        model.lesson(self._ground).save(Path(file))

    @cached_property
    def _vectors(self) -> DataFrame:
        return standardised(self.features.dropna(axis=1, how="all"))


def map_zones(
    *,
    pois: Frame = None,
    roads: Frame = None,
    buildings: Frame = None,
    land_use: Frame = None,
    land_cover: Frame = None,
    labels: Frame = None,
    boundary: Frame = None,
    parcels: Frame = None,
    model: str | Path | None = None,
    functions: Mapping[str, Any] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
) -> ZoneMap:
    """Map a city's functions. POIs or roads are required, and every other layer helps.

    The frames may be in any CRS, with the columns that a file of that layer may have: those of
    osmnx and Overture are known. `settings` are the keys of `city.toml` by layer, such as
    `{"pois": {"category": "kind"}, "parcels": {"grid_m": 150}}`. `functions` is as in `city.toml`,
    and `model` a file that `save_model` or `ufz export` wrote.
    """
    options = {name: dict(own) for name, own in (settings or {}).items()}
    if unknown := options.keys() - _LAYERS:
        raise UfzError(f"settings has no layer {min(unknown)!r}. Use {', '.join(_LAYERS)}.")
    scheme = {
        name: s.FunctionSettings.model_validate(own) for name, own in (functions or {}).items()
    }

    def source(kind: Any, name: str, frame: Frame) -> Any:
        return None if frame is None else kind.of(frame, name, **options.get(name, {}))

    poi_source, road_source = (
        source(s.PoiSource, "pois", pois),
        source(s.RoadSource, "roads", roads),
    )
    cover_source, footprints = (
        source(s.CoverSource, "land_cover", land_cover),
        source(s.BuildingSource, "buildings", buildings),
    )
    use_source, label_source = (
        source(s.LandUseSource, "land_use", land_use),
        source(s.LabelSource, "labels", labels),
    )
    own_parcels = source(s.ParcelSettings, "parcels", parcels)
    if not (poi_source or road_source):
        raise UfzError("map_zones needs pois or roads.")

    lines = _table("roads", road_source, read_roads)
    outline = (
        source(s.BoundarySource, "boundary", boundary)
        or own_parcels
        or (None if road_source else poi_source)
    )
    area = conform(study_area(outline, lines), "boundary")
    cover = _table(
        "land_cover",
        cover_source or footprints,
        lambda _: read_land_cover(cover_source, area, footprints),
    )
    use = _table("land_use", use_source, lambda own: read_land_use(own, area), area)
    places = _table("pois", poi_source, read_pois, area)
    given = _table("labels", label_source, lambda own: read_labels(own, area), area)
    if len(places) and given.empty and (fault := unknown_categories(list_categories(places, {}))):
        raise UfzError(fault)

    if own_parcels:
        blocks = accounted(mend_parcels(read_parcels(own_parcels)), own_parcels).table
    else:
        blocks = delineate(
            lines, area, cover, settings=s.ParcelSettings(**options.get("parcels", {}))
        )
    blocks = conform(blocks, "parcels")
    layers = Layers(
        roads=lines,
        land_cover=cover,
        land_use=use,
        buildings=conform(place_buildings(blocks, cover), "buildings"),
    )
    if len(places):
        layers = layers._replace(
            parcel_pois=conform(assign_pois(blocks, places, area), "parcel_pois")
        )
    lessons = [Lesson.load(Path(model))] if model else []
    return _mapped(blocks, area, layers, labels_in_scheme(given, scheme), lessons, scheme, seed)


def _table(
    name: str, source: s.Source | None, read: Callable[[Any], Layer], area: Frame = None
) -> GeoDataFrame:
    if source is None:
        return tables.empty(name)
    return conform(accounted(read(source), source, area).table, name)


def _mapped(
    parcels: GeoDataFrame,
    boundary: GeoDataFrame,
    layers: Layers,
    labels: GeoDataFrame,
    lessons: list[Lesson],
    scheme: Scheme,
    seed: int,
) -> ZoneMap:
    plots = conform(make_plots(parcels, layers.land_use, layers.land_cover, layers.roads), "plots")
    features, pois = describe(parcels, plots, layers), layers.parcel_pois
    priors = prior(features, plots.area_m2.to_numpy(), packaged(), seed=seed)
    ground, folds, types = tables.empty("labelled_ground"), tables.empty("folds"), DataFrame()
    if len(labels):
        ground = conform(labelled_ground(parcels, plots, labels, boundary).table, "labelled_ground")
        types = type_features(parcels, pois, layers.buildings).astype("f4") if len(pois) else types
    given = dominant_labels(label_shares(parcels, ground))
    with suppress(NoData):
        folds = make_folds(parcels, given, seed=seed).query("split == 'spatial'")

    expected = expectations(plots, features, priors, pois, lessons, scheme)
    predictions = PlotModel(plots, features, priors, expected, types, seed=seed).predict(
        ground, folds
    )
    table, notes = plot_functions(plots, predictions, features, pois, tables.empty("zone_changes"))
    functions = as_stored(conform(table, "plot_functions"), notes)
    plot_zones = conform(make_plot_zones(plots, functions.plots, ground), "plot_zones")
    zones = conform(make_zones(parcels, given, functions, plot_zones), "zones")
    return ZoneMap(plot_zones, zones, plots, boundary, layers, features, priors, ground, scheme)
