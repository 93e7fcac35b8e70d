"""A city's folder and its `city.toml`, as validated settings."""

import difflib
import re
import tomllib
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError, model_validator

from ufz_core import settings as s
from ufz_core.errors import UfzError
from ufz_core.report.colours import scheme_colours
from ufz_core.sources.paths import dumps_of, is_osm

SLUG = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_NAMING = "start with a letter, then use up to 63 letters (a to z), digits, _ and -."
_UNQUOTED = re.compile(r"^[^\"'\n]+", re.MULTILINE)  # text copied from a page has hard spaces there
AGREEMENT_WITH_OSM = "agreement with OSM"
OSM_LAYERS = ("pois", "roads", "land_cover", "land_use", "labels")


def _city_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if not all(map(SLUG.fullmatch, names)):
        raise ValueError("list the folder names of other cities")
    return names


class City(s.Section):
    name: str
    title: str | None = None
    credits: s.Texts = ()
    synthetic: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    preset: Literal["multi_pattern", "block2vec"] | None = None
    learn_from: Annotated[s.Texts, AfterValidator(_city_names)] = ()
    model: s.CityPath | None = None
    accept_dumps: s.Texts = ()
    timezone: s.TimeZone | None = None

    osm: s.CityPath | None = None
    boundary: s.BoundarySource | None = None
    pois: s.PoiSource | None = None
    categories: s.Source | None = None
    roads: s.RoadSource | None = None
    bikes: s.BikeSource | None = None
    land_cover: s.CoverSource | None = None
    buildings: s.BuildingSource | None = None
    land_use: s.LandUseSource | None = None
    labels: s.LabelSource | None = None
    extra_labels: s.LabelSource | None = None
    reference: s.ReferenceSource | None = None
    areas: s.AreaSource | None = None
    extra: dict[str, s.ExtraSource] = Field(default_factory=dict)
    functions: dict[str, s.FunctionSettings] = Field(default_factory=dict)
    parcels: s.ParcelSettings = s.ParcelSettings()

    word2vec: s.Word2VecSettings = s.Word2VecSettings()
    multi_pattern: s.MultiPatternSettings = s.MultiPatternSettings()
    block2vec: s.Block2vecSettings = s.Block2vecSettings()
    lda: s.LdaSettings = s.LdaSettings()
    dmr: s.DmrSettings = s.DmrSettings()
    rang: s.RangSettings = s.RangSettings()
    category_ratio: s.CategoryRatioSettings = s.CategoryRatioSettings()
    clusters: s.ClusterSettings = s.ClusterSettings()
    scores: s.ScoreSettings = s.ScoreSettings()
    study: s.StudySettings = s.StudySettings()
    activities: dict[s.Activity, s.Texts] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _preset_fills_sections(cls, values: dict[str, Any]) -> dict[str, Any]:
        published = s.PRESETS.get(str(values.get("preset")), {})
        return values | {
            name: section | values.get(name, {})
            for name, section in published.items()
            if isinstance(values.get(name, {}), dict)
        }

    @model_validator(mode="before")
    @classmethod
    def _osm_supplies_layers(cls, values: dict[str, Any]) -> dict[str, Any]:
        values = dict(values)
        for layer in (*OSM_LAYERS, "boundary", "areas"):
            section = values.get(layer, False if layer in ("labels", "boundary", "areas") else {})
            if section is False:
                values[layer] = None
            elif values.get("osm") and isinstance(section, dict):
                values[layer] = {"path": values["osm"]} | section
        return values

    @model_validator(mode="after")
    def _boundary_cuts_extracts(self) -> "City":
        """Each layer carries the boundary, so that all share one parse and go stale with it."""
        for layer in (*OSM_LAYERS, "buildings", "extra_labels") if self.boundary else ():
            if (source := getattr(self, layer)) and is_osm(source.path) and not source.within:
                vars(self)[layer] = source.model_copy(update={"within": self.boundary})
        return self

    @property
    def labelled_by_osm(self) -> bool:
        """Whether OSM's polygons may be scored against, and so must be kept out of other layers."""
        sources = (self.labels or self.land_use, self.extra_labels)
        return any(is_osm(source.path) for source in sources if source)

    @property
    def mapped_use(self) -> s.LandUseSource | None:
        """The land use, unless its file gives the labels too, which no model may read."""
        labels = [source.path for source in (self.labels, self.extra_labels) if source]
        return None if self.land_use and self.land_use.path in labels else self.land_use

    @property
    def has_labels(self) -> bool:
        return bool(self.labels or self.extra_labels)

    @property
    def colours(self) -> dict[str, str | None]:
        """The user's own functions in their order, with their colours."""
        return scheme_colours(self.functions)

    @property
    def poi_dumps(self) -> dict[str, s.PoiSource]:
        """The source of each dated POI dump, oldest first."""
        if self.pois is None or "{date}" not in str(self.pois.path):
            return {}
        dumps = dumps_of(self.pois.path).items()
        return {str(day): self.pois.model_copy(update={"path": path}) for day, path in dumps}

    @property
    def dump(self) -> str | None:
        """The date of the current POI dump."""
        return max(self.poi_dumps, default=None)

    @property
    def display_name(self) -> str:
        return self.title or self.name.replace("_", " ").title()

    @property
    def credit(self) -> str:
        """Whom the data is from. OpenStreetMap's licence asks for its line wherever it is used."""
        from_osm = any(map(is_osm, paths_in(self)))
        own = ["© OpenStreetMap contributors, ODbL."] if from_osm else []
        return " ".join([*own, *self.credits])

    @property
    def scores_measure(self) -> str:
        """What a score of this city may be called."""
        if self.synthetic:
            return "recovery of a synthetic city"
        source = self.labels or self.extra_labels or self.land_use
        if source and is_osm(source.path):
            return AGREEMENT_WITH_OSM
        return "accuracy" if self.has_labels else "agreement with the mapped land use"

    @property
    def outline(self) -> s.Source | None:
        """The file that outlines the study area, or None where the roads do."""
        if self.boundary:
            return self.boundary
        if self.parcels.path:
            return self.parcels
        return None if self.roads else self.pois


