"""What the networks learn from."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.cases import Case
from benchmarks.examples import framed, graph_of, terms_of
from benchmarks.training.painter import first_prompts, further_prompts
from benchmarks.training.pictures import Pictures
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import interpolate
from segment.graph.resizing import resize_nearest
from segment.multiscale.planes import planes_of
from segment.multiscale.posterior import weigh_evidence
from segment.network.inference import LARGEST, forward, padded
from segment.parameters.networks import OUTLINES, REVISER, Weights
from segment.parameters.weights import ROUNDS
from segment.prompts import Prompts
from segment.scoring import iou

STEPS = 127 // LARGEST
"""Planes are kept as bytes, in so many steps to a unit."""
Lesson = tuple[np.ndarray, np.ndarray]
"""Planes and their truth."""

_SHAPES = (48, 64), (96, 112), (160, 192), (288, 336), (320, 384), (320, 512), (384, 512)
_ODDS = 0.03, 0.03, 0.14, 0.15, 0.25, 0.25, 0.15
_OUTLINED_SHAPES = (96, 128), (192, 256), (288, 384), (288, 384), (384, 512)
_USUAL_AREA, _GOOD = 0.16, 0.96


def outline_lessons(pictures: Pictures, random: Generator) -> Iterator[Lesson]:
    """The quarters of one picture. The truth is the region in the middle of each cell."""
    image, regions = pictures.draw_regions(tuple(random.choice(_OUTLINED_SHAPES)), random)
    graph = graph_of(image)
    planes = _as_bytes(np.moveaxis(graph.as_grid(graph.planes), 0, -1), OUTLINES.multiple)
    regions = resize_nearest(regions, graph.level.shape)
    for rows in (slice(64), slice(-64, None)):
        for columns in (slice(72), slice(-72, None)):
            yield planes[rows, columns], regions[rows, columns]


def mask_lessons(pictures: Pictures, weights: Weights, random: Generator) -> Iterator[Lesson]:
    """Prompts on one picture, if it suits, and then corrections of the network's own errors.

    The truth is the object's share of each quarter of a cell, from 0 to 255.
    """
    image, truth = pictures.draw(_SHAPES[random.choice(len(_SHAPES), p=_ODDS)], random)
    area = np.mean(truth == 1)
    if not _USUAL_AREA * random.random() ** 2 + 0.003 < area < 0.9:
        return
    truth, prompts = first_prompts(truth == 1, random)
    if not (prompts.boxes or _is_fair(prompts, area, random)):
        return
    graph, truth, prompts = framed(Case("", image, prompts.marks, truth), prompts)
    shares, whole = _shares(truth == 1, graph), tuple(slice(0, length) for length in truth.shape)
    for turn in range(random.choice([1, 2, 4, 6])):
        terms = terms_of(graph, prompts)
        planes = planes_of(terms, weigh_evidence(terms, ROUNDS), 0)
        yield _as_bytes(planes, REVISER.multiple), shares
        logits = interpolate(forward(REVISER, weights, planes)[..., 0], graph.level.factors, whole)
        found = 2 - (logits > 0).view(np.uint8)
        for _ in range(random.integers(1, turn + 3)):
            if iou(found, truth) >= _GOOD:
                return
            before, prompts = prompts, further_prompts(prompts, found, truth, random)
            # Several marks in one turn save time. Each is taken to mend what lies near it.
            added = (prompts.strokes != before.strokes).view(np.uint8)
            found = np.where(cv2.dilate(added, np.ones((41, 41), np.uint8)), truth, found)


def _as_bytes(planes: np.ndarray, multiple: int) -> np.ndarray:
    return padded((planes * STEPS).round().astype(np.int8), multiple)


def _is_fair(prompts: Prompts, area: float, random: Generator) -> bool:
    """The object needs marks. Who marks only the object means a large one."""
    counts = np.bincount(prompts.marks.ravel(), minlength=3)
    return bool(counts[1] and (counts[2] or area > 1.3 * _USUAL_AREA * random.random() ** 0.5))


def _shares(wanted: np.ndarray, graph: CoarseGraph) -> np.ndarray:
    cells = np.array(graph.level.shape)
    missing = cells * graph.level.factors - wanted.shape
    whole = np.pad(wanted, [(0, length) for length in missing], "edge") * np.uint8(255)
    shares = cv2.resize(whole, 2 * cells[::-1], interpolation=cv2.INTER_AREA)
    return padded(shares[..., None], 2 * REVISER.multiple)[..., 0]
