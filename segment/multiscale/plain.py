"""Cuts crisp things out of a plain ground, pixel by pixel: a line, lettering, a washer.

Cells lose their thin parts and small holes. But here each pixel tells by itself whether it is the
ground, and the outline lies halfway between the ground's colour and the thing's.
"""

import numpy as np
from scipy import ndimage

from segment.evidence.plain_ground import PlainGround, may_be_plain
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import (
    boundaries,
    bounding_box,
    dilate,
    downsample_maximum,
    labels_by_component,
    of_objects,
)
from segment.multiscale.gaps import Gaps
from segment.multiscale.inks import Inks
from segment.multiscale.seeds import Marking
from segment.parameters.color import PLAIN

_SAMPLES, _PROBES = 1_500, 400
_BESIDE = 8  # In cells. Further off, there may be another ground.


def cut_from_plain_ground(
    graph: CoarseGraph, coarse: np.ndarray, marking: Marking
) -> np.ndarray | None:
    """The labels at full size. None unless the ground is plain and the objects' outlines crisp.

    `coarse` holds the coarse cells' labels. The quick tests come first.
    """
    prompts, pooled, background = marking.prompts, marking.pooled[-1], marking.ground
    if coarse.ndim != 2 or not background:
        return None
    stroked = of_objects(pooled, background)
    pointed = (pooled != background if prompts.boxes else dilate(stroked)) & graph.level.mask
    likely = of_objects(coarse, background) | pointed
    rest = graph.level.mask & ~likely
    near = rest & ndimage.maximum_filter(likely, 2 * _BESIDE + 1)
    shown = _pixels_in(graph, pointed)
    if not (near.any() and len(shown) and may_be_plain(graph, near, shown)):
        return None
    if not len(beside := _pixels_in(graph, near)):
        return None
    ground = PlainGround(graph, beside, _pixels_in(graph, rest))
    labels = None if prompts.boxes else _lines(graph, ground, marking, background)
    if labels is None:
        shown = np.append(shown, _pixels_in(graph, likely))
        labels = _things(graph, ground, shown, marking, background)
    if labels is None:
        return None
    labels[labels == 0] = background
    np.copyto(labels, prompts.marks, "unsafe", prompts.marks > 0)
    return labels * graph.levels[0].mask


def _lines(
    graph: CoarseGraph, ground: PlainGround, marking: Marking, background: int
) -> np.ndarray | None:
    """The objects' labels, and 0 elsewhere, if they are lines with one ink to each stroke."""
    inks = Inks(graph, ground, marking.sample, background)
    if not of_objects(inks.labels, background).any():
        return None
    labels = inks.follow(ground.bare_and_standing(inks.cut)[1], marking.prompts.marks)
    if not _meets_marks(graph, labels, marking, background):
        return None
    if not ground.are_on_lines(_some(labels > 0), inks.cut):
        return None
    return labels if _is_crisp(graph, ground, _outline(labels), inks.cut) else None


def _things(
    graph: CoarseGraph, ground: PlainGround, shown: np.ndarray, marking: Marking, background: int
) -> np.ndarray | None:
    """The same, of all that stands out as much as the pixels `shown` do."""
    prompts, boxed = marking.prompts, bool(marking.prompts.boxes)
    cut = ground.halfway(shown)
    if cut is None or not ground.is_decisive(shown, cut, min(graph.level.factors)):
        return None
    bare, standing = ground.bare_and_standing(cut)
    labels = _flooded(standing, prompts.marks, background, boxed)
    if not _meets_marks(graph, labels, marking, background):
        return None
    window = bounding_box(labels, margin=1)
    gaps = Gaps(labels[window] > 0, bare[window], prompts.marks[window] == background)
    gaps.fill_pinholes(labels[window])
    painted, outline = of_objects(prompts.marks, background), _outline(labels)
    if not _is_crisp(graph, ground, outline, cut):
        return None
    if boxed:  # A box round a sketched outline means all that is within it.
        doubted = gaps.widest_hole > PLAIN.hollow * 2 * np.count_nonzero(labels) / outline.sum()
    else:  # An outline in colours that no mark has is a neighbour's.
        doubted = ground.strange_share(_some(outline), _some(painted), cut) > PLAIN.negligible
    return None if doubted or gaps.only_in_holes(painted[window]) else labels


def _meets_marks(graph: CoarseGraph, labels: np.ndarray, marking: Marking, background: int) -> bool:
    """Whether there is an object, and one within a cell of each of the objects' marks."""
    held = dilate(downsample_maximum(labels, graph.level.factors) > 0)
    return bool(held.any() and not (of_objects(marking.pooled[-1], background) & ~held).any())


def _outline(labels: np.ndarray) -> np.ndarray:
    objects = labels > 0
    return objects & boundaries(objects + np.uint8(1))


def _is_crisp(graph: CoarseGraph, ground: PlainGround, outline: np.ndarray, cut: float) -> bool:
    reach = max(2, min(graph.level.factors) // 4)
    return bool(outline.any() and ground.crisp_share(_some(outline), cut, reach) >= PLAIN.crisp)


def _flooded(mask: np.ndarray, marks: np.ndarray, background: int, boxed: bool) -> np.ndarray:
    """Each component has the label of its marks or of its box, and the background's have 0.

    All have 0 if any is disputed, since colour cannot settle that.
    """
    places = np.nonzero(mask & (marks > 0))
    components, lowest, highest = labels_by_component(mask, places, marks[places])
    if boxed:
        inside = np.unique(components[mask & (marks != background)])
        lowest[inside], highest[inside] = 1, np.maximum(highest[inside], 1)
    owners = highest * (highest != background) * np.all((highest == 0) | (lowest == highest))
    return owners.astype(np.uint8)[components]


def _some(mask: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).choice(np.flatnonzero(mask), _PROBES)


def _pixels_in(graph: CoarseGraph, cells: np.ndarray) -> np.ndarray:
    """A sample of those in a mask of the coarse cells."""
    random, image = np.random.default_rng(0), graph.levels[0]
    drawn = random.choice(np.flatnonzero(cells), _SAMPLES * cells.any())
    spans = zip(np.unravel_index(drawn, cells.shape), graph.level.factors, strict=True)
    places = tuple(cell * size + random.integers(size, size=len(drawn)) for cell, size in spans)
    pixels = np.ravel_multi_index(places, image.shape, mode="clip")
    return pixels if image.inside is None else pixels[image.inside.take(pixels)]
