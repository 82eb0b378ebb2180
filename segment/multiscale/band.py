"""Carries a partition to the next finer level, by solving again near its boundaries."""

import numpy as np
from scipy.special import softmax

from segment.evidence.logit_field import LogitField, WithColors
from segment.evidence.source import Evidence
from segment.graph.channels import Channels, contrast_space
from segment.graph.coarse_graph import edge_weights, relative
from segment.graph.grid import Edges, upsample
from segment.graph.pyramid import Level
from segment.multiscale.grouping import MOST_GROUPS
from segment.multiscale.narrow_band import (
    candidate_labels,
    follow_thin_parts,
    without_marked_branches,
)
from segment.multiscale.rim import solve_within_rim
from segment.multiscale.seeds import DISPUTED
from segment.multiscale.specks import absorb_specks
from segment.parameters.color import BAND, BandParameters
from segment.solve_log import SolveLog

_SLACK = 30
# The lowest and the highest label of each bit mask.
_PAIRS = np.array(
    [((mask & -mask).bit_length(), mask.bit_length()) for mask in range(1 << MOST_GROUPS)],
    np.uint8,
).T


def refine(
    labels: np.ndarray,
    coarser: Level,
    finer: Level,
    marks: np.ndarray | None,
    evidence: Evidence,
    channels: Channels,
    log: SolveLog,
    follow: bool = True,
    guide: LogitField | None = None,
) -> np.ndarray:
    """Upsample labels, and decide the narrow band afresh. Marked cells take their marks.

    With `follow`, the band also runs out along thin parts. A `guide` adds to the evidence.
    """
    fine = upsample(labels, coarser.steps, finer.shape)
    if finer.inside is not None:
        fine *= finer.inside
    candidates = candidate_labels(labels, fine, coarser, finer, marks)
    if follow:
        first = candidates.copy()
        follow_thin_parts(candidates.ravel(), labels, coarser, finer, evidence)
        if marks is not None:
            marked = coarser.holding(np.flatnonzero(marks != 0), finer)
            candidates = without_marked_branches(candidates, first, marked)
    cells = np.flatnonzero(candidates > 0)
    band, owners = coarser.held(cells, finer)
    if marks is not None:
        painted = marks.take(band)
        firm = (painted > 0) & (painted != DISPUTED)
        fine.ravel()[band[firm]] = painted[firm]
        band, owners = band[~firm], owners[~firm]
    order = band.argsort(kind="stable")
    band, sets = band.take(order), candidates.take(cells).take(owners.take(order))

    if guide is not None:
        evidence = WithColors(guide, evidence)
    # One vector decides between two labels, whichever they are, so only junctions need more.
    paired = np.bitwise_count(sets) == 2
    for part, choices in (
        (band[paired], _PAIRS.take(sets[paired], axis=1)),
        (
            band[~paired],
            np.arange(1, int(sets.max(initial=0)).bit_length() + 1, dtype=np.uint8)[:, None],
        ),
    ):
        if len(part):
            choices = np.broadcast_to(choices, (len(choices), len(part)))
            fine.ravel()[part], components = solve_band(
                part, choices, fine, finer, evidence, channels, BAND, log
            )
            absorb_specks(fine, part, components, finer, coarser.steps)
    return fine


def solve_band(
    band: np.ndarray,
    choices: np.ndarray,
    labels: np.ndarray,
    level: Level,
    evidence: Evidence,
    channels: Channels,
    parameters: BandParameters,
    log: SolveLog,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each cell one of its (j, m) choices. Also numbers the components of equal label."""
    count, size = choices.shape
    first, second, axes, rim = _edges_and_rim(
        band, choices[0] * np.int32(4096) + choices[-1], level
    )
    inner = second < size
    rim_choices = choices.take(first[~inner], axis=1)
    cells = np.concatenate([band, rim])
    scores = evidence.predict(level, cells)
    probabilities = softmax(np.take_along_axis(scores, np.hstack([choices, rim_choices]) - 1, 0), 0)
    barriers = _barriers(first, second, channels.colors(level.at(cells)), probabilities, parameters)
    weights = edge_weights(barriers, level.conductance[axes])

    pulls = (rim_choices == labels.take(rim)) * weights[~inner]
    links = parameters.link * np.maximum(probabilities[:, :size], 1e-3) ** parameters.link_power
    links += np.float32(parameters.parent_link) * (choices == labels.take(band))
    edges, settings = Edges(first[inner], second[inner], size + count), log.settings(_SLACK)
    with log.stage("solve"):
        solved = solve_within_rim(edges, weights[inner], links, first[~inner], pulls, settings)
        log.record("band", solved.pairs)
        chosen = solved.by_membership().labels
    return choices[chosen[:size] - 1, np.arange(size)], edges.components(chosen)[:size]


def _barriers(
    first: np.ndarray,
    second: np.ndarray,
    colors: np.ndarray,
    probabilities: np.ndarray,
    parameters: BandParameters,
) -> np.ndarray:
    def across(values: np.ndarray) -> np.ndarray:
        return values.take(first, axis=1) - values.take(second, axis=1)

    # Grey is mostly a measurement, whose edges lie midway between its values.
    space = contrast_space(colors) if len(colors) > 1 else colors
    contrast = relative((across(space) ** 2).sum(axis=0))
    change = np.abs(across(probabilities)).sum(axis=0) / 2
    return parameters.sharpness * contrast + parameters.likelihood_barrier * change


def _edges_and_rim(band: np.ndarray, kinds: np.ndarray, level: Level) -> tuple[np.ndarray, ...]:
    """Each edge's two ends and axis, and the rim's cells.

    Ends count through the band and on through the rim, which has one entry for each edge to it.
    Cells of unlike kinds are rim to each other.
    """
    shape, size = level.shape, len(band)
    numbers = np.zeros(np.prod(shape), np.int32)  # Untouched pages cost no memory.
    numbers[band] = np.arange(1, size + 1)
    first, second, axes, rim = [], [], [], []
    for axis, place in enumerate(np.unravel_index(band, shape)):
        stride = int(np.prod(shape[axis + 1 :]))
        for step, last in ((stride, shape[axis] - 1), (-stride, 0)):
            here = np.flatnonzero(place != last)
            cells = band[here] + step
            there = numbers.take(cells) - 1
            there[kinds.take(there) != kinds.take(here)] = -1
            outer = there < 0
            if level.inside is not None:
                outer &= level.inside.take(cells)
            kept = outer | (there >= 0) if step > 0 else outer
            first.append(here[kept])
            second.append(there[kept])
            axes.append(np.full(len(first[-1]), axis, np.uint8))
            rim.append(cells[outer])
    ends, rim_cells = np.concatenate(second).astype(np.intp), np.concatenate(rim)
    ends[ends < 0] = size + np.arange(len(rim_cells))
    return np.concatenate(first), ends, np.concatenate(axes), rim_cells
