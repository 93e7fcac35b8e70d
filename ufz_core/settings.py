"""The sections of `city.toml`."""

import re
import zoneinfo
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from ufz_core.activities import activity_names
from ufz_core.uses import FUNCTIONS, USES

RoadClass = Literal[
    "motorway", "trunk", "primary", "secondary", "tertiary", "link",
    "unclassified", "residential", "pedestrian", "service", "path", "rail", "river",
]  # fmt: skip
DefaultFunction = Literal["residential", "commercial", "industrial", "public", "green", "transport"]
Route = Literal["nearest", "insertion"]
CoverClass = Literal["building", "built_up", "water", "trees", "grass", "bare", "impervious"]


def _beside_city(path: Any, info: ValidationInfo) -> Any:
    if not isinstance(path, str | Path):
        return path
    folder = (info.context or {}).get("folder", Path.cwd())
    return folder / Path(str(path).replace("\\", "/")).expanduser()


def _crs_name(crs: Any) -> str:
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    squeezed = re.sub(r"[\W_]", "", str(crs)).upper()
    named = {"GCJ02": "GCJ-02", "BD09": "BD-09", "BD09LL": "BD-09", "WGS84": "EPSG:4326"}
    try:
        return named.get(squeezed) or CRS.from_user_input(crs).to_string()
    except CRSError:
        raise ValueError('use an EPSG code such as "EPSG:4326", or "GCJ-02" or "BD-09"') from None


@cache  # listing the zones takes longer than all the rest of a city.toml
def _zone_name(name: str) -> str:
    zones = {zone.casefold(): zone for zone in zoneinfo.available_timezones()}
    if name.casefold() not in zones:
        raise ValueError('use a time zone name such as "Europe/Berlin" or "Asia/Shanghai"')
    return zones[name.casefold()]


def _activity_name(name: str) -> str:
    if name not in activity_names():
        raise ValueError(f"use one of {', '.join(activity_names())}")
    return name


def _use_name(name: str) -> str:
    if name not in FUNCTIONS + USES:
        raise ValueError(f"use one of {', '.join(dict.fromkeys(FUNCTIONS + USES))}")
    return name


def _as_list(value: Any) -> Any:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(value) if isinstance(value, date) else value for value in values]


