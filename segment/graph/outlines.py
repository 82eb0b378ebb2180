"""What the networks see of a picture, and the outlines that the first of them finds there."""

import numpy as np
from scipy.special import expit

from segment.graph.channels import contrast_space
from segment.graph.grid import Edges
from segment.network.inference import LARGEST
from segment.network.unet import Array
from segment.parameters.networks import OUTLINES


def picture_planes(
    colors: np.ndarray, texture: np.ndarray, edges: Edges, axes: np.ndarray, contrast: np.ndarray
) -> np.ndarray:
    """(9, n). `axes` and `contrast` are of the edges. A change here needs new weights."""
    space = contrast_space(colors)
    space -= space.mean(axis=1, keepdims=True)
    planes = np.zeros((OUTLINES.planes, edges.size), np.float32)
    planes[0], planes[4:7] = 1, texture
    planes[1 : 1 + len(space)] = 1.3 * space / np.sqrt(space.var(axis=1).sum() + 1e-4)
    steps = np.log(contrast + np.float32(0.02)) / 8
    for end in (edges.first, edges.second):
        planes[7 + axes, end] += steps
    return planes.clip(-LARGEST, LARGEST)


def outline_probabilities(outputs: np.ndarray, edges: Edges, axes: np.ndarray) -> np.ndarray:
    """Of the edges, from the network's outputs, (2, n)."""
    return expit(outline_logits(outputs[axes, edges.first], outputs[axes, edges.second]))


def outline_logits(first: Array, second: Array) -> Array:
    """Of edges, from what the network gives their two cells for the edge's axis."""
    return first + second - 3
