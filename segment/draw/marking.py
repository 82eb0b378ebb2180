"""All that is marked on one photo, in the form that the page edits."""

import io
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from segment.draw.edits import Edits, reduced_points
from segment.draw.strokes import paint_stroke
from segment.graph.resizing import resize_marks, resize_nearest
from segment.marks.label_images import count_values, renumber
from segment.marks.objects_file import MarkedObject, Objects
from segment.marks.reading import Marks
from segment.marks.roles import assign_roles


@dataclass(frozen=True, eq=False)
class Marking:
    """Marks as the values that their file holds, so that saving can keep those values.

    Attributes:
        main, background: The values of the first two brushes, whether or not they are used.
        objects: The class and shapes of every value in use.
        excluded: The pixels that the marks file keeps out of every segment.
    """

    values: np.ndarray
    unmarked: int
    main: int
    background: int
    objects: dict[int, MarkedObject]
    excluded: np.ndarray | None = None

    def objects_after(self, edits: Edits) -> dict[int, MarkedObject]:
        objects = dict(self.objects)
        for edit in edits:
            if edit.value is None:
                continue
            item = objects.pop(edit.value, MarkedObject(edit.value))
            name = item.name if edit.name is None else edit.name or None
            if not edit.delete:
                objects[edit.value] = replace(item, name=name, box=edit.box or item.box)
        return objects

    def edited(self, edits: Edits) -> "Marking":
        if not edits:
            return self
        highest = max(edit.value or 0 for edit in edits)
        values = self.values.astype(
            np.promote_types(self.values.dtype, np.min_scalar_type(highest))
        )
        for edit in edits:
            if edit.delete:
                values[values == edit.value] = self.unmarked
            elif edit.points and edit.size:
                value = self.unmarked if edit.value is None else edit.value
                paint_stroke(values, edit.points, edit.size, value)
        if self.excluded is not None:
            values[self.excluded] = self.unmarked
        return replace(self, values=values, objects=self.objects_after(edits))

    def used_objects(self) -> Objects:
        """Those with a mark or a shape, the main one first."""
        painted = count_values(self.values)
        used = [o for at, o in self.objects.items() if at in painted or o.box or o.polygons]
        used.sort(key=lambda item: (item.label != self.main, item.label))
        return Objects(tuple(o for o in used if o.label != self.unmarked), self.background)

    def marks(self) -> Marks | None:
        """As the reader would give them once they are saved. None if nothing is marked."""
        used = self.used_objects().objects
        if not used:
            return None
        labels = sorted({self.background, *(item.label for item in used)})
        array, values = renumber(self.values, labels, self.unmarked)
        label_of = {value: label for label, value in values.items()}
        numbered = tuple(replace(item, label=label_of[item.label]) for item in used)
        prompts = Objects(numbered, label_of[self.background]).prompts(array)
        marks = Marks(prompts, values, "the page's marks", self.unmarked, excluded=self.excluded)
        return assign_roles(marks, None, None, alone=False)

    def reduced(self, factor: int) -> "Marking":
        """The same on a picture that is `factor` times smaller."""
        if factor == 1:
            return self
        shape = tuple(-(-side // factor) for side in self.values.shape)
        objects = {
            value: replace(
                item,
                box=item.box and tuple(edge / factor for edge in item.box),
                polygons=tuple(reduced_points(polygon, factor) for polygon in item.polygons),
            )
            for value, item in self.objects.items()
        }
        excluded = None if self.excluded is None else resize_nearest(self.excluded, shape)
        values = resized_values(self.values, self.unmarked, shape)
        return replace(self, values=values, objects=objects, excluded=excluded)

    def snapshot(self) -> bytes:
        """For `read_snapshot`."""
        objects = [asdict(item) for item in self.objects.values()]
        rest = json.dumps([self.unmarked, self.main, self.background, objects])
        excluded = () if self.excluded is None else self.excluded
        np.savez_compressed(file := io.BytesIO(), values=self.values, excluded=excluded, rest=rest)
        return file.getvalue()


def read_snapshot(path: Path) -> Marking:
    with np.load(path) as arrays:
        unmarked, main, background, listed = json.loads(str(arrays["rest"]))
        objects = {
            fields["label"]: MarkedObject(**fields | {"points": (), "lines": ()})
            for fields in listed
        }
        excluded = arrays["excluded"] if arrays["excluded"].size else None
        return Marking(arrays["values"], unmarked, main, background, objects, excluded)


def resized_values(values: np.ndarray, unmarked: int, shape: tuple[int, ...]) -> np.ndarray:
    """Even a single marked pixel survives shrinking."""
    # Exclusive or makes 0 the unmarked value, and is its own inverse.
    return resize_marks(values ^ unmarked if unmarked else values, shape) ^ unmarked


class Replay:
    """Makes edits on a marking, `factor` times smaller. Those that it has made cost nothing."""

    def __init__(self, factor: int = 1) -> None:
        self._factor = factor
        self._latest: tuple[Marking, Marking, Edits, Marking] | None = None

    def __call__(self, base: Marking, edits: Edits) -> Marking:
        if self._latest and self._latest[0] is base:
            _, start, made, marking = self._latest
        else:
            start = marking = base.reduced(self._factor)
            made = ()
        if edits[: len(made)] != made:
            marking, made = start, ()
        marking = marking.edited(tuple(edit.reduced(self._factor) for edit in edits[len(made) :]))
        self._latest = base, start, edits, marking
        return marking
