"""Decode TIFF and .npy files, which may hold slices and any number of channels."""

import math
import struct
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import numpy.lib.format as npy

from segment.errors import InputError
from segment.io.axes import UNKNOWN, arrange, count_channels, resolve_axes, spatial_shape
from segment.io.pictures import decode_picture
from segment.io.raster import Raster, check_size, full_scale, split_alpha
from segment.io.spacing import read_spacing

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage, TiffPageSeries

_COLOR_SPACES_FOR_PILLOW = ("SEPARATED", "CIELAB", "YCBCR")
_LOSSY_COMPRESSIONS = ("JPEG", "OJPEG", "WEBP", "JPEG2000")


def decode_npy(file: BinaryIO, stated: str | None, expected: str | None) -> Raster:
    """Decode an array saved by numpy."""
    shape = _npy_shape(file)
    if len(shape) > 2 and (stated is None or len(stated) != len(shape)):
        shape = tuple(length for length in shape if length != 1)
    axes = _checked_axes(shape, UNKNOWN * len(shape), stated, expected)
    file.seek(0)
    return _arranged(np.load(file, allow_pickle=False).reshape(shape), axes)


def count_npy_pixels(file: BinaryIO) -> int:
    """The pixels of an array; only a last axis of three is taken for channels."""
    shape = _npy_shape(file)
    return math.prod(shape[:-1] if len(shape) > 2 and shape[-1] == 3 else shape)


def decode_tiff(file: BinaryIO, stated: str | None, expected: str | None) -> Raster:
    """Decode the first series of a plain, ImageJ or OME TIFF."""
    import tifffile

    with tifffile.TiffFile(file) as tiff:
        series = _main_series(tiff)
        page = series.keyframe
        if _name(page.photometric) in _COLOR_SPACES_FOR_PILLOW and len(series.shape) <= 3:
            file.seek(0)
            return replace(decode_picture(file), lossy=_is_lossy(page))
        shape, stored = _stored_layout(tiff, series, stated)
        axes = _checked_axes(shape, stored, stated, expected)
        _check_complete(tiff, series)
        raster = _arranged(series.asarray().reshape(shape), axes)
        has_samples = "S" in stored and axes[stored.index("S")] == "C"
        if has_samples and page.extrasamples and "C" not in (stated or "").upper():
            raster = _take_alpha(raster, page, series.kind == "shaped")
        spacing, unit = read_spacing(tiff, len(raster.axes))
        return replace(
            # ImageJ's palettes and inverted greys are only how it last showed the values.
            raster if tiff.is_imagej else _apply_photometric(raster, page),
            orientation=int(page.tags.valueof("Orientation", 1)),
            lossy=_is_lossy(page),
            spacing=spacing,
            unit=unit,
            icc_profile=page.tags.valueof("InterColorProfile"),
        )


def count_tiff_pixels(file: BinaryIO) -> int:
    """The pixels or voxels of a TIFF."""
    import tifffile

    with tifffile.TiffFile(file) as tiff:
        series = _main_series(tiff)
        return math.prod(spatial_shape(*_stored_layout(tiff, series, None)))


def _npy_shape(file: BinaryIO) -> tuple[int, ...]:
    major, _ = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(file)
    _check_type(dtype)
    return shape


def _check_type(dtype: np.dtype) -> None:
    if dtype.kind not in "buif":
        raise InputError(f"values of type {dtype} are no image: save integers or floats.")


def _name(code: object) -> str:
    return getattr(code, "name", "")


def _is_lossy(page: "TiffPage") -> bool:
    return _name(page.compression) in _LOSSY_COMPRESSIONS


def _main_series(tiff: "TiffFile") -> "TiffPageSeries":
    """The first series; slices that were appended one by one are joined."""
    import tifffile

    if not tiff.series:
        raise ValueError("it holds no image")
    first, *others = tiff.series
    alike = all((other.shape, other.dtype) == (first.shape, first.dtype) for other in others)
    if others and alike and first.kind == "shaped" and len(first) == 1:
        pages = [series.keyframe for series in tiff.series]
        shape = (len(pages), *pages[0].shape)
        return tifffile.TiffPageSeries(pages, shape, first.dtype, "Z" + pages[0].axes)
    return first


