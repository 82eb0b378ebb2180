"""From a label image to its instances."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage
from skimage.util import map_array

from segment.annotations.polygons import edge_polygons, inner_polygons
from segment.annotations.run_lengths import encode_runs


def trace(
    labels: np.ndarray, values: Sequence[int], instances: np.ndarray | None = None
) -> Iterator[tuple[int, dict]]:
    """Each object's value in `labels`, and the fields of `Instance` that describe its shape.

    Each of `values` that occurs is one object, unless `instances` numbers the objects from 1.
    """
    if instances is None:
        numbers = np.arange(1, len(values) + 1, dtype=np.uint16)
        # The copy is because map_array refuses a read-only array.
        instances = map_array(labels.copy(), np.array(values, labels.dtype), numbers)
    for number, window in enumerate(ndimage.find_objects(instances), 1):
        if window is None:
            continue
        crop, (top, left) = instances[window] == number, (side.start for side in window)
        value = int(labels[window].flat[crop.argmax()])
        if value in values:
            yield (
                value,
                {
                    "area": int(np.count_nonzero(crop)),
                    "box": [left, top, crop.shape[1], crop.shape[0]],
                    "runs": encode_runs(crop, (top, left), labels.shape),
                    "edges": _text(edge_polygons(crop), left, top),
                    "inner": _text(inner_polygons(crop), left, top),
                },
            )


def connected_instances(labels: np.ndarray, values: Sequence[int]) -> np.ndarray:
    """Each connected component of these values as an object."""
    from skimage.measure import label

    return label(np.where(np.isin(labels, values), labels.astype(np.int32) - labels.min() + 1, 0))


def _text(polygons: list[np.ndarray], left: int, top: int) -> str:
    moved = [np.add(polygon, (left, top)).ravel().tolist() for polygon in polygons]
    return json.dumps(moved, separators=(",", ":"))
