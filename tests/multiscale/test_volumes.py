"""Stacks, spacing, many channels and many objects."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import InputError, segment_image
from tests.scenes import ball, disc_scene, overlap, peak_bytes, two_labels, worst_overlap


def noisy(values, deviation):
    return values + deviation * np.random.default_rng(0).standard_normal(values.shape)


def test_marks_on_one_slice_spread_to_touching_structures():
    shape, spacing = (30, 96, 96), (2.5, 1, 1)
    centres = [(15, 34, 32), (14, 36, 62), (16, 62, 48)]
    truth, marks = np.ones(shape, np.uint8), np.zeros(shape, np.uint8)
    for label, (z, y, x) in enumerate(centres, 2):
        truth[ball(shape, (z, y, x), 20, spacing)] = label
        marks[15, y - 1 : y + 1, x - 6 : x + 6] = label
    marks[15, 4:6, 5:90] = marks[15, 90:92, 5:90] = 1
    result = segment_image(noisy(truth, 0.35), marks, spacing=spacing)
    assert worst_overlap(result.labels, truth) > 0.9
    assert result.indicator.shape == result.renormalized.shape == shape


@pytest.mark.parametrize("axis", [0, 2])
def test_thick_slices_keep_their_own_outlines(axis):
    radii = [30, 55, 35, 60, 30, 50, 25, 55, 35, 60]
    truth = two_labels(np.stack([ball((256, 216), (128, 108), radius) for radius in radii]))
    marks = np.zeros_like(truth)
    marks[4, 126:130, 95:120], marks[4, 20:24, 20:200] = 1, 2
    volume, marks = (np.moveaxis(array, 0, axis) for array in (noisy(truth, 0.15), marks))
    labels = segment_image(volume, marks, spacing=np.roll([6.4, 1, 1], axis)).labels
    for found, wanted in zip(np.moveaxis(labels, axis, 0), truth, strict=True):
        assert worst_overlap(found, wanted) > 0.95


@pytest.mark.parametrize("noise", [0, 1])
def test_spacing_says_which_mark_is_nearer_and_its_unit_does_not_matter(noise):
    volume = noisy(np.zeros((21, 21, 21)), noise)
    marks = np.zeros(volume.shape, np.uint8)
    marks[:3, :, :3], marks[-3:, :, -3:] = 1, 2

    def corner(*spacing):
        # Pure noise has no appearance to go by.
        result = segment_image(volume, marks, spacing=spacing, appearance=1 - noise)
        return result.labels[:4, :, -4:]

    assert np.mean(corner(5, 1, 1) == 1) > 0.9
    assert np.mean(corner(1, 1, 5) == 2) > 0.9
    assert_array_equal(corner(5e-7, 1e-7, 1e-7), corner(5, 1, 1))


@pytest.mark.parametrize("channels", [2, 4, 7, 40])
def test_the_one_channel_that_shows_the_object_is_used(channels):
    _, marks, truth = disc_scene((180, 240))
    image = noisy(np.zeros((*truth.shape, channels)), 0.15)
    image[..., -1] += truth
    assert worst_overlap(segment_image(image, marks).labels, truth) > 0.97


def test_a_volume_may_have_channels():
    truth = two_labels(ball((30, 50, 50), (15, 25, 25), 12))
    marks = np.zeros_like(truth)
    marks[15, 25, 20:30], marks[15, 3, 5:45] = 1, 2
    image = noisy(truth[..., None] * np.array([0, 1, -1, 0, 0.5]), 0.2)
    assert worst_overlap(segment_image(image, marks).labels, truth) > 0.95


@pytest.mark.parametrize("slices", [1, 3])
def test_the_marks_tell_a_thin_stack_from_colour(slices):
    photo, flat_marks, flat_truth = disc_scene((120, 160))
    marks = np.zeros((120, 160, slices), np.uint8)
    marks[..., 0] = flat_marks
    labels = segment_image(photo[..., :1].repeat(slices, axis=2), marks).labels
    assert labels.shape == marks.shape
    assert worst_overlap(labels[..., -1], flat_truth) > 0.98


def nuclei(count, ndim, pitch):
    """Bright balls on a jittered grid, a dot in each, and background strokes; 1 is background."""
    shape, random = (count * pitch,) * ndim, np.random.default_rng(0)
    truth, marks = np.ones(shape, np.uint16), np.zeros(shape, np.uint16)
    for label, place in enumerate(product(range(count), repeat=ndim), 2):
        cell = tuple(slice(index * pitch, (index + 1) * pitch) for index in place)
        centre = pitch // 2 + random.integers(-1, 2, ndim)
        truth[cell][ball((pitch,) * ndim, centre, pitch * random.uniform(0.28, 0.38))] = label
        marks[cell][tuple(centre)] = label
    marks[(slice(pitch, None, 2 * pitch),) * (ndim - 1)] = 1
    return noisy(truth > 1, 0.12), marks, truth


@pytest.mark.parametrize(("count", "ndim", "pitch"), [(12, 2, 40), (18, 2, 24), (5, 3, 16)])
def test_one_dot_in_each_of_many_objects(count, ndim, pitch):
    image, marks, truth = nuclei(count, ndim, pitch)
    labels = segment_image(image, marks).labels
    scores = [overlap(labels == label, truth == label) for label in np.unique(truth)]
    assert np.mean(scores) > 0.9
    assert min(scores) > 0.7


def test_memory_does_not_grow_as_pixels_times_segments():
    image, marks = nuclei(16, 2, 60)[:2]
    is_dot = (marks > 0) & (marks != np.bincount(marks[marks > 0]).argmax())
    shared = np.where(is_dot, marks % 15 + 2, marks > 0)
    few, many = (peak_bytes(segment_image, image, labels)[1] for labels in (shared, marks))
    assert many < 1.5 * few  # The same picture and dots, with 16 times as many labels.


@pytest.mark.parametrize("method", ["paper", "learned"])
def test_methods_for_pictures_refuse_a_volume(method):
    marks = np.arange(27).reshape(3, 3, 3) % 3
    with pytest.raises(InputError, match="--method color"):
        segment_image(marks, marks, method=method)
