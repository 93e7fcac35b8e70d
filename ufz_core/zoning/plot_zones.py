"""The map: each plot's function, and adjacent plots that agree as one shape."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.function_names import usual_function
from ufz_core.geometry import (
    POLYGON,
    coordinates,
    holder_of,
    in_threads,
    middles,
    parts_of,
    union_by,
)
from ufz_core.parcels.slivers import absorb, is_sliver
from ufz_core.projection import project, to_metric
from ufz_core.tables import RANDOM, Noted
from ufz_core.uses import FUNCTION_OF_USE, UNKNOWN
from ufz_core.zoning.evidence import has_evidence, reasons
from ufz_core.zoning.predictions import Predictions

LABEL, LAND_USE, CHANGE, NONE = "label", "land_use", "change", "none"  # further values of `basis`
_TEETH_M = 45
_CHANGED = 0.6  # the least probability of a function that a parcel's POIs have changed to


def plot_functions(
    plots: GeoDataFrame,
    predictions: Predictions,
    features: DataFrame,
    parcel_pois: GeoDataFrame,
    changes: DataFrame,
) -> Noted:
    """What is predicted of each plot, on what basis and why; `unknown` where nothing speaks.

    A parcel whose POIs have changed takes its new function, although its buildings have not.
    """
    plots, classes = to_metric(plots), predictions.probabilities.columns
    chances = predictions.probabilities.to_numpy(copy=True)
    latest = changes.sort_values("to_dump", kind="stable").groupby("parcel_id").to_function.last()
    target = classes.get_indexer(plots.parcel_id.map(latest))
    changed = (
        (target >= 0)
        & (plots.site_id == plots.parcel_id).to_numpy()
        & (target != chances.argmax(axis=1))
    )
    chances[changed] = (1 - _CHANGED) * chances[changed] + _CHANGED * np.eye(len(classes))[
        target[changed]
    ]

    table = predictions._replace(probabilities=DataFrame(chances, columns=classes)).noted().table
    pois = coordinates(project(parcel_pois, plots.crs))
    evident = has_evidence(features, middles(plots.geometry.to_numpy()), pois) | changed
    uses = features[[f"in_{use}" for use in FUNCTION_OF_USE]].to_numpy()
    mapped = np.array(list(FUNCTION_OF_USE.values()))[uses.argmax(axis=1)]
    as_mapped = (uses > 0).any(axis=1) & (
        table.predicted.map({name: usual_function(name) for name in classes}) == mapped
    )
    why = reasons(features, table.predicted.to_numpy()).mask(changed, "its POIs have changed")
    table = table.assign(
        predicted=table.predicted.where(evident, UNKNOWN),
        confidence=table.confidence.where(evident),
        basis=np.select(
            [~evident, changed, as_mapped], [NONE, CHANGE, LAND_USE], predictions.basis
        ),
        evidence=why.where(evident).array,
    )
    return Noted(table, {"classes": classes.tolist(), "basis": predictions.basis} | _trust(table))


def _trust(plots: DataFrame) -> dict[str, float | None]:
    """The headline figures, all by area. The expected one is of the predictions on the map."""
    labelled, area = plots.label.notna(), plots.area_m2
    shown = ~labelled & (plots.predicted != UNKNOWN)
    tested = labelled & plots["sample"].isna()
    if not tested.any():  # hard cases do not represent the city
        tested = plots["sample"] == RANDOM

    def mean(values: pd.Series, which: pd.Series) -> float | None:
        return (
            round(float(np.average(values[which], weights=area[which])), 4) if which.any() else None
        )

    everywhere = area > 0
    return {
        "labelled_share": mean(labelled, everywhere),
        "unknown_share": mean(~labelled & ~shown, everywhere),
        "expected_accuracy": mean(plots.confidence, shown),
        "held_out_accuracy": mean(plots.label == plots.predicted, tested),
    }


def make_plot_zones(
    plots: GeoDataFrame, functions: DataFrame, ground: GeoDataFrame
) -> GeoDataFrame:
    """Labelled ground as it was drawn, and the rest by its plots' predictions."""
    plots = to_metric(plots)
    zones = _dissolved(plots, functions)
    if len(ground):
        zones = _with_labels(zones, functions, project(ground, plots.crs))
    zones = zones.sort_values("parcel_id", kind="stable", ignore_index=True)
    return zones.assign(area_m2=zones.area, function=zones.label.fillna(zones.predicted))


