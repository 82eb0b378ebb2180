"""Pictures with nothing to go by, or nothing left to decide."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import segment_image
from tests.scenes import disc_scene, photo_of, worst_overlap

pytestmark = pytest.mark.parametrize("method", ["color", "paper"])


@pytest.mark.parametrize("shape", [(20, 30), (150, 200, 3)])
@pytest.mark.parametrize("length", [1, 15], ids=["dots", "strokes"])
def test_a_flat_picture_is_split_midway_between_its_marks(method, shape, length):
    height, width = shape[:2]
    marks = np.zeros((height, width), np.uint8)
    rows = slice((height - length) // 2, (height + length) // 2)
    marks[rows, width // 4], marks[rows, -1 - width // 4] = 1, 2
    result = segment_image(np.full(shape, 128, np.uint8), marks, method=method)
    assert worst_overlap(result.labels, np.indices(marks.shape)[1] * 2 // width + 1) > 0.8
    assert np.isfinite(result.renormalized).all()


@pytest.mark.parametrize("length", [100, 30_000])
@pytest.mark.parametrize("upright", [False, True])
def test_a_single_row_or_column_is_cut_at_its_step(method, upright, length):
    truth = np.repeat([1, 2], [length * 2 // 5, length * 3 // 5])
    truth = truth[:, None] if upright else truth[None]
    marks = np.zeros_like(truth)
    marks.flat[[3, -4]] = 1, 2
    labels = segment_image(photo_of(truth, 0), marks, method=method).labels
    assert np.count_nonzero(labels != truth) <= 1


def test_two_pixels_are_enough(method):
    assert_array_equal(segment_image([[0, 9]], [[2, 1]], method=method).labels, [[2, 1]])


@pytest.mark.parametrize("shape", [(6, 8), (150, 200)])
def test_a_fully_marked_picture_returns_its_marks(method, shape):
    marks = np.random.default_rng(0).integers(1, 4, shape)
    assert_array_equal(segment_image(disc_scene(shape)[0], marks, method=method).labels, marks)


def test_the_last_unmarked_pixel_joins_its_surroundings(method):
    photo, _, truth = disc_scene((150, 200))
    marks = truth.copy()
    marks[75, 100] = 0
    assert_array_equal(segment_image(photo, marks, method=method).labels, truth)
