"""What colour and the border add to the edges, and must not take away."""

import numpy as np
import pytest

from segment import segment_image
from tests.scenes import (
    SAMPLE_NAMES,
    ball,
    disc_scene,
    overlap,
    photo_of,
    sample,
    two_labels,
    worst_overlap,
)


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_swapping_the_two_colours_swaps_the_labels(name):
    photo, marks = sample(name)
    swap = np.array([0, 2, 1, 3], np.uint8)
    swapped = segment_image(photo, swap[marks]).labels
    assert worst_overlap(swap[swapped], segment_image(photo, marks).labels) > 0.98


@pytest.mark.parametrize("label", [1, 2])
@pytest.mark.parametrize(
    ("centre", "radius"), [((220, 160), 90), ((225, 20), 110), ((120, 200), 135)], ids=str
)
def test_an_object_that_touches_the_border_is_kept_whole(centre, radius, label):
    inside = ball((240, 320), centre, radius)
    marks = np.zeros(inside.shape, np.uint8)
    marks[centre[0] - 30, centre[1] : centre[1] + 30] = label
    marks[20:80, 25] = 3 - label
    labels = segment_image(photo_of(two_labels(inside)), marks).labels
    assert overlap(labels == label, inside) > 0.99


def test_appearance_finds_background_that_the_object_encloses():
    _, marks, truth = disc_scene()
    hole = ball(truth.shape, (90, 160), 20)
    truth[hole] = 2
    photo = photo_of(truth)
    assert np.mean(segment_image(photo, marks).labels[hole] == 2) > 0.95
    assert np.mean(segment_image(photo, marks, appearance=0).labels[hole] == 2) < 0.05


def test_edges_part_two_objects_of_one_colour():
    first, second = (ball((240, 320), (120, column), 60) for column in (97, 223))
    marks = np.zeros(first.shape, np.uint8)
    marks[110:130, 97], marks[110:130, 223], marks[20, 40:280] = 1, 3, 2
    labels = segment_image(photo_of(two_labels(first | second)), marks).labels
    assert worst_overlap(labels, two_labels(first) + second) > 0.98


def test_colours_of_one_brightness_are_told_apart():
    _, marks, truth = disc_scene()
    photo = photo_of(truth, colors=np.array([(0, 0, 0), (170, 105, 120), (80, 150, 120)]))
    assert worst_overlap(segment_image(photo, marks).labels, truth) > 0.99


def test_a_grey_object_is_found_in_noise_as_strong_as_its_contrast():
    _, marks, truth = disc_scene()
    grey = truth + np.random.default_rng(0).standard_normal(truth.shape)
    assert worst_overlap(segment_image(grey, marks).labels, truth) > 0.9


def test_an_unmarked_shade_does_not_cross_the_strongest_edge():
    """The cell is bright, and the halo round it is darker than the marked ground."""
    photo = sample("cell")[0]
    marks = np.zeros(photo.shape, np.uint8)
    marks[370:376, 400:455] = 1
    marks[200:550, 277:283] = marks[200:206, 280:500] = marks[544:550, 280:500] = 2
    assert overlap(segment_image(photo, marks).labels == 1, photo > 110) > 0.85
