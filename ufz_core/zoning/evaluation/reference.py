"""The map against an independent one, by area. The reference never reaches the model."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.function_names import respelled, usual_function
from ufz_core.geometry import POINT, holder_of, overlay, union_by
from ufz_core.parcels.contents import inside, parcel_of
from ufz_core.parcels.slivers import is_sliver
from ufz_core.projection import near_extent, project, to_metric
from ufz_core.uses import FUNCTIONS, UNKNOWN
from ufz_core.zoning.evaluation.folds import spatial_cells
from ufz_core.zoning.evaluation.scores import confusion, intervals, measures

_REACH_M = 30  # a point in a street counts for the nearest plot, and one farther off is an error
_SAMPLES = 200_000


def compare(
    reference: GeoDataFrame, plot_zones: GeoDataFrame, boundary: GeoDataFrame, *, mapped: bool
) -> GeoDataFrame:
    """Evenly spread points with the reference's `label`, the map's `predicted` function, and the
    area that each stands for. A reference of points is such a sample already.

    Unless its classes were `mapped` by the user, only those count that the map can show, and not
    `transport`, which in most official maps is mainly street space.
    """
    zones = to_metric(plot_zones)
    reference = _comparable(near_extent(reference, zones), zones.function, mapped)
    is_point = shapely.get_dimensions(reference.geometry.to_numpy()) == POINT
    sample = reference.explode() if is_point.all() else _spread_over(reference[~is_point], boundary)
    sample = sample[inside(sample.geometry.to_numpy(), boundary, zones.crs)].reset_index(drop=True)
    if sample.empty:
        raise UfzError(
            f"The reference has none of the map's classes ({', '.join(zones.function.unique())}) "
            "in the study area. Map its values under [reference.classes] in city.toml."
        )
    if is_point.all():
        sample["area_m2"] = zones.area.sum() / len(sample)
    zone = parcel_of(sample.geometry.to_numpy(), zones, within_m=_REACH_M)
    sample["predicted"] = np.append(zones.function.to_numpy(), UNKNOWN)[zone]
    return sample.assign(label=_nearest_reading(sample.label, sample.predicted))


def reference_scores(sample: GeoDataFrame, *, seed: int = 0) -> DataFrame:
    cells = spatial_cells(shapely.get_coordinates(to_metric(sample).geometry.to_numpy()))
    figures = measures(confusion(sample.label, sample.predicted).to_numpy())
    figures |= intervals(sample.assign(cell=cells), seed)
    return DataFrame([figures | {"points": len(sample), "area_m2": sample.area_m2.sum()}])


def reference_confusion(sample: DataFrame) -> DataFrame:
    hectares = sample.groupby(["label", "predicted"]).area_m2.sum() / 1e4
    return hectares.rename_axis(["reference", "function"]).reset_index(name="hectares")


def departures(reference: GeoDataFrame, plot_zones: GeoDataFrame, *, mapped: bool) -> GeoDataFrame:
    """Where a known function differs from the reference, the largest place first. For a point of
    the reference, the place is the zone that it lies in."""
    zones = to_metric(plot_zones)
    reference = _comparable(near_extent(reference, zones), zones.function, mapped)
    theirs, ours = reference.geometry.to_numpy(), zones.geometry.to_numpy()
    if (shapely.get_dimensions(theirs) == POINT).all():
        zone = holder_of(theirs, ours)
        source, zone = np.flatnonzero(zone >= 0), zone[zone >= 0]
        pieces = ours[zone]
    else:
        pieces, zone, source = overlay(ours, theirs)
    rows = DataFrame(zones.iloc[zone]).reset_index(names="zone")
    rows["reference"] = _nearest_reading(
        reference.label.iloc[source].reset_index(drop=True), rows.function
    )
    differs = ((rows.reference != rows.function) & (rows.function != UNKNOWN)).to_numpy()
    groups = rows[differs].groupby(["zone", "reference"], as_index=False)
    shapes = union_by(pieces[differs], groups.ngroup().to_numpy(), groups.ngroups)
    table = (
        groups[["parcel_id", "function", "confidence"]].first().assign(area_m2=shapely.area(shapes))
    )
    table = GeoDataFrame(table, geometry=shapes, crs=zones.crs)[~is_sliver(shapes)]
    return table.sort_values("area_m2", ascending=False, kind="stable")


def _comparable(reference: GeoDataFrame, functions: Series, mapped: bool) -> GeoDataFrame:
    """The rows to compare, with their classes spelled as the map spells them."""
    options = {label: [o.strip() for o in label.split("|")] for label in reference.label.unique()}
    shown = set(functions.unique()) - {UNKNOWN}
    shown |= set(FUNCTIONS) - set(map(usual_function, shown))
    spelled = {
        label: [respelled([option], shown)[0] for option in own] for label, own in options.items()
    }
    names = {
        label: "|".join(own)
        for label, own in spelled.items()
        if mapped or (own[0] in shown and usual_function(own[0]) != "transport")
    }
    return reference.assign(label=reference.label.map(names)).dropna(subset="label")


def _nearest_reading(labels: Series, functions: Series) -> list[str]:
    """Of a label `a|b`, the class that the map shows if it is either, and else the first."""
    options = (label.split("|") for label in labels)
    return [
        shown if shown in own else own[0] for own, shown in zip(options, functions, strict=True)
    ]


def _spread_over(polygons: GeoDataFrame, boundary: GeoDataFrame) -> GeoDataFrame:
    from scipy.stats import qmc

    polygons = polygons.iloc[np.argsort(polygons.area.to_numpy(), kind="stable")]
    area = project(boundary, polygons.crs).total_bounds.reshape(2, 2)
    own = polygons.total_bounds.reshape(2, 2)
    low, high = np.maximum(area[0], own[0]), np.minimum(area[1], own[1])
    # A low-discrepancy sequence, since a square lattice would beat against a grid of streets.
    points = shapely.points(low + qmc.Halton(2, scramble=False).random(_SAMPLES) * (high - low))
    holder = holder_of(points, polygons.geometry.to_numpy())
    sample = polygons.iloc[holder[holder >= 0]].assign(area_m2=np.prod(high - low) / _SAMPLES)
    return sample.set_geometry(points[holder >= 0], crs=polygons.crs)
