"""On real photos, what should not matter barely does, and a correction helps."""

import io

import numpy as np
import pytest
from PIL import Image

from benchmarks.prompts import deepest
from segment import segment_image
from tests.scenes import ball, overlap, sample


def found(photo, marks):
    return segment_image(photo, marks, background=2).labels == 1


@pytest.fixture(scope="module", params=["astronaut", "camera", "chelsea", "coffee", "raccoon"])
def solved(request):
    photo, marks = sample(request.param)
    marks = np.minimum(marks, 2)
    return photo, marks, found(photo, marks)


def test_a_flip_changes_little(solved):
    photo, marks, first = solved
    assert overlap(found(photo[:, ::-1], marks[:, ::-1])[:, ::-1], first) > 0.95


def test_a_crop_by_one_pixel_changes_little(solved):
    photo, marks, first = solved
    assert overlap(found(photo[1:, 1:], marks[1:, 1:]), first[1:, 1:]) > 0.95


def test_saving_as_jpeg_changes_little(solved):
    photo, marks, first = solved
    Image.fromarray(photo).save(saved := io.BytesIO(), "JPEG", quality=90)
    assert overlap(found(np.asarray(Image.open(saved)), marks), first) > 0.9


@pytest.mark.parametrize("label", [1, 2])
def test_a_mark_that_agrees_changes_little(solved, label):
    photo, marks, first = solved
    dab = ball(marks.shape, deepest((first == (label == 1)) & (marks == 0)), 10)
    assert overlap(found(photo, np.where(dab, np.uint8(label), marks)), first) > 0.95


def test_a_few_dots_on_the_errors_do_the_work_of_all_the_strokes(solved):
    photo, marks, wanted = solved
    dots = np.zeros_like(marks)
    errors = [wanted, ~wanted]
    for _ in range(8):
        for label, error in enumerate(errors, 1):
            dots[ball(dots.shape, deepest(error), 4) & error] = label
        result = found(photo, dots)
        errors = [wanted & ~result, result & ~wanted]
    assert overlap(result, wanted) > 0.9
