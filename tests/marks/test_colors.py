"""The rule from colours to labels."""

import pytest

from segment.colors import NAMED_COLORS, color_name, label_color, label_paints, parse_color
from segment.errors import InputError


def test_each_label_has_its_own_colour():
    colors = [label_color(label) for label in range(1, 256)]
    assert label_paints(colors) == list(range(1, 256))
    assert all(0 <= channel <= 255 for channel in label_color(10**6))


def test_each_named_colour_has_its_name():
    assert [color_name(color) for color in NAMED_COLORS.values()] == list(NAMED_COLORS)


@pytest.mark.parametrize(
    ("paints", "labels"),
    [
        (["#22b14c", "#ed1c24", "#3f48cc", "#fff200", "#ff7f27", "#a349a4"], [1, 2, 3, 4, 7, 8]),
        (["lime", "green", "red", "darkred"], [1, 14, 2, 15]),
        (["lime", "#00c800", "red", "#ed1c24"], [1, 1, 2, 2]),
        (["#698764", "#647084"], [14, 11]),
        (["white", "black"], [1, 2]),
        (["white", "black", "green", "red"], [12, 13, 1, 2]),
        (["navy", "dodgerblue"], [14, 3]),
    ],
)
def test_labels_of_common_paints(paints, labels):
    assert label_paints([parse_color(paint) for paint in paints]) == labels


def test_choosing_red_as_the_object_swaps_it_with_green():
    paints = [label_color(1), label_color(2)]
    assert label_paints(paints, must_link="red") == [2, 1]
    assert label_paints(paints, must_link="red", cannot_link="green") == [2, 1]
    with pytest.raises(InputError, match="the same strokes"):
        label_paints(paints, must_link="red", cannot_link="255,0,0")


@pytest.mark.parametrize("text", ["grean", "300,0,0", ""])
def test_a_wrong_colour_is_refused(text):
    with pytest.raises(InputError, match="not a colour"):
        parse_color(text)
