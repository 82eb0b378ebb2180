"""Find what strokes were painted on: transparency, a plain backdrop or a copy of the photo."""

from functools import reduce

import numpy as np
from PIL import Image

from segment.colors import color_name
from segment.errors import InputError
from segment.io.photos import Photo
from segment.io.raster import Raster
from segment.marks.strokes.painted import (
    DIRECTIONS,
    NOT_THIS_PHOTO,
    PaintedPixels,
    distance,
    gather,
    pack,
    painted_on,
    painted_on_layer,
)
from segment.marks.strokes.samples import ALIKE, Samples, as_rgb
from segment.marks.strokes.tone_curves import Toning, fit_toning

_LOSSY_NOISE = 7.0
_MOST_NOISE = 16.0
_NEUTRAL_CHROMA = 48


def find_painted(raster: Raster, photo: Photo) -> tuple[PaintedPixels, str]:
    """The painted pixels, and words for what they lie on."""
    rgb, samples = as_rgb(raster), Samples(raster, photo)
    alpha = None if raster.alpha is None else raster.alpha.reshape(rgb.shape[:2])
    least_noise = _LOSSY_NOISE if raster.lossy else 0.0
    if alpha is not None and samples.clear > 0.05:
        return painted_on_layer(rgb, alpha, least_noise), "a transparent layer"
    backdrop, toning = _plain_backdrop(samples.marks), fit_toning(samples)
    if _is_copy(samples, toning, backdrop):
        painted = _painted_on_copy(raster, rgb, photo, toning, samples)
        place = "a copy of the photo"
    elif backdrop is not None:
        painted = painted_on(backdrop, rgb, *_tolerance(samples, backdrop[:, None], least_noise))
        place = f"a {color_name(tuple(backdrop.tolist()))} ground"
    else:
        counts = np.unique(pack(samples.marks // 8), return_counts=True)[1]
        if np.sort(counts)[-8:].sum() < 0.9 * counts.sum():
            raise InputError(NOT_THIS_PHOTO)
        painted = painted_on_layer(rgb, np.full(rgb.shape[:2], 255, np.uint8), least_noise)
        place = "a fully painted canvas"
    return painted if alpha is None else painted[alpha.take(painted.where) > 127], place


def _plain_backdrop(marks: np.ndarray) -> np.ndarray | None:
    """The commonest white, grey or black, if much of the picture has it."""
    neutral = marks[:, np.ptp(marks, axis=0) < _NEUTRAL_CHROMA]
    if neutral.size == 0:
        return None
    _, first, counts = np.unique(pack(neutral), return_index=True, return_counts=True)
    backdrop = neutral[:, first[counts.argmax()]]
    # A photo's smooth wall has as many pixels near its commonest colour as at it.
    at, near = ((distance(marks, backdrop[:, None]) <= limit).mean() for limit in (4, ALIKE))
    return backdrop if at > max(0.15, 0.6 * near) else None


def _is_copy(samples: Samples, toning: Toning | None, backdrop: np.ndarray | None) -> bool:
    changes = distance(
        samples.marks, toning(samples.photo.T[None])[0].T if toning else samples.photo
    )
    # A photo may be mostly white or black itself; only the rest tells the two apart.
    rival = 255 if backdrop is None else distance(samples.marks, backdrop[:, None])
    is_nearer = (changes < rival).sum() > (changes > rival).sum()
    return bool(is_nearer and (changes <= ALIKE).mean() >= 0.25)


def _tolerance(samples: Samples, backdrop: np.ndarray, least_noise: float) -> tuple[int, float]:
    """The largest change that is no paint, and the noise. In a clean file, both are 0."""
    changes = distance(samples.marks, backdrop)
    if not least_noise and np.isin(changes, (1, 2)).sum() < 0.1 * (changes == 0).sum():
        return 0, 0.0
    unpainted = np.append(changes[changes < 2 * ALIKE], 0)
    noise = min(max(float(np.percentile(unpainted, 80)), least_noise), _MOST_NOISE)
    return round(12 + 2 * noise), noise


def _painted_on_copy(
    raster: Raster, rgb: np.ndarray, photo: Photo, toning: Toning | None, samples: Samples
) -> PaintedPixels:
    untoned = _at_size(photo.display, photo, rgb)
    original = toning(untoned) if toning else untoned
    least_noise = _LOSSY_NOISE if raster.lossy or toning or raster.shape != photo.shape else 0.0
    faintest, noise = _tolerance(samples, gather(original, samples.where), least_noise)
    painted = painted_on(original, rgb, faintest, noise)
    if photo.alpha is not None:
        painted = painted[_at_size(photo.alpha, photo, rgb).take(painted.where) == 255]
    if not noise:
        return painted
    _check_lined_up(original, samples)
    if toning:  # The fit may miss the photo's rarest colours, and a palette may lack them.
        painted = painted[distance(painted.color, gather(untoned, painted.where)) > faintest]
    if raster.palette is not None:
        nearest = reduce(np.minimum, (distance(painted.under, c[:, None]) for c in raster.palette))
        painted = painted[painted.strength > 2.0 * nearest + ALIKE]
    # Blur changes the photo's edges too, but leaves thin traces of the colours beside them.
    kept = painted.around(painted.image(painted.strength), 2).min(axis=0) > 0
    thin = painted[~kept]
    beside = thin.around(original.reshape(-1, 3), 1)
    blurred = thin.color.clip(beside.min(axis=0).T, beside.max(axis=0).T)
    kept[~kept] = distance(thin.color, blurred) > faintest - noise
    return painted[kept]


def _at_size(array: np.ndarray, photo: Photo, like: np.ndarray) -> np.ndarray:
    """One of the photo's arrays as a picture of the marks' size."""
    array = array.reshape(-1, *array.shape[len(photo.shape) - 1 :])
    if array.shape[:2] == like.shape[:2]:
        return array
    return np.asarray(Image.fromarray(array).resize((like.shape[1], like.shape[0])))


def _check_lined_up(original: np.ndarray, samples: Samples) -> None:
    """A whole copy matches the photo better where it is than a little to any side."""
    height, width, _ = original.shape
    shifts = [reach * (y * width + x) for reach in (1, 2 + width // 300) for y, x in DIRECTIONS]
    where, marks = samples.where[:4000], samples.marks[:, None, :4000]
    places = (where + np.array([0, *shifts])[:, None]).clip(0, height * width - 1)
    changes = distance(marks, gather(original, places)).clip(0, 2 * ALIKE)
    # Each quarter on its own, since a crop that was scaled back moves them different ways.
    quarter = 2 * (where > height * width / 2) + (where % width > width / 2)
    mismatch = changes @ np.eye(4)[quarter]
    if mismatch.min(axis=0).sum() < 0.92 * mismatch[0].sum():
        raise InputError(
            "it does not line up with the photo, so it may be cropped, shifted or another picture: "
            "paint on a whole copy of this photo."
        )
