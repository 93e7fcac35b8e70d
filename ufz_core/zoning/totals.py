"""The map, totalled by neighbourhood."""

import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.geometry import overlay
from ufz_core.projection import project, to_metric

_SLIVER_HA = 1e-4


def area_totals(plot_zones: GeoDataFrame, areas: GeoDataFrame) -> DataFrame:
    """The hectares of each function in each `area`, and their share of its mapped land."""
    zones = to_metric(plot_zones)
    outlines = project(areas, zones.crs).geometry.to_numpy()
    pieces, area, zone = overlay(outlines, zones.geometry.to_numpy())
    rows = DataFrame(
        {
            "area": areas["area"].to_numpy()[area],
            "function": zones.function.to_numpy()[zone],
            "hectares": shapely.area(pieces) / 1e4,
        }
    )
    totals = rows.groupby(["area", "function"], as_index=False).hectares.sum()
    totals = totals[totals.hectares > _SLIVER_HA]
    totals = totals.sort_values(["area", "hectares"], ascending=[True, False])
    return totals.assign(share=totals.hectares / totals.groupby("area").hectares.transform("sum"))
