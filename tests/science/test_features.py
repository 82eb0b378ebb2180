"""The filters against scipy's, and tiles against the whole image."""

import numpy as np
import pytest
from scipy import ndimage

from segment.evidence import features
from segment.evidence.features import Features
from segment.graph.filters import blur, extremes, middle
from segment.graph.pyramid import full_size


def test_a_blur_is_a_gaussian_in_the_units_of_the_spacing():
    image = np.random.default_rng(0).random((70, 90), np.float32)
    sizes = np.array([2.5, 1.0])
    found = blur(blur(image, sizes, 0, 1.5), sizes, 1.5, 21.5)
    expected = middle(ndimage.gaussian_filter(image, 21.5**0.5 / sizes), found.shape)
    assert np.abs(found - expected).max() < 0.1 * np.ptp(expected)


def test_the_extremes_are_those_of_scipys_filters():
    image = np.random.default_rng(0).random((9, 12, 14))
    low, high = extremes(image, (0, 1, 2))
    assert np.array_equal(low, ndimage.minimum_filter(image, (1, 3, 5))[:, 1:-1, 2:-2])
    assert np.array_equal(high, ndimage.maximum_filter(image, (1, 3, 5))[:, 1:-1, 2:-2])


def test_curvatures_are_those_of_the_hessian():
    y, x = np.indices((61, 61)) - 30.0
    hessian = np.array([[0.02, 0.015], [0.015, -0.01]])
    bowl = (hessian[0, 0] * y**2 + hessian[1, 1] * x**2) / 2 + hessian[0, 1] * x * y
    source = Features(full_size(bowl[..., None], None, np.ones(2)), np.eye(1), np.zeros(1))
    trace, anisotropy = source.within((slice(30, 31),) * 2)[-2:, 0] / 21.5
    low, high = np.linalg.eigvalsh(hessian)
    assert (trace, anisotropy) == pytest.approx((low + high, (high - low) / 2**0.5), rel=1e-3)


@pytest.mark.parametrize(("shape", "spacing"), [((70, 53), (1, 1)), ((20, 37, 41), (3, 1, 1))])
def test_tiles_cover_the_image_and_leave_no_seams(shape, spacing, monkeypatch):
    monkeypatch.setitem(features._TILE_VALUES, len(shape), 5_000)
    values = np.random.default_rng(0).integers(0, 255, (*shape, 2), np.uint8)
    source = Features(full_size(values, None, np.array(spacing, float)), np.eye(2), np.zeros(2))
    whole = source.within(tuple(slice(0, length) for length in shape)).reshape(-1, *shape)
    tiled, boxes = np.full_like(whole, np.nan), list(source.tiles())
    for box in boxes:
        tiled[:, *box] = source.within(box).reshape(tiled[:, *box].shape)
    assert len(boxes) > 4
    assert np.allclose(tiled, whole, atol=1e-2)
