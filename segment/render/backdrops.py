"""What a cut-out can be laid on."""

import io
import math
from contextlib import suppress

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from segment.graph.grid import downsample, interpolate
from segment.matting.foreground import fill

_BLUR_CELLS = 256  # Along the longer side.
_BLUR_SIGMA = 3.5  # In those cells.


def flatten(picture: np.ndarray, backdrop: np.ndarray) -> np.ndarray:
    """A picture with alpha, laid over a backdrop of its own type or of bytes."""
    full = np.iinfo(picture.dtype).max
    flat = np.multiply(backdrop, full // np.iinfo(backdrop.dtype).max, dtype=picture.dtype)
    front, opacity = picture[..., :-1], picture[..., -1]
    np.copyto(flat, front, where=(opacity == full)[..., None])
    partial = np.nonzero((opacity > 0) & (opacity < full))
    alpha = opacity[partial][:, None] / np.float32(full)
    flat[partial] = np.rint(alpha * front[partial] + (1 - alpha) * flat[partial])
    return np.ascontiguousarray(flat)


def plain(color: tuple[int, ...], shape: tuple[int, ...], profile: bytes | None) -> np.ndarray:
    """One sRGB colour, as it is written under this profile."""
    dot = _converted(Image.new("RGB", (1, 1), color), None, profile)
    return np.broadcast_to(dot, (*shape, 3))


def covering(
    picture: np.ndarray, own_profile: bytes | None, shape: tuple[int, ...], profile: bytes | None
) -> np.ndarray:
    """An RGB picture, scaled to cover this shape and cropped about its middle."""
    fitted = ImageOps.fit(Image.fromarray(picture), (shape[1], shape[0]))
    return _converted(fitted, own_profile, profile)


def blurred(image: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """The photo out of focus. The object is left out first, or it would have a halo."""
    step = math.ceil(max(opacity.shape) / _BLUR_CELLS)
    clear = downsample(opacity, (step, step)) == 0
    means = np.moveaxis(downsample(image, (step, step)), -1, 0)
    sigma = _BLUR_SIGMA * max(clear.shape) / _BLUR_CELLS
    cells = ndimage.gaussian_filter(
        fill(means * clear, clear.astype(np.float32)), (0, sigma, sigma)
    )
    box = tuple(slice(0, length) for length in opacity.shape)
    planes = [interpolate(plane + 0.5, (step, step), box).astype(image.dtype) for plane in cells]
    return np.stack(planes, axis=-1)


def _converted(picture: Image.Image, source: bytes | None, target: bytes | None) -> np.ndarray:
    """From one colour profile to another. None stands for sRGB."""
    if source != target:
        from PIL import ImageCms

        old, new = (
            io.BytesIO(p) if p else ImageCms.createProfile("sRGB") for p in (source, target)
        )
        with suppress(ImageCms.PyCMSError):  # Viewers too ignore a profile that they cannot use.
            ImageCms.profileToProfile(picture, old, new, inPlace=True)
    return np.asarray(picture)
