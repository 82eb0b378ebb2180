"""One small mark corrects a whole part, though its colour speaks for the other side."""

import numpy as np
import pytest
from scipy import ndimage

from segment import segment_image
from tests.scenes import ball, overlap

SHAPE = 480, 640


def shot(mask, color, ground):
    image = ndimage.gaussian_filter(np.where(mask[..., None], color, ground) * 1.0, (0.8, 0.8, 0))
    return np.random.default_rng(0).normal(image, 2).clip(0, 255).astype(np.uint8)


def scan(mask, spacing):
    blurred = ndimage.gaussian_filter(mask * 1000.0, 0.7 / np.array(spacing))
    return np.random.default_rng(0).normal(blurred, 50)


@pytest.mark.parametrize("radius", [60, 100])
@pytest.mark.parametrize(("color", "ground"), [((30, 30, 30), 255), ((220, 200, 60), 30)])
def test_a_dot_takes_off_a_twin_at_the_neck(radius, color, ground):
    other = 240, 220 + round(1.92 * radius)
    wanted, twin = ball(SHAPE, (240, 220), radius), ball(SHAPE, other, radius)
    marks = 2 * ball(SHAPE, other, 4).astype(np.uint8)
    marks[238:243, 230 - radius : 210 + radius], marks[30:35, 60:580] = 1, 2
    labels = segment_image(shot(wanted | twin, color, ground), marks, background=2).labels
    assert overlap(labels == 1, wanted) > 0.95


def test_a_dot_where_there_is_no_neck_takes_no_more_than_it_must():
    slab = np.zeros(SHAPE, bool)
    slab[100:380, 150:490] = True
    marks = 2 * ball(SHAPE, (330, 440), 4).astype(np.uint8)
    marks[150:155, 170:470], marks[120:360, 200:205], marks[30:35, 60:580] = 1, 1, 2
    labels = segment_image(shot(slab, (40, 80, 180), 255), marks, background=2).labels
    assert (labels[slab] == 1).mean() > 0.8


@pytest.mark.parametrize("color", [(40, 80, 180), (170, 110, 60)])
def test_a_dot_fills_a_white_label_on_a_white_ground(color):
    product, label = np.zeros(SHAPE, bool), ball(SHAPE, (340, 330), 30)
    product[170:420, 240:400] = True
    marks = ball(SHAPE, (340, 330), 4).astype(np.uint8)
    marks[190:400, 258:265], marks[30:35, 60:580] = 1, 2
    labels = segment_image(shot(product & ~label, color, 255), marks, background=2).labels
    assert (labels[label] == 1).mean() > 0.98


def test_a_short_stroke_takes_off_a_twin_in_a_volume():
    wanted, twin = (ball((96, 128, 128), (48, 64, x), 24) for x in (40, 86))
    marks = np.zeros(wanted.shape, np.uint8)
    marks[48, 10:13, 10:118], marks[48, 63:66, 28:52], marks[48, 59:69, 85:88] = 2, 1, 2
    labels = segment_image(scan(wanted | twin, (1, 1, 1)), marks, background=2).labels
    assert overlap(labels == 1, wanted) > 0.95


@pytest.mark.parametrize("length", [2, 40])
def test_a_mark_in_the_cavity_empties_a_boxed_shell(length):
    outer, inner = (ball((96, 128, 128), (48, 64, 64), radius)[::4] for radius in (38, 30))
    marks, spacing = np.zeros(outer.shape, np.uint8), (4, 1, 1)
    marks[12, 63:66, 64 - length // 2 : 64 + length // 2] = 2
    volume, box = scan(outer & ~inner, spacing), (23, 23, 2, 105, 105, 22)
    labels = segment_image(volume, marks, background=2, boxes=[box], spacing=spacing).labels
    assert overlap(labels == 1, outer & ~inner) > 0.95
