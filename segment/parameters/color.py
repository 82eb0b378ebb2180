"""The default method's constants. Those that `benchmarks.fit` finds are in `weights.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CoarseParameters:
    """What the terms of the coarse solve are made with.

    Attributes:
        color_blur, texture_blur: Of the histograms, in standard deviations.
        noise_blur: Their least blur, in units of noise.
        floor: The density of an appearance that a segment's examples lack.
        unseen: A factor on that for the background, which is sampled more fully.
        border: The image border's weight in the background's histograms, where its marks have 1.
        refit: The same for the cells that a segment has won.
        marked: A marked cell's weight, where one that stands in for marks has 1.
        slight_relief: In grey, the difference from the surroundings that begins to count.
        texture_contrast: Texture's share in an edge's contrast.
        flat_cost: The geodesic cost of a step without contrast.
    """

    color_blur: float = 0.08
    texture_blur: float = 0.2
    noise_blur: float = 0.4
    floor: float = 4e-3
    unseen: float = 0.01
    border: float = 0.65
    marked: float = 20.0
    refit: float = 0.5
    slight_relief: float = 0.04
    texture_contrast: float = 0.15
    flat_cost: float = 0.012


@dataclass(frozen=True)
class RoleParameters:
    """How a background is recognised.

    Attributes:
        outward, border: In its score, on how far out its marks lie and on its share of the border.
        second_label: Added to the score of label 2, which is most often meant as the background.
        full_lead: The lead in that score of marks that go all round the object.
        clear_lead: Below this lead, a drawing has no background unless one is stated.
        plain_contrast: In a drawing, nine edges in ten have less than this share of the mean.
        share_of_border: What it needs among three segments or more.
        share_if_stated, share_in_crowd: The same where it is stated, and among ten.
        middle_of_box: How much of a box's width is presumed to be the object.
        dot: A mark is a dot if it spans less than this share of the picture's width.
    """

    outward: float = 8.0
    border: float = 4.0
    second_label: float = 3.5
    full_lead: float = 14.0
    clear_lead: float = 4.0
    plain_contrast: float = 0.5
    share_of_border: float = 0.85
    share_if_stated: float = 0.6
    share_in_crowd: float = 0.4
    middle_of_box: float = 0.35
    dot: float = 0.1


@dataclass(frozen=True)
class FineColorParameters:
    """A colour histogram of pixels. The weights are beside 1 for a segment's cells."""

    bins: tuple[int, ...] = (24, 20, 14)
    grey_bins: int = 64
    blur: tuple[float, ...] = (0.15, 0.12, 0.12)
    noise_blur: float = 0.5
    shadeless: bool = True
    floor: float = 0.05
    mark_weight: float = 0.3
    boundary_weight: float = 0.1


@dataclass(frozen=True)
class BandParameters:
    """Attributes:
    sharpness: On the contrast across an edge.
    likelihood_barrier: On the change of the probabilities, for boundaries that noise hides.
    link, link_power: A cell's soft must-link is `link` times its probability to this power.
    parent_link: Ties a cell to the label that it had.
    """

    sharpness: float = 2.2
    likelihood_barrier: float = 1.0
    link: float = 0.03
    link_power: float = 3.0
    parent_link: float = 0.003


@dataclass(frozen=True)
class TracingParameters:
    """When the marks spread by colour alone.

    Attributes:
        odds: A colour is plainly a segment's from these odds on.
        separated, explained: The least share of each label's marks, and of the picture, that is.
        explained_in_volume: Lower, since its coarse cells lose far more.
        thin: The least share of the objects that lies within one coarse cell of the background.
        stray_marks: The most marks of other labels in a component, as a share of its own.
    """

    odds: float = 4.0
    separated: float = 0.9
    explained: float = 0.95
    explained_in_volume: float = 0.8
    thin: float = 0.55
    stray_marks: float = 0.03


