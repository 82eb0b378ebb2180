"""Pictures and arrays as the bytes of a file. The same content always gives the same bytes."""

import io
import json
import zlib
from typing import Any

import imagecodecs
import imageio.v3 as iio
import numpy as np
from PIL import Image, PngImagePlugin

_PNG_HEADER_BYTES = 33
_STRIP_PIXELS = 1 << 18


def png(picture: Image.Image) -> bytes:
    if picture.mode in ("RGB", "RGBA"):
        return photo_png(_pixels(picture), picture.info.get("icc_profile"))
    # Pillow, since imageio changes the indices of an indexed picture. Run-length matching alone
    # packs these as tightly as the default, and far faster.
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def photo_png(pixels: np.ndarray, profile: bytes | None) -> bytes:
    """By imagecodecs, which keeps 16-bit colour and takes a quarter of imageio's time."""
    codec = imagecodecs.PNG
    has_alpha = pixels.ndim == 2 or pixels.shape[-1] != 3  # Such pictures have large even areas.
    strategy = codec.STRATEGY.RLE if has_alpha else codec.STRATEGY.HUFFMAN_ONLY
    content = imagecodecs.png_encode(pixels, level=1, filter=codec.FILTER.UP, strategy=strategy)
    if not profile:
        return bytes(content)
    chunk, view = io.BytesIO(), memoryview(content)
    PngImagePlugin.putchunk(chunk, b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile))
    return b"".join((view[:_PNG_HEADER_BYTES], chunk.getvalue(), view[_PNG_HEADER_BYTES:]))


def jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    profile = picture.info.get("icc_profile")
    file = io.BytesIO()
    iio.imwrite(file, _pixels(picture), extension=".jpg", quality=quality, icc_profile=profile)
    return file.getvalue()


def npz(**arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def tiff(array: np.ndarray, spacing: tuple[float, ...] | None, unit: str | None) -> bytes:
    """An ImageJ stack where ImageJ has the type, else a plain one, with the spacing."""
    import tifffile

    metadata: dict[str, object] = {"axes": "ZYX"[-array.ndim :]}
    if spacing and array.ndim == 3:
        metadata["spacing"] = spacing[0]
    if spacing:
        # A TIFF description is ASCII; ImageJ reads the µ of µm from JSON's escape for it.
        metadata["unit"] = json.dumps(unit or "pixel").strip('"').replace("u00b5", "u00B5")
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        array,
        imagej=array.dtype.name in ("uint8", "uint16", "int16"),
        photometric="minisblack",
        resolution=(1 / spacing[-1], 1 / spacing[-2]) if spacing else None,
        resolutionunit="none",
        metadata=metadata,
        compression="zlib",
        compressionargs={"level": 1},
    )
    return file.getvalue()


def _pixels(picture: Image.Image) -> np.ndarray:
    """Strip by strip, since `np.asarray` holds two copies of the whole."""
    width, height = picture.size
    first = np.asarray(picture.crop((0, 0, width, 1)))
    pixels = np.empty((height, *first.shape[1:]), first.dtype)
    rows = _STRIP_PIXELS // width + 1
    for top in range(0, height, rows):
        pixels[top : top + rows] = picture.crop((0, top, width, min(top + rows, height)))
    return pixels
