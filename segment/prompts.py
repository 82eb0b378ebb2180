"""What the user said about an image: strokes, points and boxes, and what each segment is."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

OBJECT, BACKGROUND = 1, 2
"""The customary labels: those of green and red."""

Role = Literal["object", "background"]


@dataclass(frozen=True)
class Segment:
    """`role` is None where the user has not said.

    `name` is the segment's class, and `id` its number in the data set that it came from.
    """

    label: int
    role: Role | None = None
    name: str | None = None
    id: int | None = None


@dataclass(frozen=True)
class Point:
    """A pixel of a segment, at (z,) y, x."""

    label: int
    position: tuple[int, ...]


@dataclass(frozen=True)
class Box:
    """A segment lies within `start` to `stop`, as (z,) y, x. `stop` is excluded.

    `mask` has the box's shape, and is a first guess at the segment, such as a polygon's inside.
    """

    label: int
    start: tuple[int, ...]
    stop: tuple[int, ...]
    mask: np.ndarray | None = field(default=None, compare=False, repr=False)

    @property
    def window(self) -> tuple[slice, ...]:
        return tuple(map(slice, self.start, self.stop))

    @property
    def size(self) -> int:
        return math.prod(side.stop - side.start for side in self.window)

    def holds(self, position: tuple[int, ...]) -> bool:
        return all(a <= at < b for a, at, b in zip(self.start, position, self.stop, strict=True))


@dataclass(frozen=True, eq=False)
class Prompts:
    """Attributes:
    strokes: Unsigned labels of the image's spatial shape, with 0 for unmarked.
    segments: One for each label, the main object first.
    """

    strokes: np.ndarray
    segments: tuple[Segment, ...]
    points: tuple[Point, ...] = ()
    boxes: tuple[Box, ...] = ()

    @cached_property
    def marks(self) -> np.ndarray:
        """The pixels whose label is certain: the strokes and the points."""
        if not self.points:
            return self.strokes
        marks = self.strokes.astype(np.min_scalar_type(max(self.labels)))
        for point in self.points:
            marks[point.position] = point.label
        return marks

    @property
    def labels(self) -> list[int]:
        return sorted(segment.label for segment in self.segments)

    @property
    def background(self) -> int | None:
        return next((s.label for s in self.segments if s.role == "background"), None)

    @property
    def objects(self) -> list[int]:
        """Every label but the background's, the main object first."""
        return [s.label for s in self.segments if s.role != "background"]

    def relabelled(self, table: np.ndarray) -> "Prompts":
        """With label l as `table[l]`. Segments that come to share a label take the first's role."""
        merged: dict[int, Segment] = {}
        for segment in self.segments:
            label = int(table[segment.label])
            merged.setdefault(label, replace(segment, label=label))
        return Prompts(
            table[self.strokes],
            tuple(merged.values()),
            tuple(replace(point, label=int(table[point.label])) for point in self.points),
            tuple(replace(box, label=int(table[box.label])) for box in self.boxes),
        )


def with_roles(labels: list[int], main: int | None, background: int | None) -> tuple[Segment, ...]:
    """Segments for these labels. Once the background is known, all the others are objects."""
    others: Role | None = "object" if background in labels else None
    roles: dict[int | None, Role] = {main: "object", background: "background"}
    ordered = sorted(labels, key=lambda label: (label != main, label))
    return tuple(Segment(label, roles.get(label, others)) for label in ordered)
