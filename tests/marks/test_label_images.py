"""Marks whose values are labels, and regions of interest."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from segment.colors import label_color
from segment.errors import InputError
from segment.limits import MAX_SEGMENTS
from segment.marks.reading import read_marks, read_roi
from tests.marks.painting import (
    BLACK,
    LINES,
    SHAPE,
    WHITE,
    as_photo,
    assert_strokes,
    coverage,
    indexed,
    label_image,
    paint,
    save,
)

PHOTO = as_photo()


@pytest.fixture
def read(tmp_path):
    def read(values, name="marks.png", **choices):
        if isinstance(values, np.ndarray) and values.dtype != np.uint8:
            tifffile.imwrite(tmp_path / "marks.tif", values)
            return read_marks(tmp_path / "marks.tif", PHOTO, **choices)
        return read_marks(save(values, tmp_path / name), PHOTO, **choices)

    return read


def written(marks):
    """The values that a label file would hold for these marks."""
    return np.vectorize({0: marks.unmarked, **marks.values}.get)(marks.array)


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "i1", "i4", "i8", "u8", "f4"])
def test_values_of_any_type_are_kept_with_their_gaps(read, dtype):
    values = label_image([7, 1, 100], dtype=dtype)
    marks = read(values)
    np.testing.assert_array_equal(marks.array, values)
    assert (marks.array.dtype, marks.object_label, marks.unmarked) == (np.uint8, 1, 0)


@pytest.mark.parametrize(
    ("labels", "unmarked"), [([1, 0], 255), ([1, 0, 2], 4), ([1, 2], 255), ([1, 10**6], 0)]
)
def test_the_unmarked_value_is_inferred(read, labels, unmarked):
    values = label_image(labels, unmarked, np.int32)
    marks = read(values)
    np.testing.assert_array_equal(written(marks), values)
    np.testing.assert_array_equal(marks.array == marks.object_label, values == 1)
    np.testing.assert_array_equal(marks.array == 0, values == unmarked)


def test_a_negative_ground_is_unmarked(read):
    marks = read(label_image([1, 0], -1, np.int16))
    assert (sorted(marks.values.values()), marks.unmarked) == ([0, 1], 255)


@pytest.mark.parametrize("alpha", [[], [np.full(SHAPE, 255, np.uint8)]])
def test_labels_saved_as_grey_rgb(read, alpha):
    values = label_image([1, 0], 255)
    np.testing.assert_array_equal(written(read(np.dstack([values] * 3 + alpha))), values)


def test_an_unclear_ground_asks_for_the_option(read):
    values = label_image([0, 5], unmarked=3)
    with pytest.raises(InputError, match="--unmarked 3 or --unmarked 0"):
        read(values)
    np.testing.assert_array_equal(read(values, unmarked=3).array == 0, values == 3)


@pytest.mark.parametrize("band", [0, 2])
def test_a_filled_background_is_a_label(read, band):
    values = np.full(SHAPE, 2, np.uint8)
    values[40:80, 60:120] = band
    values[50:70, 70:110] = 1
    np.testing.assert_array_equal(read(values).array, values)


@pytest.mark.parametrize(
    ("white", "grey", "dtype"),
    [(255, 128, "u1"), (255, 102, "u1"), (65535, 32768, "u2"), (1, 0.5, "f4")],
)
def test_a_trimap(read, white, grey, dtype):
    marks = read(label_image([white, 0], grey, dtype))
    assert_strokes(marks, [1, 2], recall=1)
    assert marks.trimap


RADIUS = np.hypot(*(np.indices(SHAPE) - np.reshape([60, 90], (2, 1, 1))))
RINGS = np.select([RADIUS < 25, RADIUS < 40], [255, 128]).astype(np.uint8)


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (RINGS, "trimap.jpg"),
        (np.dstack([RINGS] * 3), "trimap.webp"),
        (ndimage.gaussian_filter(RINGS * 1.0, 1).round().astype(np.uint8), "blurred.png"),
        (np.interp(RADIUS, (25, 40), (255, 0)).astype(np.uint8), "ramp.png"),
        (np.where((RADIUS > 32) & (RINGS > 0), np.uint8(64), RINGS), "two-greys.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_grey_of_a_trimap_is_unmarked(read, values, name):
    marks = read(values, name)
    assert marks.trimap and (marks.object_label, marks.prompts.background) == (1, 2)
    assert not marks.array[(RADIUS > 27) & (RADIUS < 38)].any()
    assert (marks.array[RADIUS < 20] == 1).mean() > 0.98
    assert (marks.array[RADIUS > 45] == 2).mean() > 0.98


def test_strokes_on_black_are_no_trimap(read):
    assert read(label_image([255, 128])).values == {128: 128, 255: 255}
    soft = read(paint(BLACK, [WHITE], [coverage(LINES[0], blur=2)]))
    assert not soft.trimap and 2 not in soft.array


def test_negative_labels_are_left_out(read):
    values = label_image([1, 2], dtype=np.int16)
    values[:, :8] = -1
    marks = read(values)
    np.testing.assert_array_equal(marks.excluded, values < 0)
    np.testing.assert_array_equal(marks.array, values.clip(0))


@pytest.mark.parametrize("around", [0, 2])
def test_grabcut_flags(read, around):
    flags = np.select([RADIUS < 5, RADIUS < 40, RADIUS < 50], [1, 3, around]).astype(np.uint8)
    marks = read(flags)
    np.testing.assert_array_equal(marks.array == marks.object_label, flags == 1)
    np.testing.assert_array_equal(marks.array == marks.prompts.background, flags == 0)
    assert not marks.array[flags > 1].any()
    np.testing.assert_array_equal(read(flags, unmarked=0).array, flags)


@pytest.mark.parametrize("radius", [12, 40])
def test_the_void_border_of_a_voc_mask_is_no_segment(read, radius):
    values = np.select([radius > RADIUS, radius + 3 > RADIUS], [15, 255]).astype(np.uint8)
    for image in (values, indexed(values, map(voc_color, range(256)))):
        marks = read(image)
        np.testing.assert_array_equal(written(marks), values)
        assert [marks.values[at] for at in (*marks.prompts.objects, marks.prompts.background)] == [
            15,
            0,
        ]


def test_a_mask_marks_the_object(tmp_path):
    np.save(tmp_path / "mask.npy", RADIUS < 20)
    for path in (tmp_path / "mask.npy", save(RADIUS < 20, tmp_path / "mask.png")):
        marks = read_marks(path, PHOTO)
        np.testing.assert_array_equal(marks.array == marks.object_label, RADIUS < 20)


def test_a_trimap_with_a_thin_grey_band(read):
    values = np.zeros(SHAPE, np.uint8)
    values[50:70, 70:110] = 128
    values[52:68, 72:108] = 255
    np.testing.assert_array_equal(read(values).array, (values == 255) + 2 * (values == 0))
    np.testing.assert_array_equal(read(values, must_link="black").array == 1, values == 0)


def test_hundreds_of_labels(read):
    values = np.zeros(SHAPE, np.uint16)
    values[::4, ::4].flat[:600] = range(1, 601)
    np.testing.assert_array_equal(read(values).array, values)


def test_too_many_labels_are_refused(read):
    values = np.zeros(SHAPE, np.uint16)
    values[::2, ::2].flat[: MAX_SEGMENTS + 1] = range(1, MAX_SEGMENTS + 2)
    with pytest.raises(InputError, match="over the limit"):
        read(values)


def voc_color(index):
    return [sum((index >> 3 * bit + at & 1) << 7 - bit for bit in range(3)) for at in range(3)]


@pytest.mark.parametrize(
    "palette",
    [
        [label_color(index) for index in range(256)],
        [voc_color(index) for index in range(256)],
        [(index,) * 3 for index in range(256)],
        [BLACK] * 256,
        [BLACK, (31, 119, 180), (255, 127, 14), (44, 160, 44), (214, 39, 40), (148, 103, 189)],
    ],
    ids=["ours", "voc", "grey", "black", "tab10"],
)
def test_indexed_label_images_keep_their_indices(read, palette):
    values = label_image([1, 2, 5])
    np.testing.assert_array_equal(read(indexed(values, palette)).array, values)


def test_the_object_can_be_chosen_by_number(read):
    values = label_image([1, 7])
    assert read(values, must_link="7").object_label == 7
    with pytest.raises(InputError, match="no label 3"):
        read(values, must_link="3")
    with pytest.raises(InputError, match="numbers, not colours"):
        read(values, must_link="blue")


@pytest.mark.parametrize(("label", "background"), [(1, 2), (7, 2), (255, 2)])
def test_one_label_marks_the_object(read, label, background):
    marks = read(label_image([label]))
    assert (marks.object_label, marks.values[marks.prompts.background]) == (label, background)
    assert marks.prompts.background not in marks.array


def test_the_background_alone_needs_another_prompt(read):
    values = label_image([2])
    with pytest.raises(InputError, match=r"only one label, 2, .* --must-link 2"):
        read(values)
    assert read(values, alone=False).prompts.objects == []
    marks = read(values, must_link="2")
    assert (marks.object_label, marks.prompts.background, marks.values) == (2, 3, {2: 2, 3: 3})


@pytest.mark.parametrize("kind", ["ones.png", "white.png", "white.jpg", "layer.png", "indexed.png"])
def test_a_region_of_interest(tmp_path, kind):
    inside = np.zeros(SHAPE, bool)
    inside[21:99, 30:150] = True
    image = {
        "ones.png": inside.astype(np.uint8),
        "layer.png": paint(None, [BLACK], [inside]),
        "indexed.png": indexed((~inside).astype(np.uint8), [WHITE, BLACK]),
    }.get(kind, inside * np.uint8(255))
    np.testing.assert_array_equal(read_roi(save(image, tmp_path / kind), PHOTO), inside)


def test_an_empty_region_is_refused(tmp_path):
    with pytest.raises(InputError, match="empty"):
        read_roi(save(np.zeros(SHAPE, np.uint8), tmp_path / "roi.png"), PHOTO)
