"""Operations on regular grids of any dimension.

Resampling is written out here because scipy's and scikit-image's would take longer than the rest
of a run: see `benchmarks.libraries`.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import DTypeLike
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

Shape = tuple[int, ...]
Index = tuple[slice, ...]


def along(axis: int, part: slice) -> Index:
    return (slice(None),) * axis + (part,)


def neighbours(ndim: int) -> Iterator[tuple[Index, Index]]:
    """For each axis, the cells that have a next one, and those next ones."""
    for axis in range(ndim):
        yield along(axis, slice(None, -1)), along(axis, slice(1, None))


def downsample(array: np.ndarray, steps: Shape) -> np.ndarray:
    """Average over blocks, as float32. Blocks at the far edges may be short.

    A further last axis holds channels.
    """
    # Sums of bytes are exact in 16 bits, and twice as fast.
    kind = np.uint16 if array.dtype.itemsize == 1 and array.dtype.kind in "ub" else np.float32
    counts = [
        np.minimum(step, length - np.arange(0, length, step)).astype(np.float32)
        for step, length in zip(steps, array.shape, strict=False)
    ]
    sizes = reduce(np.multiply.outer, counts)
    if array.ndim == len(steps):
        return _reduce_blocks(array, steps, np.add, kind) / sizes
    # Whole rows add quickly with their channels; across a row, one channel at a time is faster.
    rows = _reduce_blocks(array, steps[:1], np.add, kind)
    means = np.empty((*sizes.shape, array.shape[-1]), np.float32)
    for channel in range(array.shape[-1]):
        total = _reduce_blocks(rows[..., channel], (1, *steps[1:]), np.add, kind)
        np.divide(total, sizes, out=means[..., channel])
    return means


def downsample_maximum(array: np.ndarray, steps: Shape) -> np.ndarray:
    return _reduce_blocks(array, steps, np.maximum, array.dtype)


def _reduce_blocks(
    array: np.ndarray, steps: Shape, combine: np.ufunc, kind: DTypeLike
) -> np.ndarray:
    for axis, step in enumerate(steps):
        if step == 1:
            continue
        total = array[along(axis, slice(None, None, step))].astype(kind)
        for offset in range(1, step):
            part = array[along(axis, slice(offset, None, step))]
            target = total[along(axis, slice(part.shape[axis]))]
            combine(target, part, out=target)
        array = total
    return array


def upsample(array: np.ndarray, steps: Shape, shape: Shape) -> np.ndarray:
    """Repeat each cell over its block."""
    for axis in reversed(range(len(steps))):
        array = array.repeat(steps[axis], axis)[along(axis, slice(shape[axis]))]
    return np.ascontiguousarray(array)


def interpolate(array: np.ndarray, steps: Sequence[float], box: Index) -> np.ndarray:
    """Upsample linearly between the centres of the blocks, within a box of the finer grid."""
    for axis in reversed(range(len(steps))):
        length, span = array.shape[axis], box[axis]
        places = np.clip(
            (np.arange(span.start, span.stop) + 0.5) / steps[axis] - 0.5, 0, length - 1
        )
        before = places.astype(np.intp)
        slopes = np.diff(array, axis=axis, append=array[along(axis, slice(-1, None))])
        rise = slopes.take(before, axis)
        rise *= (
            (places - before).astype(array.dtype).reshape((-1,) + (1,) * (array.ndim - axis - 1))
        )
        array = array.take(before, axis)
        array += rise
    return array


def dilate(array: np.ndarray, steps: Shape | None = None) -> np.ndarray:
    """Unite bit masks within one cell; with `steps`, only along the axes that have one."""
    for axis, (here, there) in enumerate(neighbours(array.ndim)):
        if steps is None or steps[axis] > 1:
            grown = array.copy()
            grown[here] |= array[there]
            grown[there] |= array[here]
            array = grown
    return array


def smooth(array: np.ndarray, passes: int = 1) -> np.ndarray:
    """Blur along every axis with the binomial kernel of so many passes of (1, 2, 1)/4."""
    kernel = np.array([math.comb(2 * passes, at) / 4**passes for at in range(2 * passes + 1)])
    for axis in range(array.ndim):
        array = ndimage.correlate1d(array, kernel, axis)
    return array


def boundaries(labels: np.ndarray) -> np.ndarray:
    """The cells that touch another segment. Label 0 is no segment."""
    touching = np.zeros(labels.shape, bool)
    for here, there in neighbours(labels.ndim):
        differ = (labels[here] != labels[there]) & (labels[here] > 0) & (labels[there] > 0)
        touching[here] |= differ
        touching[there] |= differ
    return touching


def of_objects(labels: np.ndarray, background: int | None) -> np.ndarray:
    """The cells that have a label, other than the background's."""
    return (labels > 0) & (labels != background) if background else labels > 0


