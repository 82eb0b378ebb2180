"""The learned method: SAM 2.1's proposals are the evidence, and the graph places the boundary."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import ndimage
from scipy.special import expit

from segment.evidence.sam import ObjectEstimate, box_query, survey
from segment.evidence.sam_field import LogitField
from segment.evidence.sam_network import SURE, Embedding
from segment.evidence.sam_strokes import GRID, find_strokes
from segment.graph.coarse_graph import CoarseGraph, relative
from segment.graph.pyramid import Level, build_pyramid
from segment.graph.resizing import resize_nearest
from segment.multiscale.from_logits import solve_from_logits
from segment.multiscale.upsampling import upsample_field
from segment.options import Options
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver
from segment.spectral.random_walk import normalized_cut, split_by_walk

K = dict(color=2.0, blur=4.0, two=0)
_GREY_MISFIT, _GREY_STABILITY, _MISFIT = 0.05, 0.6, 0.4
_MOST_OF_THE_BORDER = 0.7
_WALK_SHARPNESS, _WALK_FLOOR = 4.0, 5e-5
_BY_COLOR = "SAM 2 found nothing that fits the marks, so the colour method was used."


class LearnedSolver:
    def __init__(self, image: Level, options: Options) -> None:
        self._image, self._options = image, options
        levels = [image] if options.full_resolution else build_pyramid(image, 1)
        self._graph = CoarseGraph(levels, 1)
        self._embedding = Embedding(self._rgb(), options.model)

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        if not self._options.appearance:
            return self._by_color.with_prompts(prompts, log)
        logits = np.zeros((len(prompts.labels), GRID, GRID), np.float32)
        background, colored = prompts.background, None
        if background is None:
            colored = self._by_color.with_prompts(prompts, log)
            regions = resize_nearest(colored.labels, (GRID, GRID))
            if len(logits) == 2:
                background = _background_of_two(regions)
            else:  # Colour shares out whatever no segment's masks claim.
                for label, row in zip(prompts.labels, logits, strict=True):
                    row += ndimage.gaussian_filter(K["color"] * (regions == label), K["blur"])
        elif K["two"]:
            regions = resize_nearest(self._by_color.with_prompts(prompts, log).labels, (GRID, GRID))
            logits[0] += ndimage.gaussian_filter(K["two"][0] * (regions == 1) - K["two"][1], 2)
        with log.stage("propose"):
            objects = self._objects(prompts, background)
        if objects is None:
            colored = colored or self._by_color.with_prompts(prompts, log)
            return replace(colored, notes=(*colored.notes, _BY_COLOR))
        if background is not None:
            _smaller_in_front(list(objects.values()))
        for label, estimate in objects.items():
            logits[label - 1] += estimate
        field, strength = LogitField(logits, self._image.shape), self._options.appearance
        solution = solve_from_logits(field, prompts.marks, self._graph, strength, log)
        return replace(solution, background=prompts.background)

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        """The random walk, on edges that are weak where the masks of a lattice of points end."""
        graph, level = self._graph, self._graph.level
        with log.stage("propose"):
            masks, trust = survey(self._embedding)
            inside = expit(LogitField(masks, self._image.shape).predict(level, graph.cells))
            contrast = sum(
                weight * graph.edges.differences(row) ** 2
                for weight, row in zip(trust, inside, strict=True)
            )
        weights = graph.edges.graph(np.exp(-_WALK_SHARPNESS * relative(contrast)) + _WALK_FLOOR)
        with log.stage("solve"):
            partition = split_by_walk(weights, count, log.settings())
        log.record(graph.stage, partition.pairs)
        coarse = graph.as_grid(partition.labels)
        logits = np.float32(SURE) * (coarse == np.arange(1, coarse.max() + 1)[:, None, None])
        field = LogitField(logits, tuple(np.multiply(level.shape, level.factors)))
        labels = solve_from_logits(field, np.zeros(self._image.shape, np.uint8), graph, 1, log).labels
        spread = partial(upsample_field, coarse, level.factors, labels)
        cut = normalized_cut(weights, partition.labels)
        return Solution(labels, partition, spread, normalized_cut=cut)

    @cached_property
    def _by_color(self) -> ColorSolver:
        return ColorSolver(self._image, self._options)

    def _objects(self, prompts: Prompts, background: int | None) -> dict[int, np.ndarray] | None:
        """The logits of each segment but the background, or None if most of them fit badly."""
        strokes, shape = find_strokes(prompts.marks), self._image.shape
        self._embedding.begin([box_query(box, shape) for box in prompts.boxes])
        # SAM was trained on colour photos, so on other pictures it has to be plainly right.
        strict = self._image.values.shape[-1] != 3
        objects, failures = {}, 0
        for label in (label for label in prompts.labels if label != background):
            boxes = [box for box in prompts.boxes if box.label == label]
            estimate = ObjectEstimate(self._embedding, label, strokes, boxes, shape)
            doubted = strict and not boxes
            doubted &= estimate.misfit > _GREY_MISFIT or estimate.stability < _GREY_STABILITY
            estimate.correct()
            failures += doubted or estimate.misfit > _MISFIT
            objects[label] = estimate.logits
        return None if 2 * failures > len(objects) else objects

    def _rgb(self) -> np.ndarray:
        """The picture as bytes. Other ranges are stretched, and other channels become grey."""
        values = self._image.values
        if values.shape[-1] not in (1, 3):
            values = self._graph.channels.brightness(values)[..., None]
        if values.dtype != np.uint8:
            sample = values.reshape(-1, values.shape[-1])[self._image.sample(50_000)]
            low, high = np.quantile(sample.astype(np.float32), [0.001, 0.999]).tolist()
            scaled = (values.astype(np.float32) - low) * (255 / (high - low or 1))
            values = (scaled.clip(0, 255) + 0.5).astype(np.uint8)
        return np.broadcast_to(values, (*self._image.shape, 3))


def _background_of_two(regions: np.ndarray) -> int:
    """The second label, as is customary, unless the first holds most of the border."""
    border = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    return 1 if np.sum(border == 1) > _MOST_OF_THE_BORDER * np.count_nonzero(border) else 2


def _smaller_in_front(objects: list[np.ndarray]) -> None:
    """Where two masks overlap, the smaller is most often a thing in front of the other."""
    nearer = np.full((GRID, GRID), -SURE, np.float32)
    for logits in sorted(objects, key=lambda logits: np.count_nonzero(logits > 0)):
        logits[:], nearer = np.minimum(logits, -nearer), np.maximum(nearer, logits)
