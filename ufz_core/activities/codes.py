"""The activity of a code from NAICS, NACE or AMap, by its longest listed prefix."""

import re
import tomllib
from functools import cache
from importlib import resources

_SPELLINGS = [
    ("naics", re.compile(r"naics[ _:]*(\d{2,6})(?:-\d\d|\.0)?")),
    ("nace", re.compile(r"nace[ _:]*[a-v]? ?(\d\d[\d.]*)[-\w]*")),
    ("nace", re.compile(r"nace[ _:]+([a-v])")),
    ("nace", re.compile(r"[a-v]?(\d\d\.\d\d?)(?:\.\d+|[a-z])?")),
    ("amap", re.compile(r"(\d{4}|\d{6})")),
]


def activity_of_code(level: str) -> str | None:
    for system, spelling in _SPELLINGS:
        if match := spelling.fullmatch(level.strip().casefold()):
            code, listed = match[1].replace(".", ""), _prefixes(system)
            starts = (code[:length] for length in range(len(code), 0, -1))
            return next((listed[start] for start in starts if start in listed), None)
    return None


@cache
def _prefixes(system: str) -> dict[str, str]:
    file = resources.files(__package__) / "code_lists" / f"{system}.toml"
    table = tomllib.loads(file.read_text(encoding="utf-8"))
    return {code: activity for activity, codes in table.items() for code in codes.split()}
