"""Pictures with known answers, as arrays, and measures of a result."""

import tracemalloc
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SAMPLES = Path(__file__).parents[1] / "sample_images"
SAMPLE_NAMES = ["astronaut", "camera", "cell", "chelsea", "coffee", "rocket"]
# By label; row 0 is unused.
COLORS = np.array([(0, 0, 0), (200, 140, 60), (60, 100, 150), (90, 170, 90), (170, 70, 160)])


def sample(name, step=1):
    """Every `step`-th pixel of a sample photo and of its strokes: green 1, red 2 and blue 3."""
    with Image.open(SAMPLES / f"{name}.marks.png") as picture:
        layer = np.asarray(picture)
    with Image.open(next(SAMPLES.glob(f"{name}.???"))) as picture:
        photo = np.asarray(picture)
    marks = np.array([2, 1, 3], np.uint8)[layer[..., :3].argmax(axis=-1)] * (layer[..., 3] > 127)
    return photo[::step, ::step], marks[::step, ::step]


def ball(shape, centre, radius, spacing=None):
    """A disc or a ball. The centre is in pixels, and the radius in units of `spacing`."""
    axes = zip(np.ogrid[tuple(map(slice, shape))], centre, spacing or [1] * len(shape), strict=True)
    return sum(((axis - middle) * step) ** 2 for axis, middle, step in axes) < radius**2


def curve(shape, width, middle=0.5, height=0.35):
    columns = np.linspace(0.08, 0.92, 400)
    rows = middle + height * np.sin(columns * 30)
    canvas = Image.new("1", shape[::-1])
    points = np.column_stack([columns * shape[1], rows * shape[0]]).ravel().tolist()
    ImageDraw.Draw(canvas).line(points, 1, width, "curve")
    return np.array(canvas)


def two_labels(is_object):
    return 2 - is_object.astype(np.uint8)


def photo_of(truth, noise=8, colors=COLORS):
    """Each label in its colour, with uniform noise of up to `noise` either way."""
    photo = colors.astype(np.uint8).take(truth, axis=0) - np.uint8(noise)
    return photo + np.random.default_rng(0).integers(0, 2 * noise + 1, photo.shape, np.uint8)


def disc_scene(shape=(240, 320)):
    """A photo of a disc, a stroke on it and two beside it, and the true labels."""
    height, width = shape
    truth = two_labels(ball(shape, (height // 2, width // 2), height // 4))
    marks = np.zeros(shape, np.uint8)
    marks[height // 2, width // 2 - height // 8 : width // 2 + height // 8] = 1
    marks[[height // 10, -height // 10], width // 8 : -width // 8] = 2
    return photo_of(truth), marks, truth


def overlap(found, wanted):
    """The intersection over union of two masks."""
    return np.count_nonzero(found & wanted) / np.count_nonzero(found | wanted)


def worst_overlap(labels, truth):
    return min(overlap(labels == label, truth == label) for label in np.unique(truth))


def peak_bytes(function, *arguments, **options):
    """The function's result, and the most memory that Python and numpy held for it."""
    tracemalloc.start()
    try:
        return function(*arguments, **options), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
