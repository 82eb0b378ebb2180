"""Every option of a segmentation, with its default."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from segment.errors import InputError
from segment.limits import MAX_UNMARKED_SEGMENTS
from segment.methods import FIND_ALL, METHODS, Method

Progress = Callable[[str], None]
"""Told, in a few words, what is being done."""


@dataclass(frozen=True)
class Options:
    """How to segment.

    Attributes:
        method: What to go by: colour, the paper's contours, or SAM 2's proposals.
        segments: Without marks, how many segments to find.
        appearance: How strongly pixels join the segment that they look like; 0 turns it off.
        full_resolution: Solve on all pixels at once, instead of coarse to fine.
        mu: The pencil's shift μ. None follows the scale of the problem.
        tol: The relative residual at which the eigensolver stops.
        model: The learned method's model, as a folder or a name on the hub.
        find_all: Take the marks as examples, and label everything that looks like them.
    """

    method: str = "color"
    segments: int | None = None
    appearance: float = 1.0
    full_resolution: bool = False
    mu: float | None = None
    tol: float = 1e-3
    model: str | None = None
    find_all: bool = False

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
        if self.find_all and (self.segments or self.method != Options.method):
            raise InputError("--find-all learns from marks: leave out --method and --segments.")
        for name in ("appearance", "full_resolution", "model"):
            users = [key for key, method in METHODS.items() if name in method.options]
            if getattr(self, name) != getattr(Options, name) and name not in self.entry.options:
                chosen = "--find-all" if self.find_all else f"the {self.method} method"
                raise InputError(
                    f"--{name.replace('_', '-')} does not apply to {chosen}: "
                    f"leave it out, or use --method {' or '.join(users)}."
                )

    @property
    def entry(self) -> Method:
        """The chosen entry of the table of methods."""
        return FIND_ALL if self.find_all else METHODS[self.method]

    @property
    def all_at_once(self) -> bool:
        """Whether one solve covers all pixels."""
        return self.full_resolution or not self.entry.multiscale
