"""What `segment_image` and `Segmenter` promise of any result."""

import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from segment import InputError, Options, Segmenter, segment_image
from segment.prompts import Point, Prompts, Segment
from tests.scenes import SAMPLE_NAMES, disc_scene, sample, worst_overlap


def as_bytes(result):
    arrays = result.labels, result.indicator, result.renormalized, result.eigenvalues
    return [array.tobytes() for array in arrays]


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_a_sample_converges_in_few_iterations_and_keeps_its_marks(name):
    photo, marks = sample(name)
    result = segment_image(photo, marks)
    assert_array_equal(result.labels[marks > 0], marks[marks > 0])
    assert max(solve.iterations for solve in result.solves) <= 15
    assert result.iterations <= 30
    assert result.residuals.max() <= Options.tol
    assert len(result.eigenvalues) == len(result.residuals) == marks.max() - 1
    assert not result.notes


@pytest.mark.parametrize("name", ["coffee", "camera"])
def test_the_papers_method_converges_in_few_iterations(name):
    assert segment_image(*sample(name, 3), method="paper").iterations <= 25


@pytest.mark.parametrize(("method", "step"), [("color", 1), ("paper", 4)])
def test_the_labels_follow_the_renormalized_vector_that_is_shown(method, step):
    photo, marks = sample("coffee", step)
    result = segment_image(photo, marks, method=method)
    assert result.indicator.shape == result.renormalized.shape == marks.shape
    assert np.mean((result.renormalized > 0) != (result.labels == 1)) < 0.001
    assert abs(result.renormalized).max() <= 1 + 1e-6
    assert result.indicator[marks == 1].mean() > result.indicator[marks == 2].mean()


def test_the_result_is_frozen_and_the_arguments_are_left_alone():
    photo, marks, truth = disc_scene()
    photo.flags.writeable = marks.flags.writeable = False
    result = segment_image(photo, marks)
    assert_array_equal(result.labels, truth)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.labels = marks


@pytest.mark.parametrize("segments", [None, 3])
@pytest.mark.parametrize(("method", "step"), [("color", 2), ("paper", 6)])
def test_the_same_input_gives_the_same_bytes(method, step, segments):
    photo, marks = sample("camera", step)
    marks = None if segments else marks
    first, second = (segment_image(photo, marks, method=method, segments=segments) for _ in "12")
    assert as_bytes(first) == as_bytes(second)


@pytest.mark.parametrize(("method", "step"), [("color", 2), ("paper", 6)])
def test_a_segmenter_remembers_nothing_of_earlier_marks(method, step):
    photo, marks = sample("camera", step)
    segmenter = Segmenter(photo, method=method)
    segmenter.prepare()
    requests = [marks, np.minimum(marks, 2), marks]
    results = [segmenter.segment(request) for request in requests]
    for request, result in zip(requests, results, strict=True):
        assert as_bytes(result) == as_bytes(segment_image(photo, request, method=method))


@pytest.mark.parametrize("names", [(0, 255, 3), (0, 70_000, 2**40)])
def test_labels_are_the_marks_own_values(names):
    photo, marks, truth = disc_scene()
    assert_array_equal(segment_image(photo, np.take(names, marks)).labels, np.take(names, truth))


@pytest.mark.parametrize(
    "option",
    [{"appearance": 0}, {"appearance": 5}, {"full_resolution": True}, {"method": "paper"}],
    ids=str,
)
def test_each_tuning_option_changes_the_labels(option):
    photo, marks = sample("astronaut", 3)
    changed = segment_image(photo, marks, **option).labels != segment_image(photo, marks).labels
    assert np.count_nonzero(changed) > 20


@pytest.mark.parametrize(("method", "step"), [("color", 2), ("paper", 6)])
def test_tol_and_mu_reach_every_solve(method, step):
    photo, marks = sample("coffee", step)
    usual = segment_image(photo, marks, method=method)
    tight = segment_image(photo, marks, method=method, tol=1e-7)
    assert tight.iterations > usual.iterations
    assert tight.residuals.max() <= 1e-7 < usual.residuals.max()
    assert max(solve.residual for solve in tight.solves) < 1e-4
    shifted = segment_image(photo, marks, method=method, mu=1e-7)
    assert {solve.mu for solve in shifted.solves} == {1e-7}
    assert worst_overlap(shifted.labels, usual.labels) > 0.995


