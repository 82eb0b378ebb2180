"""Segments and marks, drawn on the photo. Photos are uint8 RGB, and label 0 is no segment."""

import numpy as np
from PIL import Image

from segment.render.indexed import Colors, color_table, colorize
from segment.render.lines import boundary_lines, dots, line_width

TINT = 0.1
_BACKGROUND_DIMMING = 0.5
_EXCLUDED_DIMMING = 0.8
_OUTLINE = (230, 0, 0)
_THINNEST_OUTLINE = 2
_STRIP_PIXELS = 1 << 18


def overlay(
    photo: np.ndarray,
    labels: np.ndarray,
    colors: Colors,
    background: int | None = None,
    tint: float = TINT,
    outlined: bool = True,
) -> np.ndarray:
    """Each segment tinted and outlined in its colour, and the background dimmed.

    What is in no segment is darker still. It works in strips, so it holds no second picture.
    """
    table = _layer_table(colors, background, tint)
    table[background or 0, 3] = round(255 * _BACKGROUND_DIMMING)
    table[0, 3] = round(255 * _EXCLUDED_DIMMING)
    lines = _lines(labels) if outlined else None
    shown = np.empty(photo.shape, np.uint8)
    rows = _STRIP_PIXELS // labels.shape[1] + 1
    for top in range(0, len(labels), rows):
        strip = slice(top, top + rows)
        layer = _layer(labels[strip], table, background, None if lines is None else lines[strip])
        picture = Image.fromarray(photo[strip])
        picture.paste(layer, mask=layer)
        shown[strip] = np.asarray(picture)
    return shown


def with_outlines(
    picture: Image.Image, labels: np.ndarray, colors: Colors, background: int | None
) -> Image.Image:
    """The overlay's outlines alone, on another picture of the segments."""
    layer = _layer(labels, _layer_table(colors, background, 0), background, _lines(labels))
    outlined = Image.alpha_composite(picture.convert("RGBA"), layer)
    return outlined if picture.mode == "RGBA" else outlined.convert("RGB")


def outlines(photo: np.ndarray, labels: np.ndarray, width: float) -> Image.Image:
    """Red boundaries on the grey photo, as in the paper."""
    picture = _grey(photo)
    picture.paste(_OUTLINE, mask=Image.fromarray(boundary_lines(labels, width)))
    return picture


def constraints(
    photo: np.ndarray, marks: np.ndarray, colors: Colors, radius: float = 0
) -> Image.Image:
    """The marks on the grey photo. With a `radius`, each marked pixel is a rimmed dot."""
    picture = _grey(photo)
    if not radius:
        picture.paste(colorize(marks, colors), mask=Image.fromarray(marks != 0))
        return picture
    picture.paste("white", mask=dots(marks != 0, radius * 1.35))
    for label, color in colors.items():
        picture.paste(color, mask=dots(marks == label, radius))
    return picture


def _grey(photo: np.ndarray) -> Image.Image:
    return Image.fromarray(photo).convert("L").convert("RGB")


def _layer_table(colors: Colors, background: int | None, tint: float) -> np.ndarray:
    """The RGBA that each label lays over the photo."""
    table = np.insert(color_table(colors), 3, round(255 * tint), axis=1)
    table[[0, background or 0]] = 0
    return table


def _lines(labels: np.ndarray) -> np.ndarray:
    """A segment takes its own side of each line, so that two neighbours both show their colour."""
    return boundary_lines(labels, 2 * max(line_width(labels.shape), _THINNEST_OUTLINE))


def _layer(
    labels: np.ndarray, table: np.ndarray, background: int | None, lines: np.ndarray | None
) -> Image.Image:
    """An outline is where a segment's tint becomes opaque."""
    layer = table.view(np.uint32).take(labels).view(np.uint8).reshape(-1, 4)
    if lines is not None:
        places = np.flatnonzero(lines != 0)
        places = places[~np.isin(labels.flat[places], (0, background or 0))]
        layer[places, 3] = np.maximum(layer[places, 3], lines.flat[places])
    return Image.fromarray(layer.reshape(*labels.shape, 4))
