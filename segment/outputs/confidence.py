"""How likely a result is to be right, so that the doubtful ones can be reviewed first.

It is the product of two shares, for the object where that is lowest. *Purity* is the chance that a
pixel of the same colour as one of the object's is not background: a mask that leaks, or misses a
part, has one colour on both sides. *Stability* is the IoU of the masks at a high and a low
probability (Kirillov et al. 2023, "Segment Anything").
"""

import math

import numpy as np

from segment.outputs.segmented import Segmented

_SAMPLES = 50_000
_LEVELS = 16
_HIGH, _LOW = 0.8, 0.2
_MOST_PROBABILITIES = 8_000_000
"""Beyond this many they would cost more than the solve, and purity alone must do."""


def confidence(segmented: Segmented) -> float:
    """From 0 to 1. Objects that fall between the samples are not judged."""
    result, objects = segmented.result, segmented.objects
    if not segmented.find_all and not all(segmented.areas[label] for label in objects):
        return 0.0
    step = math.ceil((result.labels.size / _SAMPLES) ** (1 / result.labels.ndim))
    sampled = (slice(None, None, step),) * result.labels.ndim
    labels = result.labels[sampled].ravel()
    colors = _quantized(segmented.photo.pixels[sampled].reshape(labels.size, -1))
    purity = _purity(colors, np.isin(labels, objects))
    scores = {label: purity[own].mean() for label in objects if (own := labels == label).any()}
    if result.labels.size * len(segmented.values) <= _MOST_PROBABILITIES:
        for label, probability in zip(segmented.values, result.probabilities, strict=False):
            if label in scores:
                high, low = ((probability[sampled] > level).sum() + 1 for level in (_HIGH, _LOW))
                scores[label] *= high / low
    return round(float(min(scores.values(), default=1)), 3)


def _quantized(samples: np.ndarray) -> np.ndarray:
    """A bin for each sample, from its first three channels."""
    values = np.nan_to_num(samples[:, :3].astype(np.float32), posinf=0, neginf=0)
    bins = ((values - values.min()) * (_LEVELS / (np.ptp(values) or 1))).astype(np.intp)
    return np.ravel_multi_index(tuple(bins.T), (_LEVELS,) * values.shape[1], mode="clip")


def _purity(colors: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """For each sample that is `inside`, the share of the others of its colour that are too."""
    others_inside = np.bincount(colors, inside)[colors] - 1
    return others_inside / np.maximum(np.bincount(colors)[colors] - 1, 1)
