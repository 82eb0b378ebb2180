"""Each object's size, place, shape and intensity, by scikit-image's regionprops."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from skimage.measure import regionprops

Row = list[float | int | None]


def column_names(axes: int, channels: Sequence[str]) -> list[str]:
    letters = "xyz"[:axes]
    return [
        "area" if axes == 2 else "volume",
        "pixels",
        *(f"centroid_{letter}" for letter in letters),
        *(f"box_{letter}{end}" for end in "01" for letter in letters),
        "touches_border",
        "diameter",
        "major_axis",
        "minor_axis",
        *(("eccentricity", "solidity", "perimeter") if axes == 2 else ("extent",)),
        *(f"mean_{channel}" for channel in channels),
    ]


def measure(
    numbers: np.ndarray, image: np.ndarray, spacing: Sequence[float] | None
) -> Iterator[Row]:
    """A row of `column_names` for each object. The box is in pixels; lengths follow `spacing`."""
    channels, axes = image.reshape(*numbers.shape, -1), numbers.ndim
    square = spacing is None or len(set(spacing)) == 1
    for region in regionprops(numbers, spacing=spacing):
        start, stop = region.bbox[:axes], region.bbox[axes:]
        yield [
            float(region.area),
            int(region.num_pixels),
            *map(float, region.centroid[::-1]),
            *start[::-1],
            *stop[::-1],
            int(0 in start or any(np.equal(stop, numbers.shape))),
            float(region.equivalent_diameter_area),
            *(_flat_shape(region, square) if axes == 2 else _solid_shape(region)),
            # Here and not by regionprops, which adds single precision up in single precision.
            *channels[region.slice][region.image].mean(axis=0, dtype=np.float64).tolist(),
        ]


def _flat_shape(region: Any, square: bool) -> Row:
    """regionprops gives a perimeter only where pixels are square."""
    sizes = region.axis_major_length, region.axis_minor_length, region.eccentricity, region.solidity
    return [*map(float, sizes), float(region.perimeter) if square else None]


def _solid_shape(region: Any) -> Row:
    # From the moments, since regionprops' own minor axis can fail for an object one slice thick.
    inertia = np.array(region.inertia_tensor_eigvals)
    lengths = np.sqrt(10 * np.maximum(inertia.sum() - 2 * inertia, 0))
    return [float(lengths.max()), float(lengths.min()), float(region.extent)]
