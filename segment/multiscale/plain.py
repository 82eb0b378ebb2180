"""Cuts crisp things out of a plain ground, pixel by pixel: a line, lettering, a washer.

Cells lose their thin parts and small holes. But here each pixel tells by itself whether it is the
ground, and the outline lies halfway between the ground's colour and the thing's.
"""

import numpy as np
from scipy import ndimage

from segment.evidence.plain_ground import PlainGround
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
from segment.parameters.color import PLAIN
from segment.prompts import Prompts

_SAMPLES, _PROBES = 1_500, 400
_BESIDE = 8  # In cells. Further off, there may be another ground.


def cut_from_plain_ground(
    graph: CoarseGraph, coarse: np.ndarray, pooled: np.ndarray, prompts: Prompts, background: int
) -> np.ndarray | None:
    """The labels at full size. None unless the ground is plain and the objects' outlines crisp.

    `coarse` and `pooled` hold the coarse cells' labels and marks. The quick tests come first.
    """
    if coarse.ndim != 2:
        return None
    image, factors, boxed = graph.levels[0], graph.level.factors, bool(prompts.boxes)
    won, stroked = of_objects(coarse, background), of_objects(pooled, background)
    pointed = (pooled != background if boxed else dilate(stroked)) & graph.level.mask
    if (found := _ground_and_cut(graph, won | pointed, pointed)) is None:
        return None
    ground, cut = found
    bare, standing = ground.bare_and_standing(cut)
    labels = _flooded(standing, prompts.marks, background, boxed)
    if not labels.any() or (stroked & ~dilate(downsample_maximum(labels, factors) > 0)).any():
        return None
    window = bounding_box(labels, margin=1)
    gaps = Gaps(labels[window] > 0, bare[window], prompts.marks[window] == background)
    gaps.fill_pinholes(labels[window])
    objects, painted = labels > 0, of_objects(prompts.marks, background)
    outline, area = objects & boundaries(objects + np.uint8(1)), int(np.count_nonzero(objects))
    reach = max(2, min(factors) // 4)
    if not outline.any() or ground.crisp_share(_some(outline), cut, reach) < PLAIN.crisp:
        return None
    if boxed:  # A box round a sketched outline means all that is within it.
        doubted = gaps.widest_hole > PLAIN.hollow * 2 * area / int(np.count_nonzero(outline))
    else:  # An outline in colours that no mark has is a neighbour's.
        doubted = ground.strange_share(_some(outline), _some(painted), cut) > PLAIN.negligible
    if doubted or gaps.only_in_holes(painted[window]):
        return None
    labels[labels == 0] = background
    np.copyto(labels, prompts.marks, "unsafe", prompts.marks > 0)
    return labels * image.mask


def _ground_and_cut(
    graph: CoarseGraph, likely: np.ndarray, pointed: np.ndarray
) -> tuple[PlainGround, float] | None:
    """From samples of the cells: the objects' `likely` ones, those `pointed` to, and the rest."""
    rest = graph.level.mask & ~likely
    near = rest & ndimage.maximum_filter(likely, 2 * _BESIDE + 1)
    beside, shown = _pixels_in(graph, near), _pixels_in(graph, pointed)
    if not (len(beside) and len(shown)):
        return None
    ground = PlainGround(graph, beside, _pixels_in(graph, rest))
    shown = np.append(shown, _pixels_in(graph, likely))
    cut = ground.halfway(shown)
    if cut is None or not ground.is_decisive(shown, cut, min(graph.level.factors)):
        return None
    return ground, cut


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
    corners = random.choice(np.argwhere(cells), _SAMPLES * cells.any()) * graph.level.factors
    places = corners + random.integers(0, graph.level.factors, corners.shape)
    pixels = np.ravel_multi_index(tuple(places.T), image.shape, mode="clip")
    return pixels if image.inside is None else pixels[image.inside.take(pixels)]
