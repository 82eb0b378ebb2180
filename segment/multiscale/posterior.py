"""Each cell's posterior for each segment: a log-linear model, applied in rounds.

Each round also sees the one before, as in Tu's (2008) auto-context.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segment.multiscale.terms import Named, Terms, normalized

Round = Mapping[str, Sequence[float]]
"""For each term, its weight for each `Part`."""


class Estimate(NamedTuple):
    """A round's posterior, (k, n), and the terms that it came from."""

    posterior: np.ndarray
    cells: Named


def weigh_evidence(
    terms: Terms, rounds: Sequence[Round], appearance: float = 1.0
) -> list[Estimate]:
    estimates: list[Estimate] = []
    for weights in rounds:
        cells = terms.of_cells(estimates[-1].posterior if estimates else None)
        cells |= {name: appearance * cells[name] for name in cells if "appearance" in name}
        estimates.append(Estimate(posterior_of(terms, cells, weights), cells))
    return estimates


def posterior_of(terms: Terms, cells: Named, weights: Round) -> np.ndarray:
    """One round's. Marked cells are certain."""
    scores = np.zeros(terms.roles.sources.shape, np.float32)
    for name, row in weights.items():
        scores += np.array(row, np.float32)[terms.roles.parts, None] * cells[name]
    marked = np.flatnonzero(terms.marks)
    scores[terms.marks[marked] - 1, marked] = 1e6
    return normalized(scores)
