"""The pixels of a marks file that differ from what they were painted on."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

NOT_THIS_PHOTO = (
    "it is another picture, neither strokes on a plain ground nor a painted copy of this photo: "
    "check that the two files belong together."
)
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]

_BLOCK_BYTES = 1 << 18


@dataclass(frozen=True)
class PaintedPixels:
    """Painted pixels, as lists, since strokes cover little of a picture.

    Attributes:
        where: Each pixel's flat index in a picture of this `shape`.
        color: Its colour, of shape (3, n).
        under: The colour beneath it, of shape (3, n); on transparency, its own colour.
        strength: How far it is from what is beneath, or its alpha, from 0 to 255.
        noise: How far compression or resampling has moved colours; 0 in a clean file.
    """

    shape: tuple[int, ...]
    backdrop: Literal["transparent", "plain", "photo"]
    where: np.ndarray
    color: np.ndarray
    under: np.ndarray
    strength: np.ndarray
    noise: float

    def __len__(self) -> int:
        return len(self.where)

    def __getitem__(self, chosen: np.ndarray) -> "PaintedPixels":
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        lists = ("where", "color", "under", "strength")
        return replace(self, **{name: getattr(self, name).take(chosen, axis=-1) for name in lists})

    def sample(self, size: int, among: np.ndarray | None = None) -> "PaintedPixels":
        """At most this many of the pixels, the same ones each time."""
        pool = np.arange(len(self)) if among is None else np.flatnonzero(among)
        return self[np.random.default_rng(0).choice(pool, min(size, len(pool)), replace=False)]

    def image(self, values: np.ndarray) -> np.ndarray:
        """A flat picture with these values at the pixels, and 0 elsewhere."""
        image = np.zeros(self.shape[0] * self.shape[1], values.dtype)
        image[self.where] = values
        return image

    def around(self, image: np.ndarray, *reaches: int) -> np.ndarray:
        """A flat picture's values in 8 directions at each of these distances. Rows wrap round."""
        steps = [reach * (y * self.shape[1] + x) for reach in reaches for y, x in DIRECTIONS]
        found = np.empty((len(steps), len(self), *image.shape[1:]), image.dtype)
        for step, row in zip(steps, found, strict=True):
            image.take(self.where + step, axis=0, out=row, mode="clip")
        return found


def painted_on_layer(rgb: np.ndarray, alpha: np.ndarray, noise: float) -> PaintedPixels:
    where = np.flatnonzero(alpha > 0)
    color = gather(rgb, where)
    return PaintedPixels(alpha.shape, "transparent", where, color, color, alpha.take(where), noise)


def painted_on(backdrop: np.ndarray, rgb: np.ndarray, faintest: int, noise: float) -> PaintedPixels:
    """The pixels that differ by more than `faintest` from a backdrop: one colour, or a photo."""
    shape, plain = rgb.shape[:2], backdrop.ndim == 1
    beneath = np.broadcast_to(np.tile(backdrop, (shape[1], 1)), rgb.shape) if plain else backdrop
    # A few rows at a time, so that the work stays in the cache.
    step, found = _BLOCK_BYTES // rgb[0].size + 1, []
    for top in range(0, shape[0], step):
        changed = _difference(rgb[top : top + step], beneath[top : top + step]) > faintest
        pixels = np.flatnonzero(changed) // 3
        found.append(pixels[np.diff(pixels, prepend=-1) > 0] + top * shape[1])
    where = np.concatenate(found)
    color = gather(rgb, where)
    under = backdrop[:, None].repeat(len(where), axis=1) if plain else gather(backdrop, where)
    strength = distance(color, under)
    return PaintedPixels(shape, "plain" if plain else "photo", where, color, under, strength, noise)


def gather(rgb: np.ndarray, where: np.ndarray) -> np.ndarray:
    """The colours at flat indices, of shape (3, n)."""
    return np.stack([channel[where] for channel in rgb.reshape(-1, 3).T])


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The largest difference in any channel between colours of shape (3, n)."""
    return _difference(first, second).max(axis=0)


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.maximum(first, second) - np.minimum(first, second)


def pack(color: np.ndarray) -> np.ndarray:
    """Colours of shape (3, n) as one number each, never 0."""
    red, green, blue = color.astype(np.uint32)
    return 1 << 24 | red << 16 | green << 8 | blue
