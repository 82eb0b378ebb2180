"""How well labels agree with the truth."""

from collections.abc import Iterable

import numpy as np

from segment.errors import InputError


def iou(labels: np.ndarray, truth: np.ndarray, objects: Iterable[int] | None = None) -> float:
    """The mean intersection over union of `objects`, leaving out pixels whose truth is 0.

    By default the score is that of the object, the lowest label, where the truth has two
    segments, and the mean over all of them where it has more.
    """
    if labels.shape != truth.shape:
        raise InputError(f"The truth has shape {truth.shape}, but the labels {labels.shape}.")
    known = truth != 0
    labels, truth = labels[known], truth[known]
    if not truth.size:
        raise InputError("The truth is empty: all its pixels are 0, which means 'ignore'.")
    if objects is None:
        present = np.unique(truth).tolist()
        objects = present if len(present) > 2 else present[:1]
    return float(np.mean([_overlap(labels == label, truth == label) for label in objects]))


def _overlap(found: np.ndarray, wanted: np.ndarray) -> float:
    union = np.count_nonzero(found | wanted)
    return float(np.count_nonzero(found & wanted) / union) if union else 1.0
