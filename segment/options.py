"""Every option of a segmentation, with its default."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from segment.errors import InputError
from segment.limits import MAX_UNMARKED_SEGMENTS
from segment.methods import METHODS

Progress = Callable[[str], None]
"""Told, in a few words, what is being done."""


@dataclass(frozen=True)
class Options:
    """How to segment.

    Attributes:
        method: Where the graph comes from: colour, the paper's contours, or learned features.
        segments: Without marks, how many segments to find.
        appearance: How strongly pixels join the segment that they look like; 0 turns it off.
        full_resolution: Solve on all pixels at once, instead of coarse to fine.
        mu: The pencil's shift μ. None follows the scale of the problem.
        tol: The relative residual at which the eigensolver stops.
        model: A folder that holds the learned method's model. None takes it from the hub.
    """

    method: str = "color"
    segments: int | None = None
    appearance: float = 1.0
    full_resolution: bool = False
    mu: float | None = None
    tol: float = 1e-3
    model: str | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"Unknown method {self.method!r}: use {', '.join(METHODS)}.")
        if self.segments is not None and not (
            isinstance(self.segments, Integral) and 2 <= self.segments <= MAX_UNMARKED_SEGMENTS
        ):
            raise InputError(f"segments must be a whole number from 2 to {MAX_UNMARKED_SEGMENTS}.")
        if not 0 <= self.appearance <= 100:
            raise InputError("appearance must be a number from 0 to 100.")
        if self.mu is not None and not 0 < self.mu < math.inf:
            raise InputError("mu must be a number above 0.")
        if not 0 < self.tol < 1:
            raise InputError("tol must be a number between 0 and 1.")
        for name in ("appearance", "full_resolution", "model"):
            users = [key for key, method in METHODS.items() if name in method.options]
            if getattr(self, name) != getattr(Options, name) and self.method not in users:
                raise InputError(
                    f"--{name.replace('_', '-')} does not apply to the {self.method} method: "
                    f"leave it out, or use --method {' or '.join(users)}."
                )

    @property
    def all_at_once(self) -> bool:
        """Whether one solve covers all pixels."""
        return self.full_resolution or not METHODS[self.method].multiscale
