"""A user's own parcels, with the faults of any cadastre mended."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from pandas import Series

from ufz_core.errors import UfzError
from ufz_core.geometry import in_threads, overlaps, union_by, valid_polygons
from ufz_core.parcels.delineate import identify, require_city_extent
from ufz_core.projection import to_metric
from ufz_core.sources.account import Account, Layer

_TWO_LAYERS = 0.2  # of the land: more overlap than surveys and condominiums explain
_LEAST_M2 = 2.0


def mend_parcels(layer: Layer) -> Layer:
    """A repeated shape counts once, and land that two parcels share goes to the smaller."""
    parcels, account = layer
    require_city_extent(parcels)
    parcels = to_metric(parcels).sort_values("parcel_id", kind="stable")
    repeated = Series(shapely.to_wkb(shapely.normalize(parcels.geometry.to_numpy()))).duplicated()
    parcels = account.drop(parcels, repeated, "a repeated shape", harmless=True)
    parcels = _without_overlaps(parcels, account)
    parcels = account.drop(parcels, ~(parcels.area >= _LEAST_M2), "no land of its own")
    if len(twice := parcels.parcel_id.dropna().loc[lambda ids: ids.duplicated()]):
        raise UfzError(
            f"{account.origin} gives the id {twice.iloc[0]!r} to several parcels. "
            "Name a column of distinct values with id under [parcels]."
        )
    return Layer(identify(parcels), account)


def _without_overlaps(parcels: GeoDataFrame, account: Account) -> GeoDataFrame:
    shapes, area = parcels.geometry.to_numpy().copy(), parcels.area.to_numpy()
    one, other, shared = overlaps(shapes)
    if shared.sum() > _TWO_LAYERS * area.sum():
        names = parcels.parcel_id.fillna(
            "row " + (parcels.index + 1).astype("str").to_series(parcels.index)
        )
        worst = names.iloc[[one[shared.argmax()], other[shared.argmax()]]]
        raise UfzError(
            f"{account.origin}: Parcels overlap on {shared.sum() / area.sum():.0%} of their area, "
            f"most of all {' and '.join(worst)}. Give each place one parcel."
        )
    larger, smaller = np.where(area[one] > area[other], [one, other], [other, one])
    if len(cut := np.unique(larger)):
        taken = union_by(shapes[smaller], larger, len(shapes))
        shapes[cut] = valid_polygons(in_threads(shapely.difference, shapes[cut], taken[cut]))
        account.remarks.append(f"{len(cut):,} parcels gave up land that a smaller one covers too")
    return parcels.set_geometry(shapes, crs=parcels.crs)
