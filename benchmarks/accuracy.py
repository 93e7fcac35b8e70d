"""Every method on San Francisco's blocks, the model with no labels, and srai beside them."""

import geopandas as gpd
from pandas import DataFrame

from benchmarks.cities import ALL, described, folder_of
from benchmarks.timing import built, peer, run_parts
from ufz_core.parcels.contents import parcel_of
from ufz_core.vectors import as_features
from ufz_core.zoning.evaluation.scores import confusion, measures
from ufz_core.zoning.models.prior import prior
from ufz_core.zoning.models.trained import packaged
from ufz_core.zoning.predictions import Expectations, PlotModel, by_parcel

BLOCKS = "san_francisco_blocks"
FIGURES = ["accuracy", "kappa", "macro_f1", "calibration_error"]


def table(name: str) -> DataFrame:
    content, stamp = built([BLOCKS], select=[name]).load(name, BLOCKS)
    return as_features(content, stamp.notes) if "features" in stamp.notes else content


def methods() -> None:
    print(table("scores").set_index(["split", "method"])[FIGURES].round(3))


def no_labels() -> None:
    """Two cities that the packaged model never trained on. `mixed` blocks count as errors."""
    priors = table("plot_priors")
    model = PlotModel(table("plots"), table("plot_features"), priors, Expectations(priors))
    blocks = by_parcel(model.predict()).merge(table("parcel_labels"))
    figures = measures(confusion(blocks.label, blocks.predicted).to_numpy())
    print(BLOCKS, "  ".join(f"{name} {value:.3f}" for name, value in figures.items()))

    city = described("new_york", ALL)
    priors = prior(city.features, city.plots.area_m2.to_numpy(), packaged())
    plots = (
        PlotModel(city.plots, city.features, priors, Expectations(priors)).predict().noted().table
    )
    lots = gpd.read_parquet(folder_of("new_york") / "official_points.parquet").query(
        "label == 'residential'"
    )
    plot = parcel_of(lots.geometry.to_crs(city.plots.crs).to_numpy(), city.plots)
    print(
        "New York's residential lots:",
        plots.predicted.iloc[plot[plot >= 0]].value_counts(normalize=True).round(3).to_dict(),
    )


def srai() -> None:
    for name, kappa in peer("embedders")[1].items():
        print(f"srai {name} and a forest: kappa {kappa:.3f}")


if __name__ == "__main__":
    run_parts(methods, no_labels, srai)
