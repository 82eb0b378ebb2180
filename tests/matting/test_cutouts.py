import io
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

from segment import InputError, segment_image
from segment.io.photos import Photo
from segment.marks.reading import Marks
from segment.outputs import cutouts
from segment.outputs.cutout_formats import FORMATS
from segment.outputs.cutouts import Cutouts
from segment.outputs.segmented import Segmented
from segment.prompts import Prompts, with_roles
from segment.settings import CUTOUT_SUFFIXES, Saving
from tests.cases import command, load, save
from tests.matting.scenes import GREEN, ORANGE, SHAPE, ball, composite, trimap_of

SCENE = ball()
SOLID, CLEAR = SCENE.alpha == 1, SCENE.alpha == 0
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def cut(pixels=SCENE.image, labels=2 - SCENE.mask, *, alpha=None, profile=None, **saving):
    """The cut-outs of a result with exactly these labels, of which 2 is the background."""
    labels = labels.astype(np.uint8)
    used = np.unique(labels[labels > 0]).tolist()
    result = segment_image(labels, labels)
    marks = Marks(Prompts(0 * labels, with_roles(used, 1, 2)), {at: 10 * at for at in used}, "")
    result.labels[...] = labels
    photo = Photo(pixels, labels.shape, alpha, icc_profile=profile)
    return Cutouts(Segmented(photo, marks, result), Saving(**saving))


def pixels_of(content):
    return imagecodecs.imread(content)


def test_every_suffix_has_a_format():
    assert set(FORMATS) == set(CUTOUT_SUFFIXES)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".TIF"])
def test_opaque_pixels_are_exact_and_transparent_ones_give_nothing_away(suffix):
    with Image.open(io.BytesIO(cut(profile=PROFILE).file(suffix))) as file:
        picture = np.asarray(file)
        assert (file.mode, file.info["icc_profile"]) == ("RGBA", PROFILE)
    assert np.abs(picture[..., 3] / 255 - SCENE.alpha).max() < 0.08
    assert (picture[SOLID, :3] == SCENE.image[SOLID]).all()
    assert len(np.unique(picture[CLEAR], axis=0)) == 1
    assert np.abs(picture[..., :3] - np.array(ORANGE)).max() < 10


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("background", [None, "white"])
def test_16_bits_are_kept(suffix, background):
    deep = SCENE.image * np.uint16(256) + np.uint16(77)
    picture = pixels_of(cut(deep, background=background).file(suffix))
    assert (picture[SOLID, :3] == deep[SOLID]).all()
    assert (picture[CLEAR, -1] == (65535 if background else 0)).all()


def test_16_bits_fit_formats_of_8():
    picture = pixels_of(cut(SCENE.image * np.uint16(257)).file(".webp"))
    assert (picture[SOLID, :3] == SCENE.image[SOLID]).all()
    dim = pixels_of(cut(SCENE.image[..., 0].astype(np.uint16)).file(".webp"))
    assert dim[SOLID].min() > 240


def test_a_grey_profile_stays_in_grey_files_only():
    grey = SCENE.image[..., 0], 2 - SCENE.mask
    with Image.open(io.BytesIO(cut(*grey, profile=b"grey").file(".png"))) as file:
        assert (file.mode, file.info["icc_profile"]) == ("LA", b"grey")
    with Image.open(io.BytesIO(cut(*grey, profile=b"grey", background="red").file(".png"))) as file:
        assert (file.getpixel((0, 0)), file.info.get("icc_profile")) == ((255, 0, 0), None)


@pytest.mark.parametrize(
    ("suffix", "background", "color"),
    [(".jpg", None, (255, 255, 255)), (".png", "black", (0, 0, 0)), (".png", "blur", GREEN)],
)
def test_the_object_is_laid_on_the_background(suffix, background, color):
    picture = pixels_of(cut(background=background).file(suffix))
    assert np.abs(picture.astype(int) - composite(SCENE.alpha, back=color)).max() < 30


def test_a_background_colour_is_converted_to_the_photos_profile():
    swapped = PROFILE.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    picture = pixels_of(cut(profile=swapped, background="red").file(".png"))
    assert np.abs(picture[0, 0] - np.array([0, 0, 255])).max() <= 2


def test_blur_takes_the_backgrounds_detail_away():
    image = SCENE.image.copy()
    image[:15, ::2] = 255
    assert (
        np.ptp(pixels_of(cut(image, background="blur").file(".png"))[5, 20:-20], axis=0).max() < 9
    )


