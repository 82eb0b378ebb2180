"""The constants of `--find-all`. Check a change with `benchmarks.alike`."""

from dataclasses import dataclass

from segment.parameters.color import BandParameters


@dataclass(frozen=True)
class LogisticParameters:
    """Attributes:
    ridge: On the squared weights.
    evenness: 0 gives each feature unit variance, and 1 keeps their natural sizes.
    prototypes: The number of colours that stand for each class.
    width, height: Of a prototype's bump: a squared distance, and a size, in deviations.
    worth: Prototypes are used if they leave under this share of the error on the marks.
    unmarked: The weight of the unmarked pixels, where all marks have 1.
    rounds: Of self-training, in which unmarked pixels count for their likeliest class.
    """

    ridge: float = 0.05
    evenness: float = 0.5
    prototypes: int = 3
    width: float = 0.3
    height: float = 5.0
    worth: float = 0.6
    unmarked: float = 1.0
    rounds: int = 5


LOGISTIC = LogisticParameters()


@dataclass(frozen=True)
class CleanupParameters:
    """Attributes:
    wavering: The log-odds below which a pixel is left to the graph solve.
    most_wavering: The largest share of the pixels that are, which bounds the time.
    speck: The summed log-odds that a connected component needs.
    speck_by_stroke: The same for each pixel of a typical stroke, where that makes it less.
    """

    wavering: float = 2.0
    most_wavering: float = 0.05
    speck: float = 250.0
    speck_by_stroke: float = 3.0


CLEANUP = CleanupParameters()

CLEANUP_BAND = BandParameters(
    sharpness=1.5, likelihood_barrier=0.0, link=0.3, link_power=1.0, parent_link=0.0
)
