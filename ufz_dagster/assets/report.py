"""The page that most people see."""

from typing import Any

from pandas import DataFrame

from ufz_core.city import City
from ufz_dagster.assets.studies import STUDIES
from ufz_dagster.engine.graph import city_asset, users_tables
from ufz_dagster.engine.registry import each_method

_SHOWN = """
pois roads land_cover land_use labels bikes plot_zones plot_functions reference_scores
reference_confusion parcel_pois parcel_labels zones zone_probabilities scores
class_scores fused_similar suggestions dumps zone_changes zone_transitions cluster_words
bike_rhythms cluster_rhythms type_map
""".split()


def _shown() -> dict[str, str]:
    of_methods = [*each_method("predictions").values(), *each_method("clusters").values()]
    return {name: name for name in [*_SHOWN, *of_methods, *sorted(users_tables())]}


@city_asset(
    group="report",
    parents=_shown,
    optional=STUDIES,
    settings=["name", "display_name", "credit", "synthetic"],
)
def report(city: City, notes: dict[str, Any], **tables: DataFrame) -> str:
    """One HTML page that opens offline."""
    from ufz_core.report.page import render

    return render(
        tables,
        notes,
        methods=list(each_method("predictions")),
        further=users_tables(),
        name=city.name,
        title=city.display_name,
        credit=city.credit,
        synthetic=city.synthetic,
    )
