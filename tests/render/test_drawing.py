import matplotlib
import numpy as np
import pytest

from segment.render.heat import heat_limits, heat_map
from segment.render.lines import boundary_lines, line_width
from segment.render.montage import montage, shown_slices
from segment.render.overlay import constraints, overlay
from segment.render.strip import strip
from tests.cases import SHAPE, disc_photo

COLORS = {1: (0, 200, 0), 2: (200, 0, 0)}


def halves(shape):
    return 1 + (np.indices(shape)[1] >= shape[1] // 2).astype(np.uint8)


@pytest.mark.parametrize("width", [1.5, 4, 9])
def test_lines_have_their_width_and_straddle_the_boundary(width):
    row = boundary_lines(halves((30, 40)), width)[15]
    assert row.sum() / 255 == pytest.approx(width, abs=0.05)
    assert (row == row[::-1]).all()


def test_lines_grow_with_the_photo():
    assert line_width((3000, 4000)) == pytest.approx(2 * line_width((1500, 2000)))


@pytest.mark.parametrize("last", [2, 700])
def test_overlay_outlines_the_object_in_its_colour_and_dims_the_background(last):
    labels = np.where(halves(SHAPE) == 1, 1, last)
    labels[:, -2:] = 0
    photo = np.full((*SHAPE, 3), 100, np.uint8)
    row = overlay(photo, labels, {1: COLORS[1], last: COLORS[2]}, background=last, tint=0.2)[9]
    assert row[[3, 31, 32, 63]].tolist() == [[80, 120, 80], [0, 200, 0], [50] * 3, [20] * 3]


def test_neighbours_each_have_their_own_outline_across_the_strips_of_a_large_photo():
    labels, photo = halves((3000, 3000)), np.full((3000, 3000, 3), 100, np.uint8)
    picture = overlay(photo, labels, COLORS, tint=0)
    assert (picture[:, 1495:1500] == COLORS[1]).all()
    assert (picture[:, 1500:1505] == COLORS[2]).all()
    assert (picture[:, :1490] == 100).all()


@pytest.mark.parametrize("shape", [(1, 9), (9, 1), (1, 2)])
def test_a_single_row_or_column_can_be_drawn(shape):
    labels = np.resize([1, 2], shape).astype(np.uint8)
    photo = np.zeros((*shape, 3), np.uint8)
    assert overlay(photo, labels, COLORS).shape == photo.shape


def test_points_are_drawn_as_dots():
    marks = np.zeros(SHAPE, np.uint8)
    marks[20, 20] = 1
    picture = np.asarray(constraints(disc_photo(), marks, COLORS, radius=4))
    assert 35 < (picture == COLORS[1]).all(axis=-1).sum() < 60


def test_heat_limits_ignore_spikes_but_not_tiny_segments():
    labels, values = np.full((900, 900), 2), np.zeros((900, 900))
    values[5, 5] = -1000
    labels[400, 401:404], values[400, 401:404] = 1, 3
    assert heat_limits(values, labels) == (0, 3)


@pytest.mark.parametrize(("colormap", "error"), [("viridis", 10), ("jet", 40), ("gray", 3)])
def test_heat_maps_follow_the_named_colormap(colormap, error):
    values = np.linspace(0, 1, 100)[None]
    picture = heat_map(values, np.ones((1, 100), int), (0, 1), colormap)
    wanted = 255 * matplotlib.colormaps[colormap](values)[..., :3]
    assert np.abs(np.asarray(picture.convert("RGB")) - wanted).max() < error


def test_heat_map_sets_apart_what_is_in_no_segment():
    picture = heat_map(np.array([[np.nan, -9, 9]]), np.array([[0, 1, 2]]), (0, 1), "jet")
    assert np.asarray(picture).tolist() == [[0, 1, 255]]


def test_montage_shows_evenly_spaced_slices_but_prefers_marked_ones():
    stack = np.arange(1, 65, dtype=np.uint8)[:, None, None] * np.ones((20, 30), np.uint8)
    shown = montage(stack, shown_slices(stack.shape, np.array([0])))
    assert np.unique(shown).tolist() == [0, 1, *range(7, 65, 4)]


def test_strip_keeps_a_thin_stroke_of_a_large_photo():
    marks = np.zeros((1500, 2000), np.uint8)
    marks[700] = 1
    panels = strip(
        np.zeros((1500, 2000, 3), np.uint8), marks, False, [], halves(marks.shape), COLORS
    )
    assert (np.asarray(panels[1]) == COLORS[1]).all(axis=-1).any(axis=0).all()
