"""Which label each brush paints, and in which colour."""

from itertools import count, islice
from typing import Any

from segment.draw.ground import Ground
from segment.draw.strokes import Strokes
from segment.files.colors import BACKGROUND, NAMED_COLORS, OBJECT, Color, label_color

_SPARE_BRUSHES = 100


def brush_color(value: int) -> Color:
    """0 can be a label too, and its own colour, black, stands for no segment."""
    return label_color(value) if value else NAMED_COLORS["grey"]


def describe_brushes(ground: Ground, strokes: Strokes) -> list[dict[str, Any]]:
    """Must-link, cannot-link, the other labels in use, and then spare ones."""
    first = (ground.object_value, _background_value(ground))
    painted = {stroke.value for stroke in strokes if stroke.value is not None}
    used = [*first, *sorted({*ground.labels, *painted} - {*first, ground.unmarked})]
    taken = {*used, ground.unmarked}
    # A label below the object's would become the object when the saved marks are read.
    free = (value for value in count(ground.object_value + 1) if value not in taken)
    return [
        {
            "value": value,
            "color": f"#{bytes(brush_color(value)).hex()}",
            "spare": value not in taken,
        }
        for value in (*used, *islice(free, _SPARE_BRUSHES))
    ]


def _background_value(ground: Ground) -> int:
    others = [value for value in ground.labels if value != ground.object_value]
    customary = [value for value in (0, BACKGROUND) if value in others]
    if customary or (others and ground.object_value != OBJECT):
        return (customary or others)[0]
    return next(value for value in count(ground.object_value + 1) if value != ground.unmarked)
