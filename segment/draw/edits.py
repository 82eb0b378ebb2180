"""The steps that a user takes on the page, each of which can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from segment.errors import InputError
from segment.marks.objects_file import Vertices, corners, vertices

_LARGEST_VALUE = 2**32 - 1
_LARGEST_SIZE = 20_000
_FARTHEST = 1_000_000
_LONGEST_TEXT = 200


class MalformedError(InputError):
    """The page sent something that no retry will mend."""


@dataclass(frozen=True)
class Edit:
    """What one step does to the segment `value`. The first pixel's centre is (0.5, 0.5).

    Attributes:
        id: Chosen by the page, so that an edit that is sent twice counts once.
        value: None for the eraser.
        size, points: A stroke: a line with round ends, `size` pixels wide, through (x, y) points.
        box: The segment's new box: left, top, right and bottom.
        name: Its new class, or "" for none.
        delete: Removes the segment with all its marks.
    """

    id: str
    value: int | None
    size: float | None = None
    points: Vertices | None = None
    box: tuple[float, ...] | None = None
    name: str | None = None
    delete: bool | None = None

    def fields(self) -> dict[str, Any]:
        """Its JSON form."""
        return {key: at for key, at in vars(self).items() if at is not None or key == "value"}

    def reduced(self, factor: int) -> "Edit":
        """The same on a picture that is `factor` times smaller."""
        return replace(
            self,
            size=self.size and self.size / factor,
            points=self.points and reduced_points(self.points, factor),
            box=self.box and tuple(edge / factor for edge in self.box),
        )


Edits = tuple[Edit, ...]


def reduced_points(points: Vertices, factor: int) -> Vertices:
    return tuple((x / factor, y / factor) for x, y in points)


def parse_edit(fields: Any) -> Edit:
    try:
        edit = Edit(**fields)
        points, box = edit.points and vertices(edit.points), edit.box and corners(edit.box)
        if _is_valid(edit := replace(edit, points=points, box=box)):
            return edit
    except (TypeError, ValueError, OverflowError, KeyError):
        pass
    raise MalformedError("An edit needs an id, a value, and a stroke, a box, a name or a deletion.")


def with_changes(edits: Edits, changes: Iterable[Any]) -> Edits:
    """Each change is an edit to add, or `{"undo": id}`. Making them again changes nothing."""
    by_id = {edit.id: edit for edit in edits}
    for change in changes:
        if isinstance(change, dict) and isinstance(change.get("undo"), str):
            by_id.pop(change["undo"], None)
        else:
            edit = parse_edit(change)
            by_id.setdefault(edit.id, edit)
    return tuple(by_id.values())


def _is_valid(edit: Edit) -> bool:
    if edit.points:
        reach = max(abs(along) for point in edit.points for along in point)
        is_whole = _is_whole(edit.size, 1, _LARGEST_SIZE) and reach < _FARTHEST
    else:
        is_whole = edit.value is not None and bool(edit.box or edit.name is not None or edit.delete)
    texts = (edit.id, "" if edit.name is None else edit.name)
    return (
        is_whole
        and (edit.value is None or _is_whole(edit.value, 0, _LARGEST_VALUE))
        and all(isinstance(text, str) and len(text) <= _LONGEST_TEXT for text in texts)
    )


def _is_whole(number: object, least: int, most: int) -> bool:
    return type(number) is int and least <= number <= most
