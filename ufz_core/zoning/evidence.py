"""Why a parcel is given its function, in words.

A linear model is fitted to the predictions themselves, on the features that a reader can picture.
A feature speaks for a parcel's function by its weight in that model times how far it stands out.
"""

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.features.places import OF_TYPE
from ufz_core.threads import one_thread
from ufz_core.vectors import standardise

_OBSCURE = (
    f"{OF_TYPE}|corners|rectangularity|compactness|times as long|from a|variety|with .* POI|"
    "around buildings|filled by|bike use|other|distance to|building size|largest|parcel "
)
_REASONS = 3
_SHRINKAGE = 0.5


@one_thread
def explain(features: DataFrame, predictions: DataFrame) -> tuple[Series, dict[str, float]]:
    """Each predicted parcel's strongest reasons, and each feature's share of all the weight."""
    readable = features.loc[predictions.parcel_id, ~features.columns.str.contains(_OBSCURE)]
    readable = readable.loc[:, readable.nunique() > 1]
    if readable.empty:
        return Series(dtype="str"), {}
    values, standing = readable.to_numpy(), standardise(readable.to_numpy())
    probabilities = np.stack(predictions.probabilities.to_numpy())
    gram = standing.T @ standing / len(standing) + _SHRINKAGE * np.eye(standing.shape[1])
    weights = np.linalg.solve(gram, standing.T @ probabilities / len(standing))
    support = standing * weights.T[probabilities.argmax(axis=1)]
    support[standing < 0] /= 2  # what is there tells a reader more than what is not

    reasons, rows, topics = [], np.arange(len(support)), _topics(readable.columns)
    for _ in range(_REASONS):
        best = support.argmax(axis=1)
        found = (
            readable.columns[best],
            values[rows, best],
            standing[rows, best],
            support[rows, best],
        )
        reasons.append(map(_phrase, *found))
        support[topics == topics[best, None]] = 0
    texts = ["; ".join(filter(None, phrases)) or None for phrases in zip(*reasons, strict=True)]
    weight = Series(abs(weights).sum(axis=1), readable.columns)
    importance = (weight / max(weight.sum(), 1e-12)).nlargest(15).round(4).to_dict()
    return Series(texts, readable.index, dtype="str"), importance


def _topics(names: pd.Index) -> ndarray:
    """Features that say much the same, such as all those on food, or on building sizes."""
    plain = names.str.replace(r" among POIs| within \d+ m", "", regex=True)
    plain = plain.str.replace(r".*(m²|wide)$", "size", regex=True)
    plain = plain.str.replace(r"^buildings? (count|per|coverage).*", "built", regex=True)
    plain = plain.str.replace(r"^(POI|addresses)(?!.* for ).*", "POIs", regex=True)
    return pd.factorize(plain.str.split().str[-1])[0]


def _phrase(name: str, value: float, standing: float, support: float) -> str:
    if support <= 0:
        return ""
    is_share = name.startswith(("share", "frontage")) or name.endswith("coverage")
    figure = f"{value:.0%}" if is_share else f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
    return f"{'high' if standing > 0 else 'low'} {name} ({figure})"
