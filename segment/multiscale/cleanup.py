"""From a classifier's evidence to labels: a graph solve where it wavers, and no specks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segment.evidence.classifier import STEPS, Ranking
from segment.graph.channels import Channels
from segment.graph.grid import Index
from segment.graph.pyramid import Level
from segment.multiscale.band import solve_band
from segment.parameters import BandParameters
from segment.solve_log import SolveLog

_MOST_IN_ONE_SOLVE = 60_000
_CHUNK = 1 << 18


@dataclass(frozen=True)
class CleanupParameters:
    """Attributes:
    wavering: The log-odds below which a pixel is left to the graph solve.
    most_wavering: The largest share of the pixels that are, which bounds the time.
    speck: The summed log-odds that a connected component needs.
    speck_by_stroke: The same for each pixel of a typical stroke, where that makes it less.
    reach: How many pixels beyond its own length a correcting stroke can act.
    """

    wavering: float = 2.0
    most_wavering: float = 0.05
    speck: float = 200.0
    speck_by_stroke: float = 2.5
    reach: int = 48


CLEANUP = CleanupParameters()
CLEANUP_BAND = BandParameters(
    sharpness=1.5, likelihood_barrier=0.0, link=0.3, link_power=1.0, parent_link=0.0
)


def clean_labels(
    ranking: Ranking, image: Level, marks: np.ndarray | None, least: np.ndarray, log: SolveLog
) -> np.ndarray:
    """Labels that keep the marks. `least` is from `least_evidence`."""
    labels, free = ranking.best.copy(), image.inside
    counts = np.bincount(labels.take(image.sample(1_000)), minlength=ranking.count + 1)
    rarest_first = (counts[1:].argsort(kind="stable") + 1).tolist()
    if marks is not None:
        marks = _over_whole_objects(marks, labels, rarest_first[-1])
        np.copyto(labels, marks, where=marks > 0)
        free = marks == 0 if free is None else free & (marks == 0)
    if image.inside is not None:
        labels *= image.inside
    band, channels = _wavering(ranking.margins, free), Channels(image, image)
    for start in range(0, len(band), _MOST_IN_ONE_SOLVE):
        part = band[start : start + _MOST_IN_ONE_SOLVE]
        best, second = ranking.best.take(part), ranking.second.take(part)
        choices = np.stack([np.minimum(best, second), np.maximum(best, second)])
        labels.ravel()[part] = solve_band(
            part, choices, labels, image, ranking, channels, CLEANUP_BAND, log
        )[0]
    # The commonest label goes last, since the others' specks are mostly holes in it.
    for label in rarest_first:
        _drop_specks(labels, label, ranking, marks, least[label - 1])
    return labels


def least_evidence(marks: Sequence[np.ndarray], count: int) -> np.ndarray:
    """What a component of each label needs. Whoever marks with dots wants things that small."""
    sizes: list[list[int]] = [[] for _ in range(count)]
    for label, _, stroke in (found for own in marks for found in _strokes(own)):
        sizes[label - 1].append(np.count_nonzero(stroke))
    typical = np.array([np.median(own or np.inf) for own in sizes])
    return np.minimum(CLEANUP.speck_by_stroke * typical, CLEANUP.speck)


def _over_whole_objects(marks: np.ndarray, labels: np.ndarray, commonest: int) -> np.ndarray:
    """A stroke that lies mostly on a small object of another label takes all of that object.

    No classifier could learn this where the object looks just like the others.
    """
    grown = marks.copy()
    for label, box, stroke in _strokes(marks):
        under = np.bincount(labels[box][stroke])
        other = under.argmax()
        if other in (label, commonest) or under[other] <= under.sum() / 2:
            continue
        reach = max(stroke.shape) + CLEANUP.reach
        window = tuple(slice(max(at.start - reach, 0), at.stop + reach) for at in box)
        inner = tuple(slice(min(at.start, reach), None) for at in box)
        components = _components(labels[window] == other)[0]
        touched = components[inner][tuple(map(slice, stroke.shape))][stroke]
        whole = components == np.bincount(touched[touched > 0]).argmax()
        extent = ndimage.find_objects(whole.view(np.uint8))[0]
        # One that is no longer than the reach cannot go on beyond the window.
        small = all(at.stop - at.start <= reach for at in extent)
        if small and not (marks[window][whole] == other).any():
            grown[window][whole & (marks[window] == 0)] = label
    return grown


def _wavering(margins: np.ndarray, free: np.ndarray | None) -> np.ndarray:
    sample = margins.ravel()[:: margins.size // 20_000 * 2 + 1]
    limit = min(CLEANUP.wavering * STEPS, float(np.quantile(sample, CLEANUP.most_wavering)))
    wavering = margins < np.uint8(limit)
    return np.flatnonzero(wavering if free is None else wavering & free)


def _drop_specks(
    labels: np.ndarray, label: int, ranking: Ranking, marks: np.ndarray | None, least: float
) -> None:
    """Unmarked components with too little evidence take each pixel's other likely label."""
    components, count = _components(labels == label)
    flat, margins = components.ravel(), ranking.margins.ravel()
    spans = [slice(start, start + _CHUNK) for start in range(0, flat.size, _CHUNK)]
    evidence = np.zeros(count + 1)
    for span in spans:
        sums = np.bincount(flat[span], margins[span])
        evidence[: len(sums)] += sums
    weak = evidence < least * STEPS
    weak[0] = False
    if marks is not None:
        weak[components[marks == label]] = False
    for span in spans:
        cells = np.flatnonzero(weak.take(flat[span])) + span.start
        best, second = ranking.best.take(cells), ranking.second.take(cells)
        labels.ravel()[cells] = np.where(best == label, second, best)


def _strokes(marks: np.ndarray) -> Iterator[tuple[int, Index, np.ndarray]]:
    """Each connected stroke's label, its box, and its mask within that."""
    cells = np.flatnonzero(marks)
    places, labels = np.array(np.unravel_index(cells, marks.shape)), marks.take(cells)
    for label in np.unique(labels).tolist():
        own = places[:, labels == label]
        corner = own.min(axis=1)
        numbers = _components(marks[tuple(map(slice, corner, own.max(axis=1) + 1))] == label)[0]
        for number, box in enumerate(ndimage.find_objects(numbers), 1):
            moved = (slice(at.start + by, at.stop + by) for at, by in zip(box, corner, strict=True))
            yield label, tuple(moved), numbers[box] == number


def _components(mask: np.ndarray) -> tuple[np.ndarray, int]:
    return ndimage.label(mask, np.ones((3,) * mask.ndim))
