"""The background's role, islands and holes, and prompts that leave a segment unmarked."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from segment import Segmenter, segment_image
from segment.prompts import Box, Prompts, with_roles
from tests.scenes import ball, disc_scene, overlap, photo_of, sample, two_labels, worst_overlap


def test_with_the_roles_stated_the_numbers_change_nothing():
    photo, marks = sample("coffee", 2)
    marks = np.minimum(marks, 2)
    wanted = segment_image(photo, marks, background=2).labels == 1
    result = segment_image(photo, np.array([0, 7, 3])[marks], background=3)
    assert_array_equal(result.labels == 7, wanted)
    assert result.background == 3


@pytest.mark.parametrize("outer", [1, 2])
def test_the_label_that_goes_round_the_other_is_reported_as_the_background(outer):
    photo, marks, _ = disc_scene()
    assert segment_image(photo, np.array([0, 3 - outer, outer])[marks]).background == outer


@pytest.mark.parametrize(("band", "stated"), [(1, True), (1, False), (2, True), (2, False)])
def test_a_band_across_the_picture_leaves_the_far_side_alone(band, stated):
    inside = np.zeros((300, 400), bool)
    inside[110:190] = True
    marks = np.zeros(inside.shape, np.uint8)
    marks[np.arange(120, 180), np.arange(10, 130, 2)] = band
    marks[30:95, 280] = 3 - band
    photo = photo_of(two_labels(inside))
    labels = segment_image(photo, marks, background=3 - band if stated else None).labels
    assert overlap(labels == band, inside) > 0.99


@pytest.mark.parametrize("name", ["coffee", "astronaut", "chelsea"])
def test_no_unmarked_crumb_or_pinhole_is_left(name):
    photo, marks = sample(name)
    marks = np.minimum(marks, 2)
    found = segment_image(photo, marks, background=2).labels == 1
    assert_array_equal(ndimage.binary_propagation(marks == 1, np.ones((3, 3)), found), found)
    holes = ndimage.label(ndimage.binary_fill_holes(found) & ~found)[0]
    assert (np.bincount(holes.ravel()) > 30).all()


def test_real_holes_stay_open_and_an_unmarked_lookalike_is_left_out():
    _, marks, truth = disc_scene((480, 640))
    for centre, radius in [((180, 320), 30), ((300, 290), 7), ((300, 350), 7)]:
        truth[ball(truth.shape, centre, radius)] = 2
    photo = photo_of(np.where(ball(truth.shape, (240, 540), 40), 1, truth))
    assert np.count_nonzero(segment_image(photo, marks, background=2).labels != truth) < 50


@pytest.mark.parametrize(
    "prompt",
    [{"boxes": [(95, 55, 225, 185)]}, {"boxes": [(0, 0, 320, 240)]}, {"points": [(150, 110)]}, {}],
    ids=["box", "box round all", "click", "object strokes"],
)
def test_the_background_needs_no_marks(prompt):
    photo, marks, truth = disc_scene()
    result = segment_image(photo, None if prompt else marks * (marks == 1), **prompt)
    assert worst_overlap(result.labels, truth) > 0.99


@pytest.mark.parametrize("point", [(97, 57), (222, 182)])
def test_a_click_apart_from_a_boxed_object_adds_to_it(point):
    photo, _, truth = disc_scene()
    labels = segment_image(photo, boxes=[(95, 55, 225, 185)], points=[point]).labels
    assert labels[point[::-1]] == 1
    assert worst_overlap(labels, truth) > 0.9


def test_overlapping_boxes_each_get_their_own_object():
    truth = two_labels(ball((240, 320), (100, 110), 60))
    truth[ball(truth.shape, (160, 190), 35)] = 3
    boxes = Box(1, (38, 48), (163, 173)), Box(3, (123, 153), (198, 228))
    prompts = Prompts(np.zeros_like(truth), with_roles([1, 2, 3], 1, 2), boxes=boxes)
    result = pickle.loads(pickle.dumps(segment_image(photo_of(truth), prompts)))
    assert worst_overlap(result.labels, truth) > 0.98
    assert_array_equal(result.probabilities.argmax(axis=0) + 1, result.labels)
    assert_allclose(result.probabilities.sum(axis=0), 1, atol=1e-5)
    assert result.indicator.shape == truth.shape


def test_only_the_box_whose_marks_changed_is_solved_again():
    photo, marks, _ = disc_scene()
    boxes, segmenter = [(95, 55, 225, 185), (5, 5, 60, 60)], Segmenter(photo)
    first = segmenter.segment(boxes=boxes)
    marks = np.zeros_like(marks)
    marks[100:110, 150:170] = 2
    again = segmenter.segment(marks, boxes=boxes, background=2)
    stages = [[solve.stage for solve in result.solves] for result in (first, again)]
    assert "full" in stages[0]  # The small box's.
    assert "full" not in stages[1]
    assert_array_equal(again.labels, segment_image(photo, marks, boxes=boxes, background=2).labels)


def test_a_rough_outline_is_snapped_to_the_edges():
    photo, _, truth = disc_scene()
    guess = ball((140, 140), (72, 68), 59)
    box = Box(1, (50, 90), (190, 230), guess)
    prompts = Prompts(np.zeros_like(truth), with_roles([1, 2], 1, 2), boxes=(box,))
    assert overlap(guess, truth[box.window] == 1) < 0.95
    assert worst_overlap(segment_image(photo, prompts).labels, truth) > 0.99


def test_many_dots_on_the_background_leave_the_border_its_say():
    """They lie in one corner, so the other things there would go to the click."""
    photo, _ = sample("coffee")
    marks = np.zeros(photo.shape[:2], np.uint8)
    marks[ball(marks.shape, (140, 290), 4)] = 1
    before = segment_image(photo, marks, background=2).labels
    for place in np.ndindex(3, 5):
        marks[ball(marks.shape, 15 + 20 * np.array(place), 4)] = 2
    after = segment_image(photo, marks, background=2).labels
    assert overlap(after == 1, before == 1) > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (2, 3)])
def test_an_object_that_is_marked_all_over_needs_no_background(shape):
    marks = np.ones(shape, np.uint8)
    assert (segment_image(np.zeros(shape), marks).labels == 1).all()
