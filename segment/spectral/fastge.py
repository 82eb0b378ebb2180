"""FAST-GE-2.0 (Jiang, Xie and Bai 2017, Algorithm 1), with two ways to label its vectors."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from segment.spectral.constraints import Scale, constrained_pencil
from segment.spectral.eigensolver import Eigenpairs, Eigensolver
from segment.spectral.embedding import (
    column_about,
    kmeans,
    memberships_about,
    published_column,
    renormalize,
)
from segment.spectral.partition import Partition, Settings
from segment.spectral.pencil import Pencil
from segment.spectral.preconditioner import Operator, preconditioner


class FastGE:
    """Solves for the k − 1 vectors that tell k marked sets apart.

    Args:
        weights: W, (n, n). Every connected component holds a mark or a soft link.
        marks: (n,), 0 for unmarked and 1..k.
        settings: For the eigensolver.
        soft_links: (k, n), must-link weights besides those of the marks.
        guess: (k, n), memberships to start from.
        scale: See `constrained_pencil`.
    """

    def __init__(
        self,
        weights: sparse.csr_array,
        marks: np.ndarray,
        settings: Settings,
        soft_links: np.ndarray | None = None,
        guess: np.ndarray | None = None,
        scale: Scale | None = None,
    ) -> None:
        self._marks = marks
        pencil = constrained_pencil(weights, marks, soft_links, scale)
        cycle = preconditioner(pencil.sparse_part)
        solver = Eigensolver(pencil, cycle, settings.tick)
        start = start_block(pencil, cycle, guess)
        pairs = solver.smallest(start, settings.tol, settings.mu, settings.leeway)

        assert pencil.must_link is not None
        links = pencil.must_link
        self._centres = links.core @ (links.factors @ pairs.vectors)
        signs = np.where(self._centres[0] < self._centres.mean(axis=0), -1.0, 1.0)
        self._centres *= signs
        self.pairs: Eigenpairs = replace(pairs, vectors=pairs.vectors * signs)

    def by_membership(self, vertices: np.ndarray | slice = slice(None)) -> Partition:
        """Give each of these vertices, which may repeat, the segment with the nearest centre."""
        pairs = replace(self.pairs, vectors=self.pairs.vectors[vertices])
        everywhere = memberships_about(self.pairs.vectors, self._centres)
        labels, memberships = self._labels(everywhere.argmax(axis=0)), everywhere[:, vertices]
        column = partial(column_about, memberships, self._centres)
        return Partition(labels[vertices], pairs, memberships, column)

    def as_published(self) -> Partition:
        """The sign of the first vector for two segments, else k-means started at the marks."""
        vectors = self.pairs.vectors
        count = len(self._centres)
        if count == 2:
            nearest = (vectors[:, 0] < 0).astype(np.intp)
        else:
            rows = renormalize(vectors)
            centres = [rows[self._marks == label + 1].mean(axis=0) for label in range(count)]
            nearest = kmeans(rows, np.array(centres))[1]
        memberships = memberships_about(vectors, self._centres)
        column = partial(published_column, self.pairs.values, vectors)
        return Partition(self._labels(nearest), self.pairs, memberships, column)

    def _labels(self, nearest: np.ndarray) -> np.ndarray:
        return np.where(self._marks > 0, self._marks, nearest + 1).astype(self._marks.dtype)


def second_vector(weights: sparse.csr_array, marks: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The eigenvector after `first`, (n, 1), as near as a bounded effort gets. It may be 0."""
    if np.count_nonzero(marks) < 3:  # The pencil has one finite eigenvalue fewer than marks.
        return np.zeros_like(first)
    pencil = constrained_pencil(weights, marks)
    cycle = preconditioner(pencil.sparse_part)
    noise = np.random.default_rng(0).standard_normal(first.shape)
    return Eigensolver(pencil, cycle).rough_next(first, cycle(pencil.apart @ noise))


def start_block(pencil: Pencil, cycle: Operator, guess: np.ndarray | None = None) -> np.ndarray:
    """Spread each set's link weights over the graph with one cycle: (n, k − 1)."""
    assert pencil.must_link is not None
    links = pencil.must_link.factors[:-1].T
    sources = links if isinstance(links, np.ndarray) else links.toarray()
    if guess is None:
        return cycle(sources)
    start = np.ascontiguousarray(guess[:-1].T, dtype=np.float64)
    return start + cycle(sources - pencil.sparse_part @ start)
