"""Find what strokes were painted on: transparency, a plain ground or a copy of the photo."""

from dataclasses import replace

import numpy as np
from PIL import Image

from segment.errors import InputError
from segment.files.colors import color_name
from segment.files.ink import Ink, difference, gather, ink_on, ink_on_transparency, pack
from segment.files.photos import Photo
from segment.files.raster import Raster, to_bytes

NOT_THIS_PHOTO = (
    "it is another picture, neither strokes on a plain ground nor a painted copy of this photo: "
    "check that the two files belong together."
)

_SAMPLE_SIZE = 12_000
_FAINTEST = 12
_ALIKE = 24
_LOSSY_NOISE = 7.0
_MOST_NOISE = 16.0
_NEUTRAL_CHROMA = 48
_FEW_COLORS = 32


class Samples:
    """The same places in a marks file and in its photo, where the photo is visible."""

    def __init__(self, raster: Raster, photo: Photo) -> None:
        height, width = int(np.prod(raster.shape[:-1])), raster.shape[-1]
        down, across = np.random.default_rng(0).random((2, _SAMPLE_SIZE))
        where = (down * height).astype(int) * width + (across * width).astype(int)
        row, column = np.divmod(where, width)
        photo_height, photo_width = int(np.prod(photo.shape[:-1])), photo.shape[-1]
        in_photo = ((row + 0.5) * photo_height / height).astype(int) * photo_width
        in_photo += ((column + 0.5) * photo_width / width).astype(int)
        if photo.alpha is not None and (visible := photo.alpha.ravel()[in_photo] == 255).any():
            where, in_photo = where[visible], in_photo[visible]
        picked = raster.pixels.reshape(height * width, *raster.pixels.shape[len(raster.shape) :])
        self.where = where
        self.marks = as_rgb(replace(raster, pixels=picked[where][None], axes="YX"))[0].T
        self.photo = gather(photo.display, in_photo)
        self.clear = 0.0 if raster.alpha is None else (raster.alpha.ravel()[where] < 250).mean()

    def likeness(self) -> float:
        """The share of places at which the marks look like the photo."""
        return float((_distance(self.marks, self.photo) <= _ALIKE).mean())

    def is_varied(self) -> bool:
        """Whether the marks have as many colours as a photo would."""
        return len(np.unique(pack(self.marks))) >= _FEW_COLORS

    def is_exact_copy(self) -> bool:
        """Whether the marks repeat the photo, and not just its commonest colour."""
        same = (self.marks == self.photo).all(axis=0)
        varied = pack(self.marks[:, same])
        return bool(same.mean() > 0.7 and (varied != np.median(varied)).mean() > 0.02)


