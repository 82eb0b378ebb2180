"""Traced masks, read back by the rasterizers that trainers use."""

import json

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco
from scipy import ndimage

from segment.annotations.polygons import joined
from segment.annotations.run_lengths import decode_runs
from segment.annotations.tracing import trace

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def overlap(found, wanted):
    return (found & wanted).sum() / (found | wanted).sum()


def blobs(seed):
    """Labels with holes, islands within holes, single pixels and runs that span columns."""
    random = np.random.default_rng(seed)
    shape = random.integers(1, 120, 2)
    noise = ndimage.gaussian_filter(random.normal(size=(3, *shape)), (0, *[seed % 5 * 2] * 2))
    return np.array([0, 7, 300], np.uint16)[noise.argmax(axis=0)]


@pytest.mark.parametrize("seed", range(15))
def test_runs_are_exact_and_polygons_give_the_mask_back(seed):
    labels = blobs(seed)
    traced = dict(trace(labels, [300, 0, 9]))
    assert set(traced) == {0, 300} & set(labels.flat)
    for value, shape in traced.items():
        mask = labels == value
        wanted = coco.encode(np.asfortranarray(mask, np.uint8))
        assert shape["runs"] == wanted["counts"].decode()
        assert (decode_runs(shape["runs"], labels.shape) == mask).all()
        assert (shape["area"], shape["box"]) == (mask.sum(), coco.toBbox(wanted).tolist())
        parts = coco.frPyObjects(json.loads(shape["edges"]), *labels.shape)
        assert overlap(coco.decode(coco.merge(parts)) > 0, mask) >= 0.98
        for to_pixels in (np.round, np.trunc):
            drawn = np.zeros(labels.shape, np.uint8)
            for polygon in json.loads(shape["inner"]):
                cv2.fillPoly(drawn, [to_pixels(polygon).astype(np.int32).reshape(-1, 2)], 1)
            assert overlap(drawn > 0, mask) >= 0.98


def test_joined_parts_add_only_a_line():
    square = np.array([[0, 0], [9, 0], [9, 9], [0, 9]])
    drawn = np.zeros((10, 30), np.uint8)
    cv2.fillPoly(drawn, [joined([square, square + np.array([20, 0])]).astype(np.int32)], 1)
    assert drawn[:, :10].all() and drawn[:, 20:].all()
    assert drawn[:, 10:20].sum() == 10
