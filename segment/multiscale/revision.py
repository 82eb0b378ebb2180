"""Has the network revise the posterior, where the grid is like those that it was trained on."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from segment.evidence.logit_field import LogitField
from segment.graph.coarse_graph import CoarseGraph
from segment.multiscale.grouping import MOST_GROUPS
from segment.multiscale.planes import planes_of
from segment.multiscale.posterior import Estimate
from segment.multiscale.terms import Named, Terms
from segment.network.inference import Weights, predict
from segment.parameters.color import GUIDE_LIMIT

_MOST_CELLS = 40_000


def network_logits(terms: Terms, estimates: Sequence[Estimate]) -> np.ndarray | None:
    """(k, n), with 0 for the background. None for a volume, a crowd, or a very fine grid."""
    graph, logits = terms.graph, np.zeros_like(estimates[-1].posterior)
    shape = graph.level.shape
    if len(shape) > 2 or len(logits) >= MOST_GROUPS or math.prod(shape) > _MOST_CELLS:
        return None
    for row in np.flatnonzero(~terms.roles.is_background).tolist():
        logits[row] = graph.from_grid(predict(trained_weights(), planes_of(terms, estimates, row)))
    return logits


def opinions(posterior: np.ndarray, logits: np.ndarray) -> Named:
    """The terms of the revised posterior."""
    return {"rounds": np.log(posterior), "network": logits}


def as_guide(graph: CoarseGraph, logits: np.ndarray) -> LogitField:
    """For the first band."""
    grids = graph.as_grid(logits.clip(-GUIDE_LIMIT, GUIDE_LIMIT))
    return LogitField(grids, tuple(np.multiply(graph.level.shape, graph.level.factors)))


@cache
def trained_weights() -> Weights:
    with (files("segment.parameters") / "network.npz").open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
