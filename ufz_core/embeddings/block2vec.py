"""Block2vec: a parcel as the state from which its neighbours' POIs follow (Sun et al. 2021)."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import torch
from numpy import ndarray
from pandas import DataFrame

from ufz_core.embeddings.lstm import Block2vec, Sequences
from ufz_core.settings import Block2vecSettings
from ufz_core.tables import Noted
from ufz_core.vectors import as_embedding

PAPER_EPOCHS = 100
BATCH = 64
_LOG = logging.getLogger(__name__)
_LEARNING_RATE = 3e-3
_PROGRESS, _PATIENCE = 0.01, 4  # the held-out loss must fall this much in this many epochs


class Groups:
    """The table of `block_sequences` as tensors.

    A sequence is the target of several groups, and decoders learn it by heart. So it is targets
    that are held out, not groups.
    """

    def __init__(
        self, table: DataFrame, *, seed: int, held_out: float = 0.05, device: str = "cpu"
    ) -> None:
        lengths = table.words.map(len).to_numpy()
        codes, _ = pd.factorize(np.concatenate(table.words.to_numpy()), sort=True)
        tokens = np.zeros((len(table), lengths.max() + 1), dtype=np.int64)
        tokens[np.arange(lengths.max() + 1) < lengths[:, None]] = codes + 1
        self.sequences = Sequences(torch.as_tensor(tokens, device=device), lengths + 1)
        counts = torch.as_tensor(np.r_[len(table), np.bincount(codes)])
        self.frequencies = counts / counts.sum()
        context = pd.Index(table.parcel_id).get_indexer(np.concatenate(table.context.to_numpy()))
        self.context = context.reshape(len(table), -1)
        targets = np.random.default_rng(seed).permutation(np.unique(context))
        self.held_out = np.isin(self.context, targets[: int(np.ceil(held_out * len(targets)))])

    def batches(
        self, rows: ndarray, *, held_out: bool = False
    ) -> Iterator[tuple[Sequences, list[Sequences]]]:
        for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
            wanted = held_out == self.held_out[batch].T
            contexts = map(self.sequences.rows, self.context[batch].T, wanted)
            yield self.sequences.rows(batch), list(contexts)

    def held_out_loss(self, model: Block2vec) -> float:
        batches = self.batches(np.flatnonzero(self.held_out.any(axis=1)), held_out=True)
        total = sum(model.loss(*batch, learn=False) for batch in batches)
        return float(total / self.sequences.lengths[self.context[self.held_out]].sum())


def embed(block_sequences: DataFrame, *, settings: Block2vecSettings, seed: int = 0) -> Noted:
    """Each parcel's final hidden state, and the held-out loss after each epoch.

    Unless `epochs` is set, training stops a few epochs after that loss has levelled off. The last
    weights are kept: in those epochs a parcel's state takes on more of its own neighbourhood.
    Where CUDA is asked for and is missing or fails, the CPU trains, and `device_note` says why.
    """
    if settings.device == "cpu":
        return _trained(block_sequences, settings, seed, "cpu")
    reason = "CUDA is not available"
    if torch.cuda.is_available():
        try:
            return _trained(block_sequences, settings, seed, "cuda")
        except RuntimeError as error:
            first_line, *_ = str(error).split("\n")
            reason = f"CUDA failed ({first_line})"
    _LOG.warning(note := f"{reason}, so Block2vec trains on the CPU.")
    table, notes = _trained(block_sequences, settings, seed, "cpu")
    return Noted(table, notes | {"device_note": note})


def _trained(sequences: DataFrame, settings: Block2vecSettings, seed: int, device: str) -> Noted:
    groups = Groups(sequences, seed=seed, held_out=settings.held_out, device=device)
    rows, rng = np.arange(len(sequences)), np.random.default_rng(seed)
    with repeatable(seed):
        model = Block2vec(groups.frequencies, settings.dimensions, long_memory=settings.long_memory)
        optimiser = torch.optim.Adam(model.to(device).parameters(), _LEARNING_RATE, fused=True)
        losses = [groups.held_out_loss(model)] if settings.held_out else []
        for epoch in range(1, (settings.epochs or PAPER_EPOCHS) + 1):
            train_epoch(model, optimiser, groups, rng.permutation(rows))
            if not settings.held_out:
                _LOG.info(f"epoch {epoch}")
                continue
            losses.append(groups.held_out_loss(model))
            _LOG.info(f"epoch {epoch}: held-out loss {losses[-1]:.3f}")
            earlier = min(losses[:-_PATIENCE], default=np.inf)
            if not settings.epochs and min(losses) > (1 - _PROGRESS) * earlier:
                break
        with torch.no_grad():
            in_order = groups.batches(rows)
            vectors = torch.cat([model.encode(centres) for centres, _ in in_order])
    table = as_embedding(sequences.parcel_id, vectors.cpu().numpy())
    return Noted(table, {"held_out_loss": np.round(losses, 4).tolist(), "device": device})


def train_epoch(
    model: Block2vec, optimiser: torch.optim.Optimizer, groups: Groups, rows: ndarray
) -> None:
    for centres, contexts in groups.batches(rows):
        optimiser.zero_grad()
        model.loss(centres, contexts, learn=True)
        optimiser.step()


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch and give each operation one thread, leaving the caller's state as it was."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
