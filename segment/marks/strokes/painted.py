"""The pixels of a marks file that differ from what they were painted on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

Backdrop = Literal["transparent", "plain", "photo"]

_BLOCK_BYTES = 1 << 18


@dataclass(frozen=True)
class PaintedPixels:
    """Painted pixels, as lists, since strokes cover little of a picture.

    Attributes:
        shape: The picture's height and width.
        where: Each pixel's flat index, ascending.
        color: Its colour, of shape (3, n).
        under: The colour beneath it, of shape (3, n); on transparency, its own colour.
        strength: How far it is from what is beneath, or its alpha, from 0 to 255.
        noise: How far compression or resampling has moved colours; 0 in a clean file.
    """

    shape: tuple[int, int]
    backdrop: Backdrop
    where: np.ndarray
    color: np.ndarray
    under: np.ndarray
    strength: np.ndarray
    noise: float

    def __len__(self) -> int:
        return len(self.where)

    def __getitem__(self, chosen: np.ndarray) -> "PaintedPixels":
        if chosen.dtype == bool:
            chosen = np.flatnonzero(chosen)
        return replace(
            self,
            where=self.where[chosen],
            color=self.color.take(chosen, axis=1),
            under=self.under.take(chosen, axis=1),
            strength=self.strength[chosen],
        )

    def sample(self, size: int) -> "PaintedPixels":
        """At most this many of the pixels, the same ones each time."""
        if len(self) <= size:
            return self
        return self[np.sort(np.random.default_rng(0).integers(len(self), size=size))]

    def image(self, values: np.ndarray) -> np.ndarray:
        """A flat picture with these values at the pixels, and 0 elsewhere."""
        image = np.zeros(self.shape[0] * self.shape[1], values.dtype)
        image[self.where] = values
        return image

    def around(self, image: np.ndarray, reach: int = 1) -> Iterator[np.ndarray]:
        """A flat picture's values at this distance from each pixel, in eight directions."""
        height, width = self.shape
        row = self.where // width
        column = self.where - row * width
        at_border = np.flatnonzero(
            (row < reach) | (row >= height - reach) | (column < reach) | (column >= width - reach)
        )
        row, column = row[at_border], column[at_border]
        for down, across in product((-reach, 0, reach), repeat=2):
            if down or across:
                places = self.where + (down * width + across)
                places[at_border] = np.ravel_multi_index(
                    (row + down, column + across), self.shape, mode="clip"
                )
                yield image.take(places, axis=0)

    def count_around(self, image: np.ndarray, reach: int = 1) -> np.ndarray:
        """How many of the eight values at this distance equal the pixel's own."""
        own = image[self.where]
        count = np.zeros(len(self), np.uint8)
        for neighbour in self.around(image, reach):
            count += neighbour == own
        return count


def painted_on_transparency(
    rgb: np.ndarray, alpha: np.ndarray, faintest: int, noise: float
) -> PaintedPixels:
    """The pixels that are more opaque than `faintest`."""
    where = np.flatnonzero(alpha > faintest)
    color = gather(rgb, where)
    shape = (rgb.shape[0], rgb.shape[1])
    return PaintedPixels(shape, "transparent", where, color, color, alpha.ravel()[where], noise)


def painted_on(backdrop: np.ndarray, rgb: np.ndarray, faintest: int, noise: float) -> PaintedPixels:
    """The pixels that differ by more than `faintest` from a backdrop: one colour, or a photo."""
    shape = (rgb.shape[0], rgb.shape[1])
    plain = backdrop.ndim == 1
    beneath = np.broadcast_to(np.tile(backdrop, (shape[1], 1)), rgb.shape) if plain else backdrop
    where = _differing(rgb, beneath, faintest)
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


def _differing(rgb: np.ndarray, backdrop: np.ndarray, faintest: int) -> np.ndarray:
    """Flat indices, found a few rows at a time so that the work stays in the cache."""
    height, width, _ = rgb.shape
    step = _BLOCK_BYTES // (3 * width) + 1
    found = []
    for top in range(0, height, step):
        rows = slice(top, top + step)
        pixels = np.flatnonzero(_difference(rgb[rows], backdrop[rows]) > faintest) // 3
        found.append(pixels[np.diff(pixels, prepend=-1) > 0] + top * width)
    return np.concatenate(found)
