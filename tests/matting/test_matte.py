import numpy as np
import pytest
from scipy import ndimage

from segment import InputError, matte, segment_image
from segment.matting import fringe
from segment.matting.laplacian import matting_system
from tests.matting.scenes import GREEN, ORANGE, SHAPE, ball, composite, trimap_of


def dense_laplacian(guide, epsilon):
    """Equation 12 of Levin, Lischinski and Weiss, window by window."""
    channels, height, width = guide.shape
    numbers = np.arange(height * width).reshape(height, width)
    laplacian = np.zeros((numbers.size, numbers.size))
    for top, left in np.ndindex(height - 2, width - 2):
        window = numbers[top : top + 3, left : left + 3].ravel()
        colors = guide.reshape(channels, -1)[:, window].astype(float)
        colors -= colors.mean(axis=1, keepdims=True)
        inverse = np.linalg.inv(colors @ colors.T / 9 + epsilon / 9 * np.eye(channels))
        laplacian[np.ix_(window, window)] += np.eye(9) - (1 + colors.T @ inverse @ colors) / 9
    return laplacian


@pytest.mark.parametrize("shape", [(3, 9, 11), (1, 7, 3), (2, 3, 4), (3, 2, 6)])
def test_the_laplacian_is_the_papers(shape):
    rng = np.random.default_rng(0)
    guide, alpha = rng.random(shape, np.float32), rng.random(shape[1:], np.float32)
    guide[:, :4] = guide[:1, :4]  # Grey makes the covariance singular.
    band = rng.random(shape[1:]) < 0.6
    matrix, pull = matting_system(guide, band, alpha, 1e-6)
    rows = dense_laplacian(guide, 1e-6)[band.ravel()]
    assert np.allclose(matrix.toarray(), rows[:, band.ravel()], atol=1e-3)
    assert np.allclose(pull, -rows[:, ~band.ravel()] @ alpha[~band], atol=1e-3)


def test_a_crisp_edge_stays_crisp():
    scene = ball()
    alpha = matte(scene.image, scene.mask).alpha
    assert np.abs(alpha - scene.alpha).max() < 0.08
    assert (alpha == scene.alpha)[scene.alpha % 1 == 0].all()


def test_strands_are_found_far_from_the_mask():
    scene = ball(strands=24, shape=(360, 480))
    alpha = matte(scene.image, scene.mask).alpha
    far = ndimage.distance_transform_edt(~scene.mask) > 10
    assert np.abs(alpha - scene.alpha)[far].sum() < 0.25 * scene.alpha[far].sum()


def test_the_old_background_leaves_the_foreground():
    scene = ball(strands=24)
    found = matte(scene.image, scene.mask)
    partial = (found.alpha > 0) & (found.alpha < 1)
    assert np.abs(scene.image[partial] - np.array(ORANGE)).mean() > 30
    assert np.abs(found.foreground[partial] - np.array(ORANGE)).mean() < 4
    assert (found.foreground[~partial] == scene.image[~partial]).all()


@pytest.mark.parametrize("scale", [np.uint8(1), 1 / 255])
def test_a_trimap_sets_the_band(scale):
    ramp = np.clip((np.arange(SHAPE[1]) - 40) / 80, 0, 1) * np.ones((SHAPE[0], 1))
    trimap = trimap_of(ramp)
    alpha = matte(composite(ramp), ramp > 0.5, trimap * scale).alpha
    assert np.abs(alpha - ramp).max() < 0.06
    assert (alpha[trimap == 255] == 1).all() and (alpha[trimap == 0] == 0).all()


def test_a_gap_is_opened_unless_it_is_marked():
    scene = ball(shape=(240, 320))
    gap = np.zeros_like(scene.mask)
    gap[119:121, 200:] = True
    image = composite(ndimage.gaussian_filter(scene.alpha, 2) * ~gap)
    assert matte(image, scene.mask).alpha[gap].max() < 0.1
    assert (matte(image, scene.mask, marks=gap).alpha[gap & scene.mask] == 1).all()


def test_parts_in_the_backgrounds_colour_stay_solid():
    scene = ball(shape=(240, 320))
    label, stripe = np.s_[100:103, 140:170], np.s_[130:145, 200:228]
    scene.image[label] = GREEN
    scene.image[130:145, 200:] = GREEN
    alpha = matte(scene.image, scene.mask).alpha
    assert (alpha[label] == 1).all()
    assert (alpha[stripe][3:-3, 3:-6] == 1).all()


