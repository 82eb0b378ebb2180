"""Read an image whose values are labels, and find the value that means unmarked."""

from dataclasses import replace

import numpy as np

from segment.errors import InputError
from segment.limits import MAX_SEGMENTS
from segment.marks.marked import Marks
from segment.prompts import Prompts, Segment

_SAMPLE_SIZE = 20_000
_CUSTOMARY_UNMARKED = (255, 65535)
_PROBABLE_FLAGS = (2, 3)


def read_labels(values: np.ndarray, counts: dict[int, int], unmarked: int | None) -> Marks:
    """The labels of an image that has each value `counts` times. Negative ones are left out."""
    if unmarked is None and _are_grabcut_flags(values, counts):
        certain = np.where(np.isin(values, _PROBABLE_FLAGS), -1, values.astype(np.int8))
        source = "OpenCV's grabCut flags, of which 2 and 3 are unmarked (--unmarked 0 keeps them)"
        return from_values(certain, [0, 1], -1, source)
    if unmarked is None:
        unmarked = _infer_unmarked(values, counts)
    labels = [value for value in counts if value != unmarked and value >= 0]
    source = f"a label image with {unmarked} unmarked" if unmarked else "a label image"
    if all(value >= 0 or value == unmarked for value in counts):
        return from_values(values, labels, unmarked, source)
    excluded = (values < 0) & (values != unmarked)
    source += ", less its negative values"
    marks = from_values(np.where(excluded, unmarked, values), labels, unmarked, source)
    return replace(marks, excluded=excluded)


def from_values(values: np.ndarray, labels: list[int], unmarked: int, source: str) -> Marks:
    """Marks that keep these values as their labels, with no roles yet."""
    array, meanings = renumber(values, labels, unmarked)
    if unmarked < 0:
        unmarked = next(at for at in (0, 255, 65535, max([0, *labels]) + 1) if at not in labels)
    return Marks(Prompts(array, tuple(map(Segment, meanings))), meanings, source, unmarked)


def whole_numbers(values: np.ndarray) -> np.ndarray:
    """The values as integers; NaN is 0, and shades from 0 to 1 become 0 to 255."""
    if values.dtype.kind != "f":
        return values.view(np.uint8) if values.dtype == bool else values
    values = np.nan_to_num(values, posinf=0, neginf=0)
    if np.array_equal(values, values.round()) and np.abs(values).max() < 2**31:
        return values.astype(np.int32)
    if values.min() < 0 or values.max() > 1:
        raise InputError("labels must be whole numbers: save the marks as an integer image.")
    return (values * 255).round().astype(np.uint8)


def count_values(values: np.ndarray) -> dict[int, int]:
    """How many pixels have each value, in ascending order of value."""
    flat = values.ravel()
    # Most pixels are unmarked, and leaving them out spares the sort.
    common = np.sort(flat[:: flat.size // _SAMPLE_SIZE + 1])
    usual = common[common.size // 2]
    others = flat[flat != usual]
    if others.dtype == np.uint8:
        histogram = np.bincount(others)
        found, counts = np.flatnonzero(histogram), histogram[histogram > 0]
    else:
        found, counts = np.unique(others, return_counts=True)
    table = dict(zip(found.tolist(), counts.tolist(), strict=True))
    return dict(sorted({**table, int(usual): flat.size - others.size}.items()))


def has_soft_edges(values: np.ndarray, counts: dict[int, int]) -> bool:
    """Whether most values are rare steps between their neighbours, as anti-aliasing leaves them."""
    if len(counts) < 5:
        return False
    values = values.reshape(-1, values.shape[-1])
    steps = []
    for lines in (values, values.T):
        before, middle, after = lines[:, :-2], lines[:, 1:-1], lines[:, 2:]
        steps.append(middle[(before != middle) & (middle != after) & (before != after)])
    stepping = dict(zip(*np.unique(np.concatenate(steps), return_counts=True), strict=True))
    shades = sum(stepping.get(value, 0) >= 0.7 * count for value, count in counts.items())
    return shades >= 0.4 * len(counts)


def _infer_unmarked(values: np.ndarray, counts: dict[int, int]) -> int:
    """The value that surrounds the strokes: 0, unless another value clearly does."""
    commonest, highest = max(counts, key=counts.__getitem__), max(counts)
    customary = [value for value in _CUSTOMARY_UNMARKED if value in counts]
    if len(counts) == 1 or (len(counts) == 2 and min(counts) > 0 and not customary):
        return commonest if len(counts) == 1 else 0
    if commonest == 0 and not customary:
        return 0
    sides = _borders(values)
    if sides.size == 0:  # Each slice has one value.
        return 0
    shares = {at: (sides == at).any(axis=0).mean() for at in (0, commonest, *customary)}
    ground = max(shares, key=lambda value: (shares[value], counts.get(value, 0)))
    if ground == 0 or shares[ground] < 0.8:
        return 0
    if ground < 0 or (ground == highest and (customary or counts[ground] > values.size / 2)):
        return ground
    if 0 not in counts and counts[ground] < 0.8 * values.size:
        return 0
    raise InputError(
        f"the value {ground} surrounds the others, so it may or may not be a label: "
        f"give --unmarked {ground} or --unmarked 0."
    )


def _are_grabcut_flags(values: np.ndarray, counts: dict[int, int]) -> bool:
    """Whether the sure object, 1, lies within a larger probable one, 3, as OpenCV has them."""
    if not {0, 1, 3} <= set(counts) <= {0, 1, 2, 3} or counts[3] < counts[1]:
        return False
    if counts[3] < 0.02 * values.size:
        return False
    sides = _borders(values)
    return bool((sides[:, (sides == 1).any(axis=0)] == 3).any(axis=0).mean() > 0.8)


def renumber(
    values: np.ndarray, labels: list[int], unmarked: int
) -> tuple[np.ndarray, dict[int, int]]:
    """A small unsigned array with 0 for unmarked, and the label that each of its values means."""
    check_label_count(len(labels))
    if not labels:
        return np.zeros(values.shape, np.uint8), {}
    if labels[-1] < np.iinfo(np.uint16).max:
        codes = [label or labels[-1] + 1 for label in labels]
    else:
        codes = list(range(1, len(labels) + 1))
    dtype = np.min_scalar_type(max(codes))
    meanings = dict(sorted(zip(codes, labels, strict=True)))
    if unmarked == 0 and codes == labels:
        return values.astype(dtype), meanings
    marked = values != unmarked
    array = np.zeros(values.shape, dtype)
    array[marked] = np.array(codes, dtype)[np.searchsorted(labels, values[marked])]
    return array, meanings


def check_label_count(count: int) -> None:
    """Refuse more labels than the limit."""
    if count > MAX_SEGMENTS:
        raise InputError(
            f"it has {count:,} different values, over the limit of {MAX_SEGMENTS:,} segments: "
            "check that this is the marks file."
        )


def _borders(values: np.ndarray) -> np.ndarray:
    """The values on both sides of every border within a slice, of shape (2, n)."""
    sides = []
    for axis in (-2, -1):
        lines = np.moveaxis(values, axis, -1)
        first, second = lines[..., :-1], lines[..., 1:]
        differ = first != second
        sides.append([first[differ], second[differ]])
    return np.concatenate(sides, axis=1)
