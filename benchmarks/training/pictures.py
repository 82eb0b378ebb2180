"""Random pictures with known segments: crops of photos, collages, drawings and folds."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from benchmarks.scenes import generated


@dataclass(frozen=True)
class Photo:
    """SAM 2's `logits` are (m, 256, 256). `things` is high for whole things, off the border."""

    rgb: np.ndarray
    logits: np.ndarray
    areas: np.ndarray
    things: np.ndarray


class Pictures:
    """Draws from what `benchmarks.training.photos` left in a folder."""

    def __init__(self, folder: Path) -> None:
        self._photos = [p for p in map(_load, sorted(folder.glob("photos/*"))) if len(p.logits)]
        odds = {
            "photo": [photo.things.max() for photo in self._photos],
            "collage": [np.sqrt(np.mean(cv2.Canny(p.rgb, 60, 150)) + 1) for p in self._photos],
        }
        self._odds = {kind: np.divide(row, sum(row)) for kind, row in odds.items()}
        self._stamps = [np.asarray(Image.open(path)) for path in sorted(folder.glob("cutouts/*"))]
        self._cutouts = [
            _cut_out(photo.rgb, logits)
            for photo in self._photos
            for logits in photo.logits[photo.things > 0.12]
        ]

    def draw(self, shape: tuple[int, int], random: Generator) -> tuple[np.ndarray, np.ndarray]:
        """An image, and its truth, in which the object is 1."""
        kind = random.choice(["photo", "collage", "drawing", "folds"], p=[0.42, 0.42, 0.09, 0.07])
        if kind == "folds":
            image, layers = _folds(shape, random)
            layer = layers == random.choice([2, 3, 3, 3])
            pieces = cv2.connectedComponents(layer.view(np.uint8))[1]
            return image, 2 - (pieces == random.choice(pieces[layer])).view(np.uint8)
        if kind == "drawing":
            case = generated(int(random.integers(1 << 30)), shape)
            return case.image, case.truth
        photo = self._photos[random.choice(len(self._photos), p=self._odds[kind])]
        chosen = random.choice(len(photo.logits), p=photo.things / photo.things.sum())
        image, truth = _cropped(photo, {chosen: 1} if kind == "photo" else {}, shape, random)
        if kind == "collage":
            truth = self._paste(image, random)
        return _developed(image, random), truth

    def draw_regions(
        self, shape: tuple[int, int], random: Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """An image, and a number for each of most things and parts in it. The rest is 0."""
        if random.random() < 0.04:
            return _folds(shape, random)
        if random.random() < 0.06:
            case = generated(int(random.integers(1 << 30)), shape)
            return case.image, case.truth
        photo = self._photos[random.choice(len(self._photos), p=self._odds["collage"])]
        order = np.argsort(-photo.areas)
        chosen = order[random.random(len(order)) < 0.35 + 4 * photo.things[order]]
        image, regions = _cropped(photo, dict(zip(chosen, count(20))), shape, random)
        if random.random() < 0.42:
            pasted = self._paste(image, random)
            regions = np.where(pasted == 2, regions, pasted)
        return _developed(image, random), regions

    def _paste(self, image: np.ndarray, random: Generator) -> np.ndarray:
        """Things that overlap, repeat or are made of two cut-outs. The image changes in place."""
        truth = np.full(image.shape[:2], 2, np.uint8)
        labels = [1, *range(3, 3 + random.choice([0, 1, 2, 4, 6]))]
        labels += [1] * random.choice([0, 0, 0, 1, 2])
        cutout, centre = self._cutout(random), random.uniform(0.3, 0.7, 2)
        size = np.exp(random.uniform(np.log(0.2), np.log(1.1)))
        for label in random.permutation(labels):
            cutout = cutout if random.random() < 0.2 else self._cutout(random)
            place = centre + random.normal(0, 0.1 if label == 1 else 0.28, 2)
            scale = size * np.exp(random.normal(0, 0.3)) if label == 1 else random.uniform(0.2, 0.7)
            truth[_pasted(image, cutout, place, scale, random)] = label
        return truth

    def _cutout(self, random: Generator) -> np.ndarray:
        bank = self._stamps if random.random() < 0.5 else self._cutouts
        cutout = bank[random.integers(len(bank))]
        if random.random() < 0.15:  # Any outline round any content, so that edges alone must do.
            rgb = self._photos[random.integers(len(self._photos))].rgb
            filling = _cropped_to(rgb, _window(rgb.shape, cutout.shape, 0.4, random), cutout.shape)
            return np.dstack([filling, cutout[..., 3]])
        return cutout


def _folds(shape: tuple[int, int], random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Winding layers that differ in shade alone, as tissues do. They are 1 to 3."""

    def waves(count: int) -> np.ndarray:
        knots = random.standard_normal((count, count), np.float32)
        return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)

    field = waves(random.integers(3, 8)) + random.uniform(0.3, 1.2) * waves(random.integers(8, 28))
    layers = np.digitize(field, np.quantile(field, random.uniform(0.1, 0.42, 2).cumsum()))
    shades = np.cumsum(random.uniform(25, 80, 3), dtype=np.float32)
    image = cv2.GaussianBlur(shades[layers], (0, 0), random.uniform(0.5, 3))
    image += random.uniform(0, 8) * (waves(4) + waves(min(shape) // 2))
    return random.choice([1, 1, -1]) * image, layers.astype(np.uint8) + 1


def _load(path: Path) -> Photo:
    with np.load(path) as stored:
        rgb, logits = stored["rgb"], stored["logits"].astype(np.float32)
    logits = np.array([cv2.medianBlur(mask, 5) for mask in logits]).reshape(logits.shape)
    masks = logits > 0
    border = masks[:, [1, -2]].mean(axis=(1, 2)) + masks[:, :, [1, -2]].mean(axis=(1, 2))
    flat = masks.reshape(len(masks), 256 * 256).astype(np.float32)
    shared, areas = flat @ flat.T, flat.sum(axis=1) + 1
    within = (shared > 0.85 * areas[:, None]) & (areas > 1.3 * areas[:, None]) & (border < 0.4)
    things = np.sqrt(areas) / 256 * np.exp(-4 * border.clip(0, 0.6) - 1.5 * within.any(axis=1))
    return Photo(rgb, logits, areas, things)


def _cut_out(rgb: np.ndarray, logits: np.ndarray) -> np.ndarray:
    alpha = (cv2.resize(logits, rgb.shape[1::-1]) / 3).clip(0, 1)
    left, top, width, height = cv2.boundingRect((alpha > 0).view(np.uint8))
    return np.dstack([rgb, (255 * alpha).astype(np.uint8)])[top : top + height, left : left + width]


def _window(whole: tuple, shape: tuple, share: float, random: Generator) -> np.ndarray:
    """Top, left, bottom and right, from 0 to 1, of a crop with about the proportions of `shape`."""
    sides = np.divide(shape[:2], whole[:2]) * np.exp(random.normal(0, 0.12, 2))
    sides *= share / sides.max()
    corner = random.random(2) * (1 - sides)
    return np.append(corner, corner + sides)


def _cropped_to(values: np.ndarray, window: np.ndarray, shape: tuple) -> np.ndarray:
    top, left, bottom, right = window * np.tile(values.shape[:2], 2)
    return np.array(Image.fromarray(values).resize(shape[1::-1], 2, (left, top, right, bottom)))


def _cropped(
    photo: Photo, labels: dict[int, int], shape: tuple, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A random crop, and its masks painted in turn with these labels, on 0."""
    window = _window(photo.rgb.shape, shape, 1 - 0.55 * random.random() ** 2, random)
    truth = np.zeros(shape, np.uint8)
    for index, label in labels.items():
        truth[_cropped_to(photo.logits[index], window, shape) > 0] = label
    return _cropped_to(photo.rgb, window, shape).astype(np.float32), truth


def _pasted(
    image: np.ndarray, cutout: np.ndarray, place: np.ndarray, scale: float, random: Generator
) -> np.ndarray:
    """Lays a cut-out on the image, in its light and at times with a shadow. Returns its mask."""
    zoom = scale * min(image.shape[:2]) / np.sqrt(cutout[..., 0].size)
    middle = np.array(cutout.shape[1::-1]) / 2
    matrix = cv2.getRotationMatrix2D(middle, random.normal(0, random.choice([8, 60])), zoom)
    matrix[:, 2] += place * image.shape[1::-1] - middle
    layer = cv2.warpAffine(cutout, matrix, image.shape[1::-1])
    alpha = layer[..., 3] / np.float32(255)
    if not alpha.any():
        return alpha > 0
    own, behind = (np.array(cv2.mean(part, layer[..., 3])[:3]) for part in (layer, image))
    gain, blend = random.uniform(0.5, 1.1), random.uniform(0, 0.9)
    mixing = gain * (np.eye(3) + random.uniform(0, 0.7) * (1 / 3 - np.eye(3)))
    shift = blend * (behind - mixing @ own)
    colors = cv2.transform(layer, np.c_[mixing, np.zeros(3), shift]).astype(np.float32)
    if random.random() < 0.35:
        moved = np.roll(alpha, random.normal(0, 25 * scale, 2).astype(int), (0, 1))
        shade = 1 - random.uniform(0.2, 0.8) * cv2.blur(moved, (random.integers(3, 25),) * 2)
        image *= cv2.merge([shade] * 3)
    image[:] = cv2.blendLinear(colors, image, alpha, 1 - alpha)
    return alpha > 0.5


def _developed(image: np.ndarray, random: Generator) -> np.ndarray:
    """In other light, and saved as JPEG or as grey, blurred and noisy as a scan."""
    light = np.exp(random.normal(0, random.uniform(0, 0.35), (5, 5))).astype(np.float32)
    light = cv2.resize(light, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    image = (image * cv2.merge([light] * 3)).clip(0, 255).astype(np.uint8)
    curves = (np.arange(256)[:, None] / 255) ** np.exp(random.normal(random.normal(0, 0.3), 0.1, 3))
    image = cv2.LUT(image, (255 * curves[:, None]).astype(np.uint8))
    if random.random() > 0.24:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(min(random.integers(60, 125), 100))]
        return cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    grey = cv2.GaussianBlur(image[..., random.integers(3)], (0, 0), random.choice([0.3, 1, 2, 4]))
    grain = cv2.blur(random.standard_normal(grey.shape, np.float32), (random.integers(1, 5),) * 2)
    return random.choice([1, 1, -1]) * (grey + np.float32(random.choice([0, 4, 12, 30])) * grain)
