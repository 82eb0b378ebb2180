"""Decode flat pictures: by imageio, and by Pillow where imageio would lose something."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, BinaryIO

import imageio.v3 as iio
import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from segment.errors import InputError, missing_extra
from segment.io.raster import Raster, check_size, split_alpha
from segment.limits import MAX_PIXELS

_GUARD_LOCK = threading.RLock()
_LOSSY_FORMATS = ("JPEG", "WEBP", "AVIF", "HEIF", "JPEG2000")
_ORIENTATION_TAG = 0x0112


@contextmanager
def _own_size_guard() -> Iterator[None]:
    """Move Pillow's guard, which refuses large phone photos, to our limit.

    It cannot be left to `check_size`, since Pillow allocates a GIF's frame while it opens it.
    """
    with _GUARD_LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        # Cameras write faulty EXIF blocks, and Pillow warns while it reads round the fault.
        warnings.simplefilter("ignore", UserWarning)
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2  # Refuses twice it.
        try:
            yield
        except Image.DecompressionBombError:
            raise InputError(
                f"it is over the limit of {MAX_PIXELS:,} pixels: scale it down or crop."
            ) from None
        finally:
            Image.MAX_IMAGE_PIXELS = usual


@_own_size_guard()
def open_picture(file: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """Read the header of a picture in the format that Pillow calls `kind`, and check its size."""
    if kind == "HEIF":
        _register_heic()
    try:
        image = Image.open(file, formats=(kind,))
    except UnidentifiedImageError:
        file.seek(0)
        Image.OPEN[kind][0](file, "")  # Raises the reason, which `open` keeps to itself.
        raise
    check_size(image.size[::-1])
    return image


@_own_size_guard()
def decode_picture(file: BinaryIO, kind: str) -> Raster:
    """Decode the first frame of a picture at its full depth."""
    lossless_webp = kind == "WEBP" and b"VP8 " not in file.read()  # The chunk of lossy pixels.
    file.seek(0)
    image = open_picture(file, kind)
    profile = image.info.get("icc_profile")
    # imageio drops a palette's indices and transparency, a CMYK profile, and 16-bit colour.
    if image.mode == "P":
        raster, orientation = _decode_indexed(image), _orientation(image)
    elif image.mode == "CMYK":
        raster, orientation = Raster(cmyk_to_rgb(np.asarray(image), profile)), _orientation(image)
    elif (deep := _decode_deep(image, file)) is not None:
        raster, orientation = deep, _orientation(image)
    else:
        raster, orientation = _decode_ordinary(image, file)
    return replace(
        raster,
        orientation=orientation if orientation in range(1, 9) else 1,
        lossy=kind in _LOSSY_FORMATS and not lossless_webp,
        icc_profile=profile,
    )


def cmyk_to_rgb(inks: np.ndarray, profile: bytes | None) -> np.ndarray:
    """Inks look garish without their profile, so it is applied if there is a sound one."""
    from PIL import ImageCms

    width = inks.shape[-2]
    size = width, inks.size // (4 * width)
    image = Image.frombuffer("CMYK", size, np.ascontiguousarray(inks), "raw", "CMYK", 0, 1)
    converted = None
    if profile:
        with suppress(ImageCms.PyCMSError):
            profiles = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, *profiles, outputMode="RGB")
    return np.asarray(converted or image.convert("RGB")).reshape(*inks.shape[:-1], 3)


def _register_heic() -> None:
    try:
        import pillow_heif
    except ImportError:
        raise missing_extra("HEIC", "heic") from None
    pillow_heif.register_heif_opener()


def _decode_deep(image: ImageFile.ImageFile, file: BinaryIO) -> Raster | None:
    """The samples of a file that Pillow would cut to 8 bits or rescale; None for any other."""
    if image.format == "PPM":
        return _decode_deep_ppm(image, file)
    if image.format == "JPEG2000" and image.mode in ("LA", "RGB", "RGBA"):
        return _decode_deep_jpeg2000(file)
    return _decode_with_libpng(file) if _needs_libpng(image) else None


def _decode_deep_ppm(image: ImageFile.ImageFile, file: BinaryIO) -> Raster | None:
    decoder, _, offset, layout = image.tile[0]
    most = layout[-1] if isinstance(layout, tuple) else 65535 if image.mode == "I" else 255
    if most <= 255:
        return None
    shape = (*image.size[::-1], 3) if image.mode == "RGB" else image.size[::-1]
    file.seek(offset)
    if decoder == "ppm_plain":
        samples = np.array(re.sub(rb"#.*", b"", file.read()).split(), np.uint16)
    else:
        samples = np.frombuffer(file.read(2 * math.prod(shape)), ">u2")
    return Raster(samples[: math.prod(shape)].reshape(shape))


def _decode_deep_jpeg2000(file: BinaryIO) -> Raster | None:
    file.seek(0)
    content = file.read()
    # The first component's depth, in the SIZ segment that opens the code stream.
    bits = (content[content.index(b"\xff\x4f\xff\x51") + 42] & 0x7F) + 1
    if bits <= 8:
        return None
    import imagecodecs

    samples = imagecodecs.jpeg2k_decode(content, planar=False)
    if samples.shape[2] == 3:
        return Raster(samples)
    samples[..., -1] <<= 8 * samples.itemsize - bits
    pixels, alpha = split_alpha(samples)
    return Raster(pixels, alpha=alpha)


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
