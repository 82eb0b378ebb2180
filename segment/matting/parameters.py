"""The matte's fitted constants. They serve all images."""

from dataclasses import dataclass


@dataclass
class Band:
    """Lengths are shares of the object's size, which is the root of its area."""

    depth: float = 0.07
    """From this far off the boundary, a pixel's colour counts in full for its side."""
    reach: float = 0.07
    """Within this, a rare colour is taken for a mixture."""
    thickest: float = 0.03
    """Of a strand or a gap."""
    rare: float = 4.0
    """Beside the boundary, a colour is rare below this multiple of a uniform density."""
    odds: float = 0.3
    """A colour disputes the mask if its own side has it less than this times as often."""
    confusion: float = 0.06
    """The share of colours that would be given to the wrong side, at which trust fades."""
    margin: int = 2
    """In cells, round what is disputed."""


@dataclass
class Alpha:
    epsilon: float = 1e-6
    """The matting Laplacian's ε."""
    sample_tie: float = 0.004
    """How strongly a pixel is tied to its sampled alpha, at full confidence."""
    mask_tie: float = 0.0004
    """And to the mask, unless a trimap has set that aside."""
    sample_contrast: float = 1.3
    """Noise moves alpha off 0 and 1, and never onto them. Stretching it about ½ undoes that."""
    contrast: float = 1.06
    """The same, for the solved alpha."""
    settled: float = 0.1
    """A sampled alpha this near to 0 or 1 needs no solving, if its neighbours are settled too."""
    least_confidence: float = 0.1
    """Of a settled alpha."""
    iterations: int = 9


BAND, ALPHA = Band(), Alpha()
