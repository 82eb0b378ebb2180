"""Each cell's posterior for each segment: a log-linear model, applied in rounds.

Each round also sees the one before, as in Tu's (2008) auto-context.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from segment.multiscale.terms import Named, Terms, normalized

Round = Mapping[str, Sequence[float]]
"""For each term, its weight for each `Part`."""


def weigh_evidence(
    terms: Terms, rounds: Sequence[Round], appearance: float = 1.0
) -> tuple[np.ndarray, Named]:
    """The posterior, (k, n), and the last round's terms."""
    posterior, cells = None, {}
    for weights in rounds:
        cells = terms.of_cells(posterior)
        cells |= {name: appearance * cells[name] for name in cells if "appearance" in name}
        posterior = posterior_of(terms, cells, weights)
    assert posterior is not None
    return posterior, cells


def posterior_of(terms: Terms, cells: Named, weights: Round) -> np.ndarray:
    """One round's. Marked cells are certain."""
    scores = np.zeros(terms.roles.sources.shape, np.float32)
    for name, row in weights.items():
        scores += np.array(row, np.float32)[terms.roles.parts, None] * cells[name]
    marked = np.flatnonzero(terms.marks)
    scores[terms.marks[marked] - 1, marked] = 1e6
    return normalized(scores)
