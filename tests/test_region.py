"""Regions of interest, and pixels that hold no number."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import InputError, Segmenter, segment_image
from tests.scenes import ball, disc_scene, photo_of, two_labels, worst_overlap

both_methods = pytest.mark.parametrize(
    ("method", "shape"), [("color", (300, 400)), ("paper", (90, 120))]
)


@both_methods
def test_pixels_outside_get_no_label_and_have_no_say(method, shape):
    photo, marks, truth = disc_scene(shape)
    roi = ball(shape, np.divide(shape, 2), 0.48 * shape[0])
    labels = segment_image(photo, marks * roi, roi=roi, method=method).labels
    assert_array_equal(labels != 0, roi)
    assert worst_overlap(labels, truth * roi) > 0.95
    photo[~roi] = 255
    assert_array_equal(segment_image(photo, marks * roi, roi=roi, method=method).labels, labels)


@both_methods
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_pixels_that_are_not_finite_get_no_label(method, shape, value):
    photo, marks, truth = disc_scene(shape)
    lost = np.random.default_rng(0).random(shape) < 0.01
    lost[:5] = True
    photo = photo.astype(np.float32)
    photo[lost, 1] = value
    result = segment_image(photo, marks, method=method)
    assert_array_equal(result.labels == 0, lost)
    assert worst_overlap(result.labels, truth * ~lost) > 0.95
    assert np.isfinite(result.indicator[~lost]).all()


@both_methods
def test_an_island_without_marks_gets_no_label_and_is_reported(method, shape):
    photo, marks, truth = disc_scene(shape)
    roi = np.ones(shape, bool)
    roi[:, -8] = False
    segmenter = Segmenter(photo, roi=roi, method=method)
    result = segmenter.segment(marks)
    truth[:, -8:] = 0
    assert not result.labels[:, -8:].any()
    assert worst_overlap(result.labels, truth) > 0.95
    assert "1 island" in result.notes[0]

    marks[10, -3] = 2
    marked = segmenter.segment(marks)
    assert (marked.labels[:, -7:] == 2).all()
    assert not marked.notes


@pytest.mark.parametrize("wall", [200, 203])
def test_labels_do_not_leak_through_a_wall_thinner_than_a_coarse_cell(wall):
    truth = np.full((400, 600), 2, np.uint8)
    truth[:, :wall], truth[:, wall] = 1, 0
    marks = np.zeros_like(truth)
    marks[100:300, wall - 20], marks[100:300, -20] = 1, 2
    labels = segment_image(photo_of(np.ones_like(truth)), marks, roi=truth > 0).labels
    assert_array_equal(labels, truth)


def test_marks_outside_are_ignored_and_reported():
    photo, marks, truth = disc_scene()
    roi = np.indices(truth.shape)[0] >= 10
    marks[2, :7] = 3
    result = segment_image(photo, marks, roi=roi)
    assert_array_equal(result.labels, truth * roi)
    assert "7 marked pixels" in result.notes[0]


def test_a_region_that_holds_one_label_is_refused():
    photo, marks, truth = disc_scene()
    with pytest.raises(InputError, match="at least 2"):
        segment_image(photo, marks, roi=truth == 1)


def test_a_region_applies_to_a_volume():
    shape = (40, 70, 70)
    roi = ball(shape, (20, 35, 35), 33)
    truth = two_labels(ball(shape, (20, 35, 35), 14)) * roi
    marks = np.zeros_like(truth)
    marks[20, 35, 30:40], marks[20, 10, 25:45] = 1, 2
    labels = segment_image(photo_of(truth), marks, roi=roi).labels
    assert_array_equal(labels != 0, roi)
    assert worst_overlap(labels, truth) > 0.97


@both_methods
def test_a_region_applies_without_marks(method, shape):
    photo, _, truth = disc_scene(shape)
    roi = ball(shape, np.divide(shape, 2), 0.48 * shape[0])
    labels = segment_image(photo, segments=2, roi=roi, method=method).labels
    assert_array_equal(labels != 0, roi)
    assert max(worst_overlap(labels, named * roi) for named in (truth, 3 - truth)) > 0.95
