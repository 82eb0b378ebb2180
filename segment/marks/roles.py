"""Decide which segment is the background and which the main object, and say so."""

from dataclasses import replace
from itertools import count

import numpy as np

from segment.colors import color_name
from segment.errors import InputError
from segment.io.photos import Photo
from segment.marks.ground import labels_on_ground
from segment.marks.marked import Marks
from segment.prompts import BACKGROUND, OBJECT, Segment, with_roles

_BACKGROUND_NAMES = ("background", "bg", "negative", "false")
_OBJECT_COLOR_BESIDE = {"red": "green", "black": "white"}
_BY_DEFAULT = "is the background by default"
_MOST_LISTED = 8
_MOST_PLACES = 20_000
_CROWD, _WIDER, _LEAST_SPAN = 10, 3, 0.1


def named_segment(label: int, name: str) -> Segment:
    """A class's name states its role."""
    is_background = name.casefold() in _BACKGROUND_NAMES
    return Segment(label, "background") if is_background else Segment(label, "object", name)


def assign_roles(
    marks: Marks, wanted: int | None, apart: int | None, alone: bool, photo: Photo | None = None
) -> Marks:
    """The marks with a role for each segment, and a reading that tells them.

    Args:
        wanted, apart: The labels that the user calls the object and the background.
        alone: Whether these marks are all there is, so that they must mark an object.
        photo: What they are on, which may show the background where they do not.
    """
    if wanted is not None and wanted == apart:
        raise InputError("--must-link and --cannot-link name the same label: change one.")
    background, why = (apart, "") if apart else _background(marks, wanted, photo)
    objects = [label for label in _preferred(marks) if label != background]
    if alone and not objects:
        value = marks.values[marks.prompts.labels[0]]
        raise InputError(
            f"it has only one {_kind(marks)}, which marks the background: mark the object too, "
            f"or give --must-link {value} if this is the object."
        )
    values = dict(marks.values)
    if background is None:
        value = next(at for at in count(BACKGROUND) if at not in (*values.values(), marks.unmarked))
        background = value if value not in values else max(values) + 1
        values[background] = value
    known = {segment.label: segment for segment in marks.prompts.segments}
    roles = with_roles(list(values), wanted or next(iter(objects), None), background)
    segments = tuple(replace(known.get(s.label, s), role=s.role) for s in roles)
    marks = replace(marks, prompts=replace(marks.prompts, segments=segments), values=values)
    return replace(marks, reading=f"{marks.reading}: {_listing(marks, set(known))}{why}")


def _background(marks: Marks, wanted: int | None, photo: Photo | None) -> tuple[int | None, str]:
    """The marked background, if there is one, and a word on it unless it was stated."""
    labels = [s.label for s in marks.prompts.segments if s.role != "object" and s.label != wanted]
    colors = {label: color_name(color) for label, color in marks.colors.items()}
    if marks.prompts.background in labels:
        return marks.prompts.background, ""
    usual = [label for value in (0, BACKGROUND) for label in labels if marks.values[label] == value]
    # Of two labels, the custom is a better sign than the picture, which a close-up may fill.
    photo = photo if len(marks.values) > 2 or not usual else None
    if (
        BACKGROUND in labels
        and _OBJECT_COLOR_BESIDE.get(colors.get(BACKGROUND, "")) in colors.values()
    ):
        chosen, why = BACKGROUND, ""
    elif len(marks.values) == 1 or not labels:
        return next(iter(usual), None), ""
    elif len(labels) == 1 and wanted:
        return labels[0], ""
    else:
        chosen, why = _by_layout(marks, labels, usual, wanted)
    if photo and why in ("", _BY_DEFAULT):
        grounded = labels_on_ground(photo, marks.array)
        if why and grounded == [] and _spans(_places(marks)).get(chosen, 0) < _LEAST_SPAN:
            return None, "; no mark is on the plain ground, and --cannot-link changes that"
        if grounded and chosen not in grounded and grounded[0] in labels:
            chosen, why = grounded[0], "is on the plain ground"
    value = marks.values[chosen]
    change = f"--must-link {value} reverses" if len(marks.values) == 2 else "--cannot-link changes"
    return chosen, why and f"; {value} {why}, and {change} that"


