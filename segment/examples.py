"""`--example`: from marked photos to a classifier, with their labels' values, names and colours."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from segment.classifier import Classifier, Example
from segment.colors import Color
from segment.errors import InputError
from segment.io.photos import Photo
from segment.io.raster import naming
from segment.marks.reading import Marks
from segment.options import Options, Progress
from segment.prompts import Prompts, Segment
from segment.result import Segmentation


@dataclass(frozen=True, eq=False)
class MarkedPhoto:
    path: Path
    photo: Photo
    marks: Marks
    roi: np.ndarray | None = None


@dataclass
class _Classes:
    """The classes that the examples share, labelled from 1 as they were met.

    Attributes:
        by_value: The class of each value that an example's marks hold.
    """

    segments: list[Segment] = field(default_factory=list)
    values: dict[int, int] = field(default_factory=dict)
    colors: dict[int, Color] = field(default_factory=dict)
    by_value: dict[int, int] = field(default_factory=dict)

    def learn(self, marks: Marks) -> Prompts:
        """`translate`, after adding the classes that are new."""
        for segment in marks.prompts.segments:
            value = marks.values[segment.label]
            label = self._find(segment, marks)
            if label is None:
                label, taken = len(self.segments) + 1, (*self.values.values(), marks.unmarked)
                self.segments.append(replace(segment, label=label))
                self.values[label] = next(at for at in count(value) if at not in taken)
                if segment.label in marks.colors and self.values[label] == value:
                    self.colors[label] = marks.colors[segment.label]
            self.by_value.setdefault(value, label)
        return self.translate(marks)

    def translate(self, marks: Marks) -> Prompts:
        """These marks with the classes' labels."""
        prompts = marks.prompts
        table = np.zeros(max(prompts.labels, default=0) + 1, np.min_scalar_type(len(self.segments)))
        for segment in prompts.segments:
            if label := self._find(segment, marks):
                table[segment.label] = label
            elif segment.label in prompts.marks or _is_boxed(segment, prompts):
                name = segment.name or f"label {marks.values[segment.label]}"
                raise InputError(
                    f"The marks have {name}, which no example has: use the examples' colours and "
                    "classes, or mark it in one of them."
                )
        return replace(prompts.relabelled(table), segments=tuple(self.segments))

    def _find(self, segment: Segment, marks: Marks) -> int | None:
        """By name if it has one, and else by value; a box's own value means nothing."""
        if segment.name:
            return next((s.label for s in self.segments if s.name == segment.name), None)
        if _is_boxed(segment, marks.prompts):
            return next((s.label for s in self.segments if s.role != "background"), None)
        same = self.by_value.get(marks.values[segment.label])
        background = next((s.label for s in self.segments if s.role == "background"), None)
        if segment.role == "background" and segment.label not in marks.array:
            return background or same
        return same or (background if segment.role == "background" else None)


@dataclass(frozen=True, eq=False)
class Learned:
    """What the examples taught. It is small, and can be sent to workers."""

    classifier: Classifier
    classes: _Classes
    unmarked: int
    first: Path
    stains: tuple[str, ...]
    reading: str

    def marks(self, photo: Photo, own: Marks | None = None) -> Marks:
        """The photo's own marks, or blank ones, with the examples' labels, values and colours."""
        classes, reading = self.classes, self.reading
        if own is None:
            prompts = Prompts(np.zeros(photo.shape, np.uint8), tuple(classes.segments))
        else:
            prompts, reading = classes.translate(own), f"{reading}, and from {own.reading}"
        return Marks(prompts, classes.values, reading, self.unmarked, classes.colors)

    def predict(
        self,
        photo: Photo,
        marks: Marks,
        roi: np.ndarray | None = None,
        progress: Progress | None = None,
    ) -> Segmentation:
        """`marks` are those that `Learned.marks` gave."""
        _require_same_stains(photo, self.stains, self.first)
        return self.classifier.predict(
            photo.pixels, marks.prompts, spacing=_spacing(photo), roi=roi, progress=progress
        )


def learn(examples: Iterable[MarkedPhoto], options: Options) -> Learned:
    """Fit one classifier to all the examples. There is at least one."""
    first, *others = examples
    classes, given = _Classes(), []
    for example in (first, *others):
        with naming(example.path):
            _require_same_stains(example.photo, first.photo.stains, first.path)
            prompts = classes.learn(example.marks)
        given.append(Example(example.photo.pixels, prompts, _spacing(example.photo), example.roi))
    classifier = Classifier(tol=options.tol, mu=options.mu).fit_examples(given)
    more = f" and {len(others)} more" if others else ""
    reading = f"learned from {first.path.name}{more}"
    return Learned(
        classifier, classes, first.marks.unmarked, first.path, first.photo.stains, reading
    )


def _require_same_stains(photo: Photo, stains: tuple[str, ...], example: Path) -> None:
    """Only names can differ here; the classifier compares the numbers of channels."""
    named = all(any(not name.isdecimal() for name in own) for own in (photo.stains, stains))
    if named and photo.stains != stains:
        raise InputError(
            f"The image's channels are {', '.join(photo.stains)}, and those of {example.name} are "
            f"{', '.join(stains)}: use an example like it, or pick the same with --channel."
        )


def _spacing(photo: Photo) -> tuple[float, ...]:
    """Always given, since it also says how many spatial axes there are."""
    return photo.spacing or (1.0,) * len(photo.shape)


def _is_boxed(segment: Segment, prompts: Prompts) -> bool:
    return any(box.label == segment.label for box in prompts.boxes)
