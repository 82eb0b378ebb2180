"""Pictures and arrays as the bytes of a file. The same content always gives the same bytes."""

import io
import json
import zlib
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

_PNG_HEADER_SIZE = 33
"""The signature and the IHDR chunk, which come before all else."""


def png(picture: Image.Image) -> bytes:
    """Run-length matching alone packs a photo as tightly as the default, and far faster."""
    if picture.mode not in ("RGB", "RGBA"):
        file = io.BytesIO()
        picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
        return file.getvalue()
    # Pillow tries every filter on every row, which more than doubles the time to save 2%.
    content = imagecodecs.png_encode(
        np.asarray(picture), level=1, strategy=zlib.Z_RLE, filter=imagecodecs.PNG.FILTER.UP
    )
    profile = picture.info.get("icc_profile")
    return _with_profile(bytes(content), profile) if profile else bytes(content)


def _with_profile(content: bytes, profile: bytes) -> bytes:
    file = io.BytesIO()
    file.write(content[:_PNG_HEADER_SIZE])
    PngImagePlugin.putchunk(file, b"iCCP", b"ICC Profile\0\0", zlib.compress(profile))
    file.write(memoryview(content)[_PNG_HEADER_SIZE:])
    return file.getvalue()


def jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85, icc_profile=picture.info.get("icc_profile"))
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