def bounding_box(mask: np.ndarray, margin: int = 0) -> Index:
    axes = set(range(mask.ndim))
    spans = [np.flatnonzero(mask.any(axis=tuple(axes - {axis}))) for axis in range(mask.ndim)]
    return tuple(slice(max(span[0] - margin, 0), span[-1] + 1 + margin) for span in spans)


def number_components(mask: np.ndarray) -> np.ndarray:
    """From 1, with 0 outside the mask. Corners count as touching."""
    return ndimage.label(mask, np.ones((3,) * mask.ndim))[0]


def labels_by_component(
    mask: np.ndarray, places: tuple[np.ndarray, ...], labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number a mask's components from 1, and find the lowest and highest label at `places` in each.

    Corners count as touching. The highest label is 0 in a component that holds no place.
    """
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    lowest = np.full(count + 1, np.iinfo(labels.dtype).max, labels.dtype)
    highest = np.zeros_like(lowest)
    np.minimum.at(lowest, components[places], labels)
    np.maximum.at(highest, components[places], labels)
    return components, lowest, highest


class Edges:
    """The edges of a graph, each listed once, ready to be given weights many times."""

    def __init__(self, first: np.ndarray, second: np.ndarray, size: int) -> None:
        self.first, self.second, self.size = first, second, size
        numbers = np.arange(len(first), dtype=np.int32)
        ends = (
            np.concatenate([second, first], dtype=np.int32),
            np.concatenate([first, second], dtype=np.int32),
        )
        self._pattern = sparse.csr_array((np.tile(numbers, 2), ends), shape=(size, size))

    def graph(self, weights: np.ndarray) -> sparse.csr_array:
        """The symmetric matrix with these weights on the edges."""
        pattern = self._pattern
        values = weights.astype(np.float64).take(pattern.data)
        return sparse.csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)

    def differences(self, values: np.ndarray) -> np.ndarray:
        """Across each edge, of values that are (..., size)."""
        return values.take(self.first, axis=-1) - values.take(self.second, axis=-1)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each vertex, the sum of its edges' values."""
        return np.add(*(np.bincount(end, values, self.size) for end in (self.first, self.second)))

    def components(self, labels: np.ndarray) -> np.ndarray:
        """Number the connected components of equal label, from 0."""
        graph = self.graph(self.differences(labels) == 0).copy()
        graph.eliminate_zeros()
        return connected_components(graph, directed=True, connection="strong")[1]


def overlap(shape: Shape, offset: Shape) -> tuple[Index, Index]:
    """The cells that have another at this offset, and those others."""
    spans = [(max(-step, 0), max(n - abs(step), 0)) for n, step in zip(shape, offset, strict=True)]
    here = tuple(slice(start, start + length) for start, length in spans)
    there = tuple(
        slice(s.start + step, s.stop + step) for s, step in zip(here, offset, strict=True)
    )
    return here, there


def axis_offsets(ndim: int) -> list[Shape]:
    return [tuple(int(axis == other) for other in range(ndim)) for axis in range(ndim)]


def lattice(inside: np.ndarray, offsets: Sequence[Shape]) -> tuple[Edges, np.ndarray]:
    """Join the cells of a mask at each offset. Also returns which offset each edge has."""
    numbers = np.cumsum(inside, dtype=np.intp).reshape(inside.shape) - 1
    first, second = [], []
    for offset in offsets:
        here, there = overlap(inside.shape, offset)
        both = inside[here] & inside[there]
        first.append(numbers[here][both])
        second.append(numbers[there][both])
    kinds = np.arange(len(offsets), dtype=np.uint8).repeat([len(part) for part in first])
    size = int(np.count_nonzero(inside))
    return Edges(np.concatenate(first), np.concatenate(second), size), kinds