def test_progress_is_told_at_least_once_an_iteration():
    phrases = []
    result = segment_image(*sample("coffee", 2), progress=phrases.append)
    assert len(phrases) >= result.iterations > 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"marks": None}, "marks.*segments"),
        ({"segments": 2}, "not both"),
        ({"marks": np.full((4, 5), 2)}, "Only the background"),
        ({"boxes": [(1, 1, 1, 3)]}, "no area"),
        ({"boxes": [(1, 1, 6, 3)]}, "outside"),
        ({"boxes": (1, 1, 3, 3)}, "4 numbers"),
        ({"points": [(-1, 0)]}, "outside"),
        ({"points": [(1, 1)], "background_points": [(1, 1)]}, "drop one"),
        ({"marks": np.zeros((4, 5), int)}, "at least 2"),
        ({"marks": np.ones((5, 4), int)}, "shape"),
        ({"marks": np.full((4, 5), -1)}, "whole numbers"),
        ({"marks": np.full((4, 5), 1.5)}, "whole numbers"),
        ({"image": np.zeros((0, 5))}, "empty"),
        ({"image": np.zeros((4, 5), complex)}, "real numbers"),
        ({"image": np.zeros((4, 5, 3, 2))}, "spatial axes"),
        ({"image": np.full((4, 5), np.nan)}, "No pixel"),
        ({"roi": np.ones((2, 2))}, "region of interest"),
        ({"spacing": (1, 0)}, "spacing"),
        ({"spacing": (1, 1, 1)}, "spacing"),
        ({"method": "best"}, "color, paper, learned"),
        ({"marks": None, "segments": 1}, "segments"),
        ({"appearance": np.nan}, "appearance"),
        ({"method": "paper", "appearance": 0}, "does not apply"),
        ({"method": "paper", "full_resolution": True}, "does not apply"),
        ({"background": 7}, "no label 7"),
        ({"mu": 0}, "mu"),
        ({"tol": 0}, "tol"),
        ({"model": "folder"}, "--method learned"),
    ],
)
def test_unusable_arguments_are_refused(change, words):
    usable = {"image": np.zeros((4, 5)), "marks": np.arange(20).reshape(4, 5) % 3}
    with pytest.raises(InputError, match=words):
        segment_image(**usable | change)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "paper"}, {"segments": 3}, {"method": "paper", "segments": 3}],
    ids=str,
)
def test_a_result_can_be_pickled_and_its_probabilities_explain_its_labels(options):
    photo, marks = sample("camera", 6 if "method" in options else 2)
    result = segment_image(photo, None if "segments" in options else marks, **options)
    copy = pickle.loads(pickle.dumps(result))
    assert as_bytes(copy) == as_bytes(result)
    assert copy.probabilities.shape == (3, *marks.shape)
    assert np.allclose(copy.probabilities.sum(axis=0), 1, atol=1e-5)
    assert_array_equal(copy.probabilities.argmax(axis=0) + 1, result.labels)
    assert 0.6 < copy.probabilities.max(axis=0).mean() < 1


def test_roles_reach_the_result_under_the_callers_own_labels():
    photo, marks, truth = disc_scene()
    names = np.array([0, 9, 4], np.uint8)
    prompts = Prompts(
        names[marks] * (marks == 2),
        (Segment(9, "object", "disc"), Segment(4, "background")),
        points=(Point(9, (120, 160)),),
    )
    for result in segment_image(photo, prompts), segment_image(photo, names[marks], background=4):
        assert result.background == 4
        assert_array_equal(result.labels, names[truth])


def test_nothing_outside_a_box_is_the_object_unless_a_stroke_widens_it():
    photo, marks, truth = disc_scene()
    box = 95, 55, 190, 185  # The disc reaches to x = 220.
    found = segment_image(photo, boxes=[box], points=[(160, 120)]).labels == 1
    assert found[120, 160] and not found[:, 190:].any()
    marks[120, 150:220] = 1
    assert worst_overlap(segment_image(photo, marks, boxes=[box]).labels, truth) > 0.97