CityPath = Annotated[Path, BeforeValidator(_beside_city)]
Crs = Annotated[str, BeforeValidator(_crs_name)]
TimeZone = Annotated[str, AfterValidator(_zone_name)]
Activity = Annotated[str, AfterValidator(_activity_name)]
Use = Annotated[str, AfterValidator(_use_name)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Metres = Annotated[float, Field(gt=0, le=10_000)]
Count = Annotated[int, Field(ge=1, le=100_000)]
Dimensions = Annotated[int, Field(ge=2, le=1_000)]
Level = Annotated[int, Field(ge=1, le=3)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Source(Section):
    """Where a layer's files are, and whatever they do not say about themselves."""

    path: CityPath
    crs: Crs | None = None
    encoding: str | None = None
    layer: str | None = None
    lon: str | None = None
    lat: str | None = None
    geometry: str | None = None
    lat_first: bool | None = None
    accept_losses: bool = False
    within: "BoundarySource | None" = None  # an extract is read only around this
    _frame: Any = PrivateAttr(None)

    @classmethod
    def of(cls, frame: Any, name: str, **settings: Any) -> Self:
        """A data frame in place of files. Messages call it by `name`."""
        source = cls.model_validate(settings | {"path": name}, context={"folder": Path()})
        source._frame = frame
        return source

    @property
    def frame(self) -> Any:
        return self._frame

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path) else value


class PoiSource(Source):
    category: Texts = Field((), max_length=3)
    id: str | None = None
    name: str | None = None
    exclude: Texts = ()


class RoadSource(Source):
    column: str | None = None
    classes: dict[RoadClass, Texts] = {}


class CoverSource(Source):
    column: str | None = None
    classes: dict[CoverClass, Texts] = {}


class BuildingSource(Source):
    height: str | None = None
    use: str | None = None


class LabelSource(Source):
    column: str | None = None
    classes: dict[str, Texts] = {}
    fold_column: str | None = None


class LandUseSource(Source):
    column: str | None = None
    classes: dict[Use, Texts] = {}


class ReferenceSource(Source):
    column: str | None = None
    classes: dict[str, Texts] = {}


class BoundarySource(Source):
    name: str | None = None  # of one area in the file, or an administrative area of an extract


class AreaSource(Source):
    column: str | None = None
    level: Annotated[int, Field(ge=2, le=12)] | None = None  # OSM's admin_level


class ExtraSource(Source):
    columns: Texts = ()
    weight: str | None = None
    time: str | None = None
    day_first: bool | None = None


class FunctionSettings(Section):
    """One function of the user's own scheme, and what it is made of."""

    colour: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = Field(
        None, validation_alias=AliasChoices("colour", "color")
    )
    functions: Annotated[tuple[DefaultFunction, ...], BeforeValidator(_as_list)] = ()
    activities: Annotated[tuple[Activity, ...], BeforeValidator(_as_list)] = ()
    categories: Texts = ()

    @model_validator(mode="before")
    @classmethod
    def _parts_alone(cls, value: Any) -> Any:
        if not isinstance(value, str | list):
            return value
        parts: dict[str, list[str]] = {"functions": [], "activities": [], "categories": []}
        for part in _as_list(value):
            kind = (
                "functions"
                if part in FUNCTIONS
                else "activities"
                if part in activity_names()
                else "categories"
            )
            parts[kind].append(part)
        return parts


class BikeSource(Source):
    stations: CityPath | None = None
    station: str | None = None
    time: str | None = None
    bikes: str | None = None
    docks: str | None = None
    start_time: str | None = None
    start_station: str | None = None
    start_lon: str | None = None
    start_lat: str | None = None
    end_time: str | None = None
    end_station: str | None = None
    end_lon: str | None = None
    end_lat: str | None = None
    day_first: bool | None = None


class ParcelSettings(Source):
    """Parcels come from `path`, else from a grid of `grid_m`, else from the roads."""

    path: CityPath | None = None  # type: ignore[assignment]
    id: str | None = None
    grid_m: Annotated[float, Field(ge=10, le=10_000)] | None = None
    scale: Literal["street", "arterial"] = "street"
    buffers_m: dict[RoadClass, Metres] = {}
    gap_m: Annotated[float, Field(ge=0, le=1_000)] | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> "ParcelSettings":
        if self.path and self.grid_m:
            raise ValueError("set either path or grid_m, not both")
        return self


class Word2VecSettings(Section):
    level: Level = 2
    dimensions: Dimensions = 20
    window: Count = 3
    epochs: Count | None = None
    min_pois: Count = 1
    route: Route = "nearest"
    shuffle: bool = True


class MultiPatternSettings(Section):
    influence: Source | None = None
    road_step_m: Annotated[float, Field(ge=5, le=10_000)] = 50
    road_reach_m: Metres = 100
    corpus_words: Annotated[int, Field(ge=1_000, le=200_000_000)] = 10_000_000
    tsne_iterations: Annotated[int, Field(ge=300, le=100_000)] = 1_000
    grid_folds: Annotated[int, Field(ge=1, le=20)] = 1


class Block2vecSettings(Section):
    level: Level = 3
    dimensions: Dimensions = 200
    epochs: Count | None = None
    min_length: Count = 100
    max_types: Annotated[int, Field(ge=2, le=100_000)] = 1_000
    held_out: Annotated[float, Field(ge=0, le=0.5)] = 0.05
    long_memory: bool = True
    device: Literal["cpu", "cuda"] = "cpu"


class LdaSettings(Section):
    topics: Dimensions = 20


class DmrSettings(Section):
    topics: Dimensions = 8
    service_m: Metres | None = None
    iterations: Count = 100


class RangSettings(Section):
    tolerance_m: Annotated[float, Field(ge=0.01, le=50)] = 0.5
    shore_m: Annotated[float, Field(ge=0, le=1_000)] = 30


class CategoryRatioSettings(Section):
    weights: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = {}  # by activity or function


class ClusterSettings(Section):
    k: Annotated[int, Field(ge=2, le=100)] | None = None


class ScoreSettings(Section):
    train_share: Annotated[float, Field(ge=0.1, le=0.9)] | None = None
    covered_only: bool = False


class StudySettings(Section):
    repeats: Count | None = None


# What each paper published, where it differs from the defaults.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "multi_pattern": {
        "parcels": {"scale": "arterial"},
        "word2vec": {
            "level": 2,
            "epochs": 500,
            "min_pois": 3,
            "route": "insertion",
            "shuffle": False,
        },
        "multi_pattern": {"tsne_iterations": 10_000, "corpus_words": 200_000_000, "grid_folds": 10},
        "scores": {"train_share": 0.7, "covered_only": True},
    },
    "block2vec": {
        "parcels": {"scale": "arterial"},
        "word2vec": {"level": 3, "route": "insertion"},
        "block2vec": {
            "level": 3,
            "epochs": 100,
            "min_length": 1,
            "held_out": 0,
            "long_memory": False,
        },
        "scores": {"train_share": 0.5, "covered_only": True},
    },
}
