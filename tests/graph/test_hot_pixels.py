"""A camera's faulty pixels do not decide a result, and small real things keep their values."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import segment_image
from segment.graph.hot_pixels import without_hot_pixels
from tests.scenes import ball, disc_scene, worst_overlap


def noise(shape):
    return np.random.default_rng(0).normal(30_000, 25, shape)


@pytest.mark.parametrize(("kind", "fault"), [("u2", 65_535), ("u2", 0), ("f4", 1e9)])
def test_faulty_pixels_do_not_hide_a_dim_disc(kind, fault):
    _, marks, truth = disc_scene()
    image = (noise(truth.shape) + 400 * (truth == 1)).astype(kind)
    image[np.random.default_rng(1).random(truth.shape) < 0.003] = fault
    given = image.copy()
    assert worst_overlap(segment_image(image, marks).labels, truth) > 0.97
    assert_array_equal(image, given)


@pytest.mark.parametrize("grain", [0, 1])
@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_beads_and_hairlines_are_kept(slope, grain):
    image, rows = grain * noise((60, 80, 1)), np.arange(5, 55)
    image[rows, (5 + slope * rows).astype(int)] += 5_000
    image[10:12, 70:72] += 20_000
    assert_array_equal(without_hot_pixels(image, None), image)


def test_in_a_volume_only_the_pixels_inside_count():
    image, inside = noise((20, 20, 20, 2)), ball((20, 20, 20), (10, 10, 10), 8)
    image[~inside], image[0], image[10, 10, 10, 1] = 1e6, np.nan, 1e6
    clipped = without_hot_pixels(image, inside)
    assert 30_000 < clipped[10, 10, 10, 1] < 31_000
    clipped[10, 10, 10, 1] = 1e6
    assert_array_equal(clipped, image)
