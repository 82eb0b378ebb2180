"""What solving coarse to fine must not lose."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw
from scipy import ndimage

from segment import segment_image
from tests.scenes import (
    ball,
    disc_scene,
    overlap,
    peak_bytes,
    photo_of,
    sample,
    two_labels,
    worst_overlap,
)


@pytest.mark.parametrize("shape", [(241, 323), (1201, 1603)])
def test_boundaries_lie_on_the_edges_at_full_size(shape):
    rows, columns = np.indices(shape) - np.array(shape)[:, None, None] / 2
    radius = shape[0] * (0.3 + 0.07 * np.sin(7 * np.arctan2(rows, columns)))
    truth = two_labels(np.hypot(rows, columns) < radius)
    wrong = segment_image(photo_of(truth), disc_scene(shape)[1]).labels != truth
    outline = ndimage.binary_dilation(truth == 1) & (truth == 2)
    assert np.count_nonzero(wrong) < 0.02 * np.count_nonzero(outline)


@pytest.mark.parametrize(
    ("shape", "width"), [((480, 640), 2), ((480, 640), 4), ((480, 640), 6), ((1500, 2000), 4)]
)
@pytest.mark.parametrize("part", [1, 2], ids=["legs", "gaps"])
def test_thin_unmarked_parts_survive(shape, width, part):
    _, marks, truth = disc_scene(shape)
    canvas = Image.new("1", shape[::-1])
    reach = (0.2, 0.55) if part == 1 else (0.14, 0.3)
    for angle in (0, 0.45, -0.3, 2.8, 3.5):
        ends = np.outer(reach, (np.cos(angle), np.sin(angle))) * shape[0] + np.divide(
            canvas.size, 2
        )
        ImageDraw.Draw(canvas).line(ends.ravel().tolist(), 1, width)
    thin = np.asarray(canvas) & (truth != part)
    truth[thin] = part
    labels = segment_image(photo_of(truth), marks).labels
    assert np.mean(labels[thin] == part) > 0.9
    assert worst_overlap(labels, truth) > 0.98


def test_a_thirty_pixel_object_survives_in_twelve_megapixels():
    truth = two_labels(ball((3000, 4000), (1111, 2777), 15))
    marks = np.zeros_like(truth)
    marks[1110:1113, 2772:2782] = 1
    marks[2000:2020, 500:3500] = 2
    result, memory = peak_bytes(segment_image, photo_of(truth), marks)
    assert overlap(result.labels == 1, truth == 1) > 0.95
    assert memory < 40 * truth.size


@pytest.mark.parametrize("shape", [(240, 320), (1200, 1600)])
@pytest.mark.parametrize("rival", ["dot", "strokes"])
def test_a_dot_of_one_pixel_counts(shape, rival):
    photo, marks, truth = disc_scene(shape)
    marks *= (marks == 2) & (rival == "strokes")
    marks[shape[0] // 2 + 7, shape[1] // 2 + 3], marks[31, 17] = 1, 2
    assert worst_overlap(segment_image(photo, marks).labels, truth) > 0.99


@pytest.mark.parametrize("noise", [0, 8])
@pytest.mark.parametrize("edge", [400, 403])
@pytest.mark.parametrize("gap", [0, 1])
def test_opposing_strokes_in_one_coarse_cell_both_count(gap, edge, noise):
    truth = np.full((600, 900), 2, np.uint8)
    truth[:, :edge] = 1
    marks = np.zeros_like(truth)
    marks[250:350, edge - 1 - gap], marks[250:350, edge + gap] = 1, 2
    assert worst_overlap(segment_image(photo_of(truth, noise), marks).labels, truth) > 0.99


@pytest.mark.parametrize("shape", [(240, 320), (960, 1280)])
@pytest.mark.parametrize("label", [1, 2], ids=["adding", "removing"])
def test_a_correcting_stroke_fixes_the_region_round_it(shape, label):
    _, marks, truth = disc_scene(shape)
    height, width = shape
    row, column = height // 2, width // 2 + height * 3 // 8
    patch = ball(shape, (row, column), height // 8 + 3) & (truth == 2)
    # The patch looks like the other label, so only the stroke and its edges can claim it.
    shades = [(0, 0, 0), (200, 140, 60), (60, 100, 150), (72, 112, 150), (180, 115, 50)]
    photo = photo_of(np.where(patch, 2 + label, truth), colors=np.array(shades))
    assert np.mean(segment_image(photo, marks).labels[patch] == label) < 0.1
    marks[row - height // 20 : row + height // 20, column] = label
    truth[patch] = label
    labels = segment_image(photo, marks).labels
    assert np.mean(labels[patch] == label) > 0.95
    assert worst_overlap(labels, truth) > 0.97


def test_a_stroke_on_plain_ground_is_not_left_as_a_lone_line():
    photo, marks, _ = disc_scene((480, 640))
    marks[200:280, 80] = 1
    assert np.mean(segment_image(photo, marks).labels[200:280, 78:83] == 1) > 0.9


@pytest.mark.parametrize(("name", "step"), [("coffee", 2), ("camera", 2), ("astronaut", 2)])
def test_full_resolution_agrees_with_the_fast_path(name, step):
    photo, marks = sample(name, step)
    fast, full = segment_image(photo, marks), segment_image(photo, marks, full_resolution=True)
    assert {solve.stage for solve in fast.solves} == {"coarse", "band"}
    assert {solve.stage for solve in full.solves} == {"full"}
    assert worst_overlap(fast.labels, full.labels) > 0.9


def test_full_resolution_is_exact_on_a_clear_picture():
    photo, marks, truth = disc_scene((180, 240))
    assert_array_equal(segment_image(photo, marks, full_resolution=True).labels, truth)


def test_a_larger_copy_of_a_photo_gives_the_same_segments():
    photo, marks = sample("coffee")
    large = np.asarray(Image.fromarray(photo).resize((1800, 1200), Image.Resampling.BICUBIC))
    labels = segment_image(large, marks.repeat(3, axis=0).repeat(3, axis=1)).labels
    assert worst_overlap(labels[1::3, 1::3], segment_image(photo, marks).labels) > 0.97


def test_glints_beside_a_boundary_leave_no_holes():
    _, marks, truth = disc_scene((480, 640))
    looks = truth.copy()
    for angle in np.arange(0, 6, 0.25):
        looks[ball(truth.shape, (240 + 115 * np.sin(angle), 320 + 115 * np.cos(angle)), 1.8)] = 2
    labels = segment_image(photo_of(looks), marks).labels
    assert (labels[looks != truth] == 1).all()
