"""Crisp things on a plain ground, which are cut out to the pixel."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from segment import segment_image
from tests.scenes import ball, curve, overlap

SHAPE = 750, 1000
PAPER, INK = (240, 236, 225), (30, 40, 120)


def printed(*layers, form="JPEG", ground=PAPER, light=1.0):
    """Masks in their colours, slightly blurred, and saved. `light` is what the left edge gets."""
    image = np.full((*SHAPE, 3), ground, float)
    for mask, color in layers:
        image[mask] = color
    image = ndimage.gaussian_filter(image, (0.6, 0.6, 0)) * np.linspace([light], [1], SHAPE[1])
    saved = io.BytesIO()
    Image.fromarray(image.round().astype(np.uint8)).save(saved, form, quality=85)
    return np.asarray(Image.open(saved))


def text(words, size):
    canvas = Image.new("1", SHAPE[::-1])
    font = ImageFont.load_default(size)
    ImageDraw.Draw(canvas).text((500, 375), words, 1, font, "mm", stroke_width=1)
    return np.array(canvas)


def rectangle(left, top, right, bottom):
    mask = np.zeros(SHAPE, bool)
    mask[top:bottom, left:right] = True
    return mask


def cut_out(image, stroke):
    marks = stroke.astype(np.uint8)
    marks[10:14, 100:900] = 2
    return segment_image(image, marks, background=2).labels == 1


@pytest.mark.parametrize(
    ("width", "form", "light"), [(3, "JPEG", 1), (3, "BMP", 1), (6, "JPEG", 0.6)]
)
def test_a_line_is_followed_from_a_wide_brush_or_a_click(width, form, light):
    line = curve(SHAPE, width)
    image = printed((line, INK), form=form, light=light)
    stroke = ndimage.binary_dilation(line & rectangle(490, 0, 510, 750), iterations=2)
    assert overlap(cut_out(image, stroke), line | stroke) > 0.95
    click = np.nonzero(ndimage.binary_erosion(line))
    clicked = segment_image(image, points=[(click[1][0], click[0][0])]).labels
    assert overlap(clicked == 1, line) > 0.95


def test_a_line_does_not_run_on_into_a_thing_of_another_colour():
    line, other = curve(SHAPE, 5), ball(SHAPE, (375, 880), 90)
    image = printed((other, (220, 40, 30)), (line, INK), form="BMP")
    found = cut_out(image, line & rectangle(490, 0, 510, 750))
    assert found[other & ~line].mean() < 0.1


def crossing(form):
    """Two curves and a grid. The first curve lies under the second."""
    under, over = curve(SHAPE, 4), curve(SHAPE, 4)[::-1]
    grid = (np.indices(SHAPE) % 100 < 2).any(axis=0)
    layers = (grid, (170, 170, 170)), (under, (30, 120, 180)), (over, (250, 130, 20))
    return printed(*layers, form=form), under & ~over, over


@pytest.mark.parametrize("form", ["BMP", "JPEG"])
def test_a_line_is_followed_under_another_and_over_a_grid(form):
    image, under, _ = crossing(form)
    assert overlap(cut_out(image, under & rectangle(140, 0, 170, 750)), under) > 0.95
    rows, columns = np.nonzero(ndimage.binary_erosion(under))
    clicked = segment_image(image, points=[(columns[0], rows[0])]).labels
    assert overlap(clicked == 1, under) > 0.95


@pytest.mark.parametrize("label", [1, 2, 3])
def test_a_stroke_on_the_other_line_gives_all_of_that_its_label(label):
    image, under, over = crossing("BMP")
    marks = (under + label * over).astype(np.uint8) * rectangle(140, 0, 170, 750)
    marks[10:14, 100:900] = 2
    labels, expected = segment_image(image, marks, background=2).labels, under + label * over
    for wanted in {1, label} - {2}:
        assert overlap(labels == wanted, expected == wanted) > 0.95


def test_a_click_on_the_lettering_of_a_card_takes_the_card():
    card, letters = rectangle(250, 150, 750, 600), text("Some words\non a card", 40)
    image = printed((card, (205, 205, 205)), (letters, INK), form="BMP")
    rows, columns = np.nonzero(ndimage.binary_erosion(letters))
    labels = segment_image(image, points=[(columns[0], rows[0])]).labels
    assert (labels[card] == 1).mean() > 0.98


@pytest.mark.parametrize("size", [60, 140])
def test_the_holes_in_boxed_letters_are_open(size):
    letters = text("Baggage 80", size)
    labels = segment_image(printed((letters, INK)), boxes=[(80, 280, 920, 480)]).labels
    assert overlap(labels == 1, letters) > 0.97


@pytest.mark.parametrize(("wall", "is_open"), [(20, True), (3, False)])
def test_a_boxed_ring_is_open_but_a_sketched_outline_is_not(wall, is_open):
    disc, hole = (ball(SHAPE, (375, 500), radius) for radius in (250, 250 - wall))
    labels = segment_image(printed((disc & ~hole, INK)), boxes=[(230, 105, 770, 645)]).labels
    assert overlap(labels == 1, disc & ~(hole & is_open)) > 0.97


def test_small_holes_are_open():
    holes = np.any([ball(SHAPE, (300, x), 4) for x in range(350, 651, 75)], axis=0)
    plate = rectangle(250, 200, 750, 550) & ~holes
    found = cut_out(printed((plate, INK)), rectangle(300, 450, 700, 455))
    assert found[holes].mean() < 0.2
    assert overlap(found, plate) > 0.99


def test_a_stroke_across_lettering_of_the_grounds_colour_keeps_the_button_whole():
    button, stroke = rectangle(400, 335, 600, 415), rectangle(420, 373, 580, 378)
    letters = text("Submit", 30)
    found = cut_out(printed((button & ~letters, INK)), stroke)
    assert found[letters].mean() > 0.9


def test_a_boxed_card_comes_whole_though_its_text_stands_out_far_more():
    card = rectangle(250, 150, 750, 600)
    layers = (card, (255, 255, 255)), (text("Some words\non a card", 40), INK)
    image = printed(*layers, form="BMP", ground=(240, 241, 243))
    assert overlap(segment_image(image, boxes=[(235, 135, 765, 615)]).labels == 1, card) > 0.98


@pytest.mark.parametrize(("ground", "color"), [(PAPER, (90, 50, 30)), ((20, 20, 20), PAPER)])
def test_small_discs_have_their_true_area_in_light_and_dark(ground, color):
    centres = np.zeros(SHAPE, bool)
    centres[60::90, 50::97] = True
    discs = ndimage.distance_transform_edt(~centres) < 6.5
    found = cut_out(printed((discs, color), ground=ground), centres)
    assert found.sum() == pytest.approx(discs.sum(), rel=0.03)
