"""Decode TIFF files, which may hold slices and any number of channels."""

import math
import struct
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from tifffile import TIFF, TiffFile, TiffPage, TiffPageSeries

from segment.errors import InputError
from segment.io.formats.arrays import arranged, checked_axes
from segment.io.formats.axes import UNKNOWN, spatial_shape
from segment.io.formats.pictures import cmyk_to_rgb, decode_picture
from segment.io.formats.signatures import RAW_PHOTO, not_read
from segment.io.formats.tiff_metadata import read_channel_names, read_spacing
from segment.io.raster import Raster, full_scale, split_alpha, to_bytes

_LOSSY_COMPRESSIONS = ("JPEG", "OJPEG", "WEBP", "JPEG2000")
_PLAIN_KINDS = ("generic", "shaped")  # Those whose metadata does not say which pages are the image.
_THUMBNAIL_AREA = 1 / 4


def decode_tiff(file: BinaryIO, stated: str | None, expected: str | None) -> Raster:
    """Decode the main image of a plain, ImageJ or OME TIFF."""
    with _open(file) as tiff:
        series = _main_series(tiff)
        page = series.keyframe
        _check_kind(tiff, series)
        shape, stored = _stored_layout(tiff, series, stated)
        axes = checked_axes(shape, stored, stated, expected)
        _check_complete(tiff, series)
        if _needs_pillow(page):
            file.seek(0)
            raster = decode_picture(file, "TIFF")
        else:
            raster = arranged(series.asarray().reshape(shape), axes)
            if "S" in stored and axes[stored.index("S")] == "C":
                raster = _as_colors(raster, series, "C" in (stated or "").upper())
            elif raster.pixels.shape != raster.shape and (raster.stains or "C" in stored):
                raster = replace(raster, stains=read_channel_names(tiff, raster.pixels.shape[-1]))
            raster = replace(
                # ImageJ's palettes and inverted greys are only how it last showed the values.
                # tifffile calls any boolean array inverted, and reads it back as it was.
                raster
                if tiff.is_imagej or (tiff.is_shaped and _is_bilevel(page))
                else _apply_photometric(raster, page),
                orientation=int(page.tags.valueof("Orientation", 1)),
                icc_profile=page.tags.valueof("InterColorProfile"),
            )
        spacing, unit = read_spacing(tiff, len(raster.axes), "T" in (stated or stored).upper())
        lossy = _name(page.compression) in _LOSSY_COMPRESSIONS
        return replace(raster, lossy=lossy, spacing=spacing, unit=unit)


def count_tiff_pixels(file: BinaryIO) -> int:
    """The pixels or voxels of a TIFF."""
    with _open(file) as tiff:
        return math.prod(spatial_shape(*_stored_layout(tiff, _main_series(tiff), None)))


def _open(file: BinaryIO) -> TiffFile:
    # Otherwise tifffile looks at three pages, and decodes all the others as it would those.
    return TiffFile(file, is_uniform=False)


def _name(code: object) -> str:
    return getattr(code, "name", str(code))


def _main_series(tiff: TiffFile) -> TiffPageSeries:
    """The first series that is no thumbnail, with all the pages that belong to it."""
    if not tiff.series:
        raise ValueError("it holds no image")
    full = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series
    if full[0].kind not in _PLAIN_KINDS:
        return full[0]
    areas = [series.keyframe.imagewidth * series.keyframe.imagelength for series in full]
    first = full[[area >= _THUMBNAIL_AREA * max(areas) for area in areas].index(True)]
    page = first.keyframe
    # tifffile starts a series for each compression, and for each piece that was appended.
    parts = [
        series
        for series in full
        if (series.keyframe.shape, series.dtype) == (page.shape, first.dtype)
        and series.axes.removesuffix(page.axes) in ("", "I", UNKNOWN)
    ]
    if len(parts) < 2 or first not in parts:
        return first
    pages = [each for series in parts for each in series if each is not None]
    pages.sort(key=lambda each: each.treeindex)
    return TiffPageSeries(pages, (len(pages), *page.shape), first.dtype, "Z" + page.axes)


def _needs_pillow(page: TiffPage) -> bool:
    """tifffile converts YCbCr only while it decodes JPEG, and Lab not at all."""
    space = _name(page.photometric)
    return space == "CIELAB" or (space == "YCBCR" and "JPEG" not in _name(page.compression))


def _check_kind(tiff: TiffFile, series: TiffPageSeries) -> None:
    page = series.keyframe
    spaces = {_name(other.keyframe.photometric) for other in tiff.series}
    if spaces & {"CFA", "LINEAR_RAW"}:
        raise not_read(RAW_PHOTO)
    if page.compression not in TIFF.DECOMPRESSORS:
        raise not_read(f"a TIFF with {_name(page.compression)} compression")
    if page.dtype is None or (_needs_pillow(page) and page.bitspersample != 8):
        raise not_read(f"a {page.bitspersample}-bit {_name(page.photometric)} TIFF")
    if _needs_pillow(page) and (len(series) > 1 or page.index or page.extrasamples):
        raise not_read(f"a {_name(page.photometric)} TIFF with several pages or with alpha")


def _stored_layout(
    tiff: TiffFile, series: TiffPageSeries, stated: str | None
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


def _check_complete(tiff: TiffFile, series: TiffPageSeries) -> None:
    """tifffile only logs missing slices, and reads on with zeros or with fewer of them."""
    promised = (tiff.imagej_metadata or {}).get("images", 0)
    present = math.prod(series.shape) // math.prod(series.keyframe.shape)
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    (next_page,) = struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))
    if present < promised or next_page >= tiff.filehandle.size:
        raise ValueError("slices are missing")
    if series.kind == "ome" and any(page is None for page in series):
        raise InputError("some of its slices are in other files, or nowhere: save it as one file.")


def _as_colors(raster: Raster, series: TiffPageSeries, keep_alpha: bool) -> Raster:
    """A pixel's samples as grey or RGB and alpha, unless they are further stains."""
    page = series.keyframe
    raster = replace(raster, stains=())
    if page.extrasamples and not keep_alpha:
        raster = _take_alpha(raster, page, series.kind == "shaped")
    if _name(page.photometric) == "SEPARATED" and raster.pixels.shape[-1] >= 4:
        inks = to_bytes(raster.pixels[..., :4])
        return replace(raster, pixels=cmyk_to_rgb(inks, page.tags.valueof("InterColorProfile")))
    return raster


def _take_alpha(raster: Raster, page: TiffPage, from_array: bool) -> Raster:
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


def _is_bilevel(page: TiffPage) -> bool:
    return page.bitspersample == 1 and _name(page.photometric) == "MINISWHITE"


def _apply_photometric(raster: Raster, page: TiffPage) -> Raster:
    pixels, kind = raster.pixels, _name(page.photometric)
    if kind == "MINISWHITE" and pixels.dtype.kind == "u":
        white = 255 if page.bitspersample == 1 else 2**page.bitspersample - 1
        return replace(raster, pixels=white - pixels)
    if kind == "PALETTE" and page.colormap is not None and pixels.ndim == 2:
        table = page.colormap.T
        palette = table >> 8 if table.max() > 255 else table
        indices = pixels // 255 if page.bitspersample == 1 else pixels
        return replace(raster, pixels=indices, palette=palette.astype(np.uint8))
    return raster
