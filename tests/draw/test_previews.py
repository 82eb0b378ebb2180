import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segment.draw.strokes import paint_stroke
from segment.pipeline import Segmenter
from tests.cases import SHAPE, command, contents, disc, disc_photo, save
from tests.draw.asking import INSIDE, OUTSIDE, WHOLE, Page, stroke


@pytest.fixture
def solves(monkeypatch):
    """The shape of each result that is solved."""
    shapes, original = [], Segmenter.segment

    def counted(*given):
        shapes.append((result := original(*given)).labels.shape)
        return result

    monkeypatch.setattr(Segmenter, "segment", counted)
    return shapes


def about(page, view="overlay"):
    return json.loads(page.get(view, query_string=WHOLE).headers["Segment-About"])


def test_there_is_a_result_as_soon_as_an_object_is_marked(photo, out):
    page = Page(photo, out)
    page.add(OUTSIDE)
    assert page.get("overlay", query_string=WHOLE).status_code == 204
    page.add(INSIDE)
    assert np.mean((page.picture("cutout")[..., 3] > 127) == disc()) > 0.99
    assert about(page)["extents"] == {"1": [19, 11, 46, 38]}


def test_the_cutout_view_shows_the_matte(photo, out):
    rows, columns = np.indices(SHAPE)
    alpha = np.clip((15 - np.hypot(rows - 24, columns - 32)) / 3, 0, 1)[..., None]
    save(photo, (alpha * (230, 180, 60) + (1 - alpha) * (20, 30, 70)).astype(np.uint8))
    page = Page(photo, out)
    page.add(INSIDE, OUTSIDE)
    error = np.abs(page.picture("cutout", plain=1)[..., 3:] / 255 - alpha)
    assert error.sum() < np.abs((alpha > 0.5) - alpha).sum() / 2


@pytest.mark.parametrize("view", ["overlay", "cutout", "indicator", "renormalized"])
def test_every_view_outlines_the_object_in_its_colour(photo, out, view):
    page = Page(photo, out)
    page.add(INSIDE | {"value": 3}, OUTSIDE)
    edge = page.picture(view, width=640, height=480)[245, 190, :3]
    assert edge.tolist() == pytest.approx([0, 90, 255], abs=25)


@pytest.mark.parametrize("view", ["photo", "overlay", "cutout", "indicator", "renormalized"])
def test_a_view_has_the_size_that_was_asked_for(photo, out, view):
    page = Page(photo, out)
    page.add(INSIDE, OUTSIDE)
    picture = page.picture(view, left=10, right=30, width=50, height=120)
    assert picture.shape[:2] == (120, 50)
    assert not np.array_equal(picture[60, 0], picture[60, -1])


def test_a_view_a_name_an_undo_and_a_save_solve_nothing_again(photo, out, solves):
    page, third = Page(photo, out), stroke(2, (60, 24))
    named = {"id": "x", "value": 1, "name": "coin"}
    for changes in ([INSIDE, OUTSIDE], [third], [{"undo": third["id"]}], [named]):
        page.add(*changes)
        page.picture("overlay")
        page.picture("indicator")
    assert page.save().status_code == 200
    assert len(solves) == 2


def test_a_large_photo_is_answered_small_first_and_saved_at_full_size(photo, out, solves, tmp_path):
    save(photo, np.kron(disc_photo(), np.ones((20, 20, 1), np.uint8)))
    page = Page(photo, out)
    page.add(stroke(2, (9, 9), size=1), {"id": "x", "value": 1, "box": [300, 150, 1000, 820]})
    rough = about(page)
    page.post("refine")
    exact = about(page)
    assert (rough["isExact"], exact["isExact"]) == (False, True)
    assert rough["extents"]["1"] == pytest.approx(exact["extents"]["1"], abs=4)
    page.save()
    assert solves == [(480, 640), (960, 1280)]
    command("run", photo, "-o", tmp_path / "run")
    assert contents(out, "*.png") == contents(tmp_path / "run", "*.png")


def test_a_single_marked_pixel_shows_at_any_zoom(photo, out):
    page = Page(photo, out)
    page.add(stroke(1, (33.5, 21.5), size=1))
    assert page.picture("marks", width=8, height=6)[2, 4].tolist() == [0, 200, 0, 255]
    assert about(page, "marks")["tags"] == [[33.5, 21.5, 1]]


places = st.tuples(st.floats(-90, 150), st.floats(-90, 150))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(places, places, st.integers(2, 30))
def test_a_stroke_covers_the_pixels_within_half_its_size(start, end, size):
    paint_stroke(values := np.zeros(SHAPE, np.uint8), (start, end), size, 1)
    line = np.linspace(start, end, 400)
    rows, columns = np.indices(SHAPE)[..., None] + 0.5
    distance = np.hypot(columns - line[:, 0], rows - line[:, 1]).min(axis=-1)
    assert values[distance < size / 2 - 1e-6].all()
    assert not values[distance > size / 2 + 0.1].any()
