import numpy as np
import pytest
from pycocotools import mask as coco

from segment.batch.coco import encode_masks


@pytest.mark.parametrize("seed", range(20))
def test_masks_match_pycocotools(seed):
    random = np.random.default_rng(seed)
    blocks = random.integers(1, 6, random.integers(1, 5, 2))
    labels = np.kron(blocks, np.ones(random.integers(1, 40, 2), int))
    masks = encode_masks(labels, range(1, 7))
    assert [mask.value for mask in masks] == np.unique(labels).tolist()
    for mask in masks:
        wanted = coco.encode(np.asfortranarray(labels == mask.value, np.uint8))
        assert mask.counts == wanted["counts"].decode()
        assert mask.area == coco.area(wanted)
        assert list(mask.box) == coco.toBbox(wanted).tolist()
