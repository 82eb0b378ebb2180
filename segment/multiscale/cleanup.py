"""From a classifier's evidence to labels: a graph solve where it wavers, and no specks."""

from collections.abc import Sequence

import numpy as np

from segment.evidence.classifier import STEPS, Ranking
from segment.graph.channels import Channels
from segment.graph.pyramid import Level
from segment.multiscale.band import solve_band
from segment.multiscale.strokes import components_of, rarest_first, strokes
from segment.parameters.classifier import CLEANUP, CLEANUP_BAND
from segment.solve_log import SolveLog

_MOST_IN_ONE_SOLVE = 60_000
_CHUNK = 1 << 18


def clean_labels(
    ranking: Ranking, image: Level, marks: np.ndarray | None, least: np.ndarray, log: SolveLog
) -> np.ndarray:
    """Labels that keep the marks. `least` is from `least_evidence`."""
    labels, free = ranking.best.copy(), image.inside
    if marks is not None:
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
    for label in rarest_first(labels, image):
        _drop_specks(labels, label, ranking, marks, least[label - 1])
    return labels


def least_evidence(marks: Sequence[np.ndarray], count: int) -> np.ndarray:
    """What a component of each label needs. Whoever marks with dots wants things that small."""
    sizes: list[list[int]] = [[] for _ in range(count)]
    for label, _, stroke in (found for own in marks for found in strokes(own)):
        sizes[label - 1].append(int(stroke.sum()))
    typical = np.array([np.median(own or np.inf) for own in sizes])
    return np.minimum(CLEANUP.speck_by_stroke * typical, CLEANUP.speck)


def _wavering(margins: np.ndarray, free: np.ndarray | None) -> np.ndarray:
    sample = margins.ravel()[:: margins.size // 20_000 * 2 + 1]
    limit = min(CLEANUP.wavering * STEPS, float(np.quantile(sample, CLEANUP.most_wavering)))
    wavering = margins < np.uint8(limit)
    return np.flatnonzero(wavering if free is None else wavering & free)


def _drop_specks(
    labels: np.ndarray, label: int, ranking: Ranking, marks: np.ndarray | None, least: float
) -> None:
    """Unmarked components with too little evidence take each pixel's other likely label."""
    components, count = components_of(labels == label)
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
    for span in spans if weak.any() else ():
        cells = np.flatnonzero(weak.take(flat[span])) + span.start
        best, second = ranking.best.take(cells), ranking.second.take(cells)
        labels.ravel()[cells] = np.where(best == label, second, best)
