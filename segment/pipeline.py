"""Chains the stages from an image and its marks to a segmentation."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from segment.affinity.grid import lattice
from segment.options import Options
from segment.result import Segmentation, Solve
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Settings
from segment.spectral.random_walk import split_by_walk


class Segmenter:
    def __init__(self, image: np.ndarray, *, spacing: Any = None, roi: Any = None, **options: Any):
        self.image, self.spacing, self.roi = image, spacing, roi
        self.options = Options(**options)

    def segment(
        self, marks: np.ndarray | None = None, progress: Callable[[str], None] | None = None
    ) -> Segmentation:
        began = time.perf_counter()
        ndim = marks.ndim if marks is not None else len(self.spacing) if self.spacing else 2
        shape = self.image.shape[:ndim]
        edges, _ = lattice(np.ones(shape, bool))
        values = np.nan_to_num(self.image.reshape(edges.size, -1).T.astype(float))
        change = np.linalg.norm(edges.differences(values), axis=0)
        graph = edges.graph(np.exp(-3 * change / (np.sqrt((change**2).mean()) + 1e-9)) + 1e-3)
        settings = Settings(self.options.tol, self.options.mu)
        if marks is None:
            part = split_by_walk(graph, self.options.segments or 2, settings)
            labels = part.labels
        else:
            names = np.union1d(marks, [0]).astype(marks.dtype)
            part = FastGE(graph, np.searchsorted(names, marks.ravel()), settings).by_membership()[0]
            labels = names[part.labels]
        pairs = part.pairs
        return Segmentation(
            labels.reshape(shape) * (True if self.roi is None else self.roi),
            pairs.values,
            pairs.residuals,
            (Solve("full", edges.size, pairs.iterations, pairs.mu, pairs.residuals.max()),),
            {"solve": time.perf_counter() - began},
            lambda: part.indicator.reshape(shape).astype(np.float32),
            lambda: part.renormalized.reshape(shape).astype(np.float32),
        )


def segment_image(
    image: np.ndarray, marks: np.ndarray | None = None, *, progress: Any = None, **options: Any
) -> Segmentation:
    return Segmenter(image, **options).segment(marks, progress)
