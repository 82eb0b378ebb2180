import numpy as np
import pytest

from segment.errors import InputError
from segment.scoring import iou


def test_two_segments_score_the_object_and_ignore_zero():
    assert iou(np.array([1, 1, 1, 2, 1]), np.array([1, 1, 2, 1, 0])) == 2 / 4


def test_more_segments_score_the_mean():
    labels, truth = np.array([1, 2, 2, 3]), np.array([1, 1, 2, 3])
    assert iou(labels, truth) == pytest.approx((0.5 + 0.5 + 1) / 3)
    assert iou(labels, truth, objects=[3]) == 1


@pytest.mark.parametrize("truth", [np.zeros(3, int), np.ones(4, int)])
def test_unusable_truth_is_refused(truth):
    with pytest.raises(InputError):
        iou(np.ones(3, int), truth)
