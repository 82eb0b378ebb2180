"""Has the network revise the posterior, where the grid is like those that it was trained on."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from segment.evidence.logit_field import LogitField
from segment.graph.coarse_graph import CoarseGraph
from segment.multiscale.planes import BRIGHTNESS, planes_of
from segment.multiscale.posterior import Estimate
from segment.multiscale.terms import Named, Terms
from segment.network.inference import Weights, predict
from segment.parameters.color import GUIDE_LIMIT

_MOST_CELLS = 40_000


def network_logits(terms: Terms, estimates: Sequence[Estimate]) -> np.ndarray | None:
    """(2, n), with 0 for the background. None for a volume or a very fine grid.

    None for more segments too, where it took a pass for each and gained nothing.
    """
    graph, logits = terms.graph, np.zeros_like(estimates[-1].posterior)
    shape = graph.level.shape
    if len(shape) > 2 or len(logits) > 2 or math.prod(shape) > _MOST_CELLS:
        return None
    for row in np.flatnonzero(~terms.roles.is_background).tolist():
        planes = planes_of(terms, estimates, row)
        flips = _brighter_side_first(planes[..., BRIGHTNESS])
        found = predict(trained_weights(), np.flip(planes, flips))
        logits[row] = graph.from_grid(np.flip(found, flips))
    return logits


def _brighter_side_first(brightness: np.ndarray) -> tuple[int, ...]:
    """The axes to flip, so that the network sees a picture and its mirror image alike."""
    profiles = brightness.sum(axis=1), brightness.sum(axis=0)
    moments = [sums @ np.linspace(-1, 1, len(sums)) for sums in profiles]
    return tuple(axis for axis, moment in enumerate(moments) if moment > 0)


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
