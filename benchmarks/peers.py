"""Other tools on San Francisco. This file runs in their environment and imports nothing of ufz.

python peers.py TASK CITIES ANSWER.json
"""

import json
import sys
import time
from pathlib import Path

import geopandas as gpd
import pandas as pd

TASK, CITIES, ANSWER = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
CITY, UTM = CITIES / "san_francisco", 32610
STREETS = {"motorway": 10, "trunk": 9, "primary": 8, "secondary": 7, "tertiary": 6}
STREETS |= dict.fromkeys(["residential", "unclassified", "pedestrian", "living_street"], 5)


def streets():
    roads = gpd.read_parquet(CITY / "roads.parquet").to_crs(UTM)
    roads = roads[roads.highway.isin(STREETS) & (roads.length > 0)]
    return roads.explode(ignore_index=True), gpd.read_file(CITY / "boundary.geojson").to_crs(UTM)


def pois():
    table = pd.read_parquet(CITY / "pois.parquet").rename_axis("feature_id")
    kinds = table.category.str.split(";").str[:2].str.join(" ").rename("kind")
    return gpd.GeoDataFrame(kinds, geometry=gpd.points_from_xy(table.lon, table.lat), crs=4326)


def blocks():
    table = gpd.read_parquet(CITIES / "san_francisco_blocks" / "blocks.parquet")
    return table.set_index("block_id").rename_axis("region_id")


def without_gaps(table):
    """srai finds neighbours by touch, so each block takes the road space that is nearest to it."""
    import momepy

    metric = table.to_crs(UTM)
    cells = momepy.morphological_tessellation(
        metric, clip=metric.buffer(30).union_all(), segment=20
    )
    return cells[["geometry"]].rename_axis("region_id").to_crs(4326)


def enclosures(roads, boundary):
    import momepy
    import neatnet

    found = momepy.enclosures(neatnet.neatify(roads), limit=boundary, clip=True)
    return found[["geometry"]].rename_axis("region_id")


def embedded(name, regions, places):
    from srai import embedders
    from srai.joiners import IntersectionJoiner
    from srai.neighbourhoods import AdjacencyNeighbourhood

    joint = IntersectionJoiner().transform(regions, places)
    if name == "counts":
        return embedders.CountEmbedder().transform(regions, places, joint)
    neighbours = AdjacencyNeighbourhood(regions)
    if name == "contextual counts":
        model = embedders.ContextualCountEmbedder(
            neighbours, 2, concatenate_vectors=True, count_subcategories=True
        )
        return model.transform(regions, places, joint)
    import pytorch_lightning

    pytorch_lightning.seed_everything(0)
    trainer = dict(
        max_epochs=10, logger=False, enable_checkpointing=False, enable_progress_bar=False
    )
    return embedders.Hex2VecEmbedder().fit_transform(
        regions, places, joint, neighbours, batch_size=128, trainer_kwargs=trainer
    )


def forest():
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(200, n_jobs=-1, random_state=0)


def kappa(vectors, table):
    from sklearn.metrics import cohen_kappa_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    table = table.dropna(subset="label")
    folds, labels = PredefinedSplit(table.fold), table.label.to_numpy(object)
    predicted = cross_val_predict(
        forest(), vectors.reindex(table.index).fillna(0).to_numpy(), labels, cv=folds
    )
    return cohen_kappa_score(labels, predicted)


def buffered():
    roads, boundary = streets()
    started = time.perf_counter()
    space = roads.buffer(roads.highway.map(STREETS)).union_all()
    count = len(boundary.difference(space).explode())
    return {"seconds": time.perf_counter() - started, "parcels": count}


def raw_to_zones():
    """neatnet, momepy, Hex2Vec and a forest, with the time of its roads-to-parcels part."""
    import momepy  # noqa: F401  (importing is no part of that time)
    import neatnet  # noqa: F401

    roads, boundary = streets()
    started = time.perf_counter()
    regions = enclosures(roads, boundary).to_crs(4326)
    seconds = time.perf_counter() - started
    vectors = embedded("hex2vec", regions, pois())
    lots = gpd.read_parquet(CITY / "land_use.parquet").to_crs(UTM)
    lots = lots.assign(size=lots.area, geometry=lots.centroid).sjoin(regions.to_crs(UTM))
    labels = lots.groupby(["region_id", "land_use"])["size"].sum().unstack().idxmax(axis=1)
    zones = forest().fit(vectors.loc[labels.index].to_numpy(), labels).predict(vectors.to_numpy())
    return {"seconds": seconds, "parcels": len(zones)}


def blocks_to_zones():
    """momepy, contextual counts and a forest, with the time of the counts."""
    import srai.embedders  # noqa: F401  (importing is no part of that time)

    regions, places = without_gaps(blocks()), pois()
    started = time.perf_counter()
    vectors = embedded("contextual counts", regions, places)
    return {"seconds": time.perf_counter() - started, "kappa": kappa(vectors, blocks())}


def embedders():
    regions, places = without_gaps(blocks()), pois()
    names = ["counts", "contextual counts", "hex2vec"]
    return {name: kappa(embedded(name, regions, places), blocks()) for name in names}


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (buffered, raw_to_zones, blocks_to_zones, embedders)}
    ANSWER.write_text(json.dumps(tasks[TASK]()))
