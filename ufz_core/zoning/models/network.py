"""A small neural network in NumPy, so that a trained one is plain arrays and needs no torch."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from scipy.special import softmax


class Examples(NamedTuple):
    inputs: ndarray
    allowed: ndarray  # for each class, whether it is a right answer
    weights: ndarray
    offsets: ndarray  # scores that the network's own are added to
    rows: ndarray | None = None  # where each is among the inputs, if those hold others too


@dataclass(frozen=True)
class Training:
    steps: int
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.5  # of the weights, decoupled as in AdamW (Loshchilov and Hutter 2019)
    dropout: float = 0.3  # of the inputs


@dataclass
class Network:
    """Layers of rectified linear units, then a linear one. Each layer's last row is its bias."""

    layers: list[ndarray]

    @classmethod
    def untrained(cls, sizes: list[int], random: Generator) -> "Network":
        """Its last layer is zero, so it starts by adding nothing to the offsets."""
        layers = [
            random.normal(0, np.sqrt(1 / n), (n + 1, m)).astype("f4") for n, m in pairwise(sizes)
        ]
        layers[-1][:] = 0
        return cls(layers)

    def scores(self, inputs: ndarray) -> ndarray:
        return self._activations(inputs)[-1]

    def fit(self, examples: Examples, training: Training, random: Generator) -> "Network":
        """Adam on the cross-entropy of the allowed classes taken together, with a falling rate."""
        chances = np.cumsum(examples.weights) / examples.weights.sum()
        draws = np.searchsorted(chances, random.random((training.steps, training.batch))).clip(
            max=len(chances) - 1
        )
        shape = 4 * training.batch, examples.inputs.shape[1]
        masks = (random.random(shape) >= training.dropout).astype("f4") / (1 - training.dropout)
        means = [np.zeros_like(layer) for layer in self.layers]
        squares = [np.zeros_like(layer) for layer in self.layers]
        for step, rows in enumerate(draws, 1):
            inputs = examples.inputs[rows if examples.rows is None else examples.rows[rows]]
            inputs *= masks[random.integers(len(masks), size=len(rows))]
            gradients = self._gradients(inputs, examples.allowed[rows], examples.offsets[rows])
            rate = training.rate * min(step / 20, 1) * (1 - step / (training.steps + 1))
            for layer, gradient, mean, square in zip(
                self.layers, gradients, means, squares, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                layer *= 1 - rate * training.decay
                layer -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        return self

    def _activations(self, inputs: ndarray) -> list[ndarray]:
        activations = [inputs]
        for layer in self.layers:
            sums = activations[-1] @ layer[:-1] + layer[-1]
            activations.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return activations

    def _gradients(self, inputs: ndarray, allowed: ndarray, offsets: ndarray) -> list[ndarray]:
        *activations, scores = self._activations(inputs)
        scores += offsets
        error = (
            softmax(scores, axis=1) - softmax(np.where(allowed, scores, -np.inf), axis=1)
        ) / len(inputs)
        gradients = []
        for layer, below in zip(self.layers[::-1], activations[::-1], strict=True):
            gradients.append(np.concatenate([below.T @ error, error.sum(axis=0, keepdims=True)]))
            if below is not inputs:
                error = np.where(below > 0, error @ layer[:-1].T, 0)
        return gradients[::-1]


def selection_bias(scores: ndarray, allowed: ndarray, weights: ndarray) -> ndarray:
    """What to add to the scores so that they expect the examples' own mix of classes.

    A network that is trained on top of it learns nothing from a class being labelled more often.
    """
    given, bias = np.average(allowed, axis=0, weights=weights), np.zeros(scores.shape[1], "f4")
    for _ in range(30):
        expected = np.average(softmax(scores + bias, axis=1), axis=0, weights=weights)
        bias += np.log((given + 1e-3) / (expected + 1e-3))
    return bias
