"""The activity of each of a city's categories, as a table that users edit and hand back."""

from pandas import DataFrame

from ufz_core.activities import Additions, activities_of, activity_names, is_known
from ufz_core.errors import UfzError
from ufz_core.settings import Source
from ufz_core.sources import values
from ufz_core.sources.account import Account, commonest
from ufz_core.sources.categories import LEVELS
from ufz_core.sources.reader import read_source
from ufz_core.spreadsheet import GUARD

_FIX = "Start from the file that `ufz export CITY categories.csv --table categories` writes"


def list_categories(pois: DataFrame, additions: Additions) -> DataFrame:
    """One row a category, the commonest first. It is `known` unless no term or addition fits."""
    kinds = pois.value_counts(LEVELS, sort=False).reset_index(name="pois")
    levels = kinds[LEVELS].to_numpy()
    activity = activities_of(kinds, additions)
    # An export that is handed back lists what is unknown as `other`, which explains nothing.
    is_changed = activity != (activities_of(kinds) if additions else activity)
    table = kinds.assign(
        category=[";".join(dict.fromkeys(path)) for path in levels],
        activity=activity,
        known=[is_known(*path) for path in levels] | is_changed,
    )
    return table.sort_values(["pois", "category"], ascending=[False, True])


def read_additions(source: Source | None, inline: Additions) -> Additions:
    """The categories that a file and `[activities]` give to each activity."""
    additions = {activity: list(categories) for activity, categories in inline.items()}
    overruled = {category.casefold() for categories in inline.values() for category in categories}
    for raw in read_source(source, Account()) if source else []:
        paths, activities = (
            raw.need(name, [name], None, fix=_FIX) for name in ("category", "activity")
        )
        rows = DataFrame({"path": values.text(paths), "activity": values.code(activities)}).dropna()
        if len(unknown := rows.activity[~rows.activity.isin(activity_names())]):
            raise UfzError(
                f"{raw.name} names activities that do not exist, {commonest(unknown)}. "
                f"Use {', '.join(activity_names())}."
            )
        for path, activity in rows.replace({"path": {GUARD: r"\1"}}, regex=True).to_numpy():
            if overruled.isdisjoint([path.casefold(), *path.casefold().split(";")]):
                additions.setdefault(activity, []).append(path)
    return additions


def unknown_categories(categories: DataFrame) -> str | None:
    """What to say where most POIs have a category that is not understood."""
    unknown = categories[~categories.known]
    if unknown.pois.sum() <= categories.pois.sum() / 2:
        return None
    return (
        f"{unknown.pois.sum():,} of {categories.pois.sum():,} POIs get no activity from their "
        f"category, {commonest(unknown.category.repeat(unknown.pois))}, and the city has no labels "
        "to learn from. If those are not the categories, set category under [pois], and if they "
        "are garbled, set encoding. Otherwise run `ufz export CITY categories.csv --table "
        'categories`, fill in the activities, and add categories = "categories.csv" at the top '
        "of city.toml."
    )
