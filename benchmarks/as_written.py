"""The papers' methods in their plainest form: baselines for speed, and references for tests."""

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import torch
from gensim.models import Word2Vec
from torch.nn.functional import cross_entropy, pad

from ufz_core.cover.objects import COVERS


def word2vec(corpus: pd.DataFrame, *, epochs: int, seed: int = 0, workers: int = 3) -> pd.DataFrame:
    """CBOW with gensim's defaults."""
    lines = [list(words) for words in corpus.words]
    model = Word2Vec(lines, vector_size=20, window=3, epochs=epochs, seed=seed, workers=workers)
    return pd.DataFrame({"word": model.wv.index_to_key, "vector": list(model.wv.vectors)})


def padded_loss(model, centres, contexts, length: int) -> torch.Tensor:
    """Block2vec's mean loss, with every sequence padded to `length` and the padding masked."""

    def padded(sequences):
        tokens = pad(sequences.tokens, (0, length - sequences.tokens.shape[1]))
        return tokens, torch.as_tensor(np.arange(length) < sequences.lengths[:, None])

    tokens, _ = padded(centres)
    states, _ = model.encoder.lstm(model.encoder.types(tokens))
    encoded = states[np.arange(len(tokens)), centres.lengths - 1]
    total = 0
    for decoder, output, context in zip(model.decoders, model.outputs, contexts, strict=True):
        target, real = padded(context)
        first = (encoded[None], torch.zeros_like(encoded[None]))
        states, _ = decoder.lstm(decoder.types(pad(target, (1, -1))), first)
        logits = output(states + encoded[:, None])
        losses = cross_entropy(logits.flatten(0, 1), target.flatten(), reduction="none")
        total = total + (losses * real.flatten()).sum()
    return total / sum(context.lengths.sum() for context in contexts)


def rang_block(block, land_cover: gpd.GeoDataFrame, tolerance_m: float = 0.5) -> pd.DataFrame:
    """One parcel's objects with their centralities, by geopandas and networkx."""
    inside = land_cover.clip(block, keep_geom_type=True)
    layers, taken = [], gpd.GeoSeries([], crs=land_cover.crs).union_all()
    for cover in COVERS:
        own = inside[inside.cover == cover].geometry
        if cover != "building":
            own = gpd.GeoSeries([block if cover == "impervious" else own.union_all()], crs=own.crs)
        layers.append(gpd.GeoDataFrame({"cover": cover, "geometry": own.difference(taken)}))
        taken = taken.union(own.union_all())
    objects = pd.concat(layers).explode()
    is_gap = (objects.cover == "impervious") & (2 * objects.area < tolerance_m * objects.length)
    objects = objects[(objects.area >= 1) & ~is_gap].reset_index(drop=True)

    pairs = objects.sjoin(objects, predicate="dwithin", distance=tolerance_m).index_right
    graph = nx.empty_graph(len(objects))
    graph.add_edges_from((one, other) for one, other in pairs.items() if one < other)
    return objects.assign(
        degree=pd.Series(dict(graph.degree)),
        betweenness=pd.Series(nx.betweenness_centrality(graph, normalized=False)),
        compactness=4 * np.pi * objects.area / objects.length**2,
        rectangularity=objects.area / objects.minimum_rotated_rectangle().area,
    )
