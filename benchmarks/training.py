"""Training the model that comes with ufz. `make model` runs this."""

from concurrent.futures import ProcessPoolExecutor
from importlib import resources
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import shapely
from numpy import ndarray
from numpy.random import Generator
from pandas import DataFrame
from scipy.spatial import cKDTree

from benchmarks.cities import (
    ALL,
    BARE,
    CACHE,
    NO_LAND_USE,
    REGIONS,
    Described,
    described,
    official_points,
)
from ufz_core.features.catalogue import ROADS
from ufz_core.features.describe import LEAST_SPREAD, describe
from ufz_core.geometry import coordinates, holder_of
from ufz_core.parcels.contents import parcel_of
from ufz_core.threads import one_thread
from ufz_core.uses import FUNCTIONS
from ufz_core.zoning.models.network import Examples, Network, Training
from ufz_core.zoning.models.trained import LAYER_OF, Trained, model_inputs, network_inputs
from ufz_core.zoning.models.trees import Trees
from ufz_dagster.engine.code import code_hash

DENSE = "a dense vendor's POIs"
# How much each set of layers and each region counts. Other regions count once.
_VIEWS = {ALL: 1.2, NO_LAND_USE: 1.0, BARE: 0.7, DENSE: 0.4}
_REGION_WEIGHTS = {
    "massachusetts": 2,
    "brandenburg": 1.3,
    "paris": 0.4,
    "yuen_long": 0.7,
    "incheon": 0.6,
}
_HIDDEN = {
    "cover": 0.24,
    "pois": 0.12,
    "buildings": 0.06,
    "path": 0.2,
    "service_road": 0.15,
    "rail": 0.15,
    "motorway": 0.1,
}
_NO_ROADS, _NO_CLASSES = 0.1, 0.05
_DRAWS = 24_000  # from each view of each city
_OUTDATED = 0.1  # the weight of a label that the ground contradicts
_NETWORKS, _TREE_ROWS, _TREE_STEPS = 4, 100_000, 100

# A dense vendor lists businesses at any address, homes too.
_VENDOR_MIX = dict(
    office=24, services=11, trades=8, health=10, retail=12, food=6, training=4, civic=5, culture=5,
    sport=3, industry=3, automotive=2, housing=2, lodging=1, education=1.5, worship=1, hospital=0.5,
    transport=1, park=0.5,
)  # fmt: skip
_VENDOR_RATES = dict(commercial=5, mixed=4, industrial=1.5, green=0.7)
_VENDOR_TYPICAL = dict(
    industrial="industry automotive trades",
    public="education civic worship hospital culture",
    green="park sport",
)


def examples_of(city: str) -> Examples:
    """A city's labelled plots under each set of layers, with further layers hidden at random."""
    file = CACHE / f"{city}-examples-{code_hash(_examples)}.npz"
    if not file.exists():
        np.savez(file, **_examples(city)._asdict())
    return Examples(**np.load(file))


def _examples(city: str) -> Examples:
    random, fullest = np.random.default_rng(0), described(city, ALL)
    points = official_points(city, fullest.boundary).to_crs(fullest.plots.crs)
    points = points[points.label.str.split("|").str[0].isin(FUNCTIONS)]
    ground = _at(points, fullest)
    # Official maps count street space as transport, and plots hold none.
    is_rail = (ground.to_rail < 20) | (ground.in_railway + ground.in_airport > 0)
    points, ground = (
        t[ground.notna().any(axis=1) & (is_rail | (points.label != "transport"))]
        for t in (points, ground)
    )
    weights = points.label.map(points.label.value_counts()) ** -0.5
    weights = weights.mask(_is_outdated(points.label, ground), weights * _OUTDATED)

    parts = []
    for view, weight in (_VIEWS if len(fullest.layers.buildings) else {ALL: _VIEWS[BARE]}).items():
        city_view = (
            _densified(described(city, NO_LAND_USE), points, random)
            if view == DENSE
            else described(city, view)
        )
        drawn = points.sample(_DRAWS, replace=True, weights=weights, random_state=random)
        plot = holder_of(drawn.geometry.to_numpy(), city_view.plots.geometry.to_numpy())
        counts = drawn.assign(plot_number=plot)[plot >= 0].value_counts(
            ["plot_number", "label"], sort=False
        )
        inputs = _with_layers_hidden(
            model_inputs(city_view.features)[counts.index.get_level_values(0)], view, random
        )
        allowed = [[name in label.split("|") for name in FUNCTIONS] for _, label in counts.index]
        parts.append((inputs, np.array(allowed), weight * counts.to_numpy() / counts.sum()))
    inputs, allowed, weights = map(np.concatenate, zip(*parts, strict=True))
    return Examples(inputs, allowed, weights, np.zeros(allowed.shape, "f4"))


def _at(points: DataFrame, city: Described) -> DataFrame:
    plot = holder_of(points.geometry.to_numpy(), city.plots.geometry.to_numpy())
    return city.features.reset_index(drop=True).reindex(plot).set_axis(points.index)


