"""Where alpha is unknown."""

import numpy as np

from segment.graph.grid import dilate

REACH = 48
"""How many cells beyond the mask a matte looks."""


def find_band(guide: np.ndarray, share: np.ndarray, fixed: np.ndarray | None) -> np.ndarray:
    """The cells within two of the mask's boundary."""
    band = dilate(dilate(share > 0) & dilate(share < 1))
    return band if fixed is None else band & ~(fixed & (share % 1 == 0))
