"""Paint known strokes the way editors do, for the tests of the readers."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage
from skimage import data

from segment.io.photos import Photo

SIZE = (180, 120)
SHAPE = SIZE[::-1]
GREEN, RED, BLUE = (34, 177, 76), (237, 28, 36), (63, 72, 204)
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
LINES = [[(20, 20), (70, 30), (150, 15)], [(15, 100), (90, 90), (160, 105)], [(40, 60), (140, 60)]]
PICTURE = Image.fromarray(data.chelsea()).resize(SIZE)


def as_photo(image=PICTURE):
    return Photo(np.asarray(image), image.size[::-1])


def coverage(points, width=6, blur=0):
    """An anti-aliased line, or a dot if there is one point."""
    mask = Image.new("L", (3 * SIZE[0], 3 * SIZE[1]))
    draw = ImageDraw.Draw(mask)
    scaled = [(3 * x, 3 * y) for x, y in points]
    draw.line(scaled, fill=255, width=3 * width)
    for point in scaled:
        draw.circle(point, 1.5 * width, fill=255)
    mask = mask.reduce(3)
    return np.asarray(mask.filter(ImageFilter.GaussianBlur(blur)) if blur else mask) / 255


def paint(ground, colors, covers=None, opacity=1.0):
    """Strokes on a picture, on a colour, or on transparency if `ground` is None."""
    if isinstance(ground, Image.Image):
        canvas = ground.convert("RGBA")
    else:
        canvas = Image.new("RGBA", SIZE, ground or (0, 0, 0, 0))
    for color, cover in zip(colors, covers or map(coverage, LINES), strict=False):
        stroke = Image.new("RGBA", SIZE, color)
        stroke.putalpha(Image.fromarray((255 * opacity * cover).round().astype(np.uint8)))
        canvas = Image.alpha_composite(canvas, stroke)
    return canvas if ground is None else canvas.convert("RGB")


def label_image(labels, unmarked=0, dtype=np.uint8):
    values = np.full(SHAPE, unmarked, dtype)
    for label, line in zip(labels, LINES, strict=False):
        values[coverage(line) > 0.5] = label
    return values


def indexed(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette([channel for color in palette for channel in color])
    return image


def save(image, path, **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return path


def assert_strokes(marks, labels, covers=None, recall=0.8):
    """The marks have just these labels, each on most of its stroke and nowhere else."""
    assert sorted(marks.values) == sorted(labels)
    assert marks.array.shape == SHAPE
    for label, cover in zip(labels, covers or map(coverage, LINES), strict=False):
        found = marks.array == label
        assert found[cover > 0.9 * cover.max()].mean() >= recall
        assert not (found & ~ndimage.binary_dilation(cover > 0, iterations=2)).any()
