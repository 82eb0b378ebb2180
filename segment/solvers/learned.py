"""The learned method: SAM 2.1's proposals are the evidence, and the graph places the boundary."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import ndimage
from scipy.special import expit

from segment.evidence.logit_field import LogitField
from segment.evidence.sam import ObjectEstimate, box_query, survey
from segment.evidence.sam_network import SURE, Embedding
from segment.evidence.sam_strokes import GRID, find_strokes
from segment.graph.coarse_graph import CoarseGraph, relative
from segment.graph.grid import downsample_maximum, smooth
from segment.graph.pyramid import Level, build_pyramid, full_size
from segment.graph.resizing import resize_nearest
from segment.multiscale.from_logits import solve_from_logits
from segment.multiscale.upsampling import upsample_field
from segment.options import Options
from segment.parameters.learned import LEARNED
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver
from segment.spectral.random_walk import normalized_cut, split_by_walk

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
        regions = self._color_regions(prompts, log)
        rest = prompts.background if regions is None else _the_rest(prompts, regions)
        with log.stage("propose"):
            objects = self._estimates(prompts, [label for label in prompts.labels if label != rest])
        if objects is None:
            solution = self._by_color.with_prompts(prompts, log)
            return replace(solution, notes=(*solution.notes, _BY_COLOR))
        boxed = {box.label for box in prompts.boxes}
        _smaller_in_front([logits for label, logits in objects.items() if label in boxed])
        logits = np.zeros((len(prompts.labels), GRID, GRID), np.float32)
        step = LEARNED.color if len(logits) == 2 else LEARNED.color_among_several
        for label, estimate in objects.items():
            logits[label - 1] = estimate
            if regions is not None:
                gain = step * (regions == label) - LEARNED.color / 2
                logits[label - 1] += ndimage.gaussian_filter(gain, LEARNED.blur)
        if rest and len(objects) > 1:
            logits[rest - 1][_seams(logits)] = LEARNED.seam
        field, strength = LogitField(logits, self._image.shape), self._options.appearance
        solution = solve_from_logits(field, prompts.marks, self._graph, strength, log)
        return replace(solution, background=prompts.background)

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        """The random walk, on edges that are weak where SAM's masks end."""
        graph, level, shape = self._graph, self._graph.level, self._image.shape
        with log.stage("propose"):
            masks, trust = survey(self._embedding)
            scores = (LogitField(one[None], shape).predict(level, graph.cells)[0] for one in masks)
            changes = (graph.edges.differences(expit(row)) ** 2 for row in scores)
            contrast = relative(np.asarray(sum(map(np.multiply, trust, changes))))
        weights = graph.edges.graph(np.exp(-LEARNED.walk_sharpness * contrast) + LEARNED.walk_floor)
        with log.stage("solve"):
            partition = split_by_walk(weights, count, log.settings())
        log.record(graph.stage, partition.pairs)
        coarse = graph.as_grid(partition.labels.astype(np.uint8))
        logits = [
            smooth(np.float32(SURE) * (coarse == label)) for label in np.unique(partition.labels)
        ]
        field = LogitField(np.stack(logits), tuple(np.multiply(level.shape, level.factors)))
        labels = solve_from_logits(field, np.zeros(shape, np.uint8), graph, 1, log).labels
        spread = partial(upsample_field, coarse, level.factors, labels)
        cut = normalized_cut(weights, partition.labels)
        return Solution(labels, partition, spread, normalized_cut=cut)

    @cached_property
    def _by_color(self) -> ColorSolver:
        return ColorSolver(self._image, self._options)

    @cached_property
    def _by_color_small(self) -> ColorSolver:
        """The colour method on a level that has about as many cells as a mask."""
        level = self._graph.levels[-2:][0]
        if level is self._image:
            return self._by_color
        return ColorSolver(full_size(level.values, level.inside, level.spacing), self._options)

    def _color_regions(self, prompts: Prompts, log: SolveLog) -> np.ndarray | None:
        """The colour method's labels on the grid, if every segment has marks to go by."""
        level = self._graph.levels[-2:][0]
        marks = downsample_maximum(prompts.marks, level.factors)
        if prompts.boxes or len(np.unique(marks[marks > 0])) < len(prompts.labels):
            return None
        labels = self._by_color_small.with_prompts(Prompts(marks, prompts.segments), log).labels
        return resize_nearest(labels, (GRID, GRID))

    def _estimates(self, prompts: Prompts, labels: list[int]) -> dict[int, np.ndarray] | None:
        """The logits of these segments, or None if most of them fit badly."""
        shape, is_rgb = self._image.shape, self._image.values.shape[-1] == 3
        self._embedding.begin([box_query(box, shape) for box in prompts.boxes])
        strokes, objects, failures = find_strokes(prompts.marks), {}, 0
        for label in labels:
            boxes = [box for box in prompts.boxes if box.label == label]
            estimate = ObjectEstimate(self._embedding, label, strokes, boxes, shape)
            doubted = not (is_rgb or boxes) and (
                estimate.misfit > LEARNED.grey_misfit or estimate.stability < LEARNED.grey_stability
            )
            estimate.correct()
            failures += doubted or estimate.misfit > LEARNED.misfit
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


def _the_rest(prompts: Prompts, regions: np.ndarray) -> int | None:
    """The label that takes whatever no object's mask claims, and needs no masks of its own.

    Among several regions, a background that holds little of the border is just one more.
    """
    border = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    counts = np.bincount(border, minlength=len(prompts.labels) + 1)[1:]
    shares = counts / (counts.sum() or 1)
    if len(shares) == 2:
        return prompts.background or (1 if shares[0] > LEARNED.border_unstated else 2)
    if prompts.background and shares[prompts.background - 1] > LEARNED.border:
        return prompts.background
    return None


def _seams(logits: np.ndarray) -> np.ndarray:
    """The cells that lie within two cells of two different objects."""
    near = ndimage.maximum_filter(logits > 0, (1, 5, 5))
    return np.count_nonzero(near, axis=0) > 1


def _smaller_in_front(objects: list[np.ndarray]) -> None:
    """Where two masks overlap, the smaller is most often a thing in front of the other."""
    nearer = np.full((GRID, GRID), -SURE, np.float32)
    for logits in sorted(objects, key=lambda logits: np.count_nonzero(logits > 0)):
        logits[:], nearer = np.minimum(logits, -nearer), np.maximum(nearer, logits)
