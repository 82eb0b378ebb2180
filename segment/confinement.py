"""Keeps objects within their boxes, once those are corrected by the marks outside them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from segment.graph.grid import Index, number_components
from segment.prompts import BACKGROUND, OBJECT, Box, Prompts, with_roles

_REACH = 2  # Times a mark's distance from its box, so that one just outside changes little.

Solve = Callable[[Prompts], np.ndarray]


def with_boxes_round_marks(prompts: Prompts, solve: Solve) -> Prompts:
    """Make the boxes hold their objects' marks, and what those point to.

    `solve` gives the labels of prompts without boxes. It is called only for marks outside a box.
    """
    if not prompts.boxes:
        return prompts
    boxes = list(prompts.boxes)
    for label, extent, own in _boxed(prompts.marks, prompts):
        for part in _missed_parts(prompts.marks, extent, own, solve):
            _take_in(boxes, label, part)
    return replace(prompts, boxes=tuple(boxes))


def confine_to_boxes(labels: np.ndarray, prompts: Prompts) -> None:
    """Give the background whatever an object holds outside its boxes, marks aside."""
    if not prompts.boxes or prompts.background is None:
        return
    for label, extent, own in _boxed(labels, prompts):
        unmarked = (labels[extent] == label) & (prompts.marks[extent] != label)
        labels[extent][unmarked & _outside(own, extent)] = prompts.background


def _boxed(labels: np.ndarray, prompts: Prompts) -> Iterator[tuple[int, Index, list[Box]]]:
    """Each label that has pixels and boxes, the window round those pixels, and the boxes."""
    for label, extent in enumerate(ndimage.find_objects(labels), start=1):
        if extent is not None and (own := [box for box in prompts.boxes if box.label == label]):
            yield label, extent, own


def _missed_parts(
    marks: np.ndarray, extent: Index, boxes: Sequence[Box], solve: Solve
) -> Iterator[np.ndarray]:
    """The pixels, (m, axes), that each stroke or point within `extent` adds to these boxes."""
    label, corner = boxes[0].label, np.array([side.start for side in extent])
    outside = _outside(boxes, extent)
    if not (outside & (own := marks[extent] == label)).any():
        return
    aimed = []
    for where in ndimage.value_indices(number_components(own), ignore_value=0).values():
        pixels = np.transpose(where)[outside[where]] + corner
        if 2 * len(pixels) > len(where[0]):
            aimed.append(pixels)
        elif len(pixels):  # A stroke that only pokes out may have slipped off the object.
            yield pixels
    if aimed:
        strokes = ((marks != 0) & (marks != label)) * np.uint8(BACKGROUND)
        strokes[*np.vstack(aimed).T] = OBJECT
        labels = solve(Prompts(strokes, with_roles([OBJECT, BACKGROUND], OBJECT, BACKGROUND)))
        found = (labels == OBJECT) | (strokes == OBJECT)
        yield from (_part_at(pixels, found, boxes) for pixels in aimed)


def _part_at(pixels: np.ndarray, found: np.ndarray, boxes: Sequence[Box]) -> np.ndarray:
    """What is found outside the boxes, near these marked pixels and joined to them."""
    reach = _REACH * np.min([_distances(box, pixels) for box in boxes], axis=0).max()
    corner = np.maximum(pixels.min(axis=0) - reach, 0)
    window = tuple(map(slice, corner, np.minimum(pixels.max(axis=0) + 1 + reach, found.shape)))
    components = number_components(found[window] & _outside(boxes, window))
    return np.argwhere(np.isin(components, components[*(pixels - corner).T])) + corner


def _take_in(boxes: list[Box], label: int, part: np.ndarray) -> None:
    """Widen the label's box that these pixels touch, or else add one round them."""
    start, stop = part.min(axis=0), part.max(axis=0) + 1
    for at, box in enumerate(boxes):
        if box.label == label and _distances(box, part).min() <= 1:
            start, stop = np.minimum(box.start, start), np.maximum(box.stop, stop)
            mask = box.mask
            if mask is not None:
                mask = np.pad(mask, np.transpose([box.start - start, stop - box.stop]))
                mask[*(part - start).T] = True
            boxes[at] = Box(label, tuple(start.tolist()), tuple(stop.tolist()), mask)
            return
    # One box round both would have its middle, which counts as the object, on the gap.
    boxes.append(Box(label, tuple(start.tolist()), tuple(stop.tolist())))


def _outside(boxes: Sequence[Box], window: Index) -> np.ndarray:
    """Which of the window's pixels lie in none of the boxes."""
    corner = np.array([side.start for side in window])
    outside = np.ones([side.stop - side.start for side in window], bool)
    for box in boxes:
        outside[*map(slice, (box.start - corner).clip(0), (box.stop - corner).clip(0))] = False
    return outside


def _distances(box: Box, pixels: np.ndarray) -> np.ndarray:
    """Along the axis on which each pixel is furthest out: 1 beside the box, and less within it."""
    return np.maximum(box.start - pixels, pixels + 1 - box.stop).max(axis=1)
