"""Which label each brush paints, and in which colour."""

from itertools import count, islice
from typing import Any

from segment.colors import BACKGROUND, NAMED_COLORS, OBJECT, Color, label_color
from segment.draw.saved_marks import SavedMarks
from segment.draw.strokes import Strokes

_SPARE_BRUSHES = 100


def brush_color(value: int) -> Color:
    """0 can be a label too, and its own colour, black, stands for no segment."""
    return label_color(value) if value else NAMED_COLORS["grey"]


def describe_brushes(saved: SavedMarks, strokes: Strokes) -> list[dict[str, Any]]:
    """Must-link, cannot-link, the other labels in use, and then spare ones."""
    first = (saved.object_value, _background_value(saved))
    painted = {stroke.value for stroke in strokes if stroke.value is not None}
    used = [*first, *sorted({*saved.labels, *painted} - {*first, saved.unmarked})]
    taken = {*used, saved.unmarked}
    # A label below the object's would become the object when the saved marks are read.
    free = (value for value in count(saved.object_value + 1) if value not in taken)
    return [
        {
            "value": value,
            "color": f"#{bytes(brush_color(value)).hex()}",
            "spare": value not in taken,
        }
        for value in (*used, *islice(free, _SPARE_BRUSHES))
    ]


def _background_value(saved: SavedMarks) -> int:
    others = [value for value in saved.labels if value != saved.object_value]
    customary = [value for value in (0, BACKGROUND) if value in others]
    if customary or (others and saved.object_value != OBJECT):
        return (customary or others)[0]
    return next(value for value in count(saved.object_value + 1) if value != saved.unmarked)
