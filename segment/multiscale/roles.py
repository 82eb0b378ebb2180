"""Works out which segment is the background, and where to start from for one with no marks."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.geodesics import Geodesics
from segment.multiscale.grouping import MOST_GROUPS
from segment.parameters.color import ROLES
from segment.prompts import Box, Prompts


class Part(IntEnum):
    """What a segment is among its prompts. Each part has its own weights on the evidence."""

    OBJECT = 0
    BACKGROUND = 1
    REGION = 2  # One of several, none of which lies round the others.
    BOXED_OBJECT = 3
    BOX_BACKGROUND = 4
    LONE_OBJECT = 5
    UNMARKED_BACKGROUND = 6
    GREY_OBJECT = 7  # Stays near its marks, so not for a volume that is marked on a few slices.
    GREY_BACKGROUND = 8
    CROWDED_OBJECT = 9  # Grey too. In colour, objects of several colours fare better as OBJECT.
    CROWD_BACKGROUND = 10


@dataclass(frozen=True)
class Roles:
    """Attributes:
    sources: (k, n), each segment's marks, or the cells that stand in for them.
    distances: (k, n), geodesic, from those.
    background: The label that lies round the others, if any does.
    surrounds: From 0 to 1: how fully its marks go round the object.
    parts: (k,), each a `Part`.
    off_centre: (n,), from 0 in the middle of the box to 1 in the middle of its sides.
    """

    sources: np.ndarray
    distances: np.ndarray
    background: int | None
    surrounds: float
    parts: np.ndarray
    off_centre: np.ndarray

    @property
    def is_background(self) -> np.ndarray:
        """(k, 1)"""
        return np.arange(1, len(self.parts) + 1)[:, None] == self.background


def find_roles(
    graph: CoarseGraph, marks: np.ndarray, prompts: Prompts, geodesics: Geodesics
) -> Roles:
    """`marks` is (n,), 0..k. The prompts hold one box at most, and it is that of label 1."""
    labels = np.arange(1, len(prompts.segments) + 1)
    sources, stated = marks == labels[:, None], prompts.background
    off_centre = np.zeros(len(marks), np.float32)
    if prompts.boxes:
        off_centre = _off_centre(graph, prompts.boxes[0])
        sources[0] |= (off_centre < ROLES.middle_of_box) & (marks == 0)
        sources[0, np.where(marks == 0, off_centre, np.inf).argmin()] = True
    unmarked = ~sources.any(axis=1)
    if stated and len(labels) == 2 and not prompts.boxes and not _is_plain(graph):
        # Dots on the background of a photo correct a result. They do not show where it is.
        unmarked[stated - 1] = all(graph.extents(graph.as_grid(sources[stated - 1])) < ROLES.dot)
    sources[unmarked] |= graph.border & (marks == 0)
    distances = np.stack([geodesics.from_cells(cells) for cells in sources])
    border_shares = np.mean(distances[:, graph.border].argmin(axis=0) + 1 == labels[:, None], 1)

    crowd, grey = len(labels) >= MOST_GROUPS, len(graph.colors) == 1
    if len(labels) == 2:
        lead = _lead(graph, sources, border_shares)
        background = stated or (2 if lead + ROLES.second_label > 0 else 1)
        surrounds = float(np.clip(lead * (2 * background - 3) / ROLES.full_lead, 0, 1))
        # A photo gains even from a guess. A drawing needs none, and a wrong one costs a region.
        equal = not stated and abs(lead) < ROLES.clear_lead and _is_plain(graph)
    else:  # Red is often just one more region, so a stated background must look like one too.
        background = stated or int(border_shares.argmax()) + 1
        surrounds = float(border_shares[background - 1])
        least = ROLES.share_if_stated if stated else ROLES.share_of_border
        least = ROLES.share_in_crowd if crowd else least
        equal = surrounds < least and not unmarked[background - 1]
    if equal:
        return Roles(sources, distances, None, 0, np.full(len(labels), Part.REGION), off_centre)

    if prompts.boxes:
        parts = Part.BOX_BACKGROUND, Part.BOXED_OBJECT
    elif unmarked[background - 1]:
        parts = Part.UNMARKED_BACKGROUND, Part.LONE_OBJECT
    elif grey and crowd:
        parts = Part.CROWD_BACKGROUND, Part.CROWDED_OBJECT
    elif grey and len(graph.level.shape) == 2:
        parts = Part.GREY_BACKGROUND, Part.GREY_OBJECT
    else:
        parts = Part.BACKGROUND, Part.OBJECT
    chosen = np.where(labels == background, *parts)
    return Roles(sources, distances, background, surrounds, chosen, off_centre)


def _lead(graph: CoarseGraph, sources: np.ndarray, border_shares: np.ndarray) -> float:
    """How much more label 2 looks like a background than label 1.

    A background's marks lie further out, spread wider, and are nearer to most of the border.
    """
    if not sources.any(axis=1).all():  # The other's marks cover the whole border.
        return 0.0
    first, second = (
        ROLES.outward * np.linalg.norm(places, axis=0).mean()
        + np.log(places.var(axis=1).sum() + 1e-2)
        + ROLES.border * share
        for places, share in zip((graph.places[:, s] for s in sources), border_shares, strict=True)
    )
    return float(second - first)


def _is_plain(graph: CoarseGraph) -> bool:
    """Whether nearly all of the contrast lies on a few edges, as in a drawing."""
    contrast = graph.color_contrast
    return not len(contrast) or bool(np.quantile(contrast, 0.9) < ROLES.plain_contrast)


def _off_centre(graph: CoarseGraph, box: Box) -> np.ndarray:
    level = graph.level
    pixels = (np.array(np.unravel_index(graph.cells, level.shape)).T + 0.5) * level.factors
    offsets = (2 * pixels - np.add(box.start, box.stop)) / np.subtract(box.stop, box.start)
    return np.linalg.norm(offsets, axis=1).astype(np.float32)
