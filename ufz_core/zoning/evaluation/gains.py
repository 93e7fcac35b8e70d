"""How much each layer adds to the score."""

from dataclasses import replace

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.features.catalogue import ROADS, keys_of
from ufz_core.features.extras import source_of
from ufz_core.zoning.evaluation.scores import confusion, measures
from ufz_core.zoning.models.prior import prior
from ufz_core.zoning.models.trained import packaged
from ufz_core.zoning.predictions import Expectations, PlotModel

_LAYERS = {
    "pois": ["pois", "tenants"],
    "buildings": ["buildings", "tags", "tenants"],
    "land_cover": ["cover"],
    "land_use": ["land_use"],
    "roads": list(ROADS),
    "bikes": ["bikes"],
}


def layer_gains(model: PlotModel, ground: GeoDataFrame, folds: DataFrame) -> DataFrame:
    """Kappa by area on held-out labels without each layer's features, and how far that is below
    the kappa with all. The plots stay as they are.

    Other cities' lessons are left out throughout, since they were learnt with every layer.
    """
    model = replace(model, expected=Expectations(model.priors))

    def kappa(variant: PlotModel) -> float:
        plots = variant.predict(ground, folds).noted().table.dropna(subset="label")
        return measures(confusion(plots.label, plots.predicted, plots.area_m2).to_numpy())["kappa"]

    without = {}
    for name, layers in _LAYERS.items():
        if model.features[keys_of(*layers)].notna().any(axis=None):
            features = model.features.assign(**dict.fromkeys(keys_of(*layers), np.float32("nan")))
            priors = prior(features, model.plots.area_m2.to_numpy(), packaged(), seed=model.seed)
            types = DataFrame() if name == "pois" else model.types
            without[name] = kappa(
                replace(
                    model,
                    features=features,
                    priors=priors,
                    expected=Expectations(priors),
                    types=types,
                )
            )
    for name in source_of(model.extras).unique():
        without[name] = kappa(
            replace(model, extras=model.extras.loc[:, source_of(model.extras) != name])
        )
    table = DataFrame(without.items(), columns=["layer", "kappa_without"])
    return table.assign(gain=kappa(model) - table.kappa_without).sort_values(
        "gain", ascending=False
    )
