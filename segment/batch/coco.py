"""COCO annotations with run-length masks, which unlike polygons keep holes."""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from segment import __version__
from segment.batch.outcome import Mask, Outcome

FORMAT_VERSION = 1


def encode_masks(labels: np.ndarray, values: Iterable[int]) -> tuple[Mask, ...]:
    """A mask for each of `values` that occurs in the 2-D `labels`."""
    flat = labels.ravel(order="F")
    bounds = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [flat.size]])
    starts, ends = bounds[:-1], bounds[1:]
    run_values = flat[starts]
    return tuple(
        _mask(value, starts[runs], ends[runs], labels.shape)
        for value in values
        if (runs := run_values == value).any()
    )


def coco_file(outcomes: Sequence[Outcome]) -> bytes:
    """An annotation for every segment, in the category whose id is its label."""
    images: list[dict] = []
    annotations: list[dict] = []
    for outcome in outcomes:
        if not outcome.masks:
            continue
        height, width = outcome.shape
        image_id = len(images) + 1
        images.append({"id": image_id, "file_name": outcome.name, "width": width, "height": height})
        for mask in outcome.masks:
            annotation = {
                "id": len(annotations) + 1,
                "image_id": image_id,
                "category_id": mask.value,
                "segmentation": {"size": [height, width], "counts": mask.counts},
                "area": mask.area,
                "bbox": mask.box,
                "iscrowd": 0,
            }
            annotations.append(annotation)
    values = sorted({annotation["category_id"] for annotation in annotations})
    content = {
        "info": {"description": f"segment {__version__}", "format_version": FORMAT_VERSION},
        "licenses": [],
        "images": images,
        "categories": [{"id": value, "name": f"segment {value}"} for value in values],
        "annotations": annotations,
    }
    return json.dumps(content).encode()


def _mask(value: int, starts: np.ndarray, ends: np.ndarray, shape: tuple[int, ...]) -> Mask:
    height, width = shape
    first_columns, first_rows = np.divmod(starts, height)
    last_columns, last_rows = np.divmod(ends - 1, height)
    # A run that carries on into the next column touches both the bottom and the top.
    wraps = (last_columns > first_columns).any()
    top, bottom = (0, height - 1) if wraps else (int(first_rows.min()), int(last_rows.max()))
    left, right = int(first_columns[0]), int(last_columns[-1])
    counts = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=height * width)
    return Mask(
        value,
        area=int((ends - starts).sum()),
        box=(left, top, right - left + 1, bottom - top + 1),
        counts=_compress(np.trim_zeros(counts, "b")),
    )


def _compress(counts: np.ndarray) -> str:
    """COCO's string form: from the fourth on, each count less the one two back, 5 bits a letter."""
    letters = bytearray()
    for number in np.concatenate([counts[:3], counts[3:] - counts[1:-2]]).tolist():
        more = True
        while more:
            bits, number = number & 0x1F, number >> 5
            more = number != (-1 if bits & 0x10 else 0)
            letters.append(48 + bits + 0x20 * more)
    return letters.decode()
