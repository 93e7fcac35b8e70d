"""Functions without labels: points for a few plain signs, each between 0 and 1.

Densities count by their rank in the city, since vendors differ tenfold in how much they list.
"""

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Index, Series
from scipy.special import softmax

from ufz_core.features.nearby import neighbour_means

POINTS = {
    "residential": {
        "any land": 1,
        "small buildings": 1.5,
        "residential streets": 1,
        "homes": 2,
        "housing": 3,
    },
    "commercial": {
        "large buildings": 2,
        "business buildings": 3,
        "busy": 1,
        "business floor": 1,
        "business land": 3,
    },
    "industrial": {"large buildings": 1.25, "works buildings": 4, "works": 3, "works around": 2},
    "public": {
        "large buildings": 2,
        "public buildings": 4,
        "institutions": 3,
        "institution floor": 2,
    },
    "green": {
        "any land": 0.5,
        "open ground": 2.5,
        "vegetation": 3,
        "wide and empty": 2,
        "footpaths": 2,
        "parks": 2.5,
    },
}
_INVERSE_TEMPERATURE = 1.5
_BUSINESS = "retail food office lodging services culture"
_WORKS = "industry automotive"
_INSTITUTIONS = "education hospital civic worship"


def probabilities(found: DataFrame) -> DataFrame:
    """Each function's points for the signs `found`, scaled to sum to 1. They are not calibrated."""
    points = found @ DataFrame(POINTS).reindex(found.columns).fillna(0).sort_index(axis=1)
    return DataFrame(softmax(_INVERSE_TEMPERATURE * points, axis=1), points.index, points.columns)


def signs(features: DataFrame, centres: ndarray) -> DataFrame:
    """A layer that the city lacks shows no sign."""

    def total(phrase: str, names: str = "_") -> Series:
        return features.reindex(columns=Index(map(phrase.format, names.split()))).sum(axis=1)

    def ramp(values: Series, low: float, high: float) -> Series:
        return ((values - low) / (high - low)).clip(0, 1)

    coverage, size = total("building coverage"), np.log1p(total("typical building size"))
    built, is_large = ramp(coverage, 0.03, 0.2), ramp(size, np.log(300), np.log(2_000))
    trade = total("POIs per hectare for {}", _BUSINESS)
    busy = ramp(trade.rank(pct=True, method="min"), 0.7, 0.95) * ramp(total("POI count"), 0, 4)
    streets = ramp(total("frontage on residential streets"), 0.1, 0.7)
    wide = ramp(np.log1p(total("parcel area")), np.log(5_000), np.log(25_000))
    # Where the neighbours have no buildings either, they may just not be mapped.
    mapped = neighbour_means(centres, built.to_numpy(), 12)
    return DataFrame(
        {
            "any land": 1.0,
            "small buildings": built * (1 - is_large),
            "large buildings": built * is_large,
            "open ground": (1 - built) * mapped,
            "vegetation": total("share of land under {}", "grass trees").clip(0, 1),
            "wide and empty": total("share of land over 100 m from a POI")
            * wide
            * (1 - built)
            * (1 - streets),
            "residential streets": streets,
            "footpaths": ramp(total("frontage on paths"), 0.3, 1.5) * (1 - built),
            "homes": built * total("share of buildings mapped as homes"),
            "business buildings": built * total("share of buildings mapped as business"),
            "works buildings": built * total("share of buildings mapped as works"),
            "public buildings": total("share of buildings mapped as institutions"),
            "housing": total("share of land near housing"),
            "busy": busy,
            "business floor": busy * total("share of buildings used for {}", _BUSINESS),
            "business land": busy * total("share of land next to {}", _BUSINESS),
            "works": total("share of land near {}", _WORKS),
            "works around": ramp(total("share of {} within 400 m", _WORKS), 0, 0.3),
            "institutions": total("share of land near {}", _INSTITUTIONS),
            "institution floor": total("share of buildings used for {}", _INSTITUTIONS),
            "parks": total("share of land near park"),
        }
    )


def has_evidence(features: DataFrame) -> Series:
    """A POI in or near the parcel, a building, or mapped ground."""
    seen = features.filter(regex="^(POI count|POIs within|building count|share of land under)")
    return (seen > 0).any(axis=1)
