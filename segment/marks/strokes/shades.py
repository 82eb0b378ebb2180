"""One rule gives all the shades of a brush: `color = under + opacity * (paint - under)`."""

from dataclasses import dataclass

import numpy as np

from segment.colors import Color, color_name
from segment.marks.strokes.painted import PaintedPixels

_TRIED_OPACITIES = np.linspace(1, 0.2, 17, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Paint:
    """A brush's colour, and its opacity along the middle of a stroke.

    Attributes:
        pixels: A sample of what it painted.
        solid: Whether some area has just one colour.
        clear: Whether the file is clean, or the strokes wide, enough to keep their colour.
    """

    color: Color
    opacity: float
    pixels: PaintedPixels
    solid: bool = False
    clear: bool = False

    @property
    def hides_backdrop(self) -> bool:
        """Whether it is plainly opaque: it stays the same while the photo beneath it changes."""
        shows = self.pixels.backdrop == "transparent" or np.ptp(self.pixels.under, axis=1).max() > 8
        return bool(self.solid and self.opacity == 1 and shows)

    def is_like(self, other: "Paint") -> bool:
        """Paints of one name are the same, unless both are plain to see and plainly differ."""
        are_plain = all(p.solid or (p.clear and p.opacity > 0.9) for p in (self, other))
        misfit = min(np.median(a.fit(b.pixels)[0]) for a, b in ((self, other), (other, self)))
        differ = are_plain and (misfit > 1 or (self.hides_backdrop and other.hides_backdrop))
        return self is other or (color_name(self.color) == color_name(other.color) and not differ)

    def fit(self, painted: PaintedPixels) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's misfit to these shades, which is below 1 for a shade, and its opacity.

        The opacity is a share of the paint's own.
        """
        toward = np.array(self.color, np.float32)[:, None] - painted.under
        if painted.backdrop == "transparent":
            # Editors that store colour times alpha round the colour of faint pixels coarsely.
            allowed = 24 + 3 * painted.noise + np.float32(512) / painted.strength
            return _length(toward) / allowed, painted.strength / np.float32(255 * self.opacity)
        change = np.subtract(painted.color, painted.under, dtype=np.float32)
        opacity = (_dot(change, toward) / np.maximum(_dot(toward, toward), 1)).clip(0)
        allowed = 5 + 1.5 * painted.noise + np.float32(0.12) * painted.strength
        return _length(change - opacity * toward) / allowed, opacity / self.opacity


def commonest_paint(painted: PaintedPixels) -> Paint:
    """Some pixels each propose a paint for every opacity, and all of them vote."""
    seeds = painted.sample(24)
    change = seeds.color.astype(np.float32) - seeds.under
    # Only a varied backdrop shows how much of it comes through; and no paint is whiter than white.
    room = np.where(change > 0, 255 - seeds.under, seeds.under) + np.float32(1 + painted.noise)
    tried = _TRIED_OPACITIES[: None if painted.backdrop == "photo" else 1]
    opacities = np.maximum(tried, (np.abs(change) / room).max(axis=0))
    beneath = painted.under[:, None].astype(np.float32) - seeds.under[..., None]
    seen = painted.color[:, None].astype(np.float32) - seeds.color[..., None]
    misfit = _length(seen[:, None] - (1 - opacities[..., None]) * beneath[:, None])
    votes = painted.strength / (1 + (misfit / (3 + 1.5 * painted.noise)) ** 2)
    # Over an even photo all opacities fit alike, and paint is more often vivid than dull.
    scores = votes.sum(axis=-1) * (1 - 0.04 * opacities * bool(painted.noise))
    trial, seed = np.unravel_index(scores.argmax(), scores.shape)
    voters = painted[votes[trial, seed] >= 0.5 * painted.strength]
    opacity = float(opacities[trial, seed])
    colors = voters.under + (voters.color.astype(float) - voters.under) / opacity
    if painted.backdrop == "transparent":
        opacity = float(np.percentile(voters.strength, 75)) / 255
    red, green, blue = np.median(colors, axis=1).clip(0, 255).round().astype(int).tolist()
    return Paint((red, green, blue), opacity, voters)


def is_mixture(painted: PaintedPixels, paints: list[Paint]) -> bool:
    """Whether these paints, laid over each other, can give the pixels' usual colour."""
    color, under = np.median(painted.color, axis=1), np.median(painted.under, axis=1)
    origin = np.array(paints[0].color) if painted.backdrop == "transparent" else under
    directions = (np.array([paint.color for paint in paints]) - origin).T
    shares = np.linalg.lstsq(directions, color - origin, rcond=1e-3)[0]
    return bool(_length(directions @ shares.clip(0, 1) - (color - origin)) < 40)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_dot(vectors, vectors))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("i...,i...->...", first, second)