def _stored_layout(
    tiff: "TiffFile", series: "TiffPageSeries", stated: str | None
) -> tuple[tuple[int, ...], str]:
    """The shape without idle axes, and the axes as far as the file vouches for them."""
    keep_all = stated is not None and len(stated) == len(series.shape)
    kept = [
        (length, axis)
        for length, axis in zip(series.shape, series.axes, strict=True)
        if keep_all or length > 1 or axis in "YX"
    ]
    shape = tuple(length for length, _ in kept)
    axes = "".join(axis for _, axis in kept)
    bare_array = series.kind == "shaped" and "axes" not in (tiff.shaped_metadata or [{}])[0]
    # Given a bare array, tifffile stores three slices as RGB planes, and Y, X, C as thin pages.
    if bare_array and len(shape) > 2 and ("SYX" in axes or (axes[-1] == "X" and shape[-1] < 9)):
        return shape, UNKNOWN * len(shape)
    return shape, axes


def _check_complete(tiff: "TiffFile", series: "TiffPageSeries") -> None:
    """tifffile only logs missing slices, and reads on with zeros or with fewer of them."""
    promised = (tiff.imagej_metadata or {}).get("images", 0)
    present = math.prod(series.shape) // math.prod(series.keyframe.shape)
    has_gaps = series.kind == "ome" and any(page is None for page in series)
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    (next_page,) = struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))
    if present < promised or has_gaps or next_page >= tiff.filehandle.size:
        raise ValueError("slices are missing")


def _checked_axes(
    shape: tuple[int, ...], stored: str, stated: str | None, expected: str | None
) -> str:
    axes = resolve_axes(shape, stored, stated, expected)
    check_size(spatial_shape(shape, axes), max(1, count_channels(shape, axes)))
    return axes


def _arranged(array: np.ndarray, axes: str) -> Raster:
    _check_type(array.dtype)
    flat = "Z" not in axes or array.shape[axes.index("Z")] == 1
    spatial = "".join(axis for axis in axes if axis in ("YX" if flat else "ZYX"))
    if array.dtype == bool:
        array = array * np.uint8(255)
    return Raster(arrange(array, axes), axes=spatial)


def _take_alpha(raster: Raster, page: "TiffPage", from_array: bool) -> Raster:
    kinds = [int(kind) for kind in page.extrasamples]
    premultiplied, straight = kinds == [1], kinds == [2]
    if not (premultiplied or straight):
        return raster
    samples = raster.pixels
    # tifffile calls the fourth channel of any array alpha, even if it is a fourth stain.
    deep_array = from_array and samples.dtype != np.uint8
    if deep_array and samples[..., -1].max() != full_scale(samples.dtype):
        return raster
    if premultiplied:
        opacity = samples[..., -1:] / np.float32(full_scale(samples.dtype))
        colors = samples[..., :-1] / np.where(opacity > 0, opacity, 1)
        if samples.dtype.kind in "iu":
            colors = colors.round().clip(max=full_scale(samples.dtype))
        samples[..., :-1] = colors
    pixels, alpha = split_alpha(samples)
    return replace(raster, pixels=pixels, alpha=alpha)


def _apply_photometric(raster: Raster, page: "TiffPage") -> Raster:
    pixels, kind = raster.pixels, _name(page.photometric)
    if kind == "MINISWHITE" and pixels.dtype.kind == "u":
        white = 255 if page.bitspersample == 1 else 2**page.bitspersample - 1
        return replace(raster, pixels=white - pixels)
    if kind == "PALETTE" and page.colormap is not None and pixels.ndim == 2:
        table = page.colormap.T
        palette = table >> 8 if table.max() > 255 else table
        return replace(raster, palette=palette.astype(np.uint8))
    return raster
