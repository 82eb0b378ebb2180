"""Operations on regular grids of any dimension."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy import sparse

Shape = tuple[int, ...]
Index = tuple[slice, ...]


def along(axis: int, part: slice) -> Index:
    return (slice(None),) * axis + (part,)


def neighbours(ndim: int) -> Iterator[tuple[Index, Index]]:
    """For each axis, the cells that have a next one, and those next ones."""
    for axis in range(ndim):
        yield along(axis, slice(None, -1)), along(axis, slice(1, None))


def pool(array: np.ndarray, steps: Shape) -> np.ndarray:
    """Average over blocks of the leading axes, as float32. Blocks at the far edges may be short."""
    # Sums of bytes are exact in 16 bits, and twice as fast.
    kind = np.uint16 if array.dtype.itemsize == 1 and array.dtype.kind in "ub" else np.float32
    counts = []
    for axis, step in enumerate(steps):
        length = array.shape[axis]
        counts.append(np.minimum(step, length - np.arange(0, length, step)).astype(np.float32))
        total = array[along(axis, slice(None, None, step))].astype(kind)
        for offset in range(1, step):
            part = array[along(axis, slice(offset, None, step))]
            total[along(axis, slice(part.shape[axis]))] += part
        array = total
    sizes = reduce(np.multiply.outer, counts)
    return array / sizes.reshape(sizes.shape + (1,) * (array.ndim - len(steps)))


def enlarge(array: np.ndarray, steps: Shape, shape: Shape) -> np.ndarray:
    """Repeat each cell over its block."""
    for axis in reversed(range(len(steps))):
        array = array.repeat(steps[axis], axis)[along(axis, slice(shape[axis]))]
    return np.ascontiguousarray(array)


def interpolate(array: np.ndarray, steps: Shape, box: Index) -> np.ndarray:
    """Enlarge linearly between the centres of the blocks, within a box of the finer grid."""
    for axis in reversed(range(len(steps))):
        length, span = array.shape[axis], box[axis]
        places = np.clip((np.arange(span.start, span.stop) + 0.5) / steps[axis] - 0.5, 0, length - 1)
        before = places.astype(np.intp)
        slopes = np.diff(array, axis=axis, append=array[along(axis, slice(-1, None))])
        rise = slopes.take(before, axis)
        rise *= (places - before).astype(array.dtype).reshape((-1,) + (1,) * (array.ndim - axis - 1))
        array = array.take(before, axis)
        array += rise
    return array


def dilate(mask: np.ndarray, steps: Shape | None = None) -> np.ndarray:
    """Grow a mask by one cell, diagonals too; with `steps`, only along the axes that have one."""
    for axis, (here, there) in enumerate(neighbours(mask.ndim)):
        if steps is None or steps[axis] > 1:
            grown = mask.copy()
            grown[here] |= mask[there]
            grown[there] |= mask[here]
            mask = grown
    return mask


def smooth(array: np.ndarray, ndim: int) -> np.ndarray:
    """Blur the leading axes with the kernel (1, 2, 1)/4."""
    for here, there in neighbours(ndim):
        flow = (array[there] - array[here]) / 4
        array = array.copy()
        array[here] += flow
        array[there] -= flow
    return array


def boundaries(labels: np.ndarray) -> np.ndarray:
    """The cells that touch another segment. Label 0 is no segment."""
    touching = np.zeros(labels.shape, bool)
    for here, there in neighbours(labels.ndim):
        differ = (labels[here] != labels[there]) & (labels[here] > 0) & (labels[there] > 0)
        touching[here] |= differ
        touching[there] |= differ
    return touching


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


def lattice(inside: np.ndarray) -> tuple[Edges, np.ndarray]:
    """Join the cells of a mask to their axis neighbours. Also returns each edge's axis."""
    numbers = np.cumsum(inside, dtype=np.intp).reshape(inside.shape) - 1
    first, second, axes = [], [], []
    for axis, (here, there) in enumerate(neighbours(inside.ndim)):
        both = inside[here] & inside[there]
        first.append(numbers[here][both])
        second.append(numbers[there][both])
        axes.append(np.full(len(first[-1]), axis))
    size = int(np.count_nonzero(inside))
    return Edges(np.concatenate(first), np.concatenate(second), size), np.concatenate(axes)
