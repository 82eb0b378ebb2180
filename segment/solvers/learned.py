"""The learned method: SAM 2.1's proposals are the evidence, and the graph places the boundary."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from segment.evidence.sam import SURE, Proposals, object_logits
from segment.evidence.sam_field import LogitField
from segment.evidence.sam_network import Embedding
from segment.evidence.sam_strokes import GRID, find_strokes
from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.graph.grid import boundaries, dilate, upsample
from segment.graph.pyramid import Level, build_pyramid
from segment.graph.resizing import resize_nearest
from segment.multiscale.band import solve_band
from segment.multiscale.grouping import MOST_GROUPS, Grouping
from segment.multiscale.seeds import DISPUTED, marks_by_level
from segment.multiscale.upsampling import upsample_field
from segment.options import Options
from segment.parameters import BandParameters
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition

BAND = BandParameters(
    sharpness=1.0, likelihood_barrier=0.0, link=0.1, link_power=1.0, parent_link=1e-4
)
K = dict(margin=5.0, color=2.0, coarse=0.0, clink=0.1, grey=True)


class LearnedSolver:
    def __init__(self, image: Level, options: Options) -> None:
        self._image, self._options = image, options
        self._levels = [image] if options.full_resolution else build_pyramid(image, 1)
        self._graph = CoarseGraph(self._levels, 1)
        self._proposals = Proposals(Embedding(self._rgb(), options.model))

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        if K["grey"] and self._image.values.shape[-1] != 3 and not prompts.boxes:
            return self._by_color.with_prompts(prompts, log)
        with log.stage("propose"):
            logits, background = self._logits(prompts, log)
        if len(logits) <= MOST_GROUPS:
            return replace(self._solve(logits, prompts.marks, log), background=background)
        owners = logits.argmax(axis=0) + 1
        marked = prompts.marks > 0
        cells = (np.argwhere(owners) + 0.5) / GRID * self._image.shape
        points = np.vstack([cells.astype(int), np.argwhere(marked)])
        grouping = Grouping(points, np.append(owners, prompts.marks[marked]), self._image.spacing)
        groups = grouping.groups
        merged = [logits[groups[1:] == g].max(axis=0) for g in range(1, groups.max() + 1)]
        grouped = self._solve(np.stack(merged), groups[prompts.marks], log)
        soft = partial(grouping.probabilities, grouped)
        return replace(
            grouped, labels=grouping.ungroup(grouped.labels), background=background, soft=soft
        )

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        return _WithPatches(self._image, self._options).without_prompts(count, log)

    @cached_property
    def _by_color(self) -> ColorSolver:
        return ColorSolver(self._image, self._options)

    def _logits(self, prompts: Prompts, log: SolveLog) -> tuple[np.ndarray, int | None]:
        strokes, background = find_strokes(prompts.marks), prompts.background
        logits = np.zeros((len(prompts.labels), GRID, GRID), np.float32)
        if background is None:
            colored = resize_nearest(self._by_color.with_prompts(prompts, log).labels, (GRID, GRID))
            if len(logits) == 2:
                border = np.concatenate([colored[0], colored[-1], colored[:, 0], colored[:, -1]])
                background = 1 if np.mean(border == 1) > 0.7 else 2
            else:
                logits += K["color"] * (colored == np.array(prompts.labels)[:, None, None])
        for label in prompts.labels:
            if label != background:
                logits[label - 1] += object_logits(self._proposals, label, strokes, prompts)
        return logits, background

    def _solve(self, logits: np.ndarray, marks: np.ndarray, log: SolveLog) -> Solution:
        levels, graph = self._levels, self._graph
        field = LogitField(logits, self._image.shape)
        pooled = marks_by_level(marks.astype(np.uint8, copy=False), levels)
        partition = self._partition(field, pooled[-1], log)
        labels = None
        for depth in reversed(range(max(len(levels) - 1, 1))):
            with log.stage("refine"):
                labels = self._refine(labels, depth, field, pooled[depth], log)
        spread = partial(
            upsample_cells,
            graph.as_grid(partition.labels[: len(graph.cells)]),
            graph.level.factors,
            labels,
        )
        return Solution(labels, partition, spread, soft=field.probabilities)

    def _partition(self, field: LogitField, marks: np.ndarray, log: SolveLog) -> Partition:
        graph = self._graph
        links = K["clink"] * softmax(field.predict(graph.level, graph.cells), axis=0).astype(float)
        count = len(links)
        weights = graph.edges.graph(
            edge_weights(graph.contrast(graph.colors, 0.0), graph.conductance)
        )
        from scipy import sparse

        weights = sparse.block_diag([weights, sparse.csr_array((count, count))], "csr")
        anchors = np.concatenate([np.zeros(len(graph.cells)), np.arange(1, count + 1)]).astype(
            np.uint8
        )
        with log.stage("solve"):
            solved = FastGE(weights, anchors, log.settings(), np.pad(links, [(0, 0), (0, count)]))
            log.record(graph.stage, solved.pairs)
            return solved.by_membership()

    def _refine(self, labels, depth, field, marks, log):
        level = self._levels[depth]
        if labels is None:
            scores = field.over(level.shape, level.factors)
            labels = (scores.argmax(axis=0) + 1).astype(np.uint8)
            unsure = (scores > scores.max(axis=0) - K["margin"]).sum(axis=0) > 1
            unsure |= boundaries(labels)
        else:
            steps = self._levels[depth + 1].steps
            unsure = upsample(dilate(boundaries(labels)), steps, level.shape)
            labels = upsample(labels, steps, level.shape)
        firm = (marks > 0) & (marks != DISPUTED)
        labels[firm] = marks[firm]
        labels *= level.mask
        band = np.flatnonzero(unsure & ~firm & level.mask)
        if len(band):
            count = len(field.logits)
            choices = np.broadcast_to(
                np.arange(1, count + 1, dtype=np.uint8)[:, None], (count, len(band))
            )
            link = BAND.link * min(1, 2.5 / np.prod(field.steps(level.factors)))
            labels.ravel()[band] = solve_band(
                band,
                choices,
                labels,
                level,
                field,
                self._graph.channels,
                replace(BAND, link=link),
                log,
            )[0]
        return labels

    def _rgb(self) -> np.ndarray:
        values = self._image.values
        if values.shape[-1] != 3:
            values = self._graph.channels.brightness(values)[..., None].repeat(3, axis=-1)
        if values.dtype == np.uint8:
            return values
        low, high = np.quantile(values[::4, ::4], [0.001, 0.999])
        return (((values - low) / (high - low or 1)).clip(0, 1) * 255).round().astype(np.uint8)


def upsample_cells(coarse, factors, labels, values):
    return upsample_field(coarse, factors, labels, values[: np.count_nonzero(coarse)])


class _WithPatches(ColorSolver):
    def _build_model(self):
        from segment.evidence.patches import PatchEvidence
        from segment.multiscale.coarse import Model

        patches = PatchEvidence(self._graph, None)
        return Model(contrast=patches.contrast(), neighbours=patches.nearest_neighbours())
