# ruff: noqa: E501
"""Every feature: its key, caption, unit, layer and topic. Code refers to features by key alone."""

from collections.abc import Iterable
from itertools import product
from typing import Literal, NamedTuple

from ufz_core.activities import OTHER, activity_names
from ufz_core.uses import FUNCTIONS, USES

Bands = dict[str, float]
Unit = Literal["share", "m", "m²", "per ha", "m per ha", "number"]

SIGMAS_M = {"here": 25, "near": 70, "around": 200, "district": 600}  # of Gaussian kernels
COVERS = ["trees", "grass", "bare", "built_up", "water"]
SIZES_M2 = {
    "shed": 0,
    "cottage": 45,
    "house": 110,
    "block": 250,
    "large": 700,
    "hall": 2_000,
    "vast": 6_000,
}
# Bands, each by its lower limit.
HULLS_M2 = {"house": 0, "block": 250, "large": 700, "hall": 2_000}
WIDTHS_M: Bands = {"narrow": 0, "house_wide": 9, "block_wide": 13, "wide": 20, "very_wide": 35}
ELONGATIONS = {"square": 0, "oblong": 1.5, "long": 3}
CORNERS: Bands = {"plain": 0, "angled": 7, "intricate": 16}
TENANTS = {"no_poi": 0, "one_poi": 1, "few_pois": 2, "many_pois": 5}
ACTIVITIES = [name for name in activity_names() if name != OTHER]
GROUNDS = ["housing", "industry", "hospital", "education", "civic", "worship", "sport", "park"]
ROADS = {
    "motorway": ["motorway", "trunk", "link"],
    "main_road": ["primary", "secondary"],
    "tertiary": ["tertiary"],
    "street": ["residential", "unclassified", "pedestrian"],
    "service_road": ["service"],
    "path": ["path"],
    "rail": ["rail"],
}
DAY_PARTS = {"night": (0, 6), "morning": (7, 10), "midday": (10, 16), "evening": (17, 21)}

# The trained model has seen these. The others count once a city has labels.
TRAINED_LAYERS = ["parcels", "land_use", "cover", "buildings", "pois", "tenants", *ROADS]


class Feature(NamedTuple):
    key: str
    caption: str
    unit: Unit
    layer: str  # what a city must have for it; each class of road counts as one
    topic: str


def _family(layer: str, unit: Unit, key: str, caption: str, *parts: Iterable[str]) -> list[Feature]:
    """A feature for each combination of the `parts`. Its topic is the first, else its layer."""
    return [
        Feature(
            key.format(*names),
            caption.format(*names).replace("_", " "),
            unit,
            layer,
            [*names, layer][0],
        )
        for names in product(*(part.split() if isinstance(part, str) else part for part in parts))
    ]


CATALOGUE = {
    feature.key: feature
    for family in [
        _family("parcels", "m²", "parcel_area", "area of the parcel"),
        _family("parcels", "m", "parcel_width", "twice the parcel's area over its outline"),
        _family("parcels", "m", "depth_in_parcel", "distance to the parcel's edge"),
        _family("parcels", "m", "to_parcel", "distance to the nearest parcel"),
        _family("parcels", "share", "land_{}", "land in parcels ({})", "near around district"),
        _family("parcels", "m²", "parcel_area_{}", "typical parcel ({})", "around district"),
        _family("land_use", "share", "in_{}", "inside mapped {}", USES),
        _family("land_use", "share", "within_{}", "within wider {} land", FUNCTIONS),
        _family("land_use", "m²", "site_area", "area of the mapped polygon"),
        _family("land_use", "share", "site_coverage", "built share of the mapped polygon"),
        _family("land_use", "share", "{}_land_{}", "land mapped as {} ({})", FUNCTIONS, "parcel near around district"),
        _family("land_use", "m", "to_{}_land", "distance to land mapped as {}", FUNCTIONS),
        _family("cover", "share", "on_{}", "on {}", COVERS),
        _family("cover", "share", "{}_cover_{}", "land under {} ({})", COVERS[:-1], "parcel near around"),
        _family("cover", "m", "to_water", "distance to water"),
        _family("buildings", "m", "to_building", "distance to the nearest building"),
        _family("buildings", "m²", "building_area", "footprint of the nearest building"),
        _family("buildings", "m", "building_width", "width of the nearest building"),
        _family("buildings", "share", "building_{}", "{} of the nearest building", "compactness rectangularity"),
        _family("buildings", "m", "to_{}_building", "distance to a building of the size {}", "house large hall vast"),
        _family("buildings", "share", "{}_coverage_{}", "land under buildings of the size {} ({})", SIZES_M2, "parcel here near around"),
        _family("buildings", "share", "coverage_{}", "land under buildings ({})", ["parcel", *SIGMAS_M]),
        _family("buildings", "per ha", "buildings_{}", "buildings ({})", ["parcel", *SIGMAS_M]),
        _family("buildings", "share", "{}_{}", "mean {} of buildings ({})", "compactness rectangularity", "parcel near"),
        _family("buildings", "m", "width_{}", "mean width of buildings ({})", "parcel near"),
        _family("buildings", "share", "footprint_{}", "the parcel's footprint in {} buildings", [*WIDTHS_M, *ELONGATIONS, *CORNERS]),
        _family("tags", "share", "tagged_{}_{}", "footprint tagged as {} ({})", FUNCTIONS, "parcel here near"),
        _family("tags", "m", "height_{}", "mean height of buildings ({})", "parcel near"),
        _family("pois", "m", "to_poi", "distance to the nearest POI"),
        _family("pois", "m", "to_{}", "distance to a POI for {}", ACTIVITIES),
        _family("pois", "m", "to_{}_in_parcel", "distance to the parcel's own POI for {}", GROUNDS),
        _family("pois", "per ha", "{}_pois_{}", "POIs for {} ({})", ACTIVITIES, "parcel near"),
        _family("pois", "share", "{}_mix_{}", "share of {} among POIs ({})", ACTIVITIES, "near around"),
        _family("pois", "per ha", "pois_{}", "POIs ({})", ["parcel", *SIGMAS_M]),
        _family("tenants", "share", "building_for_{}", "the nearest building's POIs for {}", ACTIVITIES),
        _family("tenants", "share", "footprint_for_{}", "the parcel's footprint by its POIs for {}", ACTIVITIES),
        _family("tenants", "share", "floor_for_{}", "the parcel's floor that POIs for {} fill", ACTIVITIES),
        _family("tenants", "share", "{}_with_{}", "footprint in buildings of the size {} with {}", HULLS_M2, TENANTS),
        *(_family(road, "m", "to_{}", "distance to a {}", road) for road in ROADS),
        *(_family(road, "m per ha", "{}_length_{}", "length of {} ({})", road, SIGMAS_M) for road in ROADS),
        _family("bikes", "number", "rentals_{}", "swing of bike use: {}", [*DAY_PARTS, "weekend"]),
    ]
    for feature in family
}  # fmt: skip


def keys_of(*layers: str) -> list[str]:
    return [key for key, feature in CATALOGUE.items() if feature.layer in layers]
