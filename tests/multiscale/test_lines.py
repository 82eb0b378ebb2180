"""Faint lines on an uneven ground, which strokes trace loosely."""

import numpy as np
import pytest
from scipy import ndimage

from segment import segment_image
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.ridges import alignment
from segment.validation import as_level
from tests.scenes import ball, curve, overlap, two_labels


def faint(mask, sign=-1):
    """The light changes across the picture by four times the mask's contrast."""
    light = np.linspace(80, 180, mask.shape[1])
    noise = np.random.default_rng(0).normal(0, 3, mask.shape)
    return light + sign * 25 * ndimage.gaussian_filter(mask * 1.0, 0.7) + noise


def traced_on_the_left(shape, **course):
    """A stroke one pixel off the curve's middle, and one on the ground."""
    marks = np.roll(curve(shape, 1, **course), 1, axis=0).astype(np.uint8)
    marks[:, shape[1] // 2 :] = 0
    marks[5, 20:-20] = 2
    return marks


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(("shape", "width"), [((360, 480), 4), ((1500, 2000), 6)])
def test_a_line_is_followed_past_its_stroke_and_another_is_left_out(shape, width, sign):
    wanted, other = (curve(shape, width, middle, 0.1) for middle in (0.3, 0.7))
    marks = traced_on_the_left(shape, middle=0.3, height=0.1)
    labels = segment_image(faint(wanted | other, sign), marks, background=2).labels
    assert overlap(labels == 1, wanted) > 0.7
    assert not (labels[other] == 1).any()


def test_the_line_may_have_either_label_and_stays_in_the_region():
    shape = 360, 480
    wanted, region = curve(shape, 4, 0.3, 0.1), ~ball(shape, (108, 400), 70)
    marks = np.array([0, 2, 1], np.uint8)[traced_on_the_left(shape, middle=0.3, height=0.1)]
    labels = segment_image(faint(wanted), marks, background=1, roi=region).labels
    assert overlap(labels == 2, wanted & region) > 0.7
    assert not labels[~region].any()


def test_lines_keep_their_own_labels_and_a_dot_of_the_background_cuts_one_short():
    shape = 360, 480
    first, second = (curve(shape, 4, middle, 0.1) for middle in (0.3, 0.7))
    marks = traced_on_the_left(shape, middle=0.3, height=0.1)
    marks[traced_on_the_left(shape, middle=0.7, height=0.1) == 1] = 3
    marks[ball(shape, (second[:, 350].argmax() + 2, 350), 8)] = 2
    labels = segment_image(faint(first | second), marks, background=2).labels
    assert overlap(labels == 1, first) > 0.7
    assert overlap(labels == 3, second & (np.arange(480) < 350)) > 0.7


def test_a_step_that_the_line_runs_into_is_no_line():
    shape = 360, 480
    wanted, photo = curve(shape, 4, 0.3, 0.1), faint(curve(shape, 4, 0.3, 0.1))
    photo[:, 420:] -= 90
    labels = segment_image(photo, traced_on_the_left(shape, middle=0.3, height=0.1)).labels
    assert overlap(labels == 1, wanted) > 0.65


def test_a_stroke_along_a_stripe_of_a_solid_thing_takes_the_whole_thing():
    shape = 360, 480
    truth, stripe = two_labels(ball(shape, (180, 240), 150)), np.zeros(shape, bool)
    stripe[178:182, 110:370] = True
    marks = stripe * (np.arange(360) == 180)[:, None].astype(np.uint8)
    marks[[8, -8], 20:-20] = 2
    photo = faint(stripe) + 120 * (truth == 1)
    assert overlap(segment_image(photo, marks, background=2).labels == 1, truth == 1) > 0.95


def test_a_short_stroke_that_follows_a_line_closely_takes_the_line():
    shape = 360, 480
    wanted, marks = curve(shape, 4, 0.3, 0.1), traced_on_the_left(shape, middle=0.3, height=0.1)
    marks[10:, :140] = 0
    assert overlap(segment_image(faint(wanted), marks, background=2).labels == 1, wanted) > 0.7


def test_a_long_stroke_across_a_patch_of_stripes_takes_the_patch():
    shape = 360, 480
    patch, marks = np.zeros(shape, bool), np.zeros(shape, np.uint8)
    patch[172:188, 60:420] = True
    marks[180, 70:410], marks[[8, -8], 20:-20] = 1, 2
    photo = faint(patch & (np.arange(480) % 8 < 3))
    labels = segment_image(photo, marks, background=2).labels
    assert np.mean(labels[174:186, 70:410] == 1) > 0.9


@pytest.mark.parametrize("degrees", [0, 30, 45, 90])
def test_alignment_is_the_cosine_of_twice_the_angle_between_stroke_and_grain(degrees):
    rows, columns = np.indices((200, 200))
    across = rows * np.cos(np.radians(degrees)) + columns * np.sin(np.radians(degrees))
    image = as_level(np.sin(across / 2), 2, None, None)
    found = alignment(CoarseGraph([image], 1), image, (rows == 100) & (abs(columns - 100) < 80))
    assert found == pytest.approx(np.cos(np.radians(2 * degrees)), abs=0.05)
