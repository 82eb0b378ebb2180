"""Segments and marks, drawn on the photo. Photos are uint8 RGB, and label 0 is no segment."""

import numpy as np
from PIL import Image

from segment.render.indexed import Colors, colorize
from segment.render.lines import boundary_lines, dots, line_width

_TINT = 0.25
_OUTLINE = (230, 0, 0)


def overlay(photo: np.ndarray, labels: np.ndarray, colors: Colors) -> Image.Image:
    """Tinted segments with white boundaries. What is in no segment is darkened."""
    picture = Image.blend(Image.fromarray(photo), colorize(labels, colors), _TINT)
    picture.paste("white", mask=boundary_lines(labels, line_width(labels.shape)))
    return picture


def outlines(photo: np.ndarray, labels: np.ndarray, width: float) -> Image.Image:
    """Red boundaries on the grey photo, as in the paper."""
    picture = _grey(photo)
    picture.paste(_OUTLINE, mask=boundary_lines(labels, width))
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
