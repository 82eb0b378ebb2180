"""The learned method's constants. Check a change with `benchmarks.sam`."""

from dataclasses import dataclass

from segment.parameters.color import BandParameters, IslandParameters


@dataclass(frozen=True)
class ProposalParameters:
    """A mask's score is a sum of the first five. The others are logits, or shares of a stroke.

    Attributes:
        covered: On the share of the object's stroke that the mask covers.
        trespass: On the root of the share of another segment's marks that it covers.
        stability: On the area above logit 1, over that above −1.
        area: On the log of its area.
        whole: For the second of a query's four masks, which is SAM's whole object.
        deep: Marks trespass only above this, since strokes often graze an outline.
        bias: Added to the weighed mean of the masks.
        agreed: A stroke that the object covers this well already is not asked about.
        contradicted: A stroke with this much on the wrong side is a correction.
        memory: The first estimate's share in a corrected one.
        fading: On the log of the distance from a correction, in cells.
        reach: The distance at which a correction has faded to nothing.
        guess: On the distance from a first guess's outline, in roots of its area.
        crumb, pinhole: An unmarked component, or hole, goes below this share of the object.
    """

    covered: float = 20.0
    trespass: float = 20.0
    stability: float = 8.0
    area: float = 2.0
    whole: float = 1.8
    deep: float = 2.0
    bias: float = 0.2
    agreed: float = 0.97
    contradicted: float = 0.1
    memory: float = 0.2
    fading: float = 0.4
    reach: float = 16.0
    guess: float = 40.0
    crumb: float = 0.02
    pinhole: float = 0.002


PROPOSALS = ProposalParameters()


@dataclass(frozen=True)
class LearnedParameters:
    """Attributes:
    color: The step in a segment's logit where the colour method's region for it ends.
    color_among_several: The same with three or more segments, whose masks leave more unclaimed.
    blur: Of that step, in cells.
    misfit: The share of a segment's strokes on the wrong side at which SAM has failed.
    grey_misfit, grey_stability: The same before corrections, and the least stability, in
        pictures that are not RGB. SAM was trained on photos, so there it must be plainly right.
    border, border_unstated: The share of the border that makes a label the rest: the stated
        background among several, and the first of two labels that have no roles.
    seam: The rest's logit between two objects that nearly touch, where each mask stops short.
    walk_sharpness, walk_floor: Without prompts, on an edge's contrast, and its least weight.
    """

    color: float = 1.0
    color_among_several: float = 2.0
    blur: float = 4.0
    misfit: float = 0.4
    grey_misfit: float = 0.05
    grey_stability: float = 0.6
    border: float = 0.5
    border_unstated: float = 0.7
    seam: float = -3.0
    walk_sharpness: float = 4.0
    walk_floor: float = 5e-5


LEARNED = LearnedParameters()


@dataclass(frozen=True)
class LogitParameters:
    """Attributes:
    margin: A cell is left to the graph where another segment's logit comes this close.
    reach: It also has to lie within so many cells of a boundary, which bounds the cost.
    color: On the log-likelihood of a cell's colour, beside the logits.
    cells: A logit counts in full for so many cells, and is shared out among more.
    """

    margin: float = 5.0
    reach: int = 6
    color: float = 0.5
    cells: float = 2.5


LOGITS = LogitParameters()

# Its links are strong, since weak ones lose what the network knows.
LOGIT_BAND = BandParameters(
    sharpness=2.0, likelihood_barrier=0.0, link=0.3, link_power=1.0, parent_link=1e-4
)
LOGIT_ISLANDS = IslandParameters(share=0.001, odds=1.5)
