"""False alarms and finds of change detection, on altered copies of San Francisco's POIs."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from benchmarks.timing import built
from ufz_core.parcels.contents import assign_pois
from ufz_core.settings import PoiSource
from ufz_core.sources.categories import LEVELS
from ufz_core.sources.pois import read_pois
from ufz_core.zoning.change import find_changes

CITY = "san_francisco"
SEEDS = range(5)


def converted(
    zones: pd.DataFrame, pois: pd.DataFrame, count: int, seed: int
) -> tuple[pd.Series, pd.DataFrame]:
    """Residential blocks, each given the POIs of a commercial one that has at least 20."""
    counts = zones.parcel_id.map(pois.parcel_id.value_counts())
    homes = zones.parcel_id[zones.label == "residential"].sample(count, random_state=seed)
    shops = zones.parcel_id[(zones.label == "commercial") & (counts >= 20)]
    moves = dict(zip(shops.sample(count, random_state=seed), homes, strict=True))
    copies = pois[pois.parcel_id.isin(moves)]
    copies = copies.assign(parcel_id=copies.parcel_id.map(moves))
    return homes, pd.concat([pois[~pois.parcel_id.isin(homes)], copies])


def read_back(zones: pd.DataFrame, pois: pd.DataFrame, boundary: pd.DataFrame) -> pd.DataFrame:
    """The POIs as the pipeline reads and places them from a file with their rows in this order."""
    lon, lat = shapely.get_coordinates(pois.geometry).T
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pois.parquet")
        pois[LEVELS].assign(lon=lon, lat=lat).to_parquet(path, index=False)
        read = read_pois(PoiSource(path=path, category=LEVELS, crs="EPSG:4326")).table
    return assign_pois(zones, read, boundary)


def trial(
    zones: pd.DataFrame,
    pois: pd.DataFrame,
    boundary: pd.DataFrame,
    seed: int,
    conversions: int = 20,
) -> dict[str, float]:
    def flagged(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
        return zones.parcel_id.isin(find_changes(zones, [("1", old), ("2", new)]).parcel_id)

    def part(share: float) -> pd.DataFrame:
        return pois.sample(frac=share, random_state=seed)

    homes, changed = converted(zones, pois, conversions, seed)
    found = flagged(pois, changed)
    in_order, shuffled = read_back(zones, pois, boundary), read_back(zones, part(1), boundary)
    return {
        "another row order, % flagged": 100 * flagged(in_order, shuffled).mean(),
        # A reader that scrambled every parcel alike would pass for turnover, and flag none.
        "another row order, rows that differ": len(in_order.to_wkb().compare(shuffled.to_wkb())),
        "5% dropped, % flagged": 100 * flagged(pois, part(0.95)).mean(),
        "40% growth, % flagged": 100 * flagged(part(1 / 1.4), pois).mean(),
        "40% growth by copies, % flagged": 100 * flagged(pois, pd.concat([pois, part(0.4)])).mean(),
        "conversions found": found[homes.index].sum(),
        "others flagged beside them": found.drop(homes.index).sum(),
    }


def trials() -> pd.DataFrame:
    warehouse = built([CITY], select=["zones"])
    zones, pois = warehouse.read("zones", CITY), warehouse.read("parcel_pois", CITY)
    boundary = warehouse.read("boundary", CITY)
    return pd.DataFrame({seed: trial(zones, pd.DataFrame(pois), boundary, seed) for seed in SEEDS})


if __name__ == "__main__":
    print(np.round(trials(), 2).rename_axis(columns="seed").to_string())
