"""How the pixels are stored must not change the labels."""

import numpy as np
import pytest

from segment import segment_image
from tests.scenes import disc_scene, sample, worst_overlap

STORAGE = {
    "16 bits": lambda photo: photo.astype(np.uint16) * 257,
    "16 bits, narrow": lambda photo: photo.astype(np.uint16) + 291,
    "big-endian": lambda photo: (photo.astype(np.uint16) * 257).astype(">u2"),
    "signed": lambda photo: photo.astype(np.int16) * 8 - 1024,
    "64 bits": lambda photo: photo.astype(np.int64),
    "half": lambda photo: photo.astype(np.float16),
    "float to 1": lambda photo: photo.astype(np.float32) / 255,
    "float to 255": lambda photo: photo.astype(float),
    "tiny": lambda photo: photo * 1e-60,
    "huge": lambda photo: photo * 1e60,
    "far from 0": lambda photo: photo + 1e12,
    "by columns": np.asfortranarray,
    "RGB": lambda photo: np.broadcast_to(np.atleast_3d(photo), (*photo.shape[:2], 3)),
    "opaque alpha": lambda photo: np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)]),
}


@pytest.fixture(
    scope="module",
    params=[("chelsea", 2, "color"), ("camera", 3, "color"), ("coffee", 8, "paper")],
    ids=str,
)
def case(request):
    name, step, method = request.param
    photo, marks = sample(name, step)
    return photo, marks, method, segment_image(photo, marks, method=method).labels


@pytest.mark.parametrize("storage", STORAGE)
def test_every_storage_gives_the_same_labels(case, storage):
    photo, marks, method, wanted = case
    assert (
        np.mean(segment_image(STORAGE[storage](photo), marks, method=method).labels != wanted)
        < 1e-3
    )


@pytest.mark.parametrize("kind", [np.int8, np.uint64, ">i4", np.float32])
def test_marks_may_be_of_any_type_that_holds_whole_numbers(kind):
    photo, marks, truth = disc_scene()
    assert (segment_image(photo, np.asfortranarray(marks.astype(kind))).labels == truth).all()


@pytest.mark.parametrize("method", ["color", "paper"])
def test_a_boolean_picture_works(method):
    _, marks, truth = disc_scene((150, 200))
    assert worst_overlap(segment_image(truth == 1, marks, method=method).labels, truth) > 0.95


def test_one_hot_pixel_does_not_flatten_the_rest():
    photo, marks, truth = disc_scene()
    grey = photo[..., 0].astype(np.uint16)
    grey[5, 5] = 65_535
    assert worst_overlap(segment_image(grey, marks).labels, truth) > 0.99