@dataclass(frozen=True)
class OverruledParameters:
    """When a mark of the background gets a part that the solve gave to an object.

    Attributes:
        hemmed: The objects' least share of the cells round it, within the picture's edges.
        clear: A quarter of the objects' cells stand out by so many times the background's spread.
        outline: From so many times the mean contrast, a cell is on an outline.
        depth: The mark lies at least so many cells from one.
        width: The part's width, and the mark's cells, are at most so many times that distance.
        leak: Draws every cell away from the mark, since a boxed object has no marks to do so.
        neck: The cut is at most this share of the part's width.
    """

    hemmed: float = 0.2
    clear: float = 5.0
    outline: float = 1.5
    depth: float = 2.0
    width: float = 8.0
    leak: float = 10.0
    neck: float = 0.8


@dataclass(frozen=True)
class PlainParameters:
    """When things are cut from a plain ground pixel by pixel, at half their contrast with it.

    Attributes:
        least_noise: Added to the ground's, for rounding. Brightness runs from 0 to 1.
        clear: The cut is at least so many times the noise.
        faint, faintest: A part under the cut counts from these multiples of the noise and the cut.
        ringing: How many pixels from an edge JPEG disturbs the ground.
        negligible: A fainter part or a neighbour with this share of the objects is ignored.
        simple: The least share of the objects that has their main colour, or is thin.
        crisp: The least share of the outline that is a steep step.
        alike: Two colours are one within this share of the cut.
        turn: Two lines have one ink if their offsets from the ground are within this angle.
        hollow: In a box, a line round a space of so many times its width is the object's outline.
    """

    least_noise: float = 0.002
    clear: float = 5.0
    faint: float = 1.5
    faintest: float = 0.04
    ringing: int = 6
    negligible: float = 0.02
    simple: float = 0.85
    crisp: float = 0.9
    alike: float = 0.4
    turn: float = 0.3
    hollow: float = 40.0


@dataclass(frozen=True)
class LineParameters:
    """When strokes count as drawn along lines.

    Attributes:
        outlined: Under short ones, outlines make up at most this share of the coarse boundary.
        closeness: How closely the shortest strokes and long ones must follow the lines: their
            alignment, times the share of them that lies by a line.
        length: Of long ones: the sum of their extents, less a dot's each, in widths of the picture.
        leads: How many times as strong as is usual beside the strokes their ridges are, along three
            quarters of them and along half.
        cut: A line holds the pixels with this share of the strength that is usual on the strokes.
    """

    outlined: float = 0.55
    closeness: tuple[float, float] = (0.95, 0.55)
    length: float = 0.65
    leads: tuple[float, float] = (1.0, 2.0)
    cut: float = 0.3


@dataclass(frozen=True)
class IslandParameters:
    """A hole stays if it has this `share` of the objects' area, or these `odds` by its colour
    and more cells than a `speck`."""

    share: float = 0.01
    odds: float = 20.0
    speck: int = 30


@dataclass(frozen=True)
class RelevanceParameters:
    """When a channel is left out.

    Attributes:
        varying: Its variance within labels is at least this share of that over the picture.
        of_best: It separates the marks at most this well, as a share of the best channel.
        shared_edges: Its edges correlate at most this much with those of a channel that stays.
        separated: The other channels part the labels by at least so many standard deviations.
    """

    varying: float = 0.1
    of_best: float = 0.4
    shared_edges: float = 0.2
    separated: float = 1.5


BAND = BandParameters()
GUIDE_LIMIT = 1.5
"""On the network's logits in the first band, so that plain colours overrule them."""
FINE_COLORS = FineColorParameters()
MARKED_COLORS = FineColorParameters(blur=(0.04, 0.04, 0.04), shadeless=False)
COLOR = CoarseParameters()
ROLES = RoleParameters()
TRACING = TracingParameters()
OVERRULED = OverruledParameters()
PLAIN = PlainParameters()
LINES = LineParameters()
ISLANDS = IslandParameters()
RELEVANCE = RelevanceParameters()
