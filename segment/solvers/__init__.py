"""The solver behind each entry of `methods.METHODS`."""

from typing import Protocol

from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog


class Solver(Protocol):
    """Made from a full-size `Level` and `Options`. It keeps what does not depend on prompts."""

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        """The prompts' labels are 1..k."""

    def without_prompts(self, count: int, log: SolveLog) -> Solution: ...
