"""Fields of bright discs or balls, with known answers."""

import numpy as np
from scipy import ndimage

SHAPE = (120, 160)
CENTRES = [(y, x) for y in (20, 60, 100) for x in (20, 60, 100, 140)]


def discs(centres=CENTRES, radius=9, shape=SHAPE, spacing=1):
    """Numbered from 1."""
    places, numbers = np.moveaxis(np.indices(shape), 0, -1), np.zeros(shape, np.uint8)
    for number, centre in enumerate(centres, 1):
        numbers[np.linalg.norm((places - centre) * spacing, axis=-1) <= radius] = number
    return numbers


def photo(brightness, seed=0):
    """Of objects with these brightnesses, a little blurred, on a noisy background of 30."""
    clean = ndimage.gaussian_filter(np.asarray(brightness, float), 0.7) + 30
    return np.random.default_rng(seed).normal(clean, 3).clip(0, 255).astype(np.uint8)


def field(centres=CENTRES, seed=0):
    truth = discs(centres) > 0
    return photo(100 * truth, seed), truth


def strokes():
    """Label 1 on the first two discs, and 2 on the background."""
    marks = np.zeros(SHAPE, np.uint8)
    marks[19:22, 14:27] = marks[19:22, 54:67] = 1
    marks[39:42, 10:120] = marks[10:30, 33:36] = 2
    return marks


def iou(one, other):
    return (one & other).sum() / (one | other).sum()
