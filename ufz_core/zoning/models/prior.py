"""What can be said of each plot before any label: the trained model, and what is mapped there."""

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.special import softmax

from ufz_core.features.survey import one_hot
from ufz_core.threads import one_thread
from ufz_core.uses import AMENITY, FUNCTION_OF_USE, FUNCTIONS, USES
from ufz_core.zoning.models.network import Examples, Network, Training, selection_bias
from ufz_core.zoning.models.trained import LAYER_OF, Trained, model_inputs

# What a sign adds to the logit of its function.
_MAPPED_USE = 2.0  # official maps depart from mapped use in ways that do not carry over
_UNSEEN_USES = {"civic": 5.0, "port": 7.0, "railway": 5.0, "airport": 5.0}  # rare in training
_TAGGED = {"residential": 2.0, "public": 4.0}  # the training data has no tags
_OTHER_TAGS = 3.0
_GROUNDS = {"hospital": (3.5, 110), "education": (2.0, 70)}  # around such a POI, and to how far
_BUILT_UP = -2.5  # for green; no raster took part in training
_TRANSPORT = -1.5  # official maps count street space as transport
_OWN_USE = 0.3  # the weight of what the city's mapped use teaches about its gaps
_LEAST_MAPPED = 200  # plots
# Calibration, on cities that were left out of training.
_TEMPERATURE, _DOUBT = 0.75, 0.18


@one_thread
def prior(features: DataFrame, area_m2: ndarray, trained: Trained, *, seed: int = 0) -> DataFrame:
    """Each plot's probability of each default function."""
    inputs = model_inputs(features)
    uses = features[[f"in_{use}" for use in USES]].fillna(0).to_numpy()
    function = Index(FUNCTIONS).get_indexer(map(FUNCTION_OF_USE.get, USES))
    weights = [
        0 if use in (AMENITY, "allotments") else _UNSEEN_USES.get(use, _MAPPED_USE) for use in USES
    ]
    mapped = uses @ one_hot(function, len(FUNCTIONS), np.array(weights)).toarray()
    tagged = np.nan_to_num(features[[f"tagged_{name}_here" for name in FUNCTIONS]].to_numpy())

    scores = trained.scores(inputs) + mapped
    scores += tagged * [_TAGGED.get(name, _OTHER_TAGS) for name in FUNCTIONS]
    for activity, (weight, reach_m) in _GROUNDS.items():  # one point stands for whole grounds
        nearness = np.exp(-((features[f"to_{activity}_in_parcel"] / reach_m) ** 2))
        scores[:, FUNCTIONS.index("public")] += weight * nearness.where(
            features.to_building.isna(), 0
        ).fillna(0)
    scores[:, FUNCTIONS.index("green")] += _BUILT_UP * features.built_up_cover_near.fillna(0)
    scores[:, FUNCTIONS.index("transport")] += _TRANSPORT
    if mapped.any(axis=1).sum() >= _LEAST_MAPPED:
        scores += _OWN_USE * _lesson_of_mapped_use(inputs, mapped > 0, area_m2, trained, seed)
    chances = softmax(scores / _TEMPERATURE, axis=1)
    usual = np.average(chances, axis=0, weights=area_m2)
    return DataFrame(
        (1 - _DOUBT) * chances + _DOUBT * (usual + 1 / len(usual)) / 2,
        features.index,
        FUNCTIONS,
        "f4",
    )


def _lesson_of_mapped_use(
    inputs: ndarray, mapped: ndarray, area_m2: ndarray, trained: Trained, seed: int
) -> ndarray:
    """Where the model, blind to land use and cover, errs on mapped land, so it does in the gaps."""
    random = np.random.default_rng(seed)
    blind = np.where(np.isin(LAYER_OF, ["land_use", "cover"]), np.nan, inputs)
    rows = np.flatnonzero(mapped.any(axis=1))
    rows = np.sort(random.permutation(rows)[:20_000])
    function = mapped[rows].argmax(axis=1)
    weights = area_m2[rows] / np.sqrt(np.bincount(function, area_m2[rows]))[function]
    offsets = trained.scores(blind[rows])
    offsets += selection_bias(offsets, mapped[rows], weights)
    standard = trained.standard(blind)
    network = Network.untrained([standard.shape[1], 32, len(FUNCTIONS)], random)
    training = Training(steps=min(600, len(rows) // 4))
    return network.fit(
        Examples(standard[rows], mapped[rows], weights, offsets), training, random
    ).scores(standard)
