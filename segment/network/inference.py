"""Runs the network in numpy."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segment.network.unet import MULTIPLE, UNet

Weights = Mapping[str, np.ndarray]
"""For each layer, (inputs + 1, width): a kernel by row, column and channel, and then the bias."""


def predict(weights: Weights, planes: np.ndarray) -> np.ndarray:
    """From (rows, columns, channels) to logits, (rows, columns)."""
    network = UNet(partial(_convolve, weights), _softmax, lambda cells: np.maximum(cells, 0))
    return network(padded(planes)[None])[0, : planes.shape[0], : planes.shape[1]]


def padded(planes: np.ndarray, multiple: int = MULTIPLE) -> np.ndarray:
    rows, columns, _ = planes.shape
    return np.pad(planes, [(0, -rows % multiple), (0, -columns % multiple), (0, 0)])


def _convolve(weights: Weights, name: str, cells: np.ndarray, width: int, size: int) -> np.ndarray:
    layer, shape = weights[name], cells.shape[:-1]
    if size > 1:
        framed = np.pad(cells, [(0, 0), *[(size // 2, size // 2)] * 2, (0, 0)])
        cells = np.moveaxis(sliding_window_view(framed, (size, size), (1, 2)), 3, -1)
    sums = cells.reshape(-1, len(layer) - 1) @ layer[:-1]
    sums += layer[-1]
    return sums.reshape(*shape, width)


def _softmax(scores: np.ndarray) -> np.ndarray:
    """Clipping keeps out overflow and denormal numbers, and is quicker than finding the largest."""
    odds = np.exp(scores.clip(-30, 30))
    return odds / (odds @ np.ones((scores.shape[-1], 1), np.float32))
