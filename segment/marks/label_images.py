"""Read an image whose values are labels, and find the value that means unmarked."""

from collections.abc import Collection

import numpy as np

from segment.errors import InputError
from segment.io.raster import full_scale
from segment.limits import MAX_SEGMENTS

_SAMPLE_SIZE = 20_000
_CUSTOMARY_UNMARKED = (255, 65535)


def whole_numbers(values: np.ndarray) -> np.ndarray:
    """The values as integers; NaN is 0, and shades from 0 to 1 become 0 to 255."""
    if values.dtype.kind != "f":
        return values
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


def infer_unmarked(values: np.ndarray, counts: dict[int, int]) -> int:
    """The value that surrounds the strokes: 0, unless another value clearly does."""
    commonest = max(counts, key=counts.__getitem__)
    lowest, highest = min(counts), max(counts)
    if commonest == 0 and counts[0] > 0.9 * values.size and not is_trimap(values, counts):
        return 0
    if len(counts) == 2 and 0 not in counts and lowest > 0 and highest not in _CUSTOMARY_UNMARKED:
        return 0
    suspects = [commonest, *(value for value in counts if value in _CUSTOMARY_UNMARKED)]
    if is_trimap(values, counts):
        suspects = list(counts)
    borders = _border_shares(values, [0, *suspects])
    ground = max(suspects, key=lambda value: (borders[value], counts[value]))
    if ground == 0 or borders[ground] < 0.8 or borders[0] > borders[ground]:
        return 0
    if is_trimap(values, counts) or ground < 0:
        return ground
    if counts[ground] < 0.5 * values.size and counts.get(0, 0) > counts[ground]:
        return 0
    if ground == highest and (ground in _CUSTOMARY_UNMARKED or counts[ground] > values.size / 2):
        return ground
    if 0 not in counts and counts[ground] < 0.8 * values.size:
        return 0
    raise InputError(
        f"the value {ground} surrounds the others, so it may or may not be a label: "
        f"give --unmarked {ground} or --unmarked 0."
    )


def is_trimap(values: np.ndarray, levels: Collection[int]) -> bool:
    """Whether the values are black, one grey and white."""
    if len(levels) != 3:
        return False
    black, grey, white = levels
    return black == 0 and white in (255, full_scale(values.dtype)) and 0.2 < grey / white < 0.9


def renumber(
    values: np.ndarray, labels: list[int], unmarked: int
) -> tuple[np.ndarray, dict[int, int]]:
    """A small unsigned array with 0 for unmarked, and the label that each of its values means."""
    check_label_count(len(labels))
    if labels[0] < 0:
        raise InputError(
            f"the label {labels[0]} is negative: give --unmarked {labels[0]}, "
            "or leave pixels out with --roi."
        )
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


def _border_shares(values: np.ndarray, suspects: list[int]) -> dict[int, float]:
    """The share of all borders between values in which each suspect takes part."""
    sides = []
    for axis in (-2, -1):
        lines = np.moveaxis(values, axis, -1)
        first, second = lines[..., :-1], lines[..., 1:]
        differ = first != second
        sides += [first[differ], second[differ]]
    both = np.concatenate(sides)
    return {value: 2 * np.count_nonzero(both == value) / max(1, both.size) for value in suspects}
