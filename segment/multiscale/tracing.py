"""Spreads the marks through the pixels that plainly look like them.

A thin line or a folded sheet is lost when cells are averaged. Where colour alone tells the marks
apart, and the objects are too thin for the coarse cells, they are followed at full size instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from segment.evidence.color import fit_marked_colors
from segment.evidence.source import Evidence
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.pyramid import Level
from segment.multiscale.seeds import MarkedPixels
from segment.parameters.color import TRACING
from segment.prompts import Prompts

_SAMPLES, _PROBES, _CHUNK = 4_000, 500, 1 << 18
_LINE_GAP = 16

Claims = Callable[[np.ndarray], np.ndarray]
"""From flat indices to the labels that plainly have those pixels' colour, as bit masks."""


class Traced(NamedTuple):
    """Marks at full size, and the colours that they spread by."""

    marks: np.ndarray
    colors: Evidence


def trace(
    graph: CoarseGraph,
    prompts: Prompts,
    marked: MarkedPixels,
    background: int | None,
) -> Traced | None:
    """None where colour is not decisive, or the coarse cells are fine enough."""
    image, marks = graph.levels[0], prompts.marks
    counts = np.bincount(marked.labels, minlength=len(prompts.segments) + 1)[1:]
    if background is None or not counts.all():
        return None
    sample = image.sample(_SAMPLES)
    colors, claims, separation = _fit_claims(graph, sample, marked, background)
    seen = claims(sample)
    explained = TRACING.explained if marks.ndim == 2 else TRACING.explained_in_volume
    if separation < TRACING.separated or np.mean(seen > 0) < explained:
        return None
    found = sample[(seen > 0) & ~_has(seen, background)]
    painted = marked.pixels[marked.labels != background]
    objects = np.append(found, painted[:: len(painted) // _PROBES + 1])
    if _thinness(graph, objects, claims, background) < TRACING.thin:
        return None
    spread = _spread(_everywhere(image, claims), marks, marked)
    return None if spread is None else Traced(spread, colors)


def with_background_spread(graph: CoarseGraph, prompts: Prompts, marked: MarkedPixels) -> Prompts:
    """Among a crowd of objects, one short stroke is too far from most of the ground to claim it.

    So lines are added through the pixels that are joined to it and plainly have its colour. Unless
    it is stated, the ground is the label whose colour is most like the picture's median.
    """
    image, counts = graph.levels[0], np.bincount(marked.labels)
    sample, ground = image.sample(_SAMPLES), prompts.background
    if ground is None:
        usual = np.median(graph.channels.colors(image.at(sample)), axis=1, keepdims=True)
        offsets = np.linalg.norm(graph.channels.colors(image.at(marked.pixels)) - usual, axis=0)
        ground = int(np.argmin(np.bincount(marked.labels, offsets)[1:] / counts[1:])) + 1
    if ground not in marked.labels:
        return prompts
    sides = MarkedPixels(marked.pixels, 1 + (marked.labels == ground).astype(np.uint8))
    _, claims, separation = _fit_claims(graph, sample, sides, 2)
    if separation < TRACING.separated:
        return prompts
    if (reached := _reached(_has(_everywhere(image, claims), 2), sides, 2)) is None:
        return prompts
    lines = ndimage.minimum_filter(reached, 3) & (prompts.marks == 0)
    lines[..., np.arange(image.shape[-2]) % _LINE_GAP > 0, :] = False
    return Prompts(np.where(lines, ground, prompts.marks), prompts.segments)


def _fit_claims(
    graph: CoarseGraph, sample: np.ndarray, marked: MarkedPixels, background: int
) -> tuple[Evidence, Claims, float]:
    """The marks' colours, their claims, and the least share of a label's marks that it claims."""
    image = graph.levels[0]
    colors = fit_marked_colors(graph.channels, image, sample, marked.pixels, marked.labels)
    table = _claims_by_bin(colors.table, background)

    def claims(pixels: np.ndarray) -> np.ndarray:
        return table.take(colors.bins_of(image, pixels))

    fitting = np.bincount(marked.labels, _has(claims(marked.pixels), marked.labels))
    return colors, claims, float((fitting[1:] / np.bincount(marked.labels)[1:]).min())


def _everywhere(image: Level, claims: Claims) -> np.ndarray:
    found = np.empty(image.shape, np.uint16)
    for start in range(0, found.size, _CHUNK):
        stop = min(start + _CHUNK, found.size)
        found.ravel()[start:stop] = claims(np.arange(start, stop))
    return found if image.inside is None else found * image.inside


def _spread(everywhere: np.ndarray, marks: np.ndarray, marked: MarkedPixels) -> np.ndarray | None:
    """None if a label would run into another's marks."""
    spread = marks.copy()
    for label in range(1, int(marked.labels.max()) + 1):
        if (reached := _reached(_has(everywhere, label), marked, label)) is None:
            return None
        spread[reached & (marks == 0)] = label
    return spread


def _has(claims: np.ndarray, labels: np.ndarray | int) -> np.ndarray:
    return ((claims >> (labels - 1)) & 1) > 0


def _claims_by_bin(scores: np.ndarray, background: int) -> np.ndarray:
    """From (k, bins) to bit masks. Objects may share a colour, if the background lacks it."""
    margin, ordered = np.log(TRACING.odds), np.sort(scores, axis=0)
    plain = scores > ordered[-2] + margin
    plain |= (scores > scores[background - 1] + margin) & (scores > ordered[-1] - margin)
    return ((1 << np.arange(len(scores))) @ plain).astype(np.uint16)


def _thinness(graph: CoarseGraph, pixels: np.ndarray, claims: Claims, background: int) -> float:
    """The share of these pixels that have plain background within a coarse cell's width."""
    steps = np.diag(graph.level.factors)
    probes = graph.levels[0].probes(pixels, np.hstack([steps, -steps]))
    return float(_has(claims(probes.ravel()), background).reshape(probes.shape).any(axis=1).mean())


def _reached(mask: np.ndarray, marked: MarkedPixels, label: int) -> np.ndarray | None:
    """The mask's components that hold this label's marks. None if they hold others' too."""
    own = marked.labels == label
    # Corners join more of a noisy sheet, but they also leak more.
    for connectivity in (2, 1):
        structure = ndimage.generate_binary_structure(mask.ndim, connectivity)
        components, count = ndimage.label(mask, structure)
        found, kept = components.take(marked.pixels), np.zeros(count + 1, bool)
        kept[found[own]], kept[0] = True, False
        strays = np.count_nonzero(kept[found[~own]])
        if strays <= TRACING.stray_marks * np.count_nonzero(own):
            return kept[components]
    return None
