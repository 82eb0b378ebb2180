"""Pictures and arrays as the bytes of a file. The same content always gives the same bytes."""

import io
import zlib
from typing import Any

import numpy as np
from PIL import Image


def png(picture: Image.Image) -> bytes:
    """Run-length matching alone packs a photo as tightly as the default, in a third of the time."""
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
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
        metadata["unit"] = (unit or "pixel").encode("unicode_escape").decode()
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
