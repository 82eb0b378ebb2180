"""Works out whether one of two segments is a background that surrounds the other."""

from dataclasses import dataclass

import numpy as np

from segment.graph.coarse_graph import CoarseGraph

_OUTWARD, _SPREAD, _BORDER_SHARE = 8.0, 2.0, 4.0
# Red is meant for what is not the object, which settles close calls.
_SECOND_LABEL = 2.0
_UNSURE, _SURE = 1.0, 3.0
_SURROUNDS = 14.0


@dataclass(frozen=True)
class Background:
    """Attributes:
    share: (k, 1), from 0 to 1: how surely each segment is the background.
    surrounds: From 0 to 1: how fully its marks go round the object.
    border: The cells on the image's border.
    """

    share: np.ndarray
    surrounds: float
    border: np.ndarray


def find_background(graph: CoarseGraph, marks: np.ndarray, distances: np.ndarray) -> Background:
    """The background's marks lie further out, spread wider, and are nearer to most of the border.

    Args:
        graph: The coarse image.
        marks: (n,), 0..k.
        distances: (k, n), geodesic, from each label's marks.
    """
    level = graph.level
    extents = level.spacing * level.shape
    # The first and last slices of a thin stack cut through things rather than frame them.
    framing = extents >= np.sort(extents)[-2] / 2
    places = graph.places[framing]
    edge = 1 - 1.5 / np.array(level.shape)[framing, None]
    border = np.flatnonzero((np.abs(places) > edge).any(axis=0))
    share = np.zeros((len(distances), 1), np.float32)
    if len(distances) != 2 or not len(border):
        return Background(share, 0.0, border)

    nearest = distances[:, border].argmin(axis=0)
    scores = []
    for label in (0, 1):
        marked = places[:, marks == label + 1]
        scores.append(
            _OUTWARD * np.linalg.norm(marked, axis=0).mean()
            + _SPREAD * np.log(marked.var(axis=1).sum() + 1e-2) / 2
            + _BORDER_SHARE * np.mean(nearest == label)
        )
    lead = scores[1] - scores[0]
    share[int(lead + _SECOND_LABEL > 0)] = np.clip(
        (abs(lead + _SECOND_LABEL) - _UNSURE) / (_SURE - _UNSURE), 0, 1
    )
    return Background(share, min(abs(float(lead)) / _SURROUNDS, 1.0), border)
