"""Carries a partition to the next finer level, by solving again near its boundaries."""

import numpy as np

from segment.affinity.canvas import edge_weights, relative
from segment.affinity.channels import contrast_space
from segment.affinity.doubt import candidate_labels
from segment.affinity.folding import MOST_CLASSES
from segment.affinity.grid import Edges, enlarge
from segment.affinity.histogram import softmax
from segment.affinity.palette import Palette
from segment.affinity.pyramid import Level
from segment.affinity.seeds import DISPUTED
from segment.affinity.specks import absorb_specks
from segment.journal import Journal
from segment.spectral.fastge import FastGE

_SHARPNESS = 2.2
_LIKENESS_BARRIER = 1.0  # Finds the boundary where noise hides its contrast.
_COLOR_LINK = 0.03
_COLOR_POWER = 3.0
_PARENT_LINK = 0.003
_SLACK = 30
# The lowest and the highest label of each bit mask.
_PAIRS = np.array(
    [((mask & -mask).bit_length(), mask.bit_length()) for mask in range(1 << MOST_CLASSES)],
    np.uint8,
).T


def refine(
    labels: np.ndarray,
    coarser: Level,
    finer: Level,
    marks: np.ndarray | None,
    palette: Palette,
    journal: Journal,
) -> np.ndarray:
    """Enlarge labels, and decide the cells in doubt afresh. Marked cells take their marks."""
    fine = enlarge(labels, coarser.steps, finer.shape)
    if finer.inside is not None:
        fine *= finer.inside
    candidates = candidate_labels(labels, fine, coarser, finer, marks, palette)
    cells = np.flatnonzero(candidates > 0)
    band, owners = coarser.held(cells, finer)
    if marks is not None:
        painted = marks.take(band)
        firm = (painted > 0) & (painted != DISPUTED)
        fine.ravel()[band[firm]] = painted[firm]
        band, owners = band[~firm], owners[~firm]
    order = band.argsort(kind="stable")
    band, sets = band.take(order), candidates.take(cells).take(owners.take(order))

    # One vector decides between two labels, whichever they are, so only junctions need more.
    paired = np.bitwise_count(sets) == 2
    for part, choices in (
        (band[paired], _PAIRS.take(sets[paired], axis=1)),
        (band[~paired], np.arange(1, palette.count + 1, dtype=np.uint8)[:, None]),
    ):
        if len(part):
            choices = np.broadcast_to(choices, (len(choices), len(part)))
            fine.ravel()[part], pieces = _solve_band(part, choices, fine, finer, palette, journal)
            absorb_specks(fine, part, pieces, finer, coarser.steps)
    return fine


def _solve_band(
    band: np.ndarray,
    choices: np.ndarray,
    labels: np.ndarray,
    level: Level,
    palette: Palette,
    journal: Journal,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each cell one of its (j, m) choices. Also numbers the pieces of equal label.

    The cells round the band are its marks, drawn together into one vertex for each of the j.
    """
    count, size = choices.shape
    first, second, axes, rim = _edges_and_rim(band, choices[0] * np.uint8(16) + choices[-1], level)
    inner = second < size
    rim_choices = choices.take(first[~inner], axis=1)
    colors = palette.channels.colors(level.at(np.concatenate([band, rim])))
    chances = softmax(palette.scores(colors, np.hstack([choices, rim_choices])))
    weights = _weights(first, second, colors, chances, level.conductance[axes])

    pulls = (rim_choices == labels.take(rim)) * weights[~inner]
    links = np.array([np.bincount(first[~inner], row, size + count) for row in pulls], np.float64)
    links[:, :size] += _COLOR_LINK * np.maximum(chances[:, :size], 1e-3) ** _COLOR_POWER
    links[:, :size] += np.float32(_PARENT_LINK) * (choices == labels.take(band))
    anchors = np.zeros(size + count, np.uint8)
    anchors[size:] = np.arange(1, count + 1)
    edges = Edges(first[inner], second[inner], size + count)
    graph = edges.graph(weights[inner])
    with journal.stage("solve"):
        solved = FastGE(graph, anchors, journal.settings(_SLACK), links)
        journal.record("band", solved.pairs)
        chosen = solved.by_membership()[0].labels
    return choices[chosen[:size] - 1, np.arange(size)], edges.pieces(chosen)[:size]


def _weights(
    first: np.ndarray,
    second: np.ndarray,
    colors: np.ndarray,
    chances: np.ndarray,
    conductance: np.ndarray,
) -> np.ndarray:
    def across(values: np.ndarray) -> np.ndarray:
        return values.take(first, axis=1) - values.take(second, axis=1)

    contrast = relative((across(contrast_space(colors)) ** 2).sum(axis=0))
    change = np.abs(across(chances)).sum(axis=0) / 2
    return edge_weights(_SHARPNESS * contrast + _LIKENESS_BARRIER * change, conductance)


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