def most_land(rows: DataFrame, by: list[str], column: str) -> pd.Series:
    """For each group of rows, the value of `column` that has the most area."""
    areas = rows.groupby([*by, column]).area_m2.sum().sort_values(ascending=False, kind="stable")
    return areas.reset_index(column)[column].groupby(level=by).first()


def _dissolved(plots: GeoDataFrame, functions: DataFrame) -> GeoDataFrame:
    shapes = plots.geometry.to_numpy()
    groups = functions.groupby(["parcel_id", "predicted"], as_index=False)
    joined = union_by(shapes, groups.ngroup().to_numpy(), groups.ngroups, robust=True)
    parts, group = parts_of(joined, POLYGON)
    zones = groups.size().iloc[group].reset_index(drop=True)
    # Rounding leaves cracks between plots, and a plot may have stray parts.
    parts, kept = absorb(
        _without_cracks(parts), shapely.area(parts) < 20, zones.parcel_id.factorize()[0]
    )
    zones = zones.iloc[kept].reset_index(drop=True)

    members = functions.assign(zone=holder_of(middles(shapes), parts))
    plain = zones[
        zones.parcel_id.isin(plots.parcel_id[plots.is_plain])
        & zones.parcel_id.duplicated(keep=False)
    ]
    for own in plain.groupby("parcel_id").groups.values():
        parts[own] = _straightened(parts[own])
    members["weighted"] = members.confidence * members.area_m2
    # A stray part holds no plot's middle, and is described like the others of its function.
    return GeoDataFrame(
        zones.assign(label=pd.Series(dtype="str"))
        .join(_summary(members, ["zone"]))
        .fillna(
            zones.join(_summary(members, ["parcel_id", "predicted"]), on=["parcel_id", "predicted"])
        ),
        geometry=parts,
        crs=plots.crs,
    )


def _summary(plots: DataFrame, by: list[str]) -> DataFrame:
    sums = plots.groupby(by)[["weighted", "area_m2"]].sum(min_count=1)
    named = {column: most_land(plots, by, column) for column in ("basis", "evidence")}
    return DataFrame({"confidence": sums.weighted / sums.area_m2} | named)


def _straightened(zones: np.ndarray) -> np.ndarray:
    """A parcel's zones without the teeth that the lattice of its plots leaves between them."""
    if not shapely.coverage_is_valid(zones):
        return zones
    return shapely.coverage_simplify(zones, _TEETH_M, simplify_boundary=False)


def _without_cracks(polygons: np.ndarray) -> np.ndarray:
    rings, owner = shapely.get_rings(polygons, return_index=True)
    keep = (np.diff(owner, prepend=-1) > 0) | (shapely.area(shapely.polygons(rings)) > 1)
    return shapely.polygons(rings[keep], indices=owner[keep])


def _with_labels(zones: GeoDataFrame, functions: DataFrame, ground: GeoDataFrame) -> GeoDataFrame:
    """The scraps of prediction between labels, or along the street, go to the nearest label."""
    ids = pd.Index(ground.parcel_id.unique())
    covered = union_by(
        ground.geometry.to_numpy(), ids.get_indexer(ground.parcel_id), len(ids), robust=True
    )
    touched = zones[zones.parcel_id.isin(ids)]
    left = in_threads(
        shapely.difference, touched.geometry.to_numpy(), covered[ids.get_indexer(touched.parcel_id)]
    )
    parts, owner = parts_of(left, POLYGON)

    predicted = most_land(functions, ["parcel_id", "label"], "predicted")
    given = ground.join(predicted, on=["parcel_id", "label"]).assign(basis=LABEL, confidence=1.0)
    rows = pd.concat(
        [given, touched.iloc[owner].set_geometry(parts, crs=zones.crs)], ignore_index=True
    )
    unwanted = np.r_[np.zeros(len(given), bool), is_sliver(parts)]
    shapes, kept = absorb(rows.geometry.to_numpy(), unwanted, ids.get_indexer(rows.parcel_id))
    return pd.concat(
        [zones.drop(touched.index), rows.iloc[kept].set_geometry(shapes, crs=zones.crs)]
    )
