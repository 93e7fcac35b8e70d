"""Reading and cleaning a million POIs, beside `pandas.read_csv` on the same file."""

import tempfile
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from benchmarks.timing import timed
from ufz_core.settings import PoiSource
from ufz_core.sources.pois import read_pois

ROWS = 1_000_000


def write_dump(file: Path) -> None:
    """An export in AMap's columns, with one row in fifty repeated."""
    rng = np.random.default_rng(0)
    row = np.r_[np.arange(ROWS - ROWS // 50), rng.integers(ROWS // 2, size=ROWS // 50)]
    kind, number = rng.integers(800, size=ROWS)[row], pd.Series(row).astype("str")
    types = np.array([f"大类{n // 40};中类{n // 8};小类{n}" for n in range(800)])
    lon, lat = rng.normal([114.3, 30.6], 0.1, (ROWS, 2))[row].round(6).T
    dump = {"id": "B0FF" + number, "name": "店铺" + number, "type": types[kind]}
    dump |= {"address": "解放大道" + number + "号", "lon": lon, "lat": lat}
    pd.DataFrame(dump).sample(frac=1, random_state=0).to_csv(file, index=False)


def as_points(table: pd.DataFrame) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(table, geometry=gpd.points_from_xy(table.lon, table.lat), crs=4326)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_dump(file := Path(folder, "pois.csv"))
        plain, _ = timed(lambda: pd.read_csv(file), repeats=3)
        print(f"pandas.read_csv: {plain:.2f} s")
        spatial, _ = timed(lambda: as_points(pd.read_csv(file)), repeats=3)
        print(f"the same, then made a GeoDataFrame: {spatial:.2f} s")
        for crs in ("EPSG:4326", "GCJ-02"):
            source = PoiSource(path=file, crs=crs)
            ours, _ = timed(partial(read_pois, source), repeats=3)
            print(f"read_pois, {crs}: {ours:.2f} s, {ours / plain:.1f}× and {ours / spatial:.1f}×")


if __name__ == "__main__":
    main()
