"""Solves each boxed object in a crop round its box, and lays the results over the rest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import ndimage

from segment.errors import InputError
from segment.graph.grid import Index, Shape
from segment.graph.pyramid import Level
from segment.prompts import Box, Prompts, with_roles
from segment.solution import Solution

_MARGIN, _LEAST_MARGIN = 0.15, 4  # As a share of the box's side, and in pixels.
_SLACK = 0.03  # How far off an outline may be, as a share of the object's width.

Solve = Callable[[Prompts], Solution]


@dataclass(frozen=True)
class _Cut:
    """One box's solution, in which the object is label 1, and where its crop lies."""

    label: int
    window: Index
    solution: Solution


def solve_in_boxes(
    solve: Solve, solve_crop: Callable[[Index, Prompts], Solution], image: Level, prompts: Prompts
) -> Solution:
    """`solve` gets the segments that have no box. `solve_crop` gets one box at a time."""
    unboxed = sorted(set(prompts.labels) - {box.label for box in prompts.boxes})
    if len(unboxed) > 1:
        rest = solve(_only(prompts, unboxed))
        labels = np.array([0, *unboxed], np.min_scalar_type(len(prompts.labels)))[rest.labels]
    else:
        rest = None
        labels = image.mask * np.array(sum(unboxed), np.min_scalar_type(len(prompts.labels)))

    # A small box within a larger one is most often a thing in front, so it is laid on last.
    boxes = sorted(prompts.boxes, key=lambda box: -box.size)
    cuts = []
    for box in boxes:
        window, local = crop_round(box, prompts)
        inside = True if image.inside is None else image.inside[window]
        if (inside & (local.marks != 2)).any():
            local = replace(local, strokes=local.strokes * inside)
            cuts.append(_Cut(box.label, window, solve_crop(window, local)))
            labels[window][cuts[-1].solution.labels == 1] = box.label
    np.copyto(labels, prompts.marks, "unsafe", prompts.marks > 0)

    soft = partial(box_probabilities, labels.shape, len(prompts.labels), unboxed, rest, cuts)
    if rest is not None:
        return replace(rest, labels=labels, background=prompts.background, soft=soft)
    if not cuts:
        raise InputError("Nothing in the box is left to be the object. Move or widen the box.")
    upsample = partial(uncropped, cuts[0], labels.shape)
    return Solution(labels, cuts[0].solution.partition, upsample, prompts.background, soft=soft)


def box_probabilities(
    shape: Shape, count: int, unboxed: list[int], rest: Solution | None, cuts: list[_Cut]
) -> np.ndarray:
    """Each box takes its object's share from whatever lies under it."""
    maps = np.zeros((count, *shape), np.float32)
    maps[np.array(unboxed, int) - 1] = 1 if rest is None else rest.probabilities()
    for cut in cuts:
        share = cut.solution.probabilities()[0]
        maps[:, *cut.window] *= 1 - share
        maps[cut.label - 1][cut.window] += share
    return maps


def uncropped(cut: _Cut, shape: Shape, values: np.ndarray) -> np.ndarray:
    """A field of a crop's solve, continued over the whole image."""
    widths = [(span.start, size - span.stop) for span, size in zip(cut.window, shape, strict=True)]
    return np.pad(cut.solution.upsample(values), widths, "edge")


def _only(prompts: Prompts, kept: list[int]) -> Prompts:
    """These segments alone, numbered from 1."""
    table = np.zeros(len(prompts.labels) + 1, np.min_scalar_type(len(kept)))
    table[kept] = np.arange(1, len(kept) + 1)
    segments = tuple(segment for segment in prompts.segments if segment.label in kept)
    return Prompts(prompts.marks, segments).relabelled(table)


def crop_round(box: Box, prompts: Prompts) -> tuple[Index, Prompts]:
    """A window, and its prompts: the boxed object is 1, and all else is 2, as is all outside."""
    margins = (_MARGIN * np.subtract(box.stop, box.start)).astype(int) + _LEAST_MARGIN
    first = np.maximum(box.start - margins, 0)
    last = np.minimum(box.stop + margins, prompts.strokes.shape)
    start, stop = (tuple((end - first).tolist()) for end in (box.start, box.stop))
    local, given = Box(1, start, stop), prompts.marks[box.window]
    presumed = 0 if box.mask is None else _sure_parts(box.mask)
    marks = np.full(last - first, 2, np.uint8)
    marks[local.window] = np.where(given > 0, np.where(given == box.label, 1, 2), presumed)
    window = tuple(map(slice, first.tolist(), last.tolist()))
    # An outline says more than its box does, so it is solved as strokes are.
    boxes = () if box.mask is not None and (marks == 1).any() else (local,)
    return window, Prompts(marks, with_roles([1, 2], 1, 2), boxes=boxes)


def _sure_parts(guess: np.ndarray) -> np.ndarray:
    """Marks from a rough outline: 1 well inside it and along its thin parts, and 2 well outside."""
    depth = ndimage.distance_transform_cdt(np.pad(guess, 1))[(slice(1, -1),) * guess.ndim]
    slack = max(_SLACK * np.count_nonzero(guess) ** (1 / guess.ndim), 2)
    ridges = (depth == ndimage.maximum_filter(depth, 2 * int(slack) + 1)) & (depth > 1)
    outside = ndimage.distance_transform_cdt(~guess) > slack
    return np.where((depth > slack) | ridges, 1, 2 * outside)
