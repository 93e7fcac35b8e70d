"""Any POI taxonomy, to one small set of activities."""

from ufz_core.activities.paths import (
    OTHER,
    Additions,
    activities_of,
    activity_names,
    activity_of,
    is_known,
)

__all__ = ["OTHER", "Additions", "activities_of", "activity_names", "activity_of", "is_known"]
