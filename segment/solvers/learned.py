"""The learned method: SAM 2.1's proposals are the evidence, and the graph places the boundary."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from segment.evidence.sam import ObjectEstimate, box_query
from segment.evidence.sam_field import LogitField
from segment.evidence.sam_network import SURE, Embedding
from segment.evidence.sam_strokes import GRID, find_strokes
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.pyramid import Level, build_pyramid
from segment.graph.resizing import resize_nearest
from segment.multiscale.from_logits import solve_from_logits
from segment.options import Options
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver

K = dict(color=2.0, blur=4.0)
_GREY_MISFIT, _GREY_STABILITY, _MISFIT = 0.05, 0.6, 0.4
_MOST_OF_THE_BORDER = 0.7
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
        return _WithPatches(self._image, self._options).without_prompts(count, log)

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


class _WithPatches(ColorSolver):
    def _build_model(self):
        from segment.evidence.patches import PatchEvidence
        from segment.multiscale.coarse import Model

        patches = PatchEvidence(self._graph, None)
        return Model(contrast=patches.contrast(), neighbours=patches.nearest_neighbours())
