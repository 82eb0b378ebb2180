"""What pixels look like at several scales, as evidence that carries over to other images."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from segment.evidence.exposure import Exposure
from segment.evidence.features import Features
from segment.evidence.logistic import Logistic, as_scores
from segment.graph.filters import blur, blur_reach, extremes, middle
from segment.graph.grid import Index
from segment.graph.pyramid import Level

_MARKED_SAMPLES, _UNMARKED_SAMPLES = 1_500, 2_500
_MOST_CHANNELS = 6
_MOST_THREADS = 4
_CHUNK = 8_192  # Cells whose features stay in the processor's cache.
_HALFWAY = 0.6  # How far a boundary moves from even odds to the middle of its step.
_STEP_VARIANCE = 1.5
STEPS = 16
"""Of a margin, in one unit of log-odds."""

Marked = tuple[Level, np.ndarray]
"""An image and its marks, with 0 for unmarked and labels 1..k."""


@dataclass(frozen=True)
class Ranking:
    """The evidence on one image, in three bytes a pixel however many classes there are.

    Attributes:
        best, second: Each pixel's two likeliest labels.
        margins: The log-odds between them, times `STEPS`.
        count: The number of labels.
    """

    best: np.ndarray
    second: np.ndarray
    margins: np.ndarray
    count: int

    def predict(self, level: Level | None, cells: np.ndarray) -> np.ndarray:
        scores = np.full((self.count, len(cells)), -256 / STEPS, np.float32)
        columns = np.arange(len(cells))
        scores[self.second.take(cells) - 1, columns] = self.margins.take(cells) / np.float32(-STEPS)
        scores[self.best.take(cells) - 1, columns] = 0
        return scores


@dataclass(frozen=True)
class PixelClassifier:
    """It is fitted, and holds nothing but small arrays.

    Attributes:
        exposure: The first example's, to which every image is brought.
        mixing: From an image's channels to those that the features describe.
        features, labels: What it was fitted to, so that more marks can be added.
    """

    exposure: Exposure
    mixing: np.ndarray
    features: np.ndarray
    labels: np.ndarray
    logistic: Logistic
    count: int

    @classmethod
    def fit(cls, examples: Sequence[Marked], count: int) -> "PixelClassifier":
        exposure = Exposure.of(examples[0][0])
        mixing = _mixing(*examples[0], exposure.is_rgb)
        samples = [_sample(_features(at, exposure, mixing), at, marks) for at, marks in examples]
        features, labels = map(np.hstack, zip(*samples, strict=True))
        logistic = Logistic.fit(features, labels, count, len(mixing))
        return cls(exposure, mixing, features, labels, logistic, count)

    def with_marks(self, image: Level, marks: np.ndarray) -> "PixelClassifier":
        """Fitted again, with one more example."""
        more = _sample(_features(image, self.exposure, self.mixing), image, marks)
        features, labels = map(np.hstack, zip((self.features, self.labels), more, strict=True))
        logistic = Logistic.fit(features, labels, self.count, len(self.mixing))
        return replace(self, features=features, labels=labels, logistic=logistic)

    def rank(self, image: Level, tick: Callable[[], object]) -> Ranking:
        """`tick` is called for each tile."""
        source = _features(image, self.exposure, self.mixing)
        maps = np.empty((3, *image.shape), np.uint8)

        def fill(box: Index) -> None:
            target = maps[:, *box]
            target[...] = _two_likeliest(as_scores(self._odds(source, box))).reshape(target.shape)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            for _ in pool.map(fill, source.tiles()):
                tick()
        return Ranking(maps[0], maps[1], maps[2], self.count)

    def _odds(self, source: Features, box: Index) -> np.ndarray:
        """The logistic's, moved so that a boundary lies nearer to halfway up its step.

        One threshold alone would make strong objects too fat, and faint ones too thin.
        """
        radii = source.step_radii
        halo = np.add(radii, [blur_reach(size, 0, _STEP_VARIANCE) for size in source.sizes])
        shape = tuple(part.stop - part.start for part in box)
        grown = tuple(slice(p.start - h, p.stop + h) for p, h in zip(box, halo, strict=True))
        features = source.within(grown)
        chunks = np.array_split(features, features.shape[1] // _CHUNK + 1, axis=1)
        rows = []
        for odds in np.hstack([self.logistic.predict(chunk) for chunk in chunks]):
            odds = odds.reshape(shape + 2 * halo)
            low, high = extremes(odds, radii)
            halfway = blur((low + high) / 2, source.sizes, 0, _STEP_VARIANCE)
            rows.append((middle(odds, shape) - _HALFWAY * halfway).ravel())
        return np.stack(rows) / (1 - _HALFWAY)


def _features(image: Level, exposure: Exposure, mixing: np.ndarray) -> Features:
    own = Exposure.of(image).beside(exposure)
    matrix = mixing / own.gain_over(exposure)
    if image.inside is not None:  # The region's outline must not look like an edge.
        plain = own.level.astype(image.values.dtype)
        image = replace(image, values=np.where(image.inside[..., None], image.values, plain))
    return Features(image, matrix, -matrix @ own.level)


def _mixing(image: Level, marks: np.ndarray, is_rgb: bool) -> np.ndarray:
    """Principal axes of the channels, the first being that along which the classes differ most.

    In a photo it is brightness, since there the strokes' colours differ by their shading too.
    """
    cells = _marked_cells(marks)
    marked, labels = image.at(cells).astype(np.float64), marks.take(cells)
    pixels = np.vstack([image.at(image.sample(_UNMARKED_SAMPLES)), marked])
    centre, units = pixels.mean(axis=0), pixels.std(axis=0)
    units = np.where(is_rgb | (units == 0), units.max() or 1, units)
    means = [marked[labels == label].mean(axis=0) for label in np.unique(labels)]
    standard, apart = (pixels - centre) / units, (np.array([centre, *means]) - means[0]) / units
    if is_rgb:
        apart = np.ones((1, 3))
    # These set the leading axes, and the pixels order the rest.
    scatter = standard.T @ standard / len(standard) + 100 * apart.T @ apart
    axes = np.linalg.eigh(scatter)[1].T[::-1][:_MOST_CHANNELS]
    return axes / units / ((standard @ axes[0]).std() or 1)


def _sample(source: Features, image: Level, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features and labels of marked pixels, and with label 0 of any in the same tiles."""
    chosen = np.unravel_index(_marked_cells(marks), marks.shape)
    boxes = [box for box in source.tiles() if marks[box].any()]
    features, labels = [], []
    for box in boxes:
        places = np.array([at - part.start for at, part in zip(chosen, box, strict=True)])
        tile = image.crop(box)
        places = places[:, ((places >= 0) & (places < np.c_[list(tile.shape)])).all(axis=0)]
        anywhere = tile.sample(_UNMARKED_SAMPLES // len(boxes) + 1)
        cells = np.concatenate([np.ravel_multi_index(tuple(places), tile.shape), anywhere])
        features.append(source.within(box).take(cells, axis=1))
        labels += [marks[box][tuple(places)], np.zeros(len(anywhere), marks.dtype)]
    return np.hstack(features), np.concatenate(labels)


def _marked_cells(marks: np.ndarray) -> np.ndarray:
    """A bounded number of each label's cells."""
    cells = np.flatnonzero(marks != 0)
    labels = marks.take(cells)
    runs = [cells[labels == label] for label in np.flatnonzero(np.bincount(labels))]
    return np.concatenate([run[:: len(run) // _MARKED_SAMPLES + 1] for run in runs])


def _two_likeliest(scores: np.ndarray) -> np.ndarray:
    """The rows of a `Ranking`. Selecting by arithmetic is several times faster than sorting."""
    best, second = np.ones((2, scores.shape[1]), np.uint8)
    highest, next_highest = scores[0], np.full_like(scores[0], -np.inf)
    for label, row in enumerate(scores[1:], 2):
        wins = row > highest
        second += (label - second) * (row > next_highest)
        second += (best - second) * wins
        best += (label - best) * wins
        next_highest = np.maximum(next_highest, np.minimum(highest, row))
        highest = np.maximum(highest, row)
    margins = np.minimum((highest - next_highest) * STEPS, 255).astype(np.uint8)
    return np.stack([best, second, margins])
