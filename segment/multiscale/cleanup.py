"""From a classifier's evidence to labels: a solve where it wavers, and no specks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segment.evidence.classifier import STEPS, Ranking
from segment.graph.channels import Channels
from segment.graph.pyramid import Level
from segment.multiscale.band import solve_band
from segment.parameters import BandParameters
from segment.solve_log import SolveLog

_MOST_IN_ONE_SOLVE = 100_000
_CHUNK = 1 << 20


@dataclass(frozen=True)
class CleanupParameters:
    """Attributes:
    wavering: The log-odds below which a pixel is left to the graph solve.
    most_wavering: The largest share of the pixels that are.
    speck, hole: The summed log-odds that a component of an object or of the background needs.
    """

    wavering: float = 1.0
    most_wavering: float = 0.05
    speck: float = 60.0
    hole: float = 10.0


CLEANUP = CleanupParameters()
CLEANUP_BAND = BandParameters(
    sharpness=1.0, likelihood_barrier=0.0, link=1.0, link_power=1.0, parent_link=0.0
)


def clean_labels(
    ranking: Ranking, image: Level, marks: np.ndarray | None, least: np.ndarray, log: SolveLog
) -> np.ndarray:
    """Labels that keep the marks. `least` is each label's faintest component, in log-odds."""
    labels = ranking.best.copy()
    free = image.inside
    if marks is not None:
        _overrule(labels, marks)
        free = marks == 0 if free is None else free & (marks == 0)
    if image.inside is not None:
        labels *= image.inside
    band, channels = _wavering(ranking.margins, free), Channels(image, image)
    for start in range(0, len(band), _MOST_IN_ONE_SOLVE):
        part = band[start : start + _MOST_IN_ONE_SOLVE]
        best, second = labels.take(part), ranking.second.take(part)
        choices = np.stack([np.minimum(best, second), np.maximum(best, second)])
        labels.ravel()[part] = solve_band(
            part, choices, labels, image, ranking, channels, CLEANUP_BAND, log
        )[0]
    for label in np.argsort(-least, kind="stable") + 1:
        _drop_specks(labels, int(label), ranking, marks, least[label - 1])
    return labels


def _wavering(margins: np.ndarray, free: np.ndarray | None) -> np.ndarray:
    sample = margins.ravel()[:: margins.size // 20_000 * 2 + 1]
    limit = min(CLEANUP.wavering * STEPS, np.quantile(sample, CLEANUP.most_wavering))
    wavering = margins < np.uint8(limit)
    return np.flatnonzero(wavering if free is None else wavering & free)


def _drop_specks(
    labels: np.ndarray, label: int, ranking: Ranking, marks: np.ndarray | None, least: float
) -> None:
    """Components with too little evidence take each pixel's other likely label."""
    components, count = ndimage.label(labels == label, np.ones((3,) * labels.ndim))
    flat, margins = components.ravel(), ranking.margins.ravel()
    spans = [slice(start, start + _CHUNK) for start in range(0, flat.size, _CHUNK)]
    evidence = sum(np.bincount(flat[span], margins[span], count + 1) for span in spans)
    weak = evidence < least * STEPS
    weak[0] = False
    if marks is not None:
        weak[components[marks == label]] = False
    for span in spans:
        cells = np.flatnonzero(weak.take(flat[span])) + span.start
        best, second = ranking.best.take(cells), ranking.second.take(cells)
        labels.ravel()[cells] = np.where(best == label, second, best)


def _overrule(labels: np.ndarray, marks: np.ndarray) -> None:
    np.copyto(labels, marks, where=marks > 0)
