"""Lays strips of panels out under their headings. The only module that imports matplotlib."""

import io
from collections.abc import Sequence

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

HEADINGS = (
    "(a) original",
    "(b) constraints",
    "(c) indicator vector",
    "(d) renormalized\nindicator vector",
    "(e) segmentation",
)
# In inches.
_PANEL, _GAP, _HEADER = 1.6, 0.06, 0.42
_DPI = 300


def figure(rows: Sequence[Sequence[Image.Image]], file_format: str = "png") -> bytes:
    """A PNG or PDF file with a row of five panels for each image."""
    heights = [_PANEL * min(row[0].height / row[0].width, 1.25) for row in rows]
    width = len(HEADINGS) * (_PANEL + _GAP) + _GAP
    height = _HEADER + sum(heights) + _GAP * len(rows)
    lefts = [_GAP + column * (_PANEL + _GAP) for column in range(len(HEADINGS))]
    page = Figure(figsize=(width, height), dpi=_DPI)
    bottom = height - _HEADER
    for left, heading in zip(lefts, HEADINGS, strict=True):
        place = (left + _PANEL / 2) / width, (bottom + _HEADER / 2) / height
        page.text(*place, heading, ha="center", va="center", size=9, family="serif")
    for row, row_height in zip(rows, heights, strict=True):
        bottom -= row_height
        for left, panel in zip(lefts, row, strict=True):
            axes = page.add_axes(
                (left / width, bottom / height, _PANEL / width, row_height / height)
            )
            axes.imshow(panel)
            axes.set_axis_off()
        bottom -= _GAP
    file = io.BytesIO()
    # Publishers want TrueType fonts, and a date would make each run's bytes differ.
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        page.savefig(file, format=file_format, dpi=_DPI, metadata={"CreationDate": None})
    return file.getvalue()
