"""Runs a network in numpy, on planes: (rows, columns, channels), of about unit size."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segment.network.unet import UNet
from segment.parameters.networks import Layout, Weights, trained

LARGEST = 4.0
INSIDE, BRIGHTNESS, COLOR_AXES = 0, 1, slice(2, 4)
"""The first channels, for either network. The signs of the colour axes mean nothing."""


def predict(layout: Layout, planes: np.ndarray) -> np.ndarray:
    """With the packaged weights, and the brighter side first, so that mirror images are alike."""
    profiles = planes[..., BRIGHTNESS].sum(axis=1), planes[..., BRIGHTNESS].sum(axis=0)
    moments = [sums @ np.linspace(-1, 1, len(sums)) for sums in profiles]
    flips = tuple(axis for axis, moment in enumerate(moments) if moment > 0)
    return np.flip(forward(layout, trained(layout), np.flip(planes, flips)), flips)


def forward(layout: Layout, weights: Weights, planes: np.ndarray) -> np.ndarray:
    network = UNet(layout, partial(_convolve, weights), _softmax, lambda x: np.maximum(x, 0))
    return network(padded(planes, layout.multiple)[None])[0, : planes.shape[0], : planes.shape[1]]


def padded(planes: np.ndarray, multiple: int) -> np.ndarray:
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
