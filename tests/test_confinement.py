"""An object's marks outside its box add the parts that they lie on."""

import numpy as np
import pytest

from segment import segment_image
from segment.confinement import with_boxes_round_marks
from segment.prompts import Box, Point, Prompts, with_roles
from tests.scenes import ball, overlap, photo_of, two_labels

SHAPE = 160, 360
ROLES = with_roles([1, 2], 1, 2)


def clicked(truth, position, boxes):
    prompts = Prompts(np.zeros(SHAPE, np.uint8), ROLES, (Point(1, position),), tuple(boxes))
    return segment_image(photo_of(two_labels(truth)), prompts).labels == 1


@pytest.mark.parametrize("boxed", [[50], [50, 130]])
def test_a_click_adds_a_whole_disc_and_not_its_neighbour(boxed):
    discs = {x: ball(SHAPE, (80, x), 30) for x in (50, 130, 220, 310)}
    boxes = [Box(1, (45, x - 35), (115, x + 35)) for x in boxed]
    found = clicked(sum(discs.values()) > 0, (80, 220), boxes)
    assert overlap(found, sum(discs[x] for x in (*boxed, 220)) > 0) > 0.97


@pytest.mark.parametrize("outlined", [False, True])
def test_a_click_adds_the_cap_that_a_box_cut_off(outlined):
    bottle = np.zeros(SHAPE, bool)
    bottle[60:150, 140:220] = bottle[20:60, 160:200] = True
    box = Box(1, (58, 135), (155, 225), bottle[58:155, 135:225] if outlined else None)
    assert overlap(clicked(bottle, (40, 180), [box]), bottle) > 0.97


def test_a_stroke_that_pokes_out_widens_the_box_no_further_and_costs_no_solve():
    strokes = np.zeros(SHAPE, np.uint8)
    strokes[80, 60:104] = 1
    prompts = Prompts(strokes, ROLES, boxes=(Box(1, (50, 40), (110, 100)),))
    widened = with_boxes_round_marks(prompts, lambda _: pytest.fail("solved"))
    assert widened.boxes == (Box(1, (50, 40), (110, 104)),)
