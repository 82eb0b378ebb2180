"""The shades that one paint leaves, and the estimate of a paint from its shades.

A pixel under a stroke is `under + opacity * (paint - under)`, so the shades of one paint lie on
lines that meet at its colour.
"""

from dataclasses import dataclass, replace

import numpy as np

from segment.colors import Color
from segment.marks.strokes.painted import PaintedPixels

_TRIED_OPACITIES = (1, 0.85, 0.72, 0.6, 0.5, 0.42, 0.35, 0.3, 0.25, 0.2)


@dataclass(frozen=True)
class Paint:
    """A brush's colour and opacity; `exact` if the file holds that very colour."""

    color: Color
    opacity: float = 1.0
    exact: bool = False

    @property
    def chroma(self) -> int:
        """How far the colour is from grey, from 0 to 255."""
        return max(self.color) - min(self.color)


def full_opacity(members: PaintedPixels) -> float:
    """The opacity of a stroke's middle, which only a layer with alpha tells."""
    return float(members.strength.max()) / 255 if members.backdrop == "transparent" else 1.0


def fit(paint: Paint, painted: PaintedPixels) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's misfit to the paint's shades, as a share of what is allowed, and its opacity."""
    toward = np.array(paint.color, np.float32)[:, None] - painted.under
    if painted.backdrop == "transparent":
        # Editors that store colour times alpha round the colour of faint pixels coarsely.
        allowed = 24 + 3 * painted.noise + np.float32(512) / painted.strength
        return _length(toward) / allowed, painted.strength / np.float32(255)
    change = np.subtract(painted.color, painted.under, dtype=np.float32)
    opacity = _dot(change, toward) / np.maximum(_dot(toward, toward), 1)
    allowed = 8 + 1.5 * painted.noise + np.float32(0.12) * painted.strength
    return _length(change - opacity * toward) / allowed, opacity


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_dot(vectors, vectors))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("i...,i...->...", first, second)


def explains(paint: Paint, painted: PaintedPixels, strongest: float = 1.3) -> np.ndarray:
    """Which pixels are shades of the paint, up to this opacity."""
    misfit, opacity = fit(paint, painted)
    return (misfit < 1) & (opacity > 0) & (opacity < strongest)


def is_even(paint: Paint, painted: PaintedPixels) -> np.ndarray:
    """Which pixels have the paint's one opacity or, under a soft brush, its pure hue."""
    misfit, opacity = fit(paint, painted)
    level = np.abs(opacity / paint.opacity - 1) * painted.strength < 4 + painted.noise / 2
    return ((misfit < 0.6) & level) | ((misfit < 0.2) & (paint.chroma > 80))


def is_mixture(color: np.ndarray, origin: np.ndarray, paints: list[Color]) -> bool:
    """Whether these paints, laid over `origin`, can give the colour."""
    directions = (np.array(paints) - origin).T
    shares = np.linalg.lstsq(directions, color - origin, rcond=1e-3)[0]
    misfit = np.linalg.norm(directions @ shares.clip(0, 1) - (color - origin))
    return bool(misfit < 30)


def propose(painted: PaintedPixels) -> tuple[Paint, int]:
    """The paint that predicts most of these pixels, and the pixel that suggested it."""
    seeds = painted.sample(32)
    opacities = np.array(_TRIED_OPACITIES if painted.backdrop == "photo" else (1,), np.float32)[
        :, None
    ]
    change = seeds.color.astype(np.float32) - seeds.under
    room = np.where(change > 0, 255 - seeds.under, seeds.under) + np.float32(2 + painted.noise)
    opacities = np.maximum(opacities, (np.abs(change) / room).max(axis=0))
    colors = (seeds.under[:, None] + change[:, None] / opacities.clip(1e-3)).clip(0, 255)
    under = painted.under[:, None, None].astype(np.float32)
    predicted = under + opacities[..., None] * (colors[..., None] - under)
    misfit = _length(predicted - painted.color[:, None, None]) / (6 + 1.5 * painted.noise)
    scores = (painted.strength / (1 + misfit**2)).sum(axis=-1)
    # Over an even photo all opacities fit alike, and paint is more often vivid than dull.
    trial, seed = np.unravel_index((scores * (1 - 0.04 * opacities)).argmax(), scores.shape)
    paint = Paint(as_color(colors[:, trial, seed]), float(opacities[trial, seed]))
    refine = _where_shades_meet if painted.backdrop == "photo" else _at_full_strength
    return refine(paint, painted), seeds.where[seed]


def _where_shades_meet(paint: Paint, painted: PaintedPixels) -> Paint:
    """Move the paint to the point nearest to its pixels' lines, whatever their opacities."""
    change = painted.color.astype(float) - painted.under
    along = change / _length(change)
    across = np.eye(3)[..., None] - along[:, None] * along
    for _ in range(4):
        misfit, opacity = fit(paint, painted)
        weight = (misfit < 2) * opacity.clip(0, 1) ** 2 / (1 + (3 * misfit) ** 2)
        offset = painted.color - np.array(paint.color)[:, None]
        # Over an even photo the lines are one line, and the damping leaves the paint in place.
        damping = (0.002 + 0.004 * painted.noise) * weight.sum() + 1e-9
        pull = np.einsum("ijn,jn,n->i", across, offset, weight)
        step = np.linalg.solve(across @ weight + damping * np.eye(3), pull)
        paint = replace(paint, color=as_color((paint.color + step).clip(0, 255)))
    misfit, opacity = fit(paint, painted)
    shades = opacity[(misfit < 1) & (opacity > 0)]
    if len(shades) == 0 or np.percentile(shades, 80) > 1.1:
        return _at_full_strength(replace(paint, opacity=1), painted)
    return replace(paint, opacity=min(1, float(np.percentile(shades, 70))))


def _at_full_strength(paint: Paint, painted: PaintedPixels) -> Paint:
    """Thin or soft strokes are mostly pale shades; the strongest of them show the paint."""
    shades = painted[explains(paint, painted, strongest=np.inf)]
    if len(shades) == 0:
        return paint
    strongest = shades[shades.strength >= np.percentile(shades.strength, 80)]
    return Paint(as_color(np.median(strongest.color, axis=1)), full_opacity(strongest))


def as_color(channels: np.ndarray) -> Color:
    """Three numbers, rounded to a colour."""
    red, green, blue = (round(float(channel)) for channel in channels)
    return red, green, blue
