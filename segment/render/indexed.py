"""Indexed pictures: one byte a pixel, which is quick to make and to encode."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

Color = tuple[int, int, int]
Colors = Mapping[int, Color]


def indexed(indices: np.ndarray, palette: np.ndarray) -> Image.Image:
    """A picture that keeps `indices` (0..255) and shows them in the colours of `palette`."""
    picture = Image.fromarray(indices.astype(np.uint8, copy=False))
    # With a shorter palette Pillow would pack the pixels into fewer bits.
    picture.putpalette(palette.astype(np.uint8).tobytes().ljust(768, b"\0"))
    return picture


def color_table(colors: Colors) -> np.ndarray:
    """Each label's colour in that label's row, and black in the other rows."""
    table = np.zeros((max(colors) + 1, 3), np.uint8)
    table[list(colors)] = list(colors.values())
    return table


def colorize(labels: np.ndarray, colors: Colors) -> Image.Image:
    """An RGB picture of `labels`."""
    table = color_table(colors)
    if len(table) <= 256:
        return indexed(labels, table).convert("RGB")
    return Image.fromarray(table.take(labels, axis=0))
