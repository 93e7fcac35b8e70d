"""The page that most people see."""

from typing import Any

from pandas import DataFrame

from ufz_core.city import City
from ufz_dagster.registry import METHODS
from ufz_dagster.steps import STEPS, STUDY, city_asset

_SHOWN = (
    """
    pois roads land_cover labels bikes parcel_pois parcel_labels zones zone_probabilities scores
    class_scores fused_similar suggestions dumps zone_changes zone_transitions cluster_words
    bike_rhythms cluster_rhythms type_map
""".split()
    + [f"{name}_{kind}" for name in METHODS for kind in ("predictions", "clusters")]
)


@city_asset(
    group="report",
    parents={name: name for name in _SHOWN},
    optional=[name for name, step in STEPS.items() if step.group == STUDY],
    settings=["name", "display_name", "credit", "synthetic"],
)
def report(city: City, notes: dict[str, Any], **tables: DataFrame) -> str:
    """One HTML page that opens offline."""
    from ufz_core.report.page import render

    return render(
        tables,
        notes,
        methods=METHODS,
        name=city.name,
        title=city.display_name,
        credit=city.credit,
        synthetic=city.synthetic,
    )
