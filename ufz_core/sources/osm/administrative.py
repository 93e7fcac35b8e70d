"""An extract's administrative areas. One that the extract cuts gives no polygon."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.projection import WGS84, unwrapped
from ufz_core.sources import values
from ufz_core.sources.account import Account
from ufz_core.sources.choices import listed, nearest
from ufz_core.sources.osm import extract
from ufz_core.sources.osm.files import is_download, opened, versions_of

_CUT = "cut by the extract"


def named(path: Path, name: str | None, account: Account) -> GeoDataFrame:
    """The one area that has this name in any language, or this id."""
    areas, wanted = _areas(path), (name or "").strip().casefold()
    account.files.append(str(path))
    found = areas[(values.code(areas.name) == wanted) | (areas.id == wanted)]
    if found.empty:
        found = areas[areas.other_names.map(lambda names: wanted in names)]
    if found.empty:
        fault = f"has no administrative area {name!r}" if name else "needs the name of an area"
        raise UfzError(
            f"{path.name} {fault}. Set name under [boundary] in city.toml to one of: "
            f"{_candidates(areas.iloc[nearest(name, areas.name)])}."
        )
    if len(found) > 1:
        raise UfzError(
            f"{path.name} has {len(found)} administrative areas named {name!r}: "
            f'{_candidates(found)}. Choose one by its id, like name = "{found.id.iloc[0]}".'
        )
    if not found.is_whole.all():
        whole = _candidates(areas[areas.is_whole]) or "none"
        raise UfzError(
            f"{path.name} holds only part of the outline of {name}. Use a larger extract, or give "
            f"the boundary as a file. Areas that it holds whole: {whole}."
        )
    account.read += 1
    return found[["geometry"]]


def within(
    path: Path, level: int | None, study: shapely.Geometry, account: Account
) -> GeoDataFrame:
    """The whole areas of one level in the study area; by default of the level that suits it."""
    areas = _areas(path)
    # The inside of the study area, so that a neighbour which shares its border is not in it.
    areas = areas[areas.intersects(study.buffer(-1e-6))]
    whole = areas[areas.is_whole]
    level = level or _best_level(whole, study)
    if not (whole.level == level).any():
        raise UfzError(
            f"{path.name} holds no whole administrative area{f' of level {level}' * bool(level)} "
            f"in the study area. It has: {_candidates(areas) or 'none'}. Under [areas] in "
            "city.toml, set the level of whole ones, or the path of a file or a larger extract."
        )
    areas = areas[areas.level == level]
    account.files.append(str(path))
    account.read += len(areas)
    account.crs.add(WGS84)
    account.remarks.append(f"administrative areas of level {level}")
    if len(cut := areas.name[~areas.is_whole]):
        account.remarks.append(f"left out, since the extract cuts them: {listed(cut)}")
        account.hint(_CUT, cut, "Use a larger extract")
    areas = account.drop(areas, ~areas.is_whole, _CUT)
    names = areas.name.mask(areas.name.duplicated(keep=False), areas.name + " (" + areas.id + ")")
    return areas.assign(area=names)[["area", "geometry"]]


def _best_level(areas: GeoDataFrame, study: shapely.Geometry) -> int | None:
    """The finest that covers about as much as any. A level that divides the study area is first."""
    areas = areas.dropna(subset="level")
    several = areas[areas.level.duplicated(keep=False)]
    areas = several if len(several) else areas
    covered = pd.Series(shapely.area(shapely.intersection(areas.geometry.to_numpy(), study)))
    covered = covered.groupby(areas.level.to_numpy(int)).sum()
    return int(covered.index[covered >= 0.8 * covered.max()].max()) if len(areas) else None


def _candidates(areas: DataFrame) -> str:
    return listed(
        f"{a.name} ({'' if pd.isna(a.level) else f'level {a.level}, '}{a.id}"
        f"{'' if a.is_whole else ', ' + _CUT})"
        for a in areas.itertuples()
    )


def _areas(path: Path) -> GeoDataFrame:
    return _parsed(path, versions_of(path))


@lru_cache(maxsize=1)
def _parsed(path: Path, _versions: object) -> GeoDataFrame:
    """The geometry of an area that is not whole is as much of its outline as there is."""
    with opened(path) as files:
        if is_download(files):
            raise UfzError(
                f"Administrative areas are not read from {path.name}. Use the .osm.pbf extract, "
                "or give the path of a file of polygons."
            )
        borders = [border for file in files for border in extract.read_borders(file)]
    if not borders:
        raise UfzError(f"{path.name} has no administrative areas. Give a file of polygons instead.")
    areas = DataFrame(map(_area, borders)).sort_values("is_whole", ascending=False, kind="stable")
    level = pd.to_numeric(areas.level.where(areas.level.str.isdecimal())).astype("Int64")
    areas = areas.assign(level=level).drop_duplicates("id").sort_values(["level", "name", "id"])
    return GeoDataFrame(areas.reset_index(drop=True), crs=WGS84)


def _area(border: extract.Border) -> dict[str, object]:
    outline = shapely.MultiLineString([way for way in border.ways if way is not None])
    outline = unwrapped(np.array([outline]))[0]
    rings = shapely.get_parts(shapely.line_merge(outline))
    ends = np.r_[shapely.get_point(rings, 0), shapely.get_point(rings, -1)]
    _, meeting = np.unique(shapely.get_coordinates(ends), axis=0, return_counts=True)
    is_closed = all(way is not None for way in border.ways) and not (meeting % 2).any()
    shape = shapely.build_area(shapely.node(outline)) if is_closed else shapely.Polygon()
    return {
        "id": border.id,
        "name": border.tags["name"],
        "other_names": {v.casefold() for k, v in border.tags.items() if "name" in k},
        "level": border.tags.get("admin_level", ""),
        "is_whole": not shape.is_empty,
        "geometry": outline if shape.is_empty else shape,
    }