def test_a_picture_covers_the_frame_unstretched(tmp_path):
    backdrop = np.zeros((30, 120, 3), np.uint8)
    backdrop[:, 35:85] = 200
    path = save(tmp_path / "backdrop.png", backdrop)
    picture = pixels_of(cut(background=str(path)).file(".png"))
    assert (picture[CLEAR] == 200).all() and (picture[SOLID] == SCENE.image[SOLID]).all()


@pytest.mark.parametrize("margin", [0, 5, 60])
def test_trimming_leaves_the_margin_on_every_side(margin):
    whole, trimmed = (pixels_of(cut(trim=trim).file(".png")) for trim in (None, margin))
    assert trimmed.shape == (72 + 2 * margin, 72 + 2 * margin, 4)
    assert (trimmed[margin : margin + 72, margin : margin + 72] == whole[24:96, 44:116]).all()
    assert trimmed[..., 3].sum() == whole[..., 3].sum()


def test_a_blurred_margin_ends_with_the_photo():
    assert pixels_of(cut(trim=30, background="blur").file(".png")).shape == (120, 132, 3)


def test_sizes_past_a_limit_are_refused():
    with pytest.raises(InputError, match="limit"):
        cut(trim=100_000).file(".png")
    with pytest.raises(InputError, match="use PNG or TIFF"):
        FORMATS[".webp"].encode(np.zeros((1, 17_000, 4), np.uint8), None)


def test_a_hard_edge_is_the_mask():
    assert (pixels_of(cut(edge="hard").alpha()) == 255 * SCENE.mask).all()


def test_the_photos_own_transparency_is_kept():
    own = np.full(SHAPE, 90, np.uint8)
    own[:, :80] = 0
    opacity = pixels_of(cut(labels=(2 - SCENE.mask) * (own > 0), alpha=own).alpha())
    assert np.abs(opacity - own * SCENE.alpha)[:, 83:].max() < 8
    assert not opacity[:, :80].any()


@pytest.mark.parametrize("trim", [None, 0])
def test_each_object_gets_a_file(trim):
    labels = np.where(SCENE.mask, np.where(np.arange(SHAPE[1]) < 70, 1, 3), 2)
    files = cut(labels=labels, trim=trim).each()
    assert list(files) == [10, 30]
    for value, content in files.items():
        opacity, mask = pixels_of(content)[..., 3] / 255, labels == value // 10
        assert abs(opacity.sum() / mask.sum() - 1) < 0.05
        assert opacity.shape < (75, 75) if trim == 0 else np.mean((opacity > 0.5) != mask) < 0.005


def test_floats_many_channels_and_stacks_are_cut_as_they_are_shown():
    for pixels in SCENE.image / 7.0, np.dstack([SCENE.image, SCENE.image]):
        picture = pixels_of(cut(pixels).file(".png"))
        opaque = picture[..., 3] == 255
        assert np.mean(opaque != SOLID) < 0.01
        assert (picture[opaque, :3] == Photo(pixels, SHAPE).display[opaque]).all()
    stack = cut(np.stack([SCENE.image[..., 0]] * 2), np.stack([2 - SCENE.mask] * 2))
    opacity = pixels_of(stack.file(".png"))[..., 3]
    assert opacity.mean() / 255 == pytest.approx(SCENE.alpha.mean(), rel=0.03)


def test_the_matte_is_solved_once_and_only_when_needed(monkeypatch):
    calls, solve = [], cutouts.solve_fringe
    monkeypatch.setattr(cutouts, "solve_fringe", lambda *given: calls.append(1) or solve(*given))
    shared = cut()
    assert not calls
    with ThreadPoolExecutor(3) as pool:
        list(
            pool.map(lambda make: make(), [shared.alpha, shared.each, lambda: shared.file(".jpg")])
        )
    assert len(calls) == 1


def test_a_trimap_given_as_marks_is_the_band_and_camera_data_is_dropped(tmp_path):
    ramp = np.clip((np.arange(SHAPE[1]) - 40) / 80, 0, 1) * np.ones((SHAPE[0], 1))
    exif = Image.Exif()
    exif[0x010F] = "Secret Cameras"
    photo = save(tmp_path / "veil.png", composite(ramp), exif=exif)
    trimap = save(tmp_path / "trimap.png", trimap_of(ramp))
    command("run", photo, "--scribbles", trimap, "-o", tmp_path / "out.webp")
    assert np.abs(load(tmp_path / "out.webp")[..., 3] / 255 - ramp).max() < 0.06
    assert b"Secret" not in (tmp_path / "out.webp").read_bytes()
