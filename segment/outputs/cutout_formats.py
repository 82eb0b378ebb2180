"""The formats that a cut-out can be written in. None is given any of the camera's data."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from segment.errors import InputError
from segment.io.encoding import photo_png


@dataclass(frozen=True)
class Format:
    """`encode` takes the pixels, with any alpha last, and the colour profile."""

    encode: Callable[[np.ndarray, bytes | None], bytes]
    has_alpha: bool = True
    has_16_bits: bool = True
    has_grey: bool = True


def _tiff(pixels: np.ndarray, profile: bytes | None) -> bytes:
    import tifffile

    file = io.BytesIO()
    channels = pixels.shape[-1]
    tifffile.imwrite(
        file,
        pixels[..., 0] if channels == 1 else pixels,
        photometric="rgb" if channels > 2 else "minisblack",
        extrasamples=None if channels % 2 else ["unassalpha"],
        iccprofile=profile,
        metadata=None,
        compression="zlib",
        compressionargs={"level": 1},
        predictor=True,
    )
    return file.getvalue()


def _by_pillow(
    name: str, longest_side: int, pixels: np.ndarray, profile: bytes | None, **options: Any
) -> bytes:
    if max(pixels.shape[:2]) > longest_side:
        raise InputError(f"{name} holds at most {longest_side:,} pixels a side: use PNG or TIFF.")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, name, icc_profile=profile, **options)
    return file.getvalue()


_JPEG = Format(
    partial(_by_pillow, "JPEG", 65_500, quality=95, subsampling="4:4:4"),
    has_alpha=False,
    has_16_bits=False,
    has_grey=False,
)
_WEBP = Format(
    partial(_by_pillow, "WebP", 16_383, lossless=True, exact=True, quality=10, method=1),
    has_16_bits=False,
    has_grey=False,
)
FORMATS = {
    ".png": Format(photo_png),
    ".webp": _WEBP,
    ".tif": Format(_tiff),
    ".tiff": Format(_tiff),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}