def _by_layout(
    marks: Marks, labels: list[int], usual: list[int], wanted: int | None
) -> tuple[int, str]:
    """One of `labels`, and why."""
    places = _places(marks)
    surrounding, outermost = _layout(places, labels)
    if surrounding:
        return surrounding, "surrounds the rest"
    if (ground := _ground_of_crowd(_spans(places))) in labels:
        return ground, "reaches far wider than the rest"
    others = [label for label in outermost if label != (wanted or _preferred(marks)[0])]
    return [*usual, *others, *labels][0], _BY_DEFAULT


def _preferred(marks: Marks) -> list[int]:
    """The labels, the likeliest object first: as stated, 1, white, or the lowest but 0 and 2."""
    if marks.prompts.background is not None:
        return [segment.label for segment in marks.prompts.segments]
    white = 255 if len(marks.values) == 2 else None
    rank = {OBJECT: -2, white: -1, BACKGROUND: 1, 0: 2}
    # A numbered 2 is as good an object as any, but red is not.
    if BACKGROUND not in marks.colors:
        del rank[BACKGROUND]
    return sorted(marks.values, key=lambda at: (rank.get(marks.values[at], 0), marks.values[at]))


def _places(marks: Marks) -> dict[int, np.ndarray]:
    """Some pixels of each label, (2, m), as shares of the picture's height and width."""
    height, width = marks.array.shape[-2:]
    where = np.flatnonzero(marks.array != 0)
    owners = marks.array.ravel()[where]
    order = np.argsort(owners, kind="stable")
    found, starts = np.unique(owners[order], return_index=True)
    places = {}
    for label, own in zip(found.tolist(), np.split(where[order], starts[1:]), strict=True):
        own = np.random.default_rng(0).choice(own, min(len(own), _MOST_PLACES), replace=False)
        places[label] = (np.array([own // width % height, own % width]) + 0.5) / [[height], [width]]
    return places


def _spans(places: dict[int, np.ndarray]) -> dict[int, float]:
    return {label: float(np.linalg.norm(np.ptp(at, axis=1))) for label, at in places.items()}


def _ground_of_crowd(spans: dict[int, float]) -> int | None:
    """Among many objects with a small mark each, the one label that has long strokes."""
    if len(spans) < _CROWD:
        return None
    *_, second, widest = sorted(spans, key=spans.__getitem__)
    return widest if spans[widest] > max(_WIDER * spans[second], _LEAST_SPAN) else None


def _layout(places: dict[int, np.ndarray], labels: list[int]) -> tuple[int | None, list[int]]:
    """The label that clearly surrounds all others, and the labels from the frame inward."""
    depth = {label: np.minimum(at, 1 - at).min(axis=0).mean() for label, at in places.items()}
    outermost = sorted(labels, key=depth.__getitem__)
    for label in outermost[:_MOST_LISTED]:
        outer, inner = places[label], np.hstack([p for at, p in places.items() if at != label])
        # Dabs on scattered objects span the picture too, but they neither run alongside the other
        # marks nor keep to the frame.
        alongside = max(np.isin(inner[axis], outer[axis]).mean() for axis in (0, 1))
        encloses = _share_within(inner, outer) - _share_within(outer, inner) >= 0.4
        if encloses and (alongside > 0.7 or depth[label] < 0.12):
            return label, outermost
    return None, outermost


def _share_within(places: np.ndarray, others: np.ndarray) -> float:
    """The share of these places that lie in the bounding box of the others."""
    low, high = others.min(axis=1, keepdims=True), others.max(axis=1, keepdims=True)
    return float(((places >= low) & (places <= high)).all(axis=0).mean())


def _kind(marks: Marks) -> str:
    (label,) = marks.values
    color = marks.colors.get(label)
    return f"colour, {color_name(color)}" if color else f"label, {marks.values[label]}"


def _listing(marks: Marks, marked: set[int]) -> str:
    """Such as "green is 1 (object), red is 2 (background)"."""
    segments = marks.prompts.segments
    shown = {*segments[: _MOST_LISTED - 1], *(s for s in segments if s.role == "background")}
    parts = []
    for segment in sorted(shown, key=lambda segment: marks.values[segment.label]):
        color = marks.colors.get(segment.label)
        name = segment.name or (color and color_name(color))
        name = name if segment.label in marked else "the unmarked rest"
        parts.append(
            f"{f'{name} is ' if name else ''}{marks.values[segment.label]} ({segment.role})"
        )
    more = len(segments) - len(shown)
    return ", ".join(parts) + (f" and {more} more" if more else "")
