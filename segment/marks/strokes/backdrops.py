"""Find what strokes were painted on: transparency, a plain backdrop or a copy of the photo."""

import math
from collections.abc import Iterable

import numpy as np
from PIL import Image

from segment.colors import color_name
from segment.errors import InputError
from segment.io.photos import Photo
from segment.io.raster import Raster
from segment.marks.strokes.painted import (
    PaintedPixels,
    distance,
    gather,
    pack,
    painted_on,
    painted_on_transparency,
)
from segment.marks.strokes.samples import ALIKE, Samples, as_rgb
from segment.marks.strokes.tone_curves import ToneCurves, fit_tone_curves, tone

NOT_THIS_PHOTO = (
    "it is another picture, neither strokes on a plain ground nor a painted copy of this photo: "
    "check that the two files belong together."
)

_FAINTEST = 12
_LOSSY_NOISE = 7.0
_MOST_NOISE = 16.0
_NEUTRAL_CHROMA = 48
_TO_YCBCR = np.array(
    [[0.299, -0.169, 0.5], [0.587, -0.331, -0.419], [0.114, 0.5, -0.081]], np.float32
)


def find_painted(raster: Raster, photo: Photo) -> tuple[PaintedPixels, str]:
    """The painted pixels, and words for what they lie on."""
    rgb, samples = as_rgb(raster), Samples(raster, photo)
    alpha = None if raster.alpha is None else raster.alpha.reshape(rgb.shape[:2])
    least_noise = _LOSSY_NOISE if raster.lossy else 0.0
    if alpha is not None and samples.clear > 0.05:
        return painted_on_transparency(rgb, alpha, _FAINTEST, least_noise), "a transparent layer"
    backdrop = _plain_backdrop(samples.marks)
    tones = fit_tone_curves(samples)
    seen = samples.photo if tones is None else tone(samples.photo.T[None], tones)[0].T
    if _is_copy(samples.marks, seen, backdrop):
        painted = _painted_on_copy(raster, rgb, photo, tones, samples)
        place = "a copy of the photo"
    elif backdrop is not None:
        noise = _noise(distance(samples.marks, backdrop[:, None]), least_noise)
        painted = painted_on(backdrop, rgb, _threshold(noise), noise)
        place = f"a {color_name(tuple(backdrop.tolist()))} ground"
    elif _is_flat(samples.marks):
        painted = painted_on_transparency(
            rgb, np.full(rgb.shape[:2], 255, np.uint8), 0, least_noise
        )
        place = "a fully painted canvas"
    else:
        raise InputError(NOT_THIS_PHOTO)
    return painted if alpha is None else painted[alpha.ravel()[painted.where] > 127], place


def _plain_backdrop(marks: np.ndarray) -> np.ndarray | None:
    """The commonest white, grey or black, if much of the picture has it."""
    neutral = marks[:, np.ptp(marks, axis=0) < _NEUTRAL_CHROMA]
    if neutral.size == 0:
        return None
    _, first, counts = np.unique(pack(neutral), return_index=True, return_counts=True)
    backdrop = neutral[:, first[counts.argmax()]]
    return backdrop if (distance(marks, backdrop[:, None]) <= _FAINTEST).mean() > 0.2 else None


