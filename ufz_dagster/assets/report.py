"""The two pages: the map, which most people see, and the papers' methods."""

from typing import Any

from pandas import DataFrame

from ufz_core.city import City
from ufz_core.report.page import Heading, map_page
from ufz_dagster.assets.studies import STUDIES
from ufz_dagster.engine.graph import DECLARED, city_asset, users_tables
from ufz_dagster.engine.registry import METHODS, each_method

_SETTINGS = ["name", "display_name", "credit", "synthetic", "colours"]
_ON_BOTH = "pois roads land_cover land_use labels bikes names parcel_pois zones".split()
_ON_THE_MAP = """
plots plot_zones plot_functions suggestions reference_scores reference_confusion
reference_departures dumps zone_changes areas area_totals
""".split()
_OF_METHODS = """
parcels parcel_labels scores class_scores confusion fused_similar cluster_words cluster_cuts
cluster_rhythms type_map type_ranks block_sequences multi_pattern_embedding dmr_embedding
ratio_zones
""".split()


def _of_methods() -> dict[str, str]:
    each = [*each_method("predictions").values(), *each_method("clusters").values()]
    return {name: name for name in [*_ON_BOTH, *_OF_METHODS, *each, *sorted(users_tables())]}


def _heading(city: City) -> Heading:
    return Heading(city.name, city.display_name, city.credit, city.synthetic, city.colours)


@city_asset(
    group="report", parents={name: name for name in [*_ON_BOTH, *_ON_THE_MAP]}, settings=_SETTINGS
)
def report(city: City, notes: dict[str, Any], **tables: DataFrame) -> str:
    """The map, as one HTML page that opens offline. It waits for none of the papers' methods."""
    return map_page(tables, notes, _heading(city), elsewhere=[*METHODS, *sorted(users_tables())])


@city_asset(group="report", parents=_of_methods, optional=STUDIES, settings=_SETTINGS)
def methods_report(city: City, notes: dict[str, Any], **tables: DataFrame) -> str:
    """The page for researchers: each method's maps, clusters and scores, and the study."""
    from ufz_core.report.methods_page import methods_page

    methods = {name: DECLARED[f"{name}_embedding"].description for name in METHODS}
    return methods_page(tables, notes, _heading(city), methods=methods, further=users_tables())
