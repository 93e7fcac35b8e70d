"""The fused model on real cities: by layer, with few labels and none, and beside srai."""

from functools import cache

import pandas as pd
from pandas import DataFrame

from benchmarks.timing import built, peer, real_city, run_parts
from ufz_core import tables
from ufz_core.city import load_city
from ufz_core.vectors import as_features
from ufz_core.zoning.evaluation.folds import make_folds
from ufz_core.zoning.evaluation.scores import calibration_error, confusion, measures
from ufz_core.zoning.models import fused
from ufz_core.zoning.suggest import suggest
from ufz_dagster.engine.graph import replay
from ufz_dagster.warehouse.store import Stamp, Stored

BLOCKS = "san_francisco_blocks"
OTHERS = ["aachen", "vancouver", "baltimore", "yuen_long"]
FIGURES = ["accuracy", "kappa", "macro_f1", "calibration_error"]


@cache
def table(name: str, city: str = BLOCKS) -> DataFrame:
    content, stamp = built([city], select=[name]).load(name, city)
    return as_features(content, stamp.notes) if name == "fused_embedding" else content


def show(case: str, predictions: DataFrame, city: str = BLOCKS) -> None:
    """Scores on every labelled parcel. One with no prediction is an error."""
    both = table("parcel_labels", city).merge(predictions, on="parcel_id", how="left")
    both = both.fillna({"predicted": "unknown", "confidence": 0})
    found = measures(confusion(both.label, both.predicted).to_numpy())
    found["calibration_error"] = calibration_error(both.confidence, both.label == both.predicted)
    print(f"{case:48}", "  ".join(f"{name} {found[name]:.3f}" for name in FIGURES), flush=True)


def methods() -> None:
    scores = pd.concat(table("scores", city).assign(city=city) for city in [BLOCKS, *OTHERS])
    print(scores[scores.city == BLOCKS].set_index(["split", "method"])[FIGURES].round(3))
    spatial = scores[scores.split == "spatial"]
    print(spatial.pivot(index="method", columns="city", values="kappa").round(3))


def layers() -> None:
    warehouse = built([BLOCKS], select=["zones"])
    inputs = {
        "POIs": ["parcel_pois"],
        "land cover": ["land_cover"],
        "roads": ["roads"],
        "bikes": ["bike_rhythms"],
    }
    cases = {f"without {name}": emptied for name, emptied in inputs.items()}
    for case, emptied in (cases | {"POIs and roads only": ["land_cover", "bike_rhythms"]}).items():
        # Under their own stamps, since the parcels stay as they are.
        lacking = {
            n: Stored(tables.empty(n), warehouse.stamp(n, BLOCKS) or Stamp("")) for n in emptied
        }
        lacking |= {
            n: warehouse.load(n, BLOCKS)
            for n in ("parcels", "folds", "parcel_labels", "label_shares")
        }
        show(
            case,
            replay(
                "spatial_predictions", load_city(real_city(BLOCKS)), warehouse, **lacking
            ).content,
        )


def few_labels() -> None:
    """100 labels chosen outside a fold, all at once or in rounds, and scored on that fold."""
    folds, labels = table("folds").query("split == 'spatial'"), table("parcel_labels")
    embedding, parcels = table("fused_embedding"), table("parcels")
    for rounds in ([100], [40, 30, 30]):
        held_out = []
        for _, fold in folds.groupby("fold"):
            pool = parcels[parcels.parcel_id.isin(set(folds.parcel_id) - set(fold.parcel_id))]
            known, predictions = labels[:0], table("rule_predictions")
            for count in rounds:
                zones = pool.merge(known[["parcel_id", "label"]], how="left")
                picks = suggest(zones, embedding.loc[pool.parcel_id], predictions)[:count]
                known = labels[labels.parcel_id.isin([*known.parcel_id, *picks.parcel_id])]
                own = make_folds(parcels, known.assign(fold=None)).query("split == 'spatial'")
                predictions = fused.cross_predict(embedding, known, known, own).table
            held_out.append(predictions.merge(fold[["parcel_id"]]))
        show(f"100 labels in rounds of {rounds}", pd.concat(held_out))


def no_labels() -> None:
    for city in [BLOCKS, *OTHERS]:
        show(f"{city}, rules", table("rule_predictions", city), city)
        source_cities = [other for other in ("aachen", "vancouver", "yuen_long") if other != city]
        lessons = [(table("fused_embedding", t), table("parcel_labels", t)) for t in source_cities]
        evident = table("fused_embedding", city).loc[table("rule_predictions", city).parcel_id]
        show(f"{city}, learn_from", fused.transfer(evident, lessons).table, city)


def srai() -> None:
    for name, kappa in peer("embedders")[1].items():
        print(f"srai {name} and a forest: kappa {kappa:.3f}")


if __name__ == "__main__":
    run_parts(methods, layers, few_labels, no_labels, srai)
