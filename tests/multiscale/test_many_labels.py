"""More labels than are solved for at once."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

from segment import segment_image
from tests.scenes import ball, overlap, worst_overlap


def discs(side, pitch, random):
    """Discs of labels 2 and up on a jittered grid, with a dot in each. The ground is 1."""
    truth = np.ones((side * pitch,) * 2, np.uint16)
    marks = np.zeros_like(truth)
    for label, (row, column) in enumerate(np.ndindex(side, side), 2):
        cell = np.s_[row * pitch : (row + 1) * pitch, column * pitch : (column + 1) * pitch]
        centre = (pitch * random.uniform(0.42, 0.58, 2)).astype(int)
        truth[cell][ball((pitch, pitch), centre, pitch * random.uniform(0.2, 0.33))] = label
        marks[cell][tuple(centre)] = label
    return truth, marks


@pytest.mark.parametrize("stated", [1, None])
@pytest.mark.parametrize(("side", "length"), [(4, 1), (4, 60), (16, 10)])
def test_a_short_background_stroke_is_enough(side, length, stated):
    truth, marks = discs(side, 400 // side, np.random.default_rng(length))
    marks[1, 30 : 30 + length] = 1
    result = segment_image(truth == 1, marks, background=stated)
    assert worst_overlap(result.labels, truth) > 0.97
    assert result.background == 1


@pytest.mark.parametrize("count", [30, 200])
def test_each_region_of_a_flat_map_is_found(count):
    random, shape = np.random.default_rng(0), (400, 500)
    owners = KDTree(random.random((count, 2)) * shape).query(np.indices(shape).T)[1].T
    truth, marks = owners + 1, np.zeros(shape, np.uint16)
    for label, centre in enumerate(ndimage.center_of_mass(truth, truth, np.arange(count) + 1), 1):
        marks[round(centre[0]), round(centre[1])] = label
    labels = segment_image(random.integers(0, 256, (count, 3), np.uint8)[owners], marks).labels
    assert np.mean(labels == truth) > 0.99


@pytest.mark.parametrize("place", [0, 2])
def test_brighter_unrelated_channels_do_not_swamp_the_marked_one(place):
    random = np.random.default_rng(0)
    truth, marks = discs(6, 40, random)
    marks[[40, 160], 10:-10] = 1
    image = ndimage.gaussian_filter(random.standard_normal((*truth.shape, 3)), (4, 4, 0))
    image = 5 * np.maximum(image / image.std(), 0)
    image[..., place] = (truth > 1) + random.normal(0, 0.15, truth.shape)
    labels = segment_image(image, marks).labels
    assert np.mean([overlap(labels == label, truth == label) for label in range(1, 38)]) > 0.93


def test_one_voxel_in_each_blurred_ball_of_a_noisy_volume_takes_most_of_it():
    random, shape = np.random.default_rng(0), (48, 64, 64)
    truth, marks = np.ones(shape, np.uint8), np.zeros(shape, np.uint8)
    for label, cell in enumerate(np.ndindex(3, 4, 4), 2):
        centre = tuple(16 * np.array(cell) + random.integers(7, 10, 3))
        truth[ball(shape, centre, random.uniform(5, 7.5))], marks[centre] = label, label
    marks[::16, ::16][truth[::16, ::16] == 1] = 1
    stains = np.exp(random.normal(0, 0.4, 50)) * (np.arange(50) > 1)
    image = ndimage.gaussian_filter(stains[truth], 2) + random.normal(0, 0.25, shape)
    labels = segment_image(image, marks, background=1).labels
    assert np.mean([overlap(labels == label, truth == label) for label in range(2, 50)]) > 0.55
