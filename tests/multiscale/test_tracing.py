"""Structures that the coarse cells cannot hold, but that colour shows plainly."""

import numpy as np
import pytest
from scipy import ndimage

from segment import segment_image
from tests.scenes import curve, overlap, photo_of, two_labels, worst_overlap

INK = np.array([(0, 0, 0), (20, 20, 20), (235, 235, 235), (20, 20, 20)])


def marked_in_one_place(truth):
    marks = np.zeros_like(truth)
    middle = slice(truth.shape[1] // 2, truth.shape[1] // 2 + 12)
    marks[:, middle] = truth[:, middle] * (truth[:, middle] != 2)
    marks[4, 20:-20] = 2
    return marks


@pytest.mark.parametrize(
    ("shape", "width", "noise"), [((480, 640), 3, 0), ((480, 640), 5, 15), ((1200, 1600), 3, 8)]
)
def test_a_curve_is_followed_to_its_ends(shape, width, noise):
    truth = two_labels(curve(shape, width))
    labels = segment_image(photo_of(truth, noise, INK), marked_in_one_place(truth)).labels
    assert overlap(labels == 1, truth == 1) > 0.95


def test_curves_of_one_colour_keep_their_labels_and_an_unmarked_one_is_left_out():
    first, second, unmarked = (curve((480, 640), 4, at, 0.1) for at in (0.2, 0.5, 0.8))
    truth = two_labels(first) + second
    photo = photo_of(truth + unmarked, 8, INK)
    labels = segment_image(photo, marked_in_one_place(truth), background=2).labels
    assert worst_overlap(labels, truth) > 0.95


def test_a_stripe_is_followed_along_a_very_long_picture():
    truth = np.full((100, 20_000), 2, np.uint8)
    truth[42:58] = 1
    labels = segment_image(photo_of(truth), marked_in_one_place(truth)).labels
    assert overlap(labels == 1, truth == 1) > 0.95


def test_a_folded_tissue_is_found_through_a_volume_and_in_a_crop_of_it():
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.standard_normal((70, 80, 80)), 2.5)
    components = ndimage.label(field > 0.4 * field.std())[0]
    tissue = components == np.bincount(components[components > 0]).argmax()
    volume = ndimage.gaussian_filter(tissue * 1.0, 0.5) + random.normal(0, 0.1, tissue.shape)
    marks = np.zeros(tissue.shape, np.uint8)
    marks[35, 20:60:8, 20:60] = two_labels(tissue)[35, 20:60:8, 20:60]
    marks *= ndimage.binary_erosion(tissue) | ndimage.binary_erosion(~tissue)
    whole = segment_image(volume, marks, background=2).labels == 1
    assert overlap(whole, tissue) > 0.9
    crop = np.s_[10:60, 10:70, 10:70]
    cropped = segment_image(volume[crop], marks[crop], background=2).labels == 1
    assert overlap(cropped, whole[crop]) > 0.85
