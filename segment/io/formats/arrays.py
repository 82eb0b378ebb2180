"""Decode .npy files, and turn any array with named axes into a raster."""

import math
from typing import BinaryIO

import numpy as np
import numpy.lib.format as npy

from segment.errors import InputError
from segment.io.formats.axes import UNKNOWN, arrange, count_channels, resolve_axes, spatial_shape
from segment.io.raster import Raster, check_size


def decode_npy(file: BinaryIO, stated: str | None, expected: str | None) -> Raster:
    """Decode an array saved by numpy."""
    shape = _npy_shape(file)
    if len(shape) > 2 and (stated is None or len(stated) != len(shape)):
        shape = tuple(length for length in shape if length != 1)
    axes = checked_axes(shape, UNKNOWN * len(shape), stated, expected)
    file.seek(0)
    return arranged(np.load(file, allow_pickle=False).reshape(shape), axes)


def count_npy_pixels(file: BinaryIO) -> int:
    """The pixels of an array; only a last axis of three is taken for channels."""
    shape = _npy_shape(file)
    return math.prod(shape[:-1] if len(shape) > 2 and shape[-1] == 3 else shape)


def checked_axes(
    shape: tuple[int, ...], stored: str, stated: str | None, expected: str | None
) -> str:
    """The axes as `resolve_axes` finds them, of an array that is within the limits."""
    axes = resolve_axes(shape, stored, stated, expected)
    check_size(spatial_shape(shape, axes), max(1, count_channels(shape, axes)))
    return axes


def arranged(array: np.ndarray, axes: str) -> Raster:
    """The array as a raster. Channels that are not stored last, as colours are, are stains."""
    check_type(array.dtype)
    flat = "Z" not in axes or array.shape[axes.index("Z")] == 1
    spatial = "".join(axis for axis in axes if axis in ("YX" if flat else "ZYX"))
    if array.dtype == bool:
        array = array * np.uint8(255)
    channels = count_channels(array.shape, axes)
    stains = ("",) * channels if channels > 1 and axes[-1] != "C" else ()
    return Raster(arrange(array, axes), axes=spatial, stains=stains)


def check_type(dtype: np.dtype) -> None:
    if dtype.kind not in "buif":
        raise InputError(f"values of type {dtype} are no image: save integers or floats.")


def _npy_shape(file: BinaryIO) -> tuple[int, ...]:
    major, _ = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(file)
    check_type(dtype)
    return shape
