"""What labelling on the page needs: every site, which to ask about, and the answers so far."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index, Series

from ufz_core.geometry import POINT, holder_of, union_by
from ufz_core.report.atlas import Json, Tables, main_types
from ufz_core.report.sheet import Sheet, packed
from ufz_core.tables import HARD, RANDOM
from ufz_core.zoning.evaluation.folds import MIN_LABELS
from ufz_core.zoning.evaluation.scores import LEAST_SAMPLE

_TELLING = 0.1  # the share of a site that mapped ground must cover to say something about it
_COVERS = {"building": "buildings", "built_up": "built-up land", "impervious": "paved ground"}


def labelling(sheet: Sheet, tables: Tables) -> Json:
    """A site with no POI, building or mapped ground is not asked about: an answer would be a guess.

    Each site has one point, which every answer about it carries.
    """
    sites, suggestions = _sites(tables["plots"], tables["zones"]), tables["suggestions"]
    shapes = sites.geometry.to_numpy()
    types = _types(sites, tables["parcel_pois"])
    site = Index(sites.site_id).get_indexer(suggestions.site_id)
    ground = _ground(shapes[site], tables["land_use"], tables["land_cover"])
    asked = suggestions.assign(site=site, ground=ground)
    asked = asked[(asked.ground != "") | types.notna().to_numpy()[site]]

    labels = tables["labels"]
    is_point = shapely.get_type_id(labels.geometry.to_numpy()) == POINT
    answers = labels[labels["sample"].isin([RANDOM, HARD]) & is_point]
    places = shapely.get_coordinates(answers.geometry.to_numpy()).tolist()
    others = 0 if len(answers) == len(labels) else int(tables["zones"].label.count())
    others = max(others - len(answers), 0)
    points = shapely.get_coordinates(shapely.point_on_surface(shapes))
    return {
        "packed": sheet.pack(shapes),
        "points": packed((1e6 * points).round().T),
        "types": types.dropna().to_dict(),
        "asked": asked[["site", "sample", "ground"]].to_dict("records"),
        "answers": [
            dict(lon=lon, lat=lat, label=label, sample=sample)
            for (lon, lat), label, sample in zip(
                places, answers.label, answers["sample"], strict=True
            )
        ],
        "needed": {"all": MIN_LABELS - others, "random": int(np.clip(others, *LEAST_SAMPLE))},
    }


def _sites(plots: GeoDataFrame, parcels: GeoDataFrame) -> GeoDataFrame:
    divided = plots.parcel_id[plots.site_id != plots.parcel_id]
    whole = parcels[~parcels.parcel_id.isin(divided)]
    parts = plots[~plots.parcel_id.isin(whole.parcel_id)]
    site, ids = parts.site_id.factorize()
    joined = union_by(parts.geometry.to_numpy(), site, len(ids), robust=True)
    return GeoDataFrame(
        {"site_id": [*whole.parcel_id, *ids]}, geometry=[*whole.geometry, *joined], crs=plots.crs
    )


def _types(sites: GeoDataFrame, pois: GeoDataFrame) -> Series:
    """A POI in the street counts for its parcel, where that is one site."""
    site = Index(sites.site_id).get_indexer(pois.parcel_id)
    site[site < 0] = holder_of(pois.geometry.to_numpy()[site < 0], sites.geometry.to_numpy())
    return main_types(site, pois.category_3, len(sites))


def _ground(sites: ndarray, land_use: GeoDataFrame, cover: GeoDataFrame) -> list[str]:
    """What is mapped on each site, in words."""
    shapes = np.r_[land_use.geometry.to_numpy(), cover.geometry.to_numpy()]
    kinds = np.r_[land_use.use + " land", cover.cover.replace(_COVERS)]
    site, shape = shapely.STRtree(shapes).query(sites, "intersects")
    found = DataFrame({"site": site, "kind": kinds[shape], "share": 1.0})
    patch = (found.kind != _COVERS["building"]).to_numpy()
    common = shapely.intersection(sites[site[patch]], shapes[shape[patch]])
    found.loc[patch, "share"] = shapely.area(common) / shapely.area(sites[site[patch]])
    shares = found.groupby(["site", "kind"], as_index=False).share.sum()
    words = shares[shares.share >= _TELLING].groupby("site").kind.agg(", ".join).to_dict()
    return [words.get(number, "") for number in range(len(sites))]
