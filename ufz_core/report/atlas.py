"""What the page's map is drawn from: outlines, layers and each parcel's details, as plain JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy import ndarray
from pandas import DataFrame, Index, Series

from ufz_core.geometry import POLYGON, parts_of, to_metric
from ufz_core.report.bearings import bearings
from ufz_core.report.colours import BLANK, RAMP, ROAD, USUAL, WATER, colours_of

Tables = Mapping[str, DataFrame]
_MAIN_TYPES = 4


def atlas(tables: Tables, methods: list[str]) -> dict[str, Any]:
    zones, plots = tables["zones"], tables["plot_zones"]
    metric, ids = to_metric(zones), Index(zones.parcel_id)
    water, roads = bearings(metric, tables["land_cover"], tables["roads"])
    origin, inside = metric.total_bounds[:2], zones.representative_point()
    colours = function_colours(tables)
    chances = tables["zone_probabilities"].pivot(index="parcel_id", columns="function")
    points, road = shapely.get_coordinates(roads, return_index=True)
    suggested = tables["suggestions"]
    return {
        "ids": ids.tolist(),
        "size": (metric.total_bounds[2:] - origin).round().tolist(),
        "parcels": _outlines(shapely.simplify(metric.geometry.to_numpy(), 1), origin),
        "plots": _outlines(
            shapely.simplify(plots.geometry.to_crs(metric.crs).to_numpy(), 1), origin
        ),
        "plotAreas": plots.area_m2.round().astype(int).tolist(),
        "water": _outlines(water, origin),
        "roads": _steps(points, road, origin),
        "inks": {"water": WATER, "road": ROAD, "blank": BLANK},
        "colours": list(colours.items()),
        "layers": list(_layers(tables, methods, ids, colours)),
        "areas": zones.area_m2.round().astype(int).tolist(),
        "places": np.c_[inside.x, inside.y].round(6).tolist(),
        "evidence": zones.evidence.fillna("").tolist(),
        "calibrated": zones.calibrated.astype(int).tolist(),
        "classes": chances.columns.unique("function").tolist(),
        "probabilities": _percent(chances, "probability", ids),
        "shares": _percent(chances, "share", ids),
        "types": _main_types(tables["parcel_pois"], ids),
        "similar": _by_parcel(
            tables["fused_similar"].parcel_id,
            ids.get_indexer(tables["fused_similar"].other_id),
            ids,
        ),
        "suggested": list(
            zip(ids.get_indexer(suggested.parcel_id).tolist(), suggested["sample"], strict=True)
        ),
    }


def function_colours(tables: Tables) -> dict[str, str]:
    """One colour for each function, wherever on the page it stands."""
    return colours_of(
        {*tables["plot_zones"].function, *tables["zone_probabilities"].function.unique()}
    )


def _layers(
    tables: Tables, methods: list[str], ids: Index, colours: dict[str, str]
) -> Iterator[dict[str, Any]]:
    def layer(group: str, name: str, note: str, values: Series, inks: dict[str, str]) -> Iterator:
        of_plots = values.index.name is None
        values = values if of_plots else values.reindex(ids)
        if shown := {n: c for n, c in inks.items() if n in set(values.unique())}:
            codes = Index(list(shown)).get_indexer(values).tolist()
            yield dict(
                group=group,
                name=name,
                note=note,
                key=list(shown.items()),
                codes=codes,
                plots=of_plots,
            )

    def banded(values: Series, limits: list[int]) -> tuple[Series, dict[str, str]]:
        names = [
            f"{low} to {high}%" for low, high in zip([0, *limits], [*limits, 100], strict=True)
        ]
        bands = pd.cut(100 * values, [-1, *limits, 101], labels=names).astype(object)
        return bands, dict(zip(names, RAMP, strict=True))

    zones, changes = tables["zones"].set_index("parcel_id"), tables["zone_changes"]
    inks = colours | {"unknown": USUAL["unknown"]}
    plots = tables["plot_zones"]
    latest = changes[changes.to_dump == tables["dumps"].query("pois > 0").dump.max()]
    latest = latest.set_index("parcel_id")
    moves = latest.from_function + " → " + latest.to_function
    as_target = dict(sorted(zip(moves, latest.to_function.map(inks), strict=True)))
    sure = "How likely the prediction is to be right."
    for entry in [
        ("Plots", "The given label, else the prediction.", plots.function, inks),
        ("Function", "The function with most of each parcel's land.", zones.function, inks),
        ("Prediction", "Made without sight of the parcel's own label.", zones.predicted, inks),
        ("Confidence", sure, *banded(plots.confidence, [50, 65, 80, 95])),
        (
            "Mix of uses",
            "The entropy of each parcel's shares.",
            *banded(zones.mix, [10, 25, 40, 55]),
        ),
        ("Given labels", "What the labels say.", zones.label, inks),
        (
            "Disagreement",
            "The prediction, where the label differs.",
            zones.predicted[zones.disagrees],
            inks,
        ),
        ("Change", "Since the dump before, by POIs alone.", moves, as_target),
    ]:
        yield from layer("Zones", *entry)
    for name in methods:
        found = tables[f"{name}_predictions"].query("split != 'random' and has_vector")
        values, note = found.set_index("parcel_id").predicted, "Blank where it has no data."
        yield from layer("Predictions by method", f"{name} predictions", note, values, inks)
    for name in methods:
        numbers = tables[f"{name}_clusters"].set_index("parcel_id").cluster.astype(str)
        key = {f"cluster {number}": ink for number, ink in colours_of(numbers).items()}
        note = "Similar parcels, grouped without labels."
        yield from layer("Clusters by method", f"{name} clusters", note, "cluster " + numbers, key)


def _outlines(shapes: ndarray, origin: ndarray) -> list[list[int]]:
    """Each shape as one closed path, which returns to its start after every ring. The way there
    and back encloses nothing, so parts and holes need no glyph of their own."""
    parts, owner = parts_of(shapely.orient_polygons(shapes), POLYGON)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    shape = owner[part[ring]]
    ends = np.flatnonzero(np.diff(ring, append=-1))
    starts = np.searchsorted(shape, shape[ends])
    points = np.insert(points, ends + 1, points[starts], axis=0)
    return _steps(points, np.insert(shape, ends + 1, shape[ends]), origin)


def _steps(points: ndarray, path: ndarray, origin: ndarray) -> list[list[int]]:
    """Each path as steps of half a metre, which take far fewer digits than coordinates."""
    places = (2 * (points - origin)).round().astype(int)
    steps, first = np.diff(places, axis=0, prepend=0), np.flatnonzero(np.diff(path, prepend=-1))
    steps[first] = places[first]
    return [steps.ravel().tolist() for steps in np.split(steps, first)[1:]]


def _percent(chances: DataFrame, column: str, ids: Index) -> list[list[int]]:
    table = chances[column] if len(chances) else DataFrame()
    return (100 * table.reindex(ids)).fillna(0).round().astype(int).to_numpy().tolist()


def _main_types(parcel_pois: DataFrame, ids: Index) -> list[list[str]]:
    counts = parcel_pois.groupby(["parcel_id", "category_3"]).size().reset_index(name="pois")
    main = counts.sort_values("pois", ascending=False, kind="stable").groupby("parcel_id")
    top = main.head(_MAIN_TYPES)
    names = top.category_3.str.replace("_", " ") + " (" + top.pois.astype("str") + ")"
    return _by_parcel(top.parcel_id, names.to_numpy(), ids)


def _by_parcel(parcel_ids: Series, values: ndarray, ids: Index) -> list[list[Any]]:
    lists: list[list[Any]] = [[] for _ in ids]
    for row, value in zip(ids.get_indexer(parcel_ids), values.tolist(), strict=True):
        lists[row].append(value)
    return lists
