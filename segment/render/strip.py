"""The paper's five panels for one image, at a size fit to print."""

import numpy as np
from PIL import Image

from segment.render.overlay import constraints, outlines
from segment.render.palette import Colors

_SIDE = 720
_LINE_WIDTH = 5
_DOT_RADIUS = 9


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
    fitted = np.zeros((height, width), marks.dtype) if points else _resample(marks, height, width)
    # Carrying each marked pixel over keeps points single, and thin strokes whole.
    rows, columns = np.nonzero(marks)
    fitted_rows = ((rows + 0.5) * height / marks.shape[0]).astype(int)
    fitted_columns = ((columns + 0.5) * width / marks.shape[1]).astype(int)
    fitted[fitted_rows, fitted_columns] = marks[rows, columns]
    return [
        original,
        constraints(photo, fitted, colors, _DOT_RADIUS if points else 0),
        *heat_maps,
        outlines(photo, _resample(labels, height, width), _LINE_WIDTH),
    ]


def _resample(labels: np.ndarray, height: int, width: int) -> np.ndarray:
    picture = Image.fromarray(labels.astype(np.int32))
    return np.asarray(picture.resize((width, height), Image.Resampling.NEAREST)).astype(
        labels.dtype
    )
