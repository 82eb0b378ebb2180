import numpy as np
import pytest

from segment.draw.strokes import Painter, Stroke
from segment.solvers import color
from tests.cases import SHAPE, disc
from tests.draw.asking import INSIDE, OUTSIDE, WHOLE, Page, stroke


def test_there_is_no_result_until_two_labels_are_marked(photo, out):
    page = Page(photo, out)
    page.add(INSIDE)
    assert page.get("0/overlay", query_string=WHOLE).status_code == 204
    page.add(OUTSIDE)
    assert np.mean((page.picture("cutout")[..., 3] > 0) == disc()) > 0.99


@pytest.mark.parametrize("view", ["photo", "overlay", "cutout", "indicator", "renormalized"])
def test_a_view_has_the_size_that_was_asked_for(photo, out, view):
    page = Page(photo, out)
    page.add(INSIDE, OUTSIDE)
    picture = page.picture(view, left=10, right=30, width=50, height=120)
    assert picture.shape[:2] == (120, 50)
    assert not np.array_equal(picture[60, 0], picture[60, -1])


def test_the_image_is_prepared_once_and_a_change_of_view_solves_nothing(photo, out, monkeypatch):
    calls = []

    def record(name):
        original = getattr(color.ColorSolver, name)
        monkeypatch.setattr(
            color.ColorSolver, name, lambda *given: calls.append(name) or original(*given)
        )

    record("__init__")
    record("with_prompts")
    page = Page(photo, out)
    page.post("0/prepare")
    for new in ([INSIDE, OUTSIDE], [stroke(2, (60, 24))]):
        page.add(*new)
        page.picture("overlay")
        page.picture("indicator")
    assert calls == ["__init__", "with_prompts", "with_marks"]


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_a_stroke_covers_the_pixels_within_half_its_size(size):
    values = Painter(np.zeros(SHAPE, np.uint8), 0).paint((Stroke(1, size, ((-9, 20), (40, 20))),))
    rows, columns = np.indices(SHAPE) + 0.5
    distance = np.hypot(rows - 20, np.maximum(columns - 40, 0))
    assert values[distance < size / 2 - 0.75].all()
    assert not values[distance > size / 2 + 1].any()
    assert values[:, :40].any(axis=0).all()


def test_undoing_a_stroke_uncovers_what_was_under_it():
    painter = Painter(np.zeros(SHAPE, np.uint8), 0)
    first, second = Stroke(1, 5, ((9, 9), (30, 9))), Stroke(300, 5, ((20, 2), (20, 30)))
    before = painter.paint((first,)).copy()
    assert painter.paint((first, second))[9, 20] == 300
    assert np.array_equal(painter.paint((first,)), before)