def test_a_bezel_in_the_colour_of_a_mixture_stays_solid():
    scene = ball(shape=(480, 640))
    bezel = (scene.alpha == 1) & (ndimage.distance_transform_edt(scene.mask) < 6)
    image = composite(np.where(bezel, 0.5, scene.alpha))
    alpha = matte(image, scene.mask).alpha
    assert alpha[bezel].mean() > 0.95


def test_a_blurred_edge_gets_a_wide_band():
    scene = ball(shape=(480, 640))
    truth = ndimage.gaussian_filter(scene.alpha, 4)
    alpha = matte(composite(truth), scene.mask).alpha
    assert np.abs(alpha - truth).sum() < 0.4 * np.abs(scene.mask - truth).sum()


def test_thin_and_tiny_objects_survive_without_contrast():
    mask = np.zeros(SHAPE, bool)
    mask[10] = mask[30:32] = mask[50:53] = mask[70, 70] = mask[90:95, 90:95] = True
    alpha = matte(composite(np.zeros(SHAPE)), mask).alpha
    assert alpha[[10, 30, 51, 70, 92], [5, 5, 5, 70, 92]].min() > 0.9


@pytest.mark.parametrize("limit", ["_MOST_CELLS", "_MOST_UNKNOWN"])
def test_a_matte_solved_on_cells_keeps_the_pixels_detail(monkeypatch, limit):
    monkeypatch.setattr(fringe, limit, {"_MOST_CELLS": 10_000, "_MOST_UNKNOWN": 1000}[limit])
    scene = ball(shape=(241, 322))
    image, mask, truth = (
        a[:170, :211] for a in (scene.image, np.roll(scene.mask, 1, 0), scene.alpha)
    )
    found = matte(image, mask)
    assert np.abs(found.alpha - truth).sum() < 0.25 * np.abs(mask - truth).sum()
    assert np.abs(found.foreground[found.alpha > 0.2] - np.array(ORANGE)).max() < 12


def test_grain_does_not_become_alpha_in_a_large_picture(monkeypatch):
    monkeypatch.setattr(fringe, "_MOST_CELLS", 10_000)
    scene = ball(shape=(360, 480))
    image = scene.alpha + np.random.default_rng(0).normal(0, 0.5, scene.alpha.shape)
    alpha = matte(image, scene.mask).alpha
    assert np.mean((alpha > 0.5) != scene.mask) < 0.003


@pytest.mark.parametrize(
    "store",
    [
        lambda image: image.astype(np.uint16) * 16,
        lambda image: image / 255 - 3,
        lambda image: image[..., 0].astype(np.int32) - 500,
        lambda image: np.dstack([image, image[..., ::-1]]),
    ],
)
def test_any_type_and_number_of_channels(store):
    scene = ball()
    image = store(scene.image)
    found = matte(image, scene.mask)
    assert (found.foreground.shape, found.foreground.dtype) == (image.shape, image.dtype)
    assert np.abs(found.alpha - scene.alpha).max() < 0.1


@pytest.mark.parametrize("seed", range(60))
def test_any_input_gets_a_matte(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(fringe, "_MOST_CELLS", rng.choice([50, 10_000]))
    shape = tuple(rng.choice([1, 2, 3, 7, 40], 2))
    image = rng.random((*shape, rng.integers(1, 6))) * rng.choice([0, 1, 1e30])
    image[rng.random(shape) < rng.choice([0, 0.1])] = rng.choice([np.nan, np.inf])
    mask = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 3])) > rng.choice([0, -9])
    trimap = rng.choice(rng.choice([0, 128, 255], 3), shape) if seed % 3 == 0 else None
    found = matte(image, mask, trimap)
    assert ((found.alpha >= 0) & (found.alpha <= 1)).all()
    assert np.isfinite(found.foreground[np.isfinite(image)]).all()


def test_a_segmentation_gives_all_its_objects():
    scene = ball()
    marks = np.zeros(SHAPE, np.uint8)
    marks[2], marks[45, 70:90], marks[75, 70:90] = 1, 2, 3
    alpha = matte(scene.image, segment_image(scene.image, marks, background=1)).alpha
    assert np.abs(alpha - scene.alpha).max() < 0.2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.zeros((4, 5)), np.zeros((5, 4))), "shape of the mask"),
        ((np.zeros((4, 5)), np.zeros((4, 5)), np.zeros((4, 4))), "shape of the trimap"),
        ((np.zeros((3, 4, 5)), np.zeros((3, 4, 5))), "2-D"),
        ((np.zeros((4, 5), complex), np.zeros((4, 5))), "real numbers"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        matte(*arguments)
