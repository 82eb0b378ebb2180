"""Which label each brush paints, and in which colour."""

from itertools import count, islice
from typing import Any

from segment.colors import NAMED_COLORS, Color, label_color
from segment.draw.edits import Edits
from segment.draw.marking import Marking
from segment.marks.objects_file import MarkedObject

_SPARE_BRUSHES = 30
_LARGEST_OBJECT = 65_535


def brush_color(value: int) -> Color:
    """0 can be a label too, and its own colour, black, stands for no segment."""
    return label_color(value) if value else NAMED_COLORS["grey"]


def describe_brushes(base: Marking, edits: Edits, painted: set[int]) -> dict[str, Any]:
    """Object, Background and the other labels in use, and then spare ones.

    Args:
        painted: The values that have a mark in `base`.
    """
    objects, first = base.objects_after(edits), (base.main, base.background)
    used = [*first, *sorted(objects.keys() - {*first, base.unmarked})]
    free = (value for value in count(1) if value not in {*used, base.unmarked})
    marked = set(painted)
    for edit in edits:
        if edit.value is not None and edit.delete:
            marked.discard(edit.value)
        elif edit.value is not None and edit.points:
            marked.add(edit.value)

    def describe(value: int) -> dict[str, Any]:
        item = objects.get(value, MarkedObject(value))
        return {
            "value": value,
            "color": f"#{bytes(brush_color(value)).hex()}",
            "name": item.name,
            "box": item.box,
            "isMarked": value in marked or bool(item.box or item.polygons),
        }

    return {
        "brushes": list(map(describe, used)),
        "spares": list(map(describe, islice(free, _SPARE_BRUSHES))),
        # NAME.marks.json holds no other labels.
        "takesObjects": all(0 < value <= _LARGEST_OBJECT for value in used),
    }
