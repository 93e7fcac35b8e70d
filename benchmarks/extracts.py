"""One town out of a large extract, beside the town's own extract."""

import os
import subprocess
import tempfile
from pathlib import Path

import shapely

from benchmarks.timing import real_city, ufz
from ufz_dagster.warehouse import Warehouse

AACHEN = shapely.box(6.04, 50.745, 6.13, 50.79)
TOWNS = {  # an inland town by a file, and a small one on the coast by its name
    "aachen": 'boundary = "boundary.geojson"',
    "monaco": 'boundary.name = "relation/2220322"\nareas = {}',
}


def merge(extracts: list[Path], file: Path) -> None:
    """All the extracts, and two more copies of the other places under new ids, by osmium-tool."""

    def osmium(*arguments: object) -> None:
        subprocess.run(["osmium", *map(str, arguments), "--no-progress"], check=True)

    others = [extract for extract in extracts if not extract.name.startswith(tuple(TOWNS))]
    merged, *copies = (file.with_name(f"part-{number}.osm.pbf") for number in range(3))
    osmium("sort", *others, "-o", merged)
    for number, copy in enumerate(copies):
        first_ids = (start + number * 10**7 for start in (2 * 10**10, 2 * 10**9, 10**8))
        osmium("renumber", merged, "--start-id", ",".join(map(str, first_ids)), "-o", copy)
    osmium("sort", *extracts, *copies, "-o", file)


def main() -> None:
    extracts = sorted(real_city("").glob("*/*.pbf"))
    extracts += sorted(Path(os.environ["UFZ_REAL_DATA"], "extracts").resolve().glob("*.pbf"))
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        os.environ.update(UFZ_CITIES=name, UFZ_WAREHOUSE=str(home / "warehouse"))
        merge(extracts, region := home / "region.osm.pbf")
        for town, settings in TOWNS.items():
            own = next(file for file in extracts if file.name.startswith(town))
            maps = []
            for city, extract in {town: own, f"{town}_of_region": region}.items():
                (folder := home / city).mkdir()
                (folder / "boundary.geojson").write_text(shapely.to_geojson(AACHEN))
                (folder / "city.toml").write_text(f"osm = '{extract}'\n{settings}")
                spent = ufz("run", city, "--select", "zones")
                size = extract.stat().st_size / 1e6
                print(f"{city}, {size:.1f} MB: {spent.seconds:.1f} s, {spent.peak_gb:.2f} GB")
                maps.append(Warehouse(home / "warehouse").read("plot_zones", city).to_wkb())
            print("the same map" if maps[0].equals(maps[1]) else "THE MAPS DIFFER")


if __name__ == "__main__":
    main()
