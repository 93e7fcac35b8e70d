"""A user's own scheme of functions, made of default functions, activities and categories."""

from collections.abc import Mapping

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index, Series
from scipy.spatial import cKDTree

from ufz_core.errors import UfzError
from ufz_core.function_names import respelled, usual_function
from ufz_core.geometry import coordinates, middles
from ufz_core.projection import project, to_metric
from ufz_core.settings import FunctionSettings
from ufz_core.uses import FUNCTIONS

Scheme = Mapping[str, FunctionSettings]
_ACTIVITIES = {
    "residential": "housing",
    "commercial": "lodging food retail services office trades automotive",
    "industrial": "industry",
    "public": "health hospital education training civic worship culture",
    "green": "park sport",
    "transport": "transport",
}
FUNCTION_OF_ACTIVITY = {a: name for name, listed in _ACTIVITIES.items() for a in listed.split()}
_ACTIVITY_OF_USE = dict(
    school="education", campus="education", hospital="hospital", civic="civic", sport="sport"
)
_NEAREST, _REACH_M = 8, 80  # the POIs that decide between two parts of one default function
_OWNER = 0.02  # the say of the class that has the whole default function, beside those POIs'


def poi_functions(pois: DataFrame, scheme: Scheme | None = None) -> Series:
    """Each POI's function: by its category, else its activity, else that one's default."""
    default = pois.activity.map(FUNCTION_OF_ACTIVITY).astype("str")
    if not scheme:
        return default
    by_activity = {a: name for name, own in scheme.items() for a in own.activities}
    by_category = {c.casefold(): name for name, own in scheme.items() for c in own.categories}
    found = Series(index=pois.index, dtype="str")
    for level in pois.filter(["category_3", "category_2", "category_1"]).columns:
        found = found.fillna(pois[level].map(by_category).astype("str"))
    found = found.fillna(pois.activity.map(by_activity).astype("str"))
    return found.fillna(default.map(owners(scheme)).astype("str"))


def owners(scheme: Scheme) -> dict[str, str]:
    """The class that has each default function. A usual name has its own by default."""
    found = {
        usual: name
        for name in reversed(list(scheme))
        if (usual := usual_function(name)) in FUNCTIONS
    }
    return found | {f: name for name, own in reversed(list(scheme.items())) for f in own.functions}


def in_scheme(
    chances: DataFrame, scheme: Scheme, plots: GeoDataFrame, features: DataFrame, pois: GeoDataFrame
) -> DataFrame:
    """Probabilities of the scheme's classes. Where several classes share one default function, its
    probability goes to the one whose grounds are mapped there or whose POIs are nearest."""
    plots, classes, owner = to_metric(plots), Index(scheme), owners(scheme)
    pois = project(pois, plots.crs).assign(own=poi_functions(pois, scheme))
    spots = shapely.get_coordinates(middles(plots.geometry.to_numpy()))
    result = np.zeros((len(plots), len(classes)), "f4")
    for name, chance in chances.items():
        function = usual_function(name)
        if function not in FUNCTIONS:  # a class of another city's
            target = classes.get_indexer(respelled([name], classes))
            result[:, target[target >= 0]] += chance.to_numpy()[:, None]
            continue
        parts = pois[(pois.activity.map(FUNCTION_OF_ACTIVITY) == function) & pois.own.notna()]
        votes = _votes(spots, coordinates(parts), classes.get_indexer(parts.own), len(classes))
        for use, activity in _ACTIVITY_OF_USE.items():
            (own,) = poi_functions(DataFrame({"activity": [activity]}), scheme)
            if FUNCTION_OF_ACTIVITY[activity] == function and own in classes:
                votes[:, classes.get_loc(own)] += _NEAREST * (features[f"in_{use}"] > 0).to_numpy()
        if function in owner:
            votes[:, classes.get_loc(owner[function])] += _OWNER
        result += chance.to_numpy()[:, None] * votes / votes.sum(axis=1, keepdims=True).clip(_OWNER)
    if not result.any():
        raise UfzError(
            "No function under [functions] is made of anything in this city. Give each its "
            "functions, activities or categories."
        )
    result += 1e-4
    return DataFrame(result / result.sum(axis=1, keepdims=True), chances.index, classes)


def _votes(spots: ndarray, pois: ndarray, own: ndarray, classes: int) -> ndarray:
    votes = np.zeros((len(spots), classes))
    if len(pois):
        metres, poi = cKDTree(pois).query(spots, range(1, min(_NEAREST, len(pois)) + 1))
        np.add.at(
            votes, (np.arange(len(spots))[:, None], own[poi]), 1 / (1 + (metres / _REACH_M) ** 4)
        )
    return votes


def labels_in_scheme(labels: GeoDataFrame, scheme: Scheme) -> GeoDataFrame:
    """A label such as `residential` or `居住用地` means the scheme's class for that function."""
    by_case, owner = {name.casefold(): name for name in scheme}, owners(scheme)
    names = {
        label: by_case.get(label.casefold()) or owner.get(usual_function(label) or "", label)
        for label in labels.label.unique()
    }
    return labels.assign(label=labels.label.map(names).astype("str"))
