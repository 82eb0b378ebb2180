"""Label images and marks at another size."""

import numpy as np


def resize_nearest(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The array at another size, with no new values."""
    for axis, length in enumerate(shape):
        if array.shape[axis] != length:
            array = array.take(_rescale(np.arange(length), length, array.shape[axis]), axis=axis)
    return array


def resize_marks(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Marks at another size; a small dot survives shrinking."""
    resized = resize_nearest(array, shape)
    if resized.size < array.size:
        target = nearest_places(array, shape)
        missed = resized[target] == 0
        resized[tuple(indices[missed] for indices in target)] = array[array != 0][missed]
    return resized


def _rescale(indices: np.ndarray, length: int, new_length: int) -> np.ndarray:
    return (2 * indices + 1) * new_length // (2 * length)


def nearest_places(marks: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Where each marked pixel falls in an array of another shape."""
    places = np.unravel_index(np.flatnonzero(marks != 0), marks.shape)  # Faster than np.nonzero.
    return tuple(map(_rescale, places, marks.shape, shape))
