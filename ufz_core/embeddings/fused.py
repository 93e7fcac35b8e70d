"""The fused embedding: every layer's features on one scale, with those of the neighbourhood."""

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame

from ufz_core.features import rules
from ufz_core.features.nearby import gaussian_sums, neighbour_means
from ufz_core.features.places import OF_TYPE
from ufz_core.vectors import standardise

NEXT_DOOR, IN_DISTRICT = " next door", " in the district"
_NEIGHBOURS, _DISTRICT_SIGMA_M = 6, 400
_CONTEXT_WEIGHT, _TYPE_WEIGHT = 0.5, 10
_SIGN_WEIGHT, _RULE_WEIGHT = 12, 20  # heavy, so that a model with few labels starts from the rules
# Features that look beyond the parcel already, or are too fine to matter next door.
_NO_CONTEXT = "within|distance to|bike use|share of land (?:near|next to)|among POIs|filled by"


def embed(features: DataFrame, centres: ndarray) -> DataFrame:
    """Scaled so that a linear or kernel model may weigh all columns alike.

    A type's column is not standardised: that would give the rarest types the loudest voice.
    """
    is_type = features.columns.str.contains(OF_TYPE)
    varying = features.loc[:, ~is_type & (features.nunique() > 1)]
    own = DataFrame(standardise(varying.to_numpy()), varying.index, varying.columns)
    local = own.loc[:, ~own.columns.str.contains(_NO_CONTEXT)]
    sums = gaussian_sums(centres, centres, np.c_[local, np.ones(len(own))], _DISTRICT_SIGMA_M)
    context = {
        NEXT_DOOR: neighbour_means(centres, local.to_numpy(), _NEIGHBOURS),
        IN_DISTRICT: sums[:, :-1] / sums[:, -1:],
    }
    parts = [
        DataFrame(_CONTEXT_WEIGHT * standardise(means), own.index, local.columns + where)
        for where, means in context.items()
    ]
    signs = rules.signs(features, centres)
    parts.append(_SIGN_WEIGHT * signs.add_prefix("sign of "))
    parts.append(_RULE_WEIGHT * rules.probabilities(signs).add_prefix("rules say "))
    return pd.concat([own, *parts, _TYPE_WEIGHT * np.sqrt(features.loc[:, is_type])], axis=1)
