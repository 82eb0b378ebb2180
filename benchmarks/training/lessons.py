"""What the network learns from: prompts, and then corrections of its own errors."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.training.painter import first_prompts, further_prompts
from benchmarks.training.pictures import Pictures
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import interpolate
from segment.graph.pyramid import build_pyramid
from segment.multiscale.boxes import crop_round
from segment.multiscale.planes import LARGEST, planes_of
from segment.multiscale.posterior import weigh_evidence
from segment.multiscale.seeds import MarkedPixels, marks_by_level, place_seeds
from segment.multiscale.terms import Terms
from segment.network.inference import Weights, padded, predict
from segment.network.unet import MULTIPLE
from segment.parameters.weights import ROUNDS
from segment.prompts import Prompts
from segment.validation import as_level

STEPS = 127 // LARGEST
"""Planes are kept as bytes, in so many steps to a unit."""
Lesson = tuple[np.ndarray, np.ndarray]
"""Planes, and the truth at twice their resolution from 0 to 255."""

_SHAPES = (48, 64), (96, 112), (160, 192), (288, 336), (320, 384), (320, 512), (384, 512)
_ODDS = 0.03, 0.03, 0.14, 0.15, 0.25, 0.25, 0.15
_USUAL_AREA, _GOOD = 0.16, 0.96


def lessons(pictures: Pictures, weights: Weights, random: Generator) -> Iterator[Lesson]:
    """From one picture, if it suits."""
    image, truth = pictures.draw(_SHAPES[random.choice(len(_SHAPES), p=_ODDS)], random)
    area = np.mean(truth == 1)
    if not _USUAL_AREA * random.random() ** 2 + 0.003 < area < 0.9:
        return
    truth, prompts = first_prompts(truth, random)
    if prompts.boxes:
        window, prompts = crop_round(prompts.boxes[0], prompts)
        image, truth = np.ascontiguousarray(image[window]), truth[window]
    elif not _is_fair(prompts, area, random):
        return
    graph = CoarseGraph(build_pyramid(as_level(image, 2, None, None), 1), 1)
    for turn in range(random.choice([1, 2, 4, 6])):
        marks = marks_by_level(prompts.marks, graph.levels)[-1]
        terms = Terms(graph, place_seeds(graph, marks, MarkedPixels.of(prompts.marks)), prompts)
        label = 1 + random.choice(np.flatnonzero(~terms.roles.is_background))
        planes, wanted = (
            planes_of(terms, weigh_evidence(terms, ROUNDS), label - 1),
            truth == label,
        )
        yield padded((planes * STEPS).round().astype(np.int8)), _shares(wanted, graph)
        whole = tuple(slice(0, length) for length in truth.shape)
        found = interpolate(predict(weights, planes), graph.level.factors, whole) > 0
        for _ in range(random.integers(1, turn + 3)):
            if np.count_nonzero(found & wanted) >= _GOOD * np.count_nonzero(found | wanted):
                return
            before, prompts = prompts, further_prompts(prompts, found, truth, label, random)
            # Several marks in one turn save time. Each is taken to mend what lies near it.
            added = (prompts.strokes != before.strokes).view(np.uint8)
            found = np.where(cv2.dilate(added, np.ones((41, 41), np.uint8)), wanted, found)


def _is_fair(prompts: Prompts, area: float, random: Generator) -> bool:
    """All segments but the background need marks. Who marks only the object means a large one."""
    counts = np.bincount(prompts.marks.ravel(), minlength=len(prompts.labels) + 1)[1:]
    lone = len(counts) == 2 and counts[0] and area > 1.3 * _USUAL_AREA * random.random() ** 0.5
    return bool(counts.all() or lone)


def _shares(wanted: np.ndarray, graph: CoarseGraph) -> np.ndarray:
    cells = np.array(graph.level.shape)
    missing = cells * graph.level.factors - wanted.shape
    whole = np.pad(wanted, [(0, length) for length in missing], "edge") * np.uint8(255)
    shares = cv2.resize(whole, 2 * cells[::-1], interpolation=cv2.INTER_AREA)
    return padded(shares[..., None], 2 * MULTIPLE)[..., 0]
