"""Pictures segmented without marks."""

import numpy as np
import pytest

from segment import segment_image
from tests.scenes import disc_scene, photo_of, worst_overlap


def assert_same_segments(labels, truth, least):
    """Whatever they are numbered."""
    assert set(np.unique(labels)) == set(np.unique(truth))
    names = [np.bincount(truth[labels == label]).argmax() for label in np.unique(labels)]
    assert worst_overlap(np.array([0, *names])[labels], truth) > least


def bands(shape, count):
    edges = np.cumsum([3, 2, 4, 3, 2][:count])
    across = np.searchsorted(edges / edges[-1] * shape[-1], np.arange(shape[-1])) + 1
    return np.broadcast_to(across, shape)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize(("method", "shape"), [("color", (240, 360)), ("paper", (60, 150))])
def test_noisy_grey_bands_are_recovered(method, shape, count):
    truth = bands(shape, count)
    noise = 0.15 * np.random.default_rng(0).standard_normal(shape)
    result = segment_image(
        np.array([0, 0, 2, 1, 3, 2])[truth] + noise, segments=count, method=method
    )
    assert_same_segments(result.labels, truth, 0.9)
    assert 0 <= result.normalized_cut < 0.05
    assert len(result.eigenvalues) == count - 1
    assert result.iterations <= 60


def test_boundaries_are_refined_at_full_size():
    photo, _, truth = disc_scene((600, 800))
    assert_same_segments(segment_image(photo, segments=2).labels, truth, 0.998)


def test_colour_bands_in_a_volume_are_recovered():
    truth = bands((12, 60, 120), 3)
    labels = segment_image(photo_of(truth), segments=3, spacing=(2, 1, 1)).labels
    assert_same_segments(labels, truth, 0.98)


def test_many_tiles_each_become_a_segment():
    rows, columns = np.indices((200, 250)) // 50
    labels = segment_image(photo_of(rows % 2 * 2 + columns % 2 + 1), segments=20).labels
    assert_same_segments(labels, rows * 5 + columns + 1, 0.95)


@pytest.mark.parametrize("method", ["color", "paper"])
def test_a_flat_picture_is_halved_across_its_length(method):
    labels = segment_image(np.zeros((40, 100)), segments=2, method=method).labels
    assert_same_segments(labels, np.indices((40, 100))[1] // 50 + 1, 0.9)
