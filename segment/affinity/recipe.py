"""How much each kind of evidence counts in the coarse solve. One recipe serves all images."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The defaults are the colour method's. docs/accuracy.md measures what each one adds.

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
        likeness_barrier: On the change of likeness across an edge.
        links: The total weight of the soft must-links.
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
    likeness_barrier: float = 4.5
    links: float = 13.0


COLOR = Recipe()
LEARNED = Recipe(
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
    likeness_barrier=0.9,
    links=20.0,
)
