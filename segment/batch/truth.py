"""A result's score against a file of true labels."""

from pathlib import Path

import numpy as np

from segment.errors import InputError
from segment.io.decoding import decode
from segment.io.raster import describe_size, naming
from segment.outputs.report import Report
from segment.scoring import iou


def score(labels_path: Path, report: Report, truth_path: Path) -> float:
    shape = tuple(report["shape"])
    labels, truth = _read_labels(labels_path, shape), _read_labels(truth_path, shape)
    if truth.any() and ((truth == 0) | (truth == truth.max())).all():
        # In a plain mask 0 is the background. Ignoring it would forgive every false positive.
        return iou(np.where(labels == report["object"], 1, 2), np.where(truth, 1, 2))
    return iou(labels, truth)


def _read_labels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with naming(path):
        stored = decode(path, expected_axes="ZYX"[-len(shape) :])
        raster = stored.turned(stored.orientation)
        if raster.shape != shape:
            sizes = f"{describe_size(raster.shape)}, but the image {describe_size(shape)}"
            raise InputError(f"it is {sizes}: save it at the image's size.")
        channels = raster.pixels.reshape(*shape, -1)
        if (channels != channels[..., :1]).any():
            raise InputError("it has colours, not labels: save it as an indexed or grey image.")
    return channels[..., 0]
