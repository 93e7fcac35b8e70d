"""Keeping users' text from being run as a formula when a CSV file is opened."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
GUARD = r"^'([=+@-])"  # what `as_text` adds, and the character that it guards


def as_text(cell: object) -> object:
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
