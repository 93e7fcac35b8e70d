"""The layouts in `vendors.toml`, and which of them a file has."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from ufz_core.projection import WGS84
from ufz_core.settings import Section
from ufz_core.sources import columns
from ufz_core.sources.osm.tags import COLUMNS

OSM, GEOFABRIK = "OpenStreetMap", "Geofabrik"
Column = Annotated[str, AfterValidator(columns.key)]
Levels = Annotated[tuple[Column, ...], BeforeValidator(lambda c: [c] if isinstance(c, str) else c)]


class Vendor(Section):
    """The defaults describe a table from nobody in particular."""

    name: str | None = None
    marks: frozenset[Column] = frozenset()
    category: tuple[Levels, ...] = ()
    others: frozenset[Column] = frozenset()
    levels: str = r"[;>]|(?<=[\u4e00-\u9fff]):"
    several: str = r"\|"
    hierarchies: frozenset[Column] = frozenset()
    parentless: frozenset[Column] = frozenset()
    coordinates: tuple[Column, ...] = ()
    closed: dict[Column, list[str]] = Field(default_factory=dict)
    crs: str = WGS84

    @property
    def columns(self) -> frozenset[str]:
        return self.marks.union(self.others, self.coordinates, self.closed, *self.category)


@cache
def vendors() -> list[Vendor]:
    text = resources.files("ufz_core.sources").joinpath("vendors.toml").read_text(encoding="utf-8")
    return [Vendor(name=name, **layout) for name, layout in tomllib.loads(text).items()]


@cache
def all_columns() -> frozenset[str]:
    return frozenset(map(columns.key, COLUMNS)).union(*(vendor.columns for vendor in vendors()))


def recognise(header: Iterable[object]) -> Vendor:
    """The vendor whose layout explains most of the columns.

    One mark is too little where another column that the layout lacks could be the category.
    """
    names = set(map(columns.key, header))
    best = max(vendors(), key=lambda v: (len(v.marks & names), len(v.columns & names)))
    rivals = names.intersection(columns.CATEGORY) - best.columns
    return best if len(best.marks & names) > bool(rivals) else Vendor()
