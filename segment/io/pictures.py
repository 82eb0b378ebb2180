"""Decode flat pictures: by imageio, and by Pillow where imageio would lose something."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import imageio.v3 as iio
import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from segment.errors import InputError
from segment.io.raster import Raster, check_size, split_alpha

_GUARD_LOCK = threading.RLock()
# The first five open without loading the rest of Pillow's plugins.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF", "JPEG2000")
_LOSSY_FORMATS = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF", "JPEG2000")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_ORIENTATION_TAG = 0x0112


@contextmanager
def _own_size_guard() -> Iterator[None]:
    """Suspend Pillow's guard, which refuses large phone photos; `check_size` takes its place."""
    with _GUARD_LOCK:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


@_own_size_guard()
def open_picture(file: BinaryIO) -> ImageFile.ImageFile:
    """Read a picture's header, and check its size."""
    header = file.read(32)
    file.seek(0)
    is_heic = header[4:8] == b"ftyp" and header[8:12] in _HEIC_BRANDS and b"avif" not in header
    try:
        image = _open_heic(file) if is_heic else Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        raise InputError(
            "not an image in a known format, or its header is damaged: save it as PNG or JPEG."
        ) from None
    check_size(image.size[::-1])
    return image


@_own_size_guard()
def decode_picture(file: BinaryIO) -> Raster:
    """Decode the first frame of a picture at its full depth."""
    with warnings.catch_warnings():
        # Cameras write faulty EXIF blocks, and Pillow warns while it reads round the fault.
        warnings.simplefilter("ignore", UserWarning)
        image = open_picture(file)
        # imageio drops a palette's indices and transparency, a CMYK profile, and 16-bit colour.
        if image.mode == "P":
            raster, orientation = _decode_indexed(image), _orientation(image)
        elif image.mode == "CMYK":
            raster, orientation = Raster(np.asarray(_cmyk_to_rgb(image))), _orientation(image)
        elif _needs_libpng(image):
            raster, orientation = _decode_with_libpng(file), _orientation(image)
        else:
            raster, orientation = _decode_ordinary(image, file)
    return replace(
        raster,
        orientation=orientation if orientation in range(1, 9) else 1,
        lossy=image.format in _LOSSY_FORMATS,
        icc_profile=image.info.get("icc_profile"),
    )


def _open_heic(file: BinaryIO) -> ImageFile.ImageFile:
    try:
        import pillow_heif
    except ImportError:
        raise InputError(
            "HEIC needs the heic extra: pip install 'scribble-segment[heic]'."
        ) from None
    pillow_heif.register_heif_opener()
    return Image.open(file, formats=("HEIF",))


def _needs_libpng(image: ImageFile.ImageFile) -> bool:
    """Pillow cuts 16-bit colour to 8 bits, and misses a transparent grey of 2, 4 or 16 bits."""
    if image.format != "PNG":
        return False
    layout = str(image.tile[0].args)
    if image.mode in ("L", "I;16"):
        return layout != "L" and "transparency" in image.info
    return ";16" in layout


def _decode_with_libpng(file: BinaryIO) -> Raster:
    import imagecodecs

    file.seek(0)
    samples = imagecodecs.png_decode(file.read())
    pixels, alpha = split_alpha(samples) if samples.shape[2] in (2, 4) else (samples, None)
    return Raster(pixels, alpha=alpha)


def _orientation(image: Image.Image) -> int:
    return image.getexif().get(_ORIENTATION_TAG, 1)


def _decode_ordinary(image: Image.Image, file: BinaryIO) -> tuple[Raster, int]:
    mode = {"1": "L", "YCbCr": "RGB", "LAB": "RGB", "RGBX": "RGB"}.get(image.mode)
    if "transparency" in image.info or image.mode in ("PA", "RGBa"):
        mode = "LA" if image.mode in ("1", "L") else "RGBA"
    options: dict[str, Any] = {"mode": mode, "writeable_output": False}
    file.seek(0)
    with iio.imopen(file, "r", plugin="pillow") as reader:
        samples = reader.read(index=0, **options)
        orientation = reader.metadata(index=0, exclude_applied=False).get("Orientation", 1)
    has_alpha = (mode or image.mode) in ("LA", "RGBA")
    pixels, alpha = split_alpha(samples) if has_alpha else (samples, None)
    return Raster(pixels, alpha=alpha), orientation


def _decode_indexed(image: Image.Image) -> Raster:
    image.load()
    image.apply_transparency()
    entries = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
    table = np.full((256, 4), (0, 0, 0, 255), np.uint8)
    table[: len(entries)] = entries
    indices = np.asarray(image)
    alpha = None
    if table[:, 3].min() < 255:
        alpha = np.asarray(Image.fromarray(indices).point(table[:, 3].tolist()))
    opaque = alpha is None or alpha.min() == 255
    return Raster(indices, alpha=None if opaque else alpha, palette=table[:, :3].copy())


def _cmyk_to_rgb(image: Image.Image) -> Image.Image:
    """Inks look garish without their profile, so it is applied if there is a sound one."""
    if profile := image.info.get("icc_profile"):
        from PIL import ImageCms

        try:
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
        except ImageCms.PyCMSError:
            converted = None
        if converted is not None:
            return converted
    return image.convert("RGB")
