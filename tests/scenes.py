"""Small scenes, drawn in metres."""

import numpy as np
import shapely
from geopandas import GeoDataFrame

from ufz_core import tables
from ufz_core.activities import activity_of

CRS, ORIGIN = "EPSG:32633", np.array([500_000, 5_000_000])


def frame(shapes, **columns):
    moved = shapely.transform(np.array(shapes, dtype=object), lambda xy: xy + ORIGIN)
    return GeoDataFrame(columns | {"geometry": moved}, crs=CRS)


def parcels(*boxes):
    shapes = [shapely.box(*box) for box in boxes]
    ids = [chr(ord("a") + n) if len(boxes) <= 26 else f"p{n:04}" for n in range(len(boxes))]
    return frame(shapes, parcel_id=ids, area_m2=shapely.area(shapes))


def roads(*lines, road_class="residential", tunnel=False):
    shapes = [shapely.LineString(line) for line in lines]
    return frame(shapes, road_class=road_class, tunnel=tunnel)


def pois(*rows):
    """Each row is (x, y, category, parcel id)."""
    x, y, category, parcel_id = map(list, zip(*rows, strict=True))
    levels = {f"category_{level}": category for level in (1, 2, 3)}
    return frame(
        shapely.points(x, y),
        parcel_id=parcel_id,
        activity=list(map(activity_of, category)),
        **levels,
    )


def cover(*rows):
    """Each row is (class, box)."""
    if not rows:
        return tables.empty("land_cover")
    shapes = [shapely.box(*box) for _, box in rows]
    return frame(shapes, cover=[name for name, _ in rows], kind=None, height_m=np.nan)
