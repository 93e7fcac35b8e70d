"""Block2vec's network: one LSTM encodes a parcel, and four decode its neighbours from that."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from ufz_core.corpora.blocks import CONTEXT
from ufz_core.threads import on_all_cores

_TYPE_DIMENSIONS = 32
_ADMIT_BIAS, _REMEMBER_BIAS = -2.0, 4.0
_FIRST_STRETCH = 3
_STRETCH_GROWTH = 3
_LONGEST_STRETCH = 48


class Sequences(NamedTuple):
    tokens: Tensor  # a row a parcel, padded on the right
    lengths: ndarray

    def rows(self, rows: ndarray, wanted: ndarray | bool = True) -> "Sequences":
        """Those of `rows`; one that is not wanted becomes empty."""
        lengths = self.lengths[rows] * wanted
        return Sequences(self.tokens[rows, : lengths.max()], lengths)


class Reader(nn.Module):
    """An LSTM over type tokens. Token 0 ends a sequence, and starts a decoder."""

    def __init__(self, types: int, dimensions: int) -> None:
        super().__init__()
        self.types = nn.Embedding(types, _TYPE_DIMENSIONS)
        nn.init.normal_(self.types.weight, std=0.1)
        self.lstm = nn.LSTM(_TYPE_DIMENSIONS, dimensions, batch_first=True)

    def forward(self, batch: Sequences, first: Tensor) -> tuple[Tensor, ndarray, ndarray]:
        """The hidden state at every real token, with its row and step.

        Most sequences are short, so time is cut into stretches, each run on only the
        rows that reach it.
        """
        rows = np.arange(len(batch.lengths))
        state = (first[None], torch.zeros_like(first[None]))
        states, places = [], []
        for start, stop in _stretches(batch.lengths.max()):
            running = np.flatnonzero(batch.lengths[rows] > start)
            rows, state = rows[running], (state[0][:, running], state[1][:, running])
            hidden, state = self.lstm(self.types(batch.tokens[rows, start:stop]), state)
            row, step = np.nonzero(np.arange(start, stop) < batch.lengths[rows, None])
            states.append(hidden[row, step])
            places.append((rows[row], start + step))
        row, step = np.concatenate(places, axis=1)
        return torch.cat(states), row, step


class Block2vec(nn.Module):
    def __init__(self, frequencies: Tensor, dimensions: int, *, long_memory: bool = True) -> None:
        """`frequencies` has each token's share of all, from which the decoders start.

        An encoder with a `long_memory` starts by forgetting little, so it sums a parcel up instead
        of knowing only its last few POIs.
        """
        super().__init__()
        types = len(frequencies)
        self.encoder = Reader(types, dimensions)
        self.decoders = nn.ModuleList(Reader(types, dimensions) for _ in range(CONTEXT))
        self.outputs = nn.ModuleList(nn.Linear(dimensions, types) for _ in range(CONTEXT))
        with torch.no_grad():
            for output in self.outputs.children():
                output.bias.copy_(frequencies.log())  # type: ignore[operator]
            if long_memory:
                admit, remember, *_ = self.encoder.lstm.get_parameter("bias_hh_l0").chunk(4)
                admit += _ADMIT_BIAS
                remember += _REMEMBER_BIAS

    def encode(self, batch: Sequences) -> Tensor:
        """The hidden state after each sequence's last token."""
        blank = self.encoder.types.weight.new_zeros(
            len(batch.lengths), self.encoder.lstm.hidden_size
        )
        hidden, row, step = self.encoder(batch, blank)
        last = np.flatnonzero(step == batch.lengths[row] - 1)
        return hidden[last[np.argsort(row[last])]]

    def loss(self, centres: Sequences, contexts: list[Sequences], *, learn: bool) -> float:
        """The summed negative log likelihood of the contexts' tokens. To `learn` is to add the
        gradient of its mean over those tokens to the parameters."""
        tokens = sum(context.lengths.sum() for context in contexts)
        with torch.set_grad_enabled(learn):
            encoded = self.encode(centres)
        copies = [encoded.detach().requires_grad_(learn) for _ in contexts]

        def decode(n: int) -> float:  # decoders share no parameter, so each takes a core
            with torch.set_grad_enabled(learn):
                target = contexts[n].tokens
                shifted = Sequences(nn.functional.pad(target, (1, -1)), contexts[n].lengths)
                hidden, row, step = self.decoders[n](shifted, copies[n])
                logits = self.outputs[n](hidden + copies[n][row])
                loss = nn.functional.cross_entropy(logits, target[row, step], reduction="sum")
                if learn:
                    (loss / tokens).backward()
                return loss.item()

        busy = [n for n, context in enumerate(contexts) if context.lengths.any()]
        total = sum(on_all_cores(decode, busy))
        if learn and busy:
            encoded.backward(sum(copies[n].grad for n in busy))
        return total


def _stretches(length: int) -> Iterator[tuple[int, int]]:
    start, stop = 0, _FIRST_STRETCH
    while start < length:
        yield start, min(stop, length)
        start, stop = stop, min(stop * _STRETCH_GROWTH, stop + _LONGEST_STRETCH)
