"""Where the marks do not say which label is the background, a plain ground does."""

import numpy as np
import pytest
from PIL import Image

from segment import segment_image
from segment.io.photos import Photo
from segment.marks.ground import labels_on_ground
from segment.marks.reading import read_marks
from tests.scenes import ball, overlap, photo_of, two_labels

SHAPE = 240, 320
CENTRES = [(60 + 60 * (at // 5), 40 + 60 * (at % 5)) for at in range(15)]


def scene(labels, ground=None):
    """Discs with a dot of each label, and perhaps a short stroke on the ground between them."""
    discs, values = np.zeros(SHAPE, bool), np.zeros(SHAPE, np.uint8)
    for label, centre in zip(labels, CENTRES, strict=False):
        discs |= ball(SHAPE, centre, 14)
        values[ball(SHAPE, centre, 3)] = label
    values[88:91, 60:80] = ground or 0
    return photo_of(two_labels(discs)), values, discs


@pytest.fixture
def read(tmp_path):
    def read(photo, values):
        Image.fromarray(values).save(tmp_path / "marks.png")
        return read_marks(tmp_path / "marks.png", Photo(photo, SHAPE))

    return read


@pytest.mark.parametrize(("count", "ground"), [(2, 1), (4, 5), (4, 2), (8, 3), (15, 1)])
def test_the_label_on_the_ground_is_the_background(read, count, ground):
    photo, values, _ = scene([at for at in range(1, count + 2) if at != ground], ground)
    marks = read(photo, values)
    assert marks.values[marks.prompts.background] == ground


@pytest.mark.parametrize("labels", [(1, 3), (1, 2, 3), range(1, 16)])
def test_with_every_mark_on_an_object_the_rest_is_the_background(read, labels):
    photo, values, discs = scene(labels)
    prompts = read(photo, values).prompts
    assert len(prompts.objects) == len(labels)
    assert overlap(segment_image(photo, prompts).labels != prompts.background, discs) > 0.95


@pytest.mark.parametrize(("ground", "background"), [(3, 3), (None, 2)])
def test_red_on_an_object_stays_the_background_unless_another_colour_is_on_the_ground(
    read, ground, background
):
    photo, values, _ = scene((1, 2, 4), ground)
    paints = [
        (0, 0, 0, 0),
        (0, 255, 0, 255),
        (255, 0, 0, 255),
        (0, 0, 255, 255),
        (255, 255, 0, 255),
    ]
    assert read(photo, np.array(paints, np.uint8)[values]).prompts.background == background


def test_of_two_labels_the_second_stays_the_background(read):
    photo, values, _ = scene([2], ground=1)
    assert read(photo, values).prompts.background == 2


def test_a_cavity_with_the_colour_of_the_air_is_no_ground(read):
    body = ball(SHAPE, (120, 160), 90) & ~ball(SHAPE, (120, 130), 20)
    values = np.zeros(SHAPE, np.uint8)
    values[118:122, 190:195], values[170:173, 120:190], values[118:122, 125:135] = 1, 2, 3
    assert read(photo_of(two_labels(body)), values).prompts.background == 2


@pytest.mark.parametrize("seed", range(12))
def test_one_noisy_pixel_marks_the_ground(seed):
    _, values, discs = scene((1, 3, 4))
    values[200, 160] = 2
    noise = np.random.default_rng(seed).normal(0, 0.05, SHAPE)
    assert labels_on_ground(Photo(discs + noise, SHAPE), values) == [2]


def test_a_faint_disc_is_no_ground():
    _, values, discs = scene((1, 2, 3, 4))
    image = np.where(ball(SHAPE, CENTRES[1], 14), 0.13, discs)
    noise = np.random.default_rng(0).normal(0, 0.05, SHAPE)
    assert labels_on_ground(Photo(image + noise, SHAPE), values) == []


def test_the_far_end_of_a_shaded_ground_is_still_the_ground():
    _, values, discs = scene((1, 3, 4))
    values[200:220, -3:] = 2
    assert labels_on_ground(Photo(discs + np.linspace(0, 0.2, SHAPE[1]), SHAPE), values) == [2]
