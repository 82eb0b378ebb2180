"""Brings an image to the exposure of another, without inventing contrast in an empty one."""

from dataclasses import dataclass, replace

import numpy as np

from segment.graph.pyramid import Level

_SAMPLES = 12_000
_NEAR, _FAR = 2, 6  # Pixels between the two ends of a step.
_EDGE = 6.0  # Times the noise.
_COVERED = 0.75  # Of the contrast.
_LEAST_SLACK, _MOST_SLACK = 1.2, 4.0
_CLEAR = 12.0  # A contrast of so many times the noise is more than the background's own.


@dataclass(frozen=True)
class Exposure:
    """Three things that grow with exposure, each with a value for each channel.

    Attributes:
        level: The median, which stands for the background.
        noise: The typical step between close pixels.
        contrast: The typical step across an edge. It depends little on how many edges there are.
        deciles: (2, channels), the lowest and the highest.
        brighter: Whether objects seem to be brighter than the background.
        is_rgb: Whether the channels are a photo's colours, which share one exposure and one unit.
    """

    level: np.ndarray
    noise: np.ndarray
    contrast: np.ndarray
    deciles: np.ndarray
    brighter: np.ndarray
    is_rgb: bool

    @classmethod
    def of(cls, image: Level) -> "Exposure":
        cells = image.sample(_SAMPLES)
        values = np.ascontiguousarray(image.at(cells).T, np.float64)
        # Half of the steps go across and half go down.
        strides = np.where(np.arange(len(cells)) % 2, 1, image.shape[-1])

        def steps(length: int) -> np.ndarray:
            others = (cells + length * strides) % np.prod(image.shape)
            sizes = np.abs(values - image.at(others).T)
            if image.inside is not None:
                sizes[:, ~image.inside.take(others)] = 0
            return np.sort(sizes)

        noise = steps(_NEAR)[:, : 1 + len(cells) * 4 // 5].mean(axis=1)
        far = steps(_FAR)
        # The largest few of the edges' steps are hot pixels and debris.
        edges = np.count_nonzero(far > _EDGE * noise[:, None], axis=1)
        last = np.maximum(len(cells) - 4 - edges // 50, 0)
        far = np.minimum(far, np.take_along_axis(far, last[:, None], axis=1))
        contrast = (far**3).sum(axis=1) / np.maximum((far**2).sum(axis=1), 1e-300)
        is_rgb = len(values) == 3 and image.values.dtype == np.uint8
        low, level, high = np.quantile(values, [0.1, 0.5, 0.9], axis=1)
        brighter = values.mean(axis=1) > level
        return cls(level, noise, contrast, np.stack([low, high]), brighter, is_rgb)

    def beside(self, other: "Exposure") -> "Exposure":
        """With the level from the background's end of the range, if objects cover most of it.

        The median then lies much further from that end than it does in the other image.
        """
        ends = [np.where(other.brighter, *one.deciles) for one in (self, other)]
        usual = (other.level - ends[1]) * np.nan_to_num(_ratio(self.contrast, other.contrast))
        covered = np.abs(self.level - ends[0]) > np.abs(usual) + _COVERED * self.contrast
        covered &= self.contrast > _CLEAR * self.noise
        return replace(self, level=np.where(covered, ends[0] + usual, self.level))

    def gain_over(self, other: "Exposure") -> np.ndarray:
        """For each channel: the ratio of the contrasts, as far as the backgrounds bear it out.

        An image that only lacks objects has less contrast too, but the same level and noise.
        """
        level, noise = _ratio(self.level, other.level), _ratio(self.noise, other.noise)
        slack = np.minimum(self._slack(), other._slack())
        tolerable_noise = np.maximum(_MOST_SLACK * other.noise, other.contrast / _CLEAR)
        low = np.fmax(np.fmin(level, noise) / slack, _ratio(self.noise, tolerable_noise))
        high = np.fmax(level, noise) * slack
        gain = np.fmin(np.fmax(_ratio(self.contrast, other.contrast), low), high)
        gain = np.nan_to_num(gain, nan=1.0)
        return np.full(3, np.exp(np.log(gain).mean())) if other.is_rgb else gain

    def _slack(self) -> np.ndarray:
        """The factor by which the contrast may overrule the background: more, the clearer it is."""
        clarity = self.contrast / (_CLEAR * self.noise + 1e-6 * self.contrast + 1e-300)
        return clarity.clip(_LEAST_SLACK, _MOST_SLACK)


def _ratio(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """NaN where it says nothing."""
    return np.divide(one, other, out=np.full(len(one), np.nan), where=(one > 0) & (other > 0))
