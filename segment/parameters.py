"""The fitted constants. One set serves all images; docs/accuracy.md measures what each adds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CoarseParameters:
    """How much each kind of evidence counts in the coarse solve of the colour method.

    Attributes:
        color, shadeless, texture, surface: On the log-likelihood from each histogram.
        color_blur: Of the two colour histograms, in standard deviations.
        nearness: On the log of the geodesic distance to a segment's marks.
        area: On the log of a segment's share of the image.
        border: The image border's weight in the background's models, where its marks have 1.
        bias: Log-odds for the background, where its marks surround the object least and most.
        unseen_in_background: A factor on the density of an appearance that the background's models
            have not met. They are sampled more fully, so the unseen is more likely the object.
        refit: The weight of the cells that a segment has won, in its models.
        sharpness: On the contrast across an edge.
        likelihood_barrier: On the change of the likelihoods across an edge.
        links: The total weight of the soft must-links.
        link_power: On a cell's posterior, so that only confident cells are linked.
        texture_blur, noise_blur: Of the texture histograms, and the least blur in units of noise.
        floor: The density of an appearance that a segment's examples lack.
        slight_relief: In grey, the difference from the surroundings that begins to count.
        texture_contrast, texture_cost: Texture's share in an edge's contrast and geodesic cost.
        flat_cost: The geodesic cost of a step without contrast.
    """

    color: float = 0.38
    shadeless: float = 0.4
    texture: float = 0.55
    surface: float = 0.37
    color_blur: float = 0.08
    nearness: float = 2.4
    area: float = 1.35
    border: float = 0.65
    bias: tuple[float, float] = (3.0, -1.7)
    unseen_in_background: float = 0.01
    refit: float = 0.5
    sharpness: float = 5.5
    likelihood_barrier: float = 4.5
    links: float = 13.0
    link_power: float = 10
    texture_blur: float = 0.2
    noise_blur: float = 0.4
    floor: float = 4e-3
    slight_relief: float = 0.04
    texture_contrast: float = 0.15
    texture_cost: float = 0.3
    flat_cost: float = 0.012


@dataclass(frozen=True)
class FineColorParameters:
    """The colour histogram of each finer level. The weights are beside 1 for a segment's cells."""

    bins: tuple[int, ...] = (24, 20, 14)
    blur: tuple[float, ...] = (0.15, 0.12, 0.12)
    noise_blur: float = 0.5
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


BAND = BandParameters()
FINE_COLORS = FineColorParameters()
COLOR = CoarseParameters()
LEARNED = CoarseParameters(
    color=0.48,
    shadeless=0.34,
    texture=0.3,
    surface=0.0,
    color_blur=0.4,
    nearness=0.8,
    area=3.8,
    border=0.06,
    bias=(1.6, 1.0),
    refit=0.17,
    sharpness=5.0,
    likelihood_barrier=0.9,
    links=20.0,
)
