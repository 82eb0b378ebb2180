"""Pictures and arrays as the bytes of a file. The same content always gives the same bytes."""

import io
import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_COLOR_TYPES = {"RGB": 2, "RGBA": 6}
_UP_FILTER = 2


def png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    if picture.mode in _PNG_COLOR_TYPES:
        file.write(_PNG_SIGNATURE)
        for name, content in _photo_chunks(picture):
            PngImagePlugin.putchunk(file, name, content)
    else:  # Run-length matching alone packs these as tightly as the default, and far faster.
        picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def _photo_chunks(picture: Image.Image) -> Iterator[tuple[bytes, bytes]]:
    """One filter and libdeflate take well under half of Pillow's best time."""
    yield b"IHDR", struct.pack(">2I5B", *picture.size, 8, _PNG_COLOR_TYPES[picture.mode], 0, 0, 0)
    if profile := picture.info.get("icc_profile"):
        yield b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile)
    rows = np.asarray(picture).reshape(picture.height, -1)
    content = bytearray(rows.size + len(rows))  # Each row starts with its filter's number.
    filtered = np.frombuffer(content, np.uint8).reshape(len(rows), -1)
    filtered[:, 0], filtered[0, 1:] = _UP_FILTER, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    yield b"IDAT", bytes(imagecodecs.deflate_encode(content, level=1))
    yield b"IEND", b""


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
