"""Has a network revise the posterior of two segments."""

from collections.abc import Sequence

import numpy as np

from segment.evidence.logit_field import LogitField
from segment.graph.coarse_graph import CoarseGraph
from segment.multiscale.planes import planes_of
from segment.multiscale.posterior import Estimate
from segment.multiscale.terms import Named, Terms
from segment.network.inference import predict
from segment.parameters.color import GUIDE_LIMIT
from segment.parameters.networks import REVISER

OPINIONS = "rounds", "network"


def network_logits(terms: Terms, estimates: Sequence[Estimate]) -> np.ndarray | None:
    """(2, n), with a sum of 0. None where the grid does not suit.

    None for more segments too, where it took a pass for each and gained nothing.
    """
    graph, logits = terms.graph, np.zeros_like(estimates[-1].posterior)
    if len(logits) > 2 or not graph.suits_networks:
        return None
    for row in np.flatnonzero(~terms.roles.is_background).tolist():
        logits[row] = graph.from_grid(predict(REVISER, planes_of(terms, estimates, row))[..., 0])
    return logits - logits.mean(axis=0)


def opinions(posterior: np.ndarray, logits: np.ndarray) -> Named:
    """The terms of the revised posterior."""
    return dict(zip(OPINIONS, (np.log(posterior), logits), strict=True))


def as_guide(graph: CoarseGraph, logits: np.ndarray) -> LogitField:
    """For the first band."""
    grids = graph.as_grid(logits.clip(-GUIDE_LIMIT, GUIDE_LIMIT))
    return LogitField(grids, tuple(np.multiply(graph.level.shape, graph.level.factors)))
