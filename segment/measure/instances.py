"""Gives each object a number of its own."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segment.measure.splitting import split_clump
from segment.multiscale.strokes import components_of


@dataclass(frozen=True, eq=False)
class Instances:
    """Attributes:
    numbers: Of the image's spatial shape: the objects from 1, and 0 elsewhere.
    labels: The label of each object, in order of number.
    """

    numbers: np.ndarray
    labels: list[int]


def find_instances(
    labels: np.ndarray,
    objects: Collection[int],
    spacing: Sequence[float] | None = None,
    single: Collection[int] = (),
) -> Instances:
    """Number the objects that have the labels in `objects`, and split those that touch.

    A label in `single` is known to be one object, whatever its shape.
    """
    sizes = np.ones(labels.ndim) if spacing is None else np.asarray(spacing, float)
    numbers = np.zeros(labels.shape, np.uint32)
    owners: list[int] = []
    for label, window in enumerate(ndimage.find_objects(labels), 1):
        if window is None or label not in objects:
            continue
        mask = labels[window] == label
        whole = label in single
        components = mask.view(np.uint8) if whole else components_of(mask)[0]
        for number, box in enumerate(ndimage.find_objects(components), 1):
            own = components[box] == number
            parts = own if whole else split_clump(own, sizes)
            numbers[window][box][own] = parts[own].astype(np.uint32) + len(owners)
            owners += [label] * int(parts.max())
    kind = np.promote_types(np.uint16, np.min_scalar_type(len(owners)))
    return Instances(numbers.astype(kind, copy=False), owners)
