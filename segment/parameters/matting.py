"""The matte's fitted constants. They serve all images: check a change with `benchmarks.matting`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Band:
    """Lengths are shares of the object's size, which is the root of its area.

    Attributes:
        depth: From this far off the boundary, a pixel's colour counts in full for its side.
        reach: Within about this, a rare colour is taken for a mixture.
        thickest: Of a strand or a gap.
        limb: A part of the mask that is thinner than this is only softened at its rim.
        crisp: Colour steps this many times as much at a crisp edge as it does beside it.
        rare: Beside the boundary, a colour is rare below this multiple of a uniform density.
        odds: A colour is the other side's if its own has it less than this times as often.
        confusion: Trust in colour fades as the two sides come to have this much in common:
            outside the mask, where clutter is commoner, and inside it.
        margin: The σ of the blur that joins disputed pixels into a band.
        density: The band is where that blur passes this.
        visible: A patch is cut off from the mask if alpha falls to this all round it.
    """

    depth: float = 0.04
    reach: float = 0.07
    thickest: float = 0.025
    limb: float = 0.18
    crisp: float = 4.0
    rare: float = 2.5
    odds: float = 0.3
    confusion: tuple[float, float] = (0.04, 0.12)
    margin: float = 0.007
    density: float = 0.06
    visible: float = 0.1


@dataclass(frozen=True)
class Alpha:
    """Attributes:
    sample_tie: How strongly a pixel is tied to its sampled alpha, at full confidence.
    mask_tie: And to the mask. Above 0, it keeps the system definite.
    fallback_tie: More to the mask where colour says nothing, so that such an edge stays crisp.
    iterations: Of conjugate gradients. Further ones change nothing that shows.
    epsilon: The matting Laplacian's ε. A small one lets a JPEG's blocks show in alpha.
    contrast: Noise moves alpha off 0 and 1, and stretching it about ½ undoes that.
    sample_stretch: How much more than 1 the contrast of sampled alpha is, at no confidence.
    settled: A sampled alpha this near to 0 or 1 is not solved, if its neighbours are so too.
        The distance shrinks as confidence grows, so that a faint veil is kept.
    least_confidence: Below this, a sampled alpha says next to nothing.
    """

    sample_tie: float
    mask_tie: float
    fallback_tie: float
    iterations: int
    epsilon: float
    contrast: float = 1.06
    sample_stretch: float = 0.8
    settled: float = 0.22
    least_confidence: float = 0.1


BAND = Band()
FROM_MASK = Alpha(sample_tie=0.012, mask_tie=0.0012, fallback_tie=0.3, iterations=4, epsilon=2e-4)
FROM_TRIMAP = Alpha(sample_tie=0.003, mask_tie=1e-6, fallback_tie=0, iterations=9, epsilon=3e-6)