def paths_in(setting: Any) -> Iterator[Path]:
    """Every path that a city's settings name."""
    if isinstance(setting, Path):
        yield setting
    elif isinstance(setting, s.Section | dict):
        for member in dict(setting).values():
            yield from paths_in(member)


def city_names(cities: Path) -> list[str]:
    """The folders under `cities` that hold a `city.toml` and have a usable name."""
    names = (file.parent.name for file in cities.glob("*/city.toml"))
    return sorted(filter(SLUG.fullmatch, names))


def misnamed_cities(cities: Path) -> list[str]:
    """What to do about each folder that holds a `city.toml` and has no usable name."""
    names = sorted(file.parent.name for file in cities.glob("[!.]*/city.toml"))
    return [
        f"The folder {name!r} is left out. Rename it: {_NAMING}"
        for name in names
        if not SLUG.fullmatch(name)
    ]


def check_name(name: str) -> None:
    if not SLUG.fullmatch(name):
        raise UfzError(f"{name!r} cannot name a city: {_NAMING}")


def load_city(folder: Path) -> City:
    """Read `folder/city.toml`. Paths in it are relative to the folder."""
    file = folder.absolute() / "city.toml"
    check_name(folder.name)
    if not file.is_file():
        known = ", ".join(city_names(folder.parent)) or "none"
        raise UfzError(f"{file} does not exist (cities here: {known}). `ufz add` writes one.")
    try:
        text = file.read_text(encoding="utf-8-sig")
        values = tomllib.loads(_UNQUOTED.sub(lambda keys: keys[0].replace("\xa0", " "), text))
        if "name" in values:
            raise UfzError(f"{file}: a city is named by its folder. Did you mean 'title'?")
        return City.model_validate(values | {"name": folder.name}, context={"folder": file.parent})
    except UnicodeDecodeError:
        raise UfzError(f"{file} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UfzError(
            f'{file} is not valid TOML: {error}. Put text in "straight quotes" and use / in paths.'
        ) from None
    except ValidationError as error:
        raise UfzError("\n".join(f"{file}: {_explain(e)}" for e in error.errors())) from None


def _explain(error: Mapping[str, Any]) -> str:
    *sections, key = (str(part) for part in error["loc"] if part != "[key]")
    place = ".".join([*sections, key])
    if error["type"] == "missing":
        return f"{place} is missing."
    if error["type"] != "extra_forbidden":
        return f"{place}: {error['msg'].removeprefix('Value error, ')}."
    model: Any = City
    for section in sections:
        if section in model.model_fields:  # or else the user's own name for an entry
            annotation = model.model_fields[section].annotation
            kinds = [annotation, *typing.get_args(annotation)]
            model = next(kind for kind in kinds if hasattr(kind, "model_fields"))
    if sections and key in City.model_fields:
        return f"unknown key {place!r}. Move {key!r} above the first [section]."
    nearest = difflib.get_close_matches(key.lower(), model.model_fields, n=1, cutoff=0)[0]
    return f"unknown key {place!r}. Did you mean {nearest!r}?"
