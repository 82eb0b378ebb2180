"""Which segment is the background, and the objects file beside the marks."""

import re

import numpy as np
import pytest
from PIL import Image

from segment.colors import label_color
from segment.errors import InputError
from segment.marks.objects_file import MarkedObject, Objects, encode_objects
from segment.marks.reading import read_marks
from segment.prompts import Box
from tests.marks.painting import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    SHAPE,
    WHITE,
    as_photo,
    coverage,
    indexed,
    label_image,
    paint,
    save,
)

PHOTO = as_photo()
INNER = coverage([(70, 50), (100, 65)])
AROUND = {
    "ring": coverage([(10, 10), (170, 10), (170, 110), (10, 110), (10, 10)]),
    "corner": coverage([(170, 10), (170, 110), (10, 110)]),
    "both sides": coverage([(40, 30), (40, 90)]) + coverage([(130, 30), (130, 90)]),
    "dots": sum(coverage([(x, y)]) for x in (8, 172) for y in (8, 112)),
}


@pytest.fixture
def read(tmp_path):
    def read(image, **choices):
        return read_marks(save(image, tmp_path / "a.marks.png"), PHOTO, **choices)

    return read


def roles(marks):
    return [marks.values[at] for at in marks.prompts.objects], marks.values[
        marks.prompts.background
    ]


def numbered(inner, outer, around=AROUND["corner"]):
    return np.select([INNER > 0.5, around > 0.5], [inner, outer]).astype(np.uint8)


@pytest.mark.parametrize("around", AROUND.values(), ids=AROUND)
def test_what_surrounds_the_rest_is_the_background(read, around):
    assert roles(read(paint(None, [RED, BLUE], [INNER, around]))) == ([2], 3)
    assert roles(read(numbered(2, 1, around))) == ([2], 1)


@pytest.mark.parametrize(
    "image", [numbered(2, 1), paint(None, [RED, BLUE], [INNER, AROUND["ring"]])]
)
def test_the_printed_option_reverses_the_choice_and_keeps_the_values(read, image):
    marks = read(image)
    other = read(image, must_link=re.search(r"--must-link (\S+)", marks.reading)[1])
    assert (other.object_label, other.prompts.background) == (
        marks.prompts.background,
        marks.object_label,
    )
    np.testing.assert_array_equal(other.array, marks.array)
    assert "--must-link" not in other.reading


@pytest.mark.parametrize(
    "image",
    [
        paint(None, [RED, GREEN], [INNER, AROUND["ring"]]),
        paint(None, [BLACK, WHITE], [INNER, AROUND["ring"]]),
        indexed(numbered(2, 1), map(label_color, range(256))),
    ],
)
def test_green_with_red_and_white_with_black_state_the_roles(read, image):
    assert roles(read(image)) == ([1], 2)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [([2, 1], ([1], 2)), ([7, 3], ([3], 7)), ([9, 255], ([255], 9)), ([3, 1, 2], ([1, 3], 2))],
)
def test_strokes_side_by_side_keep_the_defaults(read, labels, expected):
    marks = read(label_image(labels))
    assert roles(marks) == expected
    assert "by default" in marks.reading


def test_dabs_on_scattered_objects_surround_nothing(read):
    dabs = sum(coverage([at]) for at in [(30, 25), (150, 35), (50, 95), (140, 90), (90, 20)])
    assert roles(read(numbered(2, 1, dabs))) == ([1], 2)


def test_the_background_among_several(read):
    values = numbered(1, 5, AROUND["ring"])
    values[80:85, 50:60] = 2
    assert roles(read(values)) == ([1, 2], 5)
    assert roles(read(values, cannot_link="1")) == ([2, 5], 1)


def test_an_objects_file_gives_roles_names_and_boxes(read, tmp_path):
    objects = Objects((MarkedObject(1, "frame"), MarkedObject(3, "cat", box=(5, 6, 20, 30))))
    (tmp_path / "a.marks.json").write_bytes(encode_objects(objects))
    marks = read(numbered(2, 1))
    assert roles(marks) == ([1, 3], 2)
    assert [segment.name for segment in marks.prompts.segments] == ["frame", None, "cat"]
    for marks in (read(np.zeros(SHAPE, np.uint8)), read_marks(tmp_path / "a.marks.json", PHOTO)):
        assert roles(marks) == ([3], 2)
        assert marks.prompts.boxes == (Box(3, (6, 5), (30, 20)),)


def test_a_blank_file_needs_another_prompt(read):
    assert read(paint(None, []), alone=False).prompts.segments == ()
    with pytest.raises(InputError, match="no marks"):
        read(paint(None, []))


@pytest.mark.parametrize("ground", [1, 2, 21])
@pytest.mark.parametrize("rows", [[57], [27, 57, 87]])
def test_among_many_dots_the_label_with_long_strokes_is_the_background(read, ground, rows):
    values = np.zeros(SHAPE, np.uint8)
    values[10::30, 10::40] = np.delete(np.arange(1, 22), ground - 1).reshape(4, 5)
    values[rows, 20:90] = ground
    assert roles(read(Image.fromarray(values)))[1] == ground


def test_among_many_marks_of_like_size_label_two_stays_the_background(read):
    values = np.zeros(SHAPE, np.uint8)
    values[10::30, 10::40] = np.arange(1, 21).reshape(4, 5)
    values[40, 50:60] = values[40, 50]
    assert roles(read(Image.fromarray(values)))[1] == 2