def as_rgb(raster: Raster) -> np.ndarray:
    """The colours as uint8 RGB, with the slices of a stack one below the other."""
    colors = raster.colors()
    channels = colors.reshape(-1, raster.shape[-1], colors.size // int(np.prod(raster.shape)))
    if channels.shape[2] not in (1, 3):
        raise InputError(f"it has {channels.shape[2]} channels: save marks as grey, RGB or RGBA.")
    # Programs that keep 8-bit colours in a wider type do not use its range.
    narrow = channels.dtype != np.uint8 and 1 < channels.max() <= 255
    channels = channels.astype(np.uint8) if narrow else to_bytes(channels)
    return channels if channels.shape[2] == 3 else channels.repeat(3, axis=2)


def find_ink(raster: Raster, photo: Photo) -> tuple[Ink, str]:
    """The painted pixels, and words for what they lie on."""
    rgb, samples = as_rgb(raster), Samples(raster, photo)
    alpha = None if raster.alpha is None else raster.alpha.reshape(rgb.shape[:2])
    least_noise = _LOSSY_NOISE if raster.lossy else 0.0
    if alpha is not None and samples.clear > 0.05:
        return ink_on_transparency(rgb, alpha, _FAINTEST, least_noise), "a transparent layer"
    ground = _plain_ground(samples.marks)
    toning = _fit_toning(samples)
    seen = samples.photo if toning is None else _tone(samples.photo.T[None], toning)[0].T
    if _is_copy(samples.marks, seen, ground):
        ink = _ink_on_copy(rgb, photo, toning, samples, least_noise)
        place = "a copy of the photo"
    elif ground is not None:
        noise = _noise(_distance(samples.marks, ground[:, None]), least_noise)
        ink = ink_on(ground, rgb, _threshold(noise), noise)
        place = f"a {color_name(tuple(ground.tolist()))} ground"
    elif _is_flat(samples.marks):
        ink = ink_on_transparency(rgb, np.full(rgb.shape[:2], 255, np.uint8), 0, least_noise)
        place = "a fully painted canvas"
    else:
        raise InputError(NOT_THIS_PHOTO)
    return ink if alpha is None else ink[alpha.ravel()[ink.where] > 127], place


def _distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return difference(first, second).max(axis=0)


def _plain_ground(marks: np.ndarray) -> np.ndarray | None:
    """The commonest white, grey or black, if much of the picture has it."""
    neutral = marks[:, np.ptp(marks, axis=0) < _NEUTRAL_CHROMA]
    if neutral.size == 0:
        return None
    _, first, counts = np.unique(pack(neutral), return_index=True, return_counts=True)
    ground = neutral[:, first[counts.argmax()]]
    return ground if (_distance(marks, ground[:, None]) <= _FAINTEST).mean() > 0.2 else None


def _is_flat(marks: np.ndarray) -> bool:
    _, counts = np.unique(pack(marks // 8), return_counts=True)
    return bool(np.sort(counts)[-8:].sum() > 0.9 * marks.shape[1])


def _is_copy(marks: np.ndarray, photo: np.ndarray, ground: np.ndarray | None) -> bool:
    from_photo = _distance(marks, photo)
    if (from_photo <= _ALIKE).mean() < 0.55:
        return False
    if ground is None:
        return True
    # A photo may be mostly white or black itself; only the rest tells the two apart.
    telling = _distance(photo, ground[:, None]) > _FAINTEST
    nearer_photo = from_photo < _distance(marks, ground[:, None])
    return bool(telling.any() and nearer_photo[telling].mean() > 0.5)


def _noise(distances: np.ndarray, least: float) -> float:
    unpainted = distances[distances < 2 * _ALIKE]
    measured = float(np.percentile(unpainted, 90)) if unpainted.size else 0.0
    return min(max(measured, least), _MOST_NOISE)


def _threshold(noise: float) -> int:
    return round(_FAINTEST + 2 * noise)


Toning = tuple[list[float], list[int]]
"""A colour matrix and a curve for each channel, as Pillow takes them."""


def _fit_toning(samples: Samples) -> Toning | None:
    """How the editor changed the photo's tones, if it did: by a profile, a window, or to grey."""
    before = np.percentile(_distance(samples.marks, samples.photo), 75)
    if before <= 2 or not samples.is_varied():
        return None
    source = np.column_stack([samples.photo.T, np.ones(samples.photo.shape[1])])
    target = samples.marks.T.astype(float)
    unpainted = np.ones(len(source), bool)
    for _ in range(4):
        matrix = np.linalg.lstsq(source[unpainted], target[unpainted], rcond=1e-6)[0]
        misfit = np.abs(source @ matrix - target).max(axis=1)
        unpainted = misfit <= 3 * np.median(misfit) + 1
    mixed = (source @ matrix).clip(0, 255)
    curves = [_median_curve(mixed[:, channel], target[:, channel]) for channel in range(3)]
    toning = matrix.T.ravel().tolist(), np.concatenate(curves).tolist()
    after = _distance(samples.marks, _tone(samples.photo.T[None], toning)[0].T)
    return toning if np.percentile(after, 75) < min(0.6 * before, _FAINTEST) else None


def _median_curve(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A table from source to target levels; the rarest levels keep their neighbours' offset."""
    groups = np.array_split(np.argsort(source), min(48, len(source)))
    levels = [np.median(source[group]) for group in groups]
    offsets = [np.median(target[group] - source[group]) for group in groups]
    table = np.arange(256) + np.interp(np.arange(256), levels, offsets)
    return table.round().clip(0, 255).astype(int)


def _tone(rgb: np.ndarray, toning: Toning) -> np.ndarray:
    matrix, curves = toning
    return np.asarray(Image.fromarray(rgb).convert("RGB", tuple(matrix)).point(curves))


def _ink_on_copy(
    rgb: np.ndarray, photo: Photo, toning: Toning | None, samples: Samples, least_noise: float
) -> Ink:
    original = _stacked_at_size(photo.display, len(photo.shape), rgb)
    if original.size != photo.display.size:
        least_noise = _LOSSY_NOISE
    if toning is not None:
        original, least_noise = _tone(original, toning), _LOSSY_NOISE
    noise = _noise(_distance(samples.marks, gather(original, samples.where)), least_noise)
    ink = ink_on(original, rgb, _threshold(noise), noise)
    if photo.alpha is not None:
        alpha = _stacked_at_size(photo.alpha, len(photo.shape), rgb)
        ink = ink[alpha.ravel()[ink.where] == 255]
    return _beyond_blur(ink, original) if noise else ink


def _stacked_at_size(array: np.ndarray, dimensions: int, like: np.ndarray) -> np.ndarray:
    array = array.reshape(-1, *array.shape[dimensions - 1 :])
    if array.shape[:2] == like.shape[:2]:
        return array
    return np.asarray(Image.fromarray(array).resize((like.shape[1], like.shape[0])))


def _beyond_blur(ink: Ink, original: np.ndarray) -> Ink:
    """Without the pixels whose colour may have bled in from the photo around them."""
    low, high = ink.under.T.copy(), ink.under.T.copy()
    for neighbour in ink.around(original.reshape(-1, 3)):
        np.minimum(low, neighbour, out=low)
        np.maximum(high, neighbour, out=high)
    excess = _distance(ink.color, ink.color.clip(low.T, high.T))
    return ink[excess > _FAINTEST + ink.noise]
