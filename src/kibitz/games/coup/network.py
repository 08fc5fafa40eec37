"""The small neural network behind Coup's grader, which turns a row of features into estimates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Layers = Sequence[tuple[Array, Array]]


def activations(layers: Layers, rows: Array) -> list[Array]:
    """Runs the network on `rows`, and returns the values at every layer: the input, each hidden
    layer, and last the output logits.
    """
    found = [rows]
    for depth, (weights, biases) in enumerate(layers, 1):
        sums = found[-1] @ weights
        sums += biases
        found.append(sums if depth == len(layers) else np.maximum(sums, 0, out=sums))
    return found


def logits(layers: Layers, row: list[float]) -> list[float]:
    found: list[float] = activations(layers, np.array(row, np.float32))[-1].tolist()
    return found


def save(path: Path, layers: Layers) -> None:
    np.savez_compressed(path, *(part.astype(np.float16) for layer in layers for part in layer))


def load(path: Path) -> Layers:
    with np.load(path) as stored:
        parts = [stored[name].astype(np.float32) for name in stored.files]
    return list(zip(parts[::2], parts[1::2], strict=True))
