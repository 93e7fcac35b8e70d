"""A user's mapping from the values in a file to classes."""

from collections.abc import Mapping, Sequence

from pandas import Series

from ufz_core.errors import UfzError
from ufz_core.sources import values


def class_of(cells: Series, classes: Mapping[str, Sequence[str]], *, section: str) -> Series:
    """The class of each cell, missing where none lists it."""
    lookup: dict[str, str] = {}
    for name, listed in classes.items():
        for value in values.code(Series(listed, dtype="str")):
            if lookup.setdefault(value, name) != name:
                raise UfzError(
                    f"[{section}.classes] lists {value!r} under both {lookup[value]} and {name}."
                )
    return values.code(cells).map(lookup).astype("str")


def classify(
    cells: Series, classes: Mapping[str, Sequence[str]], *, file: str, section: str
) -> Series:
    """Like `class_of`, but some cell must be listed."""
    found = class_of(cells, classes, section=section)
    if len(cells) and found.isna().all():
        seen = ", ".join(values.text(cells).value_counts().index[:20])
        raise UfzError(
            f"{file}: none of its classes is known ({seen}). "
            f"Map them under [{section}.classes] in city.toml."
        )
    return found
