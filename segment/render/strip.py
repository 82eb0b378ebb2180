"""The paper's five panels for one image, at a size fit to print."""

import numpy as np
from PIL import Image

from segment.graph.resizing import nearest_places, resize_marks, resize_nearest
from segment.render.indexed import Colors
from segment.render.lines import dots
from segment.render.overlay import constraints, outlines

_SIDE = 720
_LINE_WIDTH = 6
_DOT_RADIUS = 8
_POINT_COLORS = (0, 0, 255), (0, 255, 0), (255, 255, 0), (0, 255, 255), (255, 0, 255)


def strip(
    photo: np.ndarray,
    marks: np.ndarray,
    points: bool,
    heat_maps: list[Image.Image],
    labels: np.ndarray,
    colors: Colors,
) -> list[Image.Image]:
    """Original, constraints, the heat maps and segmentation.

    Lines and dots are drawn after resizing, so that they look alike in every row of a figure.
    """
    scale = _SIDE / max(labels.shape)
    height, width = (max(1, round(side * scale)) for side in labels.shape)
    original, *heat_maps = (
        picture.convert("RGB").resize((width, height), Image.Resampling.BICUBIC)
        for picture in (Image.fromarray(photo), *heat_maps)
    )
    photo = np.asarray(original)
    shape = height, width
    segmentation = outlines(photo, resize_nearest(labels, shape), _LINE_WIDTH)
    fitted = np.zeros(shape, marks.dtype) if points else resize_marks(marks, shape)
    fitted[nearest_places(marks, shape)] = marks[marks != 0]  # A point stays a single pixel.
    marked = constraints(photo, fitted, colors)
    if points:
        _draw_points([marked, segmentation], fitted, colors)
    return [original, marked, *heat_maps, segmentation]


def _draw_points(pictures: list[Image.Image], marks: np.ndarray, colors: Colors) -> None:
    """In the paper's colours, as long as they suffice."""
    if len(colors) <= len(_POINT_COLORS):
        colors = dict(zip(sorted(colors), _POINT_COLORS, strict=False))
    for label, color in colors.items():
        coverage = dots(marks == label, _DOT_RADIUS)
        for picture in pictures:
            picture.paste(color, mask=coverage)