def _is_outdated(labels: pd.Series, ground: DataFrame) -> pd.Series:
    """A plan for land that is still empty, or a survey of open land that has been built on."""
    streets = ground.service_road_length_near.fillna(0) + ground.street_length_near
    is_empty = (ground.coverage_around < 0.005) & (streets < 10) & (labels != "transport")
    is_mapped_green = ground.within_green > 0
    unbuilt = is_empty | (is_mapped_green & (ground.coverage_near < 0.03))
    return unbuilt.where(labels != "green", ~is_mapped_green & (ground.coverage_near > 0.08))


def _with_layers_hidden(inputs: ndarray, view: str, random: Generator) -> ndarray:
    rates = _HIDDEN | ({"buildings": 0.3} if view == DENSE else {})
    groups = [
        ([layer, "tenants"] if layer in ("pois", "buildings") else [layer], rate)
        for layer, rate in rates.items()
    ]
    groups += [(list(ROADS), _NO_ROADS), (list(ROADS.keys() - {"street"}), _NO_CLASSES)]
    for layers, rate in groups:
        inputs[np.ix_(random.random(len(inputs)) < rate, np.isin(LAYER_OF, layers))] = np.nan
    return inputs


def _densified(city: Described, points: DataFrame, random: Generator) -> Described:
    """The city with simulated POIs, as many as a commercial vendor has. The tiles have few."""
    pois, buildings = (
        city.layers.parcel_pois.to_crs(city.plots.crs),
        city.layers.buildings.query("area_m2 > 60"),
    )
    centres = coordinates(buildings)
    metres, nearest = cKDTree(coordinates(points)).query(centres)
    label = points.label.str.split("|").str[-1].iloc[nearest].where(metres < 120, "residential")
    rates = buildings.area_m2.to_numpy() ** 0.75 * label.map(_VENDOR_RATES).fillna(1).to_numpy()
    rates *= random.gamma(1, 1, len(rates))
    host = random.choice(
        len(rates), int(rates.sum() * random.uniform(0.0012, 0.003)), p=rates / rates.sum()
    )
    shops = coordinates(
        pois[pois.activity.isin(["retail", "food", "services", "office", "health"])]
    )
    spots = shapely.points(np.r_[random.normal(centres[host], 6), random.normal(shops, 20)])

    mix = pd.Series(_VENDOR_MIX)
    activity = random.choice(mix.index.to_numpy(), len(spots), p=mix / mix.sum())
    for function, typical in _VENDOR_TYPICAL.items():
        own = np.flatnonzero(
            (label.to_numpy()[host] == function) & (random.random(len(host)) < 0.35)
        )
        activity[own] = random.choice(typical.split(), len(own))
    ids = city.parcels.parcel_id.array.take(parcel_of(spots, city.parcels), allow_fill=True)
    added = type(pois)({"activity": activity, "parcel_id": ids}, geometry=spots, crs=pois.crs)
    layers = city.layers._replace(parcel_pois=pd.concat([pois, added], ignore_index=True))
    return city._replace(features=describe(city.parcels, city.plots, layers))


@one_thread
def train(left_out: str | None = None) -> Trained:
    """On every region but one."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    parts = [
        (own := examples_of(city))._replace(
            weights=own.weights * _REGION_WEIGHTS.get(region, 1) / len(cities)
        )
        for region, cities in REGIONS.items()
        if region != left_out
        for city in cities
    ]
    inputs, allowed, weights, offsets = map(np.concatenate, zip(*parts, strict=True))
    mean, spread = (
        np.nanmean(inputs[::7], axis=0),
        np.nanstd(inputs[::7], axis=0).clip(LEAST_SPREAD),
    )
    examples, random = (
        Examples(network_inputs(inputs, mean, spread), allowed, weights, offsets),
        np.random.default_rng(0),
    )
    sizes = [examples.inputs.shape[1], 128, 64, len(FUNCTIONS)]
    networks = [
        Network.untrained(sizes, random).fit(examples, Training(2_000), random)
        for _ in range(_NETWORKS)
    ]

    # Trees take one answer a row, so a class of several functions gives one at random, or none.
    weights = np.where(allowed.sum(axis=1) <= 2, weights, 0)
    rows, repeats = np.unique(
        random.choice(len(weights), _TREE_ROWS, p=weights / weights.sum()), return_counts=True
    )
    answers = np.where(allowed[rows], random.random(allowed[rows].shape), -1).argmax(axis=1)
    booster = HistGradientBoostingClassifier(
        max_iter=_TREE_STEPS, learning_rate=0.1, max_leaf_nodes=16, max_bins=32, max_features=0.1,
        min_samples_leaf=100, early_stopping=False, random_state=0,
    )  # fmt: skip
    return Trained(mean, spread, networks, Trees.of(booster.fit(inputs[rows], answers, repeats)))


def model_without(region: str | None) -> Trained:
    """It is kept on disk for as long as its code is the same."""
    file = CACHE / f"model-without-{region}-{code_hash(train.__wrapped__)}.npz"
    if not file.exists():
        train(region).save(file)
    return Trained.load(file)


def prepare() -> None:
    with ProcessPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(examples_of, [city for cities in REGIONS.values() for city in cities]))


if __name__ == "__main__":
    prepare()
    target = Path(str(resources.files("ufz_core.zoning.models")), "trained.npz")
    model_without(None).save(target)
    print(f"Wrote {target}, {target.stat().st_size / 1e6:.1f} MB")
