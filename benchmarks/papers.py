"""Each paper's method beside its plain version. A long baseline is timed in part, and says so."""

from functools import cache, partial

import numpy as np
import pandas as pd
import torch

from benchmarks import as_written
from benchmarks.timing import built, run_parts, timed
from ufz_core.cover import graph
from ufz_core.cover.objects import cover_objects
from ufz_core.embeddings import rang as rang_model
from ufz_core.embeddings.block2vec import (
    BATCH,
    PAPER_EPOCHS,
    Groups,
    embed,
    repeatable,
    train_epoch,
)
from ufz_core.embeddings.lstm import Block2vec
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.projection import to_metric
from ufz_core.settings import Block2vecSettings, Word2VecSettings
from ufz_core.zoning.evaluation.scores import confusion, measures
from ufz_core.zoning.models.classify import cross_predict
from ufz_core.zoning.models.forest import Forest

CITY = "san_francisco_blocks"
WORDS = Word2VecSettings()
TIMED_WORDS = 25_000_000  # of a baseline's training; the rest is extrapolated


@cache
def table(name: str) -> pd.DataFrame:
    return built([CITY], select=[name]).read(name, CITY)


def kappa(types: pd.DataFrame) -> float:
    means, labels = (
        parcel_means(table("parcel_pois"), [types], settings=WORDS),
        table("parcel_labels"),
    )
    folds = table("folds").query("split == 'spatial'")
    found = cross_predict(means, table("parcels"), labels, folds, Forest()).table.merge(labels)
    return round(float(measures(confusion(found.label, found.predicted).to_numpy())["kappa"]), 3)


def word2vec() -> None:
    ours = plain = 0.0
    for name in ("path", "centre", "road", "influence"):
        corpus = table(f"{name}_corpus")
        epochs = int(np.clip(TIMED_WORDS // corpus.words.map(len).sum(), 2, 500))
        spent, _ = timed(partial(train, corpus, settings=WORDS, seed=0))
        written, types = timed(partial(as_written.word2vec, corpus, epochs=epochs))
        ours, plain = ours + spent, plain + written * 500 / epochs
        print(
            f"{name}: {spent:.1f} s, as written {written * 500 / epochs:.0f} s "
            f"({epochs} of 500 epochs timed)"
        )
        if name == "path":
            seeds = [kappa(train(corpus, settings=WORDS, seed=seed)) for seed in range(4)]
            print(f"  kappa by seed {seeds}, as written {kappa(types)}")
    print(f"all four: {ours:.0f} s against {plain:.0f} s, {plain / ours:.0f}×")


def epoch_seconds(sequences: pd.DataFrame, batches: int) -> tuple[float, float]:
    """One epoch of ours and of the padded version, from that many batches of each."""
    groups = Groups(sequences, seed=0)
    rows = np.random.default_rng(0).permutation(len(sequences))[: batches * BATCH]
    model = Block2vec(groups.frequencies, 200)
    optimiser = torch.optim.Adam(model.parameters())

    def padded() -> None:
        for centres, contexts in groups.batches(rows):
            optimiser.zero_grad()
            as_written.padded_loss(
                model, centres, contexts, groups.sequences.lengths.max()
            ).backward()
            optimiser.step()

    with repeatable(0):
        ours, _ = timed(lambda: train_epoch(model, optimiser, groups, rows), repeats=2)
    return ours * len(sequences) / len(rows), timed(padded)[0] * len(sequences) / len(rows)


def paper_sized() -> pd.DataFrame:
    """2,315 parcels with Wuhan's long-tailed 233 POIs each, cut at 500, of 500 types."""
    rng = np.random.default_rng(0)
    lengths = np.minimum(rng.geometric(1 / 233, 2_315), 500)
    ids = np.arange(len(lengths)).astype(str)
    words = [rng.integers(500, size=length).astype(str) for length in lengths]
    return pd.DataFrame(
        {"parcel_id": ids, "words": words, "context": list(rng.choice(ids, (len(ids), 4)))}
    )


def block2vec() -> None:
    ours, plain = epoch_seconds(paper_sized(), batches=3)
    print(
        f"an epoch at the paper's size: {ours:.0f} s against {plain:.0f} s, "
        f"{plain / ours:.1f}× (3 batches timed)"
    )
    _, plain = epoch_seconds(table("block_sequences"), batches=8)
    spent, (_, notes) = timed(
        lambda: embed(table("block_sequences"), settings=Block2vecSettings(epochs=16))
    )
    losses = np.array(notes["held_out_loss"])
    near = (losses <= 1.01 * losses.min()).argmax()
    print(f"San Francisco, held-out loss by epoch: {losses.round(2).tolist()}")
    print(
        f"within 1% of the best after {near} epochs, {spent * near / 16:.0f} s; "
        f"{PAPER_EPOCHS} padded epochs "
        f"take {PAPER_EPOCHS * plain:.0f} s (8 batches timed), "
        f"{PAPER_EPOCHS * plain / (spent * near / 16):.0f}×"
    )


def rang() -> None:
    parcels, cover = table("parcels"), table("land_cover")

    def indices() -> pd.DataFrame:
        objects = cover_objects(parcels, cover, tolerance_m=0.5)
        edges = graph.adjacency(objects, tolerance_m=0.5)
        return rang_model.indices(
            parcels, objects, graph.centralities(objects, edges, seed=0), edges
        )

    ours, _ = timed(indices)
    blocks = to_metric(parcels).geometry[::10]
    metric = cover.to_crs(blocks.crs).pipe(lambda layer: layer.set_geometry(layer.make_valid()))
    plain = 10 * timed(lambda: [as_written.rang_block(block, metric) for block in blocks])[0]
    print(f"{ours:.0f} s against {plain:.0f} s (a tenth of the parcels timed), {plain / ours:.1f}×")


if __name__ == "__main__":
    run_parts(word2vec, block2vec, rang)
