"""Composites whose alpha and foreground are known."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

SHAPE = (120, 160)
ORANGE, GREEN = (220, 130, 50), (30, 140, 60)
_FINER = 4


@dataclass(frozen=True)
class Scene:
    image: np.ndarray
    alpha: np.ndarray
    mask: np.ndarray
    """What a segmentation would find: no strand."""


def ball(strands=0, shape=SHAPE, front=ORANGE, back=GREEN):
    """A disc with a crisp edge, and so many strands, each about a pixel wide."""
    scale = shape[0] / SHAPE[0]
    finer = max(1, round(_FINER / scale))
    y, x = (np.arange(n * finer, dtype=np.float32) + 0.5 for n in shape)
    y, x = (y[:, None] / finer - shape[0] / 2) / scale, (x / finer - shape[1] / 2) / scale
    radius = np.hypot(y, x)
    covered = radius < 36
    if strands:
        covered |= (radius < 48) & (np.abs(np.sin(np.arctan2(y, x) * strands / 2)) < 0.12 / scale)
    alpha = covered.reshape(shape[0], finer, shape[1], finer).mean(axis=(1, 3), dtype=np.float32)
    mask = radius[finer // 2 :: finer, finer // 2 :: finer] < 36
    return Scene(composite(alpha, front, back), alpha, mask)


def composite(alpha, front=ORANGE, back=GREEN):
    noise = np.random.default_rng(0).integers(-1, 2, (*alpha.shape, 3), np.int8)
    mixed = alpha[..., None] * np.float32(front) + (1 - alpha[..., None]) * np.float32(back)
    return (mixed + noise).round().clip(0, 255).astype(np.uint8)


def trimap_of(alpha, margin=3):
    trimap = np.where(alpha > 0.5, 255, 0).astype(np.uint8)
    trimap[ndimage.binary_dilation((alpha > 0) & (alpha < 1), iterations=margin)] = 128
    return trimap
