"""Keeps the times and solves of one segmentation, and tells the caller how it is going."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from segment.options import Options, Progress
from segment.result import Segmentation, Solve
from segment.solution import Solution
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.partition import Settings


class SolveLog:
    def __init__(self, options: Options, progress: Progress | None = None) -> None:
        self.solves: list[Solve] = []
        self.seconds: dict[str, float] = {}
        self._options = options
        self.progress = progress or (lambda phrase: None)
        self._inner_seconds = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage, less the stages inside it."""
        self.progress(name)
        began, outer, self._inner_seconds = time.perf_counter(), self._inner_seconds, 0.0
        yield
        elapsed = time.perf_counter() - began
        self.seconds[name] = self.seconds.get(name, 0.0) + elapsed - self._inner_seconds
        self._inner_seconds = outer + elapsed

    def settings(self, slack: float = 1.0) -> Settings:
        """For the next solve. One that only feeds a later solve may be given some slack."""
        number = len(self.solves) + 1
        tol = min(self._options.tol * slack, 0.5)
        return Settings(tol, self._options.mu, lambda: self.progress(f"solve {number}"))

    def record(self, stage: str, pairs: Eigenpairs) -> None:
        residual = float(pairs.residuals.max())
        self.solves.append(Solve(stage, len(pairs.vectors), pairs.iterations, pairs.mu, residual))

    def result(self, solution: Solution, names: np.ndarray | None = None) -> Segmentation:
        """`names` takes the solution's labels, from 0 to k, to those that the caller used."""
        labels, background = solution.labels, solution.background
        if names is not None:
            unchanged = names[-1] == len(names) - 1
            labels = labels.astype(names.dtype, copy=False) if unchanged else names[labels]
            background = background and int(names[background])
        return Segmentation(
            labels=labels,
            solves=tuple(self.solves),
            seconds=self.seconds,
            _solution=solution,
            background=background,
            normalized_cut=solution.normalized_cut,
            notes=solution.notes,
        )
