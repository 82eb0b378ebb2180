"""What every reader of marks returns."""

from dataclasses import dataclass, field

import numpy as np

from segment.colors import Color
from segment.prompts import Prompts


@dataclass(frozen=True, eq=False)
class Marks:
    """Prompts at the photo's size, and how their file stores them.

    Attributes:
        prompts: Their labels are small numbers from 1.
        values: For each label, the value to write to label files.
        reading: One line that says how the file was read.
        unmarked: The value to write for pixels in no segment.
        colors: For each label, the colour it was painted in, if any.
        trimap: Whether the file is a trimap, whose unmarked pixels may be partly transparent.
        excluded: The pixels that belong to no segment, if the file says so of any.
    """

    prompts: Prompts
    values: dict[int, int]
    reading: str
    unmarked: int = 0
    colors: dict[int, Color] = field(default_factory=dict)
    trimap: bool = False
    excluded: np.ndarray | None = None

    @property
    def array(self) -> np.ndarray:
        return self.prompts.marks

    @property
    def object_label(self) -> int:
        return self.prompts.objects[0]
