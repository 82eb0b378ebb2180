"""Painted marks: paint known strokes, degrade them, and recover the labels."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps
from skimage import data

from segment.colors import label_color
from segment.errors import InputError
from segment.io.photos import Photo, read_photo
from segment.marks.reading import read_marks
from tests.marks.painting import (
    BLACK,
    BLUE,
    GREEN,
    LINES,
    PICTURE,
    RED,
    SHAPE,
    SIZE,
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
EDITORS = [
    [GREEN, RED, BLUE],
    [(0, 255, 0), (255, 0, 0), (0, 0, 255)],
    [(52, 199, 89), (255, 59, 48), (0, 122, 255)],
    [(0, 128, 0), (192, 0, 0), (0, 112, 192)],
]
GROUNDS = {"layer": None, "white": WHITE, "black": BLACK, "photo": PICTURE}


@st.composite
def strokes(draw):
    """Two or three strokes, each in its own band of the picture."""
    width = draw(st.integers(5, 10))
    return [
        coverage([(x, top + draw(st.integers(8, 30))) for x in (15, 90, 165)], width)
        for top in draw(st.permutations((0, 40, 80)))[: draw(st.integers(2, 3))]
    ]


@settings(max_examples=80, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    covers=strokes(),
    colors=st.sampled_from(EDITORS),
    ground=st.sampled_from(list(GROUNDS)),
    opacity=st.sampled_from((1.0, 1.0, 0.6)),
    scale=st.sampled_from((1, 1, 2, 1.5, 0.75)),
    resampling=st.sampled_from((Image.NEAREST, Image.BILINEAR, Image.LANCZOS)),
    suffix=st.sampled_from(("png", "jpg", "gif", "webp")),
)
def test_degraded_strokes_keep_their_labels(
    tmp_path_factory, covers, colors, ground, opacity, scale, resampling, suffix
):
    if ground == "layer" and suffix in ("jpg", "gif"):
        suffix = "tif"
    image = paint(GROUNDS[ground], colors, covers, opacity)
    image = image.resize((round(SIZE[0] * scale), round(SIZE[1] * scale)), resampling)
    options = {"quality": 85} if suffix in ("jpg", "webp") else {}
    path = save(image, tmp_path_factory.getbasetemp() / f"degraded.{suffix}", **options)
    marks = read_marks(path, PHOTO)
    assert_strokes(marks, [1, 2, 3][: len(covers)], covers, recall=0.4)
    assert marks.object_label == 1


@pytest.fixture
def read(tmp_path):
    def read(image, name="marks.png", photo=PHOTO, **choices):
        return read_marks(save(image, tmp_path / name), photo, **choices)

    return read


@pytest.mark.parametrize("ground", GROUNDS.values(), ids=GROUNDS)
class TestOnEachGround:
    def test_colours_are_recovered(self, read, ground):
        marks = read(paint(ground, [GREEN, RED, BLUE]))
        assert_strokes(marks, [1, 2, 3], recall=0.99)
        assert marks.colors == {1: GREEN, 2: RED, 3: BLUE}
        assert "green is 1 (object), red is 2 (background), blue is 3 (object)" in marks.reading

    @pytest.mark.parametrize(("opacity", "blur"), [(1, 0), (0.5, 0), (1, 2)])
    def test_a_crossing_is_no_segment(self, read, ground, opacity, blur):
        lines = [(10, 10), (170, 110)], [(10, 110), (170, 10)]
        covers = [coverage(line, 8, blur) for line in lines]
        assert_strokes(read(paint(ground, [GREEN, RED], covers, opacity)), [1, 2], covers, 0.7)

    def test_a_small_dot_is_a_mark(self, read, ground):
        covers = [coverage(LINES[0]), coverage(LINES[1]), coverage([(90, 60)], 2)]
        assert_strokes(read(paint(ground, [GREEN, RED, BLUE], covers)), [1, 2, 3], covers)

    def test_hairlines(self, read, ground):
        covers = [coverage(line, 1) for line in LINES]
        assert_strokes(read(paint(ground, [GREEN, RED, BLUE], covers)), [1, 2, 3], covers)

    def test_one_colour_marks_the_object_unless_it_is_red(self, read, ground):
        marks = read(paint(ground, [GREEN]))
        assert (marks.prompts.objects, marks.prompts.background) == ([1], 2)
        assert np.unique(marks.array).tolist() == [0, 1]
        with pytest.raises(InputError, match=r"marks\.png: it has only one colour, red"):
            read(paint(ground, [RED]))

    def test_no_strokes_are_refused(self, read, ground):
        with pytest.raises(InputError, match=r"no (strokes|marks)"):
            read(paint(ground, []))


@pytest.mark.parametrize("ground", [None, (128, 128, 128), PICTURE])
def test_white_is_the_object_and_black_the_background(read, ground):
    marks = read(paint(ground, [WHITE, BLACK]))
    assert_strokes(marks, [1, 2])
    assert marks.object_label == 1


def test_white_and_black_on_a_grey_photo(read):
    grey = PICTURE.convert("L")
    assert_strokes(read(paint(grey, [WHITE, BLACK]).convert("L"), photo=as_photo(grey)), [1, 2])


def test_colour_under_an_eraser_is_no_stroke(read):
    layer = np.array(paint(None, [GREEN, RED]))
    layer[55:65, 40:140] = (*BLUE, 0)
    assert_strokes(read(layer), [1, 2])


def test_the_photos_own_green_and_black_are_no_strokes(read):
    picture = np.array(PICTURE)
    picture[45:75, :60], picture[45:75, 120:] = (0, 255, 0), BLACK
    picture = Image.fromarray(picture)
    assert_strokes(read(paint(picture, EDITORS[1][:2]), photo=as_photo(picture)), [1, 2])


@pytest.mark.parametrize("on_copy", [True, False])
def test_a_mostly_white_photo(read, on_copy):
    product = Image.new("RGB", SIZE, WHITE)
    product.paste(PICTURE.resize((40, 30)), (70, 45))
    image = paint(product if on_copy else WHITE, [GREEN, RED])
    assert_strokes(read(image, photo=as_photo(product)), [1, 2])


@pytest.mark.parametrize(
    "retone", [ImageOps.grayscale, lambda image: image.point(lambda v: 255 * (v / 255) ** 1.4)]
)
def test_a_copy_with_other_tones(read, retone):
    assert_strokes(read(paint(retone(PICTURE), [GREEN, RED])), [1, 2])


def test_a_viewers_copy_of_a_16_bit_image(read):
    grey = PICTURE.convert("L")
    photo = Photo(np.asarray(grey).astype(np.uint16) * 3 + 291, SHAPE)
    assert_strokes(read(paint(grey, [GREEN, RED]), photo=photo), [1, 2])


def test_a_copy_of_a_photo_with_transparency(read):
    alpha = np.full(SHAPE, 255, np.uint8)
    alpha[45:75] = 0
    copy = paint(PICTURE, [GREEN, RED])
    copy.putalpha(Image.fromarray(alpha))
    assert_strokes(read(copy, photo=Photo(PHOTO.pixels, SHAPE, alpha)), [1, 2])


@pytest.mark.parametrize("step", [1, 2])
def test_a_fully_painted_canvas(read, step):
    canvas = np.full((*SHAPE, 3), RED, np.uint8)
    canvas[30:90:step, 40:120] = GREEN
    np.testing.assert_array_equal(read(canvas).array, np.where(canvas[..., 0] == RED[0], 2, 1))


def test_soft_edges_on_a_filled_canvas_are_no_paints(read):
    assert read(paint(RED, [GREEN], [coverage(LINES[2], 20)])).colors == {1: GREEN, 2: RED}


def test_an_editors_indices_do_not_decide(read):
    image = indexed(label_image([2, 0, 1], unmarked=3), [RED, BLUE, GREEN, WHITE])
    assert_strokes(read(image), [1, 2, 3])
    assert_strokes(read(indexed(label_image([2, 1]), [BLACK, RED, GREEN, BLUE])), [1, 2])


@pytest.mark.parametrize("count", [10, 13, 200])
@pytest.mark.parametrize("mode", ["RGBA", "RGB", "P"])
def test_our_own_colours_read_back_exactly(read, count, mode):
    labels = np.zeros(SHAPE, np.uint8)
    labels[10:30:2, 10:30].flat[:count] = range(1, count + 1)
    image = indexed(labels, map(label_color, range(256)))
    if mode == "RGBA":
        image.info["transparency"] = 0
    np.testing.assert_array_equal(read(image.convert(mode)).array, labels)


def test_a_colour_keeps_its_label_when_others_are_missing(read):
    marks = read(paint(None, [(255, 242, 0), RED]))
    assert_strokes(marks, [4, 2])
    assert marks.object_label == 4


def test_chosen_colours(read):
    layer = paint(None, [GREEN, RED, BLUE])
    assert_strokes(read(layer, must_link="blue", cannot_link="#00ff00"), [2, 3, 1])
    with pytest.raises(InputError, match="no yellow strokes, only"):
        read(layer, must_link="yellow")
    with pytest.raises(InputError, match="leave out --unmarked"):
        read(layer, unmarked=0)


@pytest.mark.parametrize("ground", [WHITE, BLACK])
def test_enlarged_shades_in_a_palette_are_no_labels(read, ground):
    colors, indices = np.unique(
        np.asarray(paint(ground, [GREEN, RED])).reshape(-1, 3) ^ ground, axis=0, return_inverse=True
    )
    image = indexed(indices.reshape(SHAPE).astype(np.uint8), (colors ^ ground).tolist())
    assert_strokes(read(image.resize((3 * SIZE[0], 3 * SIZE[1]))), [1, 2])


@pytest.mark.parametrize("width", [1, 2, 9])
def test_any_change_in_a_lossless_copy_is_paint(read, width):
    grain = np.random.default_rng(0).integers(-3, 4, SHAPE)
    wall = Image.fromarray((np.linspace(110, 130, SIZE[0]) + grain).astype(np.uint8)).convert("RGB")
    muted = [(100, 138, 98), (150, 110, 108), (100, 112, 145)]
    covers = [coverage(line, width) if width > 1 else coverage(line, 1) > 0.5 for line in LINES]
    assert_strokes(read(paint(wall, muted, covers), photo=as_photo(wall)), [1, 2, 3], covers, 0.95)
    pale = wall.point(lambda value: 237 + (value - 120) // 4)
    copy = paint(pale, [(250, 250, 250), RED], covers)
    assert_strokes(read(copy, photo=as_photo(pale)), [1, 2], covers, 0.95)


@pytest.mark.parametrize("name", ["marks.png", "marks.jpg"])
@pytest.mark.parametrize("ground", [WHITE, PICTURE], ids=["white", "photo"])
def test_clearly_different_paints_of_one_name_stay_apart(read, ground, name):
    covers = [coverage(line, 10) for line in LINES]
    marks = read(paint(ground, [GREEN, (130, 0, 0), (255, 50, 30)], covers), name)
    assert_strokes(marks, [1, 14, 2], covers, 0.6)


def test_close_shades_are_joined_with_a_word(read):
    marks = read(paint(None, [GREEN, RED, (255, 0, 0)], [coverage(at) > 0.5 for at in LINES]))
    assert sorted(marks.values) == [1, 2]
    assert "3 close shades as 2" in marks.reading


@pytest.mark.parametrize("name", ["marks.png", "marks.jpg"])
def test_a_pale_relative_of_another_paint(read, name):
    covers = [coverage(line, 10) for line in LINES]
    assert_strokes(read(paint(WHITE, [(255, 174, 201), RED], covers), name), [9, 2], covers, 0.6)


def test_a_jpeg_copy_that_smooths_the_photos_grain(read):
    smooth = PICTURE.filter(ImageFilter.GaussianBlur(6))
    grain = np.random.default_rng(0).normal(0, 7, (*SHAPE, 3))
    grainy = Image.fromarray((np.asarray(smooth) + grain).clip(0, 255).astype(np.uint8))
    assert_strokes(read(paint(grainy, [GREEN, RED]), "marks.jpg", as_photo(grainy)), [1, 2])


@pytest.mark.parametrize("name", ["marks.png", "marks.jpg"])
def test_a_copy_that_is_mostly_painted_over(read, name):
    covers = [coverage(line, 42) for line in LINES[:2]]
    assert_strokes(read(paint(PICTURE, [GREEN, RED], covers), name), [1, 2], covers)


@pytest.mark.parametrize("name", ["copy.jpg", "copy.gif"])
def test_an_unpainted_copy_has_no_marks(read, name):
    with pytest.raises(InputError, match="no marks"):
        read(PICTURE, name)


def test_a_dot_survives_shrinking(read):
    large = np.zeros((4 * SHAPE[0], 4 * SHAPE[1], 4), np.uint8)
    large[40, 80], large[203, 403] = (*GREEN, 255), (*RED, 255)
    marks = read(large)
    assert np.argwhere(marks.array).tolist() == [[10, 20], [50, 100]]
    assert "scaled from 720×480" in marks.reading


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (paint(None, [GREEN, RED]).crop((0, 0, 170, 120)), "cropped layer"),
        (paint(None, [GREEN, RED]).rotate(90, expand=True), "rotated"),
        (Image.fromarray(data.astronaut()).resize(SIZE), "another picture"),
        (paint(PICTURE.crop((6, 4, *SIZE)).resize(SIZE), [GREEN, RED]), "line up|another picture"),
        (paint(PICTURE.crop((4, 3, 176, 117)).resize(SIZE), [GREEN, RED]), "line up"),
        (ImageOps.expand(PICTURE.rotate(180).resize((100, 60)), (40, 30), WHITE), "another pic"),
    ],
)
def test_marks_that_do_not_fit_are_refused(read, image, cause):
    with pytest.raises(InputError, match=cause):
        read(image)


STORED_FOR = dict(enumerate((None, 0, 3, 1, 5, 2, 6, 4), start=1))


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("editor", ["keeps tag", "turns", "ignores tag", "turns but keeps tag"])
def test_marks_follow_the_photos_orientation(tmp_path, orientation, editor):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = PICTURE.transpose(STORED_FOR[orientation])
    photo = read_photo(save(stored, tmp_path / "photo.png", exif=exif))
    copy = paint(PICTURE, [GREEN, RED])
    if not editor.startswith("turns"):
        copy = copy.transpose(STORED_FOR[orientation])
    path = save(copy, tmp_path / "marks.png", exif=exif if "keeps" in editor else None)
    assert_strokes(read_marks(path, photo), [1, 2])