def _is_flat(marks: np.ndarray) -> bool:
    _, counts = np.unique(pack(marks // 8), return_counts=True)
    return bool(np.sort(counts)[-8:].sum() > 0.9 * marks.shape[1])


def _is_copy(marks: np.ndarray, photo: np.ndarray, backdrop: np.ndarray | None) -> bool:
    from_photo = distance(marks, photo)
    if (from_photo <= ALIKE).mean() < 0.55:
        return False
    if backdrop is None:
        return True
    # A photo may be mostly white or black itself; only the rest tells the two apart.
    telling = distance(photo, backdrop[:, None]) > _FAINTEST
    nearer_photo = from_photo < distance(marks, backdrop[:, None])
    return bool(telling.any() and nearer_photo[telling].mean() > 0.5)


def _noise(distances: np.ndarray, least: float) -> float:
    unpainted = distances[distances < 2 * ALIKE]
    measured = float(np.percentile(unpainted, 90)) if unpainted.size else 0.0
    return min(max(measured, least), _MOST_NOISE)


def _threshold(noise: float) -> int:
    return round(_FAINTEST + 2 * noise)


def _painted_on_copy(
    raster: Raster, rgb: np.ndarray, photo: Photo, tones: ToneCurves | None, samples: Samples
) -> PaintedPixels:
    untoned = _stacked_at_size(photo.display, len(photo.shape), rgb)
    original = untoned if tones is None else tone(untoned, tones)
    if raster.palette is None:  # Dithering is as rough as a shift.
        _check_lined_up(original, samples, reach=math.ceil(raster.shape[-1] / photo.shape[-1]))
    altered = raster.lossy or tones is not None or raster.shape != photo.shape
    distances = distance(samples.marks, gather(original, samples.where))
    noise = _noise(distances, _LOSSY_NOISE if altered else 0.0)
    painted = painted_on(original, rgb, _threshold(noise), noise)
    if tones is not None:  # The fit may miss the photo's rarest colours.
        painted = painted[
            distance(painted.color, gather(untoned, painted.where)) > _threshold(noise)
        ]
    if photo.alpha is not None:
        alpha = _stacked_at_size(photo.alpha, len(photo.shape), rgb)
        painted = painted[alpha.ravel()[painted.where] == 255]
    if noise and raster.palette is not None:
        painted = _beyond_palette(painted, raster.palette)
    if noise:
        painted = _beyond_blur(painted, original)
    return painted


def _stacked_at_size(array: np.ndarray, dimensions: int, like: np.ndarray) -> np.ndarray:
    array = array.reshape(-1, *array.shape[dimensions - 1 :])
    if array.shape[:2] == like.shape[:2]:
        return array
    return np.asarray(Image.fromarray(array).resize((like.shape[1], like.shape[0])))


def _beyond_palette(painted: PaintedPixels, palette: np.ndarray) -> PaintedPixels:
    """Without the pixels that are about as near to the photo as the palette allows."""
    nearest = np.full(len(painted), 255, np.uint8)
    for entry in np.unique(palette, axis=0):
        np.minimum(nearest, distance(painted.under, entry[:, None]), out=nearest)
    return painted[painted.strength > 2.0 * nearest + _FAINTEST + painted.noise]


def _beyond_blur(painted: PaintedPixels, original: np.ndarray) -> PaintedPixels:
    """Without the pixels whose colour may have bled in from the photo around them."""
    pixels, allowed = original.reshape(-1, 3), _FAINTEST + painted.noise
    # Blur leaves thin traces, so the inside of a stroke is beyond doubt.
    kept = painted.count_around(painted.image(np.ones(len(painted), bool)), 2) == 8
    thin = painted[~kept]
    kept[~kept] = _excess(thin.color.T, thin.under.T, thin.around(pixels)) > allowed
    # JPEG blurs hue further than brightness, which gives fine detail colours it never had.
    faint = np.searchsorted(painted.where, thin.where[thin.strength < 128])
    faint = faint[kept[faint]]
    weak = painted[faint]
    nearby = (colors @ _TO_YCBCR for reach in (1, 2) for colors in weak.around(pixels, reach))
    kept[faint] = _excess(weak.color.T @ _TO_YCBCR, weak.under.T @ _TO_YCBCR, nearby) > allowed / 2
    return painted[kept]


def _excess(colors: np.ndarray, under: np.ndarray, nearby: Iterable[np.ndarray]) -> np.ndarray:
    """How far colours of shape (n, 3) lie outside the range of those under and near them."""
    low, high = under.copy(), under.copy()
    for neighbour in nearby:
        np.minimum(low, neighbour, out=low)
        np.maximum(high, neighbour, out=high)
    colors = colors.T.copy()
    return distance(colors, np.minimum(np.maximum(colors, low.T.copy()), high.T.copy()))


def _check_lined_up(original: np.ndarray, samples: Samples, reach: int) -> None:
    """Strokes fall anywhere, but a shifted copy differs along most of the photo's edges."""
    height, width, _ = original.shape
    before, after = (
        gather(original, (samples.where + step * (width + 1)).clip(0, height * width - 1))
        for step in (-reach, reach)
    )
    contrast = distance(before, after)
    on_edge = contrast >= max(16, np.percentile(contrast, 95))
    change = distance(samples.marks, gather(original, samples.where))
    if on_edge.sum() > 30 and np.percentile(change[on_edge] / contrast[on_edge], 35) > 0.23:
        raise InputError(
            "it does not line up with the photo, so it may be cropped, shifted or another picture: "
            "paint on a whole copy of this photo."
        )
