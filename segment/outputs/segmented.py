"""A photo with its marks and result, and what the outputs need to know about its segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segment.colors import Color, label_color
from segment.io.photos import Photo
from segment.marks.reading import Marks
from segment.render.montage import shown_slices
from segment.result import Segmentation

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Segmented:
    """Everything that outputs are made from. `marks` is None where none were used.

    A *label* is a number in `result.labels`; its *value* is the number that label files hold.
    With `find_all`, a label is a class of objects.
    """

    photo: Photo
    marks: Marks | None
    result: Segmentation
    find_all: bool = False

    @property
    def is_stack(self) -> bool:
        return len(self.photo.shape) == 3

    @cached_property
    def values(self) -> dict[int, int]:
        """Each segment's value, by label."""
        if self.marks:
            return {int(label): int(value) for label, value in sorted(self.marks.values.items())}
        return {label: label for label in range(1, int(self.result.labels.max()) + 1)}

    @property
    def unmarked(self) -> int:
        """The value of pixels in no segment."""
        return int(self.marks.unmarked) if self.marks else 0

    @cached_property
    def colors(self) -> dict[int, Color]:
        """Each segment's colour, by label: the one it was painted in, if it was."""
        painted = self.marks.colors if self.marks else {}
        # By value, so that a segment has one colour throughout a batch; but 0 would be black.
        return {
            label: painted.get(label) or label_color(value or label)
            for label, value in self.values.items()
        }

    @cached_property
    def areas(self) -> dict[int, int]:
        """Each segment's number of pixels, by label."""
        counts = self._count(self.result.labels)
        return {label: int(counts[label]) for label in self.values}

    @cached_property
    def object_label(self) -> int:
        """What the marks name or, without them, the segment that touches the border least."""
        if self.marks:
            return int(self.marks.object_label)
        labels = self.result.labels
        touching = self._count(labels[..., [0, -1], :]) + self._count(labels[..., [0, -1]])
        return min(self.values, key=lambda label: (touching[label], -self.areas[label]))

    @cached_property
    def background(self) -> int | None:
        """The label that is no object: as stated, as the solver took it, or the other of two."""
        stated = self.marks.prompts.background if self.marks else None
        others = [label for label in self.values if label != self.object_label]
        chosen = stated or (others[0] if len(others) == 1 else self.result.background)
        return chosen if chosen in others else None

    @cached_property
    def objects(self) -> list[int]:
        """The labels of all objects, the main one first."""
        others = [at for at in self.values if at not in (self.object_label, self.background)]
        return [self.object_label, *others]

    @cached_property
    def names(self) -> dict[int, str]:
        """The class of each label that has one."""
        segments = self.marks.prompts.segments if self.marks else ()
        return {segment.label: segment.name for segment in segments if segment.name}

    @cached_property
    def foreground(self) -> np.ndarray:
        """What a cut-out holds: all but the background or, where none is known, the main object."""
        labels = self.result.labels
        if self.background is None:
            return labels == self.object_label
        return (labels != self.background) & (labels != 0)

    @cached_property
    def slices(self) -> list[int] | None:
        """The slices of a stack that its montages show."""
        if not self.is_stack:
            return None
        marked = self.marks.array.any(axis=(1, 2)) if self.marks else False
        return shown_slices(self.photo.shape, np.flatnonzero(marked))

    def label_values(self) -> np.ndarray:
        """The labels as files hold them, in the smallest integer type that fits."""
        values = {0: self.unmarked} | self.values
        low, high = min(values.values()), max(values.values())
        dtype = np.min_scalar_type(high if low >= 0 else min(low, -high - 1))
        if all(label == value for label, value in values.items()):
            return self.result.labels.astype(dtype, copy=False)
        table = np.zeros(max(values) + 1, dtype)
        table[list(values)] = list(values.values())
        return table[self.result.labels]

    def _count(self, labels: np.ndarray) -> np.ndarray:
        counts = np.zeros(max(self.values) + 1, np.int64)
        flat = labels.reshape(-1)
        # In chunks, because bincount makes a 64-bit copy.
        for start in range(0, flat.size, _CHUNK):
            counts += np.bincount(flat[start : start + _CHUNK], minlength=len(counts))
        return counts
