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
    """Of a batch of one. A product for each row of the kernel copies cells 3 times, not 9."""
    layer, (_, rows, columns, depth), reach = weights[name], cells.shape, size // 2
    spans = cells[0]
    if reach:
        framed = np.zeros((rows + 2 * reach, columns + 2 * reach, depth), np.float32)
        framed[reach:-reach, reach:-reach] = spans
        spans = np.ascontiguousarray(sliding_window_view(framed, size, 1).swapaxes(2, 3))
    sums = layer[-1]
    for top, kernel in enumerate(layer[:-1].reshape(size, -1, width)):
        product = spans[top : top + rows].reshape(rows * columns, -1) @ kernel
        sums = np.add(product, sums, out=product)
    return sums.reshape(1, rows, columns, width)


def _softmax(scores: np.ndarray) -> np.ndarray:
    """Clipping keeps out overflow and denormal numbers, and is quicker than finding the largest."""
    odds = np.exp(scores.clip(-30, 30))
    return odds / (odds @ np.ones((scores.shape[-1], 1), np.float32))
