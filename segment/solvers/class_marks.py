"""Turns any prompts into marks that a classifier can learn from."""

from dataclasses import replace

import numpy as np

from segment.graph.pyramid import Level
from segment.options import Options
from segment.prompts import BACKGROUND, OBJECT, Box, Point, Prompts, with_roles
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver

_MOST_OBJECTS = 20  # Of one class. More would add time, and nothing to learn.
_BOX_MARGIN = 0.5
_POINT_MARGIN = 64


def class_marks(prompts: Prompts, image: Level, log: SolveLog) -> np.ndarray:
    """The marks with one label for each class, and the object at each box and each click.

    Objects of one name are one class, and so are the boxed objects that have no name.
    """
    boxed = {box.label for box in prompts.boxes}
    firsts: dict[object, int] = {}
    classes = {
        s.label: firsts.setdefault(s.name or (None if s.label in boxed else s.label), s.label)
        for s in prompts.segments
    }
    objects = {s.label for s in prompts.segments if s.role == "object"} - boxed
    clicks = [point for point in prompts.points if point.label in objects]
    hints: list[Box | Point] = [*prompts.boxes, *clicks]
    if not hints and len(firsts) == len(classes):
        return prompts.marks
    table = np.zeros(max(classes) + 1, np.min_scalar_type(max(classes)))
    table[list(classes)] = list(classes.values())
    marks = table[prompts.marks]
    for label in firsts.values():
        own = [hint for hint in hints if classes[hint.label] == label]
        for hint in own[:: len(own) // _MOST_OBJECTS + 1]:
            _paint(marks, label, hint, image, log)
    return marks


def _paint(marks: np.ndarray, label: int, hint: Box | Point, image: Level, log: SolveLog) -> None:
    """Mark what the colour method makes of one box or one click."""
    if isinstance(hint, Box):
        start, stop = np.array(hint.start), np.array(hint.stop)
        margin = ((stop - start) * _BOX_MARGIN).astype(int) + 2
    else:
        start = stop = np.array(hint.position)
        margin = np.full_like(start, _POINT_MARGIN)
    corner = np.maximum(start - margin, 0)
    window = tuple(map(slice, corner, stop + margin))
    first, last = (tuple((end - corner).tolist()) for end in (start, stop))
    crop, others = image.crop(window), (marks[window] != 0) & (marks[window] != label)
    strokes = (others & crop.mask) * np.uint8(BACKGROUND)
    boxes: tuple[Box, ...] = ()
    if isinstance(hint, Box):
        boxes = (replace(hint, label=OBJECT, start=first, stop=last),)
    else:
        strokes[first] = OBJECT
    if crop.mask[boxes[0].window if boxes else first].any():
        prompts = Prompts(strokes, with_roles([OBJECT, BACKGROUND], OBJECT, BACKGROUND), (), boxes)
        labels = ColorSolver(crop, Options()).with_prompts(prompts, log).labels
        marks[window][(labels == OBJECT) & ~others] = label
