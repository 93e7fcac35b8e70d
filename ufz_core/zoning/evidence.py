"""Whether anything speaks for a plot's function, and what, in a planner's words."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.features.catalogue import ROADS, keys_of
from ufz_core.function_names import usual_function
from ufz_core.uses import FUNCTION_OF_USE, FUNCTIONS

_POI_M = 400  # how far a POI speaks among others
_EDGE_POI_M, _EDGE_MAPPED_M = 60, 500  # and how far the last POI, building or way does
_REASONS = 3
_GROUNDS = {
    "school": "school grounds", "campus": "a campus", "hospital": "hospital grounds",
    "civic": "civic grounds", "park": "a park", "sport": "a sports ground",
    "cemetery": "a cemetery", "allotments": "allotments", "forest": "woodland", "farm": "farmland",
    "airport": "an airport", "port": "a port",
}  # fmt: skip


def has_evidence(features: DataFrame, points: ndarray, pois: ndarray) -> ndarray:
    """Whether the ground is mapped itself, or lies where the data was collected.

    Among mapped buildings or roads, even empty land tells something. POIs alone speak only for the
    land near them, and nothing speaks for the land beyond the last one.
    """
    own_ground = [key for key in keys_of("land_use", "cover") if key.startswith(("in_", "on_"))]
    is_mapped = (features[own_ground] > 0).any(axis=1) | (features.to_rail < 20)
    is_near = (features.to_poi < _EDGE_POI_M) | (features.to_building < _EDGE_MAPPED_M)
    # Where ways are mapped and no building is, the land is open rather than unsurveyed.
    is_near |= features.to_building.notna() & (
        features[[f"to_{road}" for road in ROADS]].min(axis=1) < _EDGE_MAPPED_M
    )
    signs = np.r_[pois, shapely.get_coordinates(points[features.to_building < _EDGE_POI_M])]
    surveyed = shapely.convex_hull(
        shapely.linestrings(np.r_[signs, signs]) if len(signs) else shapely.Point()
    )
    shapely.prepare(surveyed)
    is_told = (features.to_poi < _POI_M) | features[["to_building", "to_street"]].notna().any(
        axis=1
    )
    return (is_mapped | is_near | (shapely.intersects(surveyed, points) & is_told)).to_numpy()


def reasons(features: DataFrame, predicted: ndarray) -> Series:
    """Up to three facts about each plot that speak for its function. A class of the user's own
    gets the first facts that hold."""
    function = Series(predicted).astype("category").map(usual_function).astype("str")
    is_own = ~function.isin(FUNCTIONS).to_numpy()
    is_for = {name: (function == name).to_numpy() | is_own for name in FUNCTIONS}
    facts = list(_facts(features))
    holds = np.column_stack([fact.to_numpy() & is_for[name] for name, _, fact in facts])
    holds &= holds.cumsum(axis=1) <= _REASONS
    phrases = np.array([phrase for _, phrase, _ in facts])
    kind, _ = Series(np.packbits(holds, axis=1).tolist()).map(bytes).factorize()
    texts = ["; ".join(phrases[row]) for row in holds[np.unique(kind, return_index=True)[1]]]
    return (
        Series([text or "it resembles its surroundings" for text in texts])
        .take(kind)
        .set_axis(features.index)
    )


def _facts(plot: DataFrame) -> Iterator[tuple[str, str, Series]]:
    """Each fact's function, its wording, and where it holds. The strongest come first."""
    for use, function in FUNCTION_OF_USE.items():
        yield function, f"mapped as {_GROUNDS.get(use, f'{use} land')}", plot[f"in_{use}"] > 0
    for function in FUNCTIONS:
        kind = "farm or garden" if function == "green" else function
        yield function, f"buildings mapped as {kind}", plot[f"tagged_{function}_here"] > 0.4

    houses = plot.cottage_coverage_near + plot.house_coverage_near
    sheds = plot.hall_coverage_near + plot.vast_coverage_near + plot.large_coverage_near > 0.08
    is_open = (plot.coverage_near < 0.02) & (plot.to_building > 15)
    shops = plot.retail_pois_near + plot.food_pois_near
    yield from [
        ("public", "a hospital here", plot.to_hospital_in_parcel < 150),
        ("public", "a school or college here", plot.to_education_in_parcel < 150),
        ("public", "a place of worship here", plot.to_worship_in_parcel < 60),
        ("public", "government or community buildings", plot.to_civic_in_parcel < 80),
        ("public", "a museum or theatre nearby", plot.to_culture < 60),
        ("transport", "on or beside railway tracks", plot.to_rail < 30),
        ("industrial", "large sheds beside a railway", sheds & (plot.to_rail < 200)),
        ("industrial", "large sheds", sheds & ~(plot.to_rail < 200) & (plot.pois_near < 3)),
        ("industrial", "works or warehouses nearby", plot.to_industry < 150),
        ("industrial", "garages and car dealers nearby", plot.to_automotive < 100),
        ("commercial", "many shops and restaurants", shops > 3),
        ("commercial", "shops or restaurants nearby", shops.between(0.3, 3)),
        ("commercial", "offices nearby", plot.office_pois_near > 1),
        ("commercial", "a hotel here", plot.to_lodging < 60),
        ("commercial", "large buildings on a main road", sheds & (plot.to_main_road < 120)),
        ("green", "under trees", plot.on_trees > 0),
        ("green", "under grass", plot.on_grass > 0),
        ("green", "a park or sports ground here", plot.to_park_in_parcel < 200),
        ("green", "open land with next to no buildings", is_open),
        ("green", "footpaths but no streets", (plot.path_length_near > 80) & (plot.to_street > 60)),
        ("green", "far from any shop or service", plot.to_poi > 250),
        ("residential", "mostly houses", (houses > 0.04) & (houses > plot.coverage_near / 2)),
        ("residential", "buildings the size of blocks of flats", plot.block_coverage_near > 0.06),
        ("residential", "housing estates or flats nearby", plot.to_housing < 120),
        ("residential", "on residential streets", plot.street_length_near > 60),
        ("residential", "few shops or works", (shops < 1) & (plot.to_industry > 150)),
    ]
    for function in FUNCTIONS:
        yield (
            function,
            f"beside mapped {function} land",
            plot[f"{function}_land_near"].between(0.3, 0.99) & (plot.site_area == 0),
        )
