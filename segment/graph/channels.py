"""Any number of channels, in any units, as brightness and up to two axes of colour."""

import numpy as np

from segment.graph.pyramid import Level

_SAMPLES = 4_000
_OUTLIERS = 0.001
_OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]])
_DARK = 0.15  # Below this brightness, ratios are mostly noise.
_COLOR_CONTRAST = 2.6


class Channels:
    """A linear map fitted to one image. Brightness runs from about 0 to 1.

    Being linear, it gives the same result before and after averaging pixels.
    """

    def __init__(self, finest: Level, coarsest: Level) -> None:
        pixels = finest.at(finest.sample(_SAMPLES)).astype(np.float64)
        cells = coarsest.at(coarsest.sample(_SAMPLES)).astype(np.float64)
        if pixels.shape[1] == 1:
            axes = np.ones((1, 1))
        elif pixels.shape[1] == 3:
            axes = np.vstack([_OPPONENT[:1], _principal(cells @ _OPPONENT[1:].T) @ _OPPONENT[1:]])
        else:
            # Averaging has removed most noise from the cells, so their axes follow the structure.
            units = np.where(pixels.std(axis=0) > 0, pixels.std(axis=0), np.ptp(cells) or 1)
            axes = _principal(cells / units)[:3] / units
        projected = pixels @ axes.T
        extent = pixels if len(axes) == pixels.shape[1] == 3 else projected[:, 0]
        low, high = np.quantile(extent, [_OUTLIERS, 1 - _OUTLIERS])
        if high <= low:  # Flat, but for a few pixels.
            high = low + (float(finest.values.max()) - float(finest.values.min()) or 1.0)
        origin = np.median(projected, axis=0) * (pixels.shape[1] != 3)
        origin[0] = low
        self._matrix = (axes / (high - low)).astype(np.float32)
        self._origin = (origin / (high - low)).astype(np.float32)[:, None]

    def colors(self, values: np.ndarray) -> np.ndarray:
        """From raw values, (m, channels), to brightness and colour, (1 to 3, m)."""
        return self._matrix @ values.T.astype(np.float32) - self._origin

    def brightness(self, values: np.ndarray) -> np.ndarray:
        """Of raw values, (..., channels)."""
        flat = values.reshape(-1, values.shape[-1]).astype(np.float32, copy=False)
        return (flat @ self._matrix[0] - self._origin[0]).reshape(values.shape[:-1])


def without_shading(colors: np.ndarray) -> np.ndarray:
    """Divide colour by brightness, so that a surface keeps its colour in shadow."""
    return np.vstack([colors[:1], colors[1:] / (np.abs(colors[0]) + _DARK)])


def contrast_space(colors: np.ndarray) -> np.ndarray:
    """Coordinates in which equal distances are about equally good signs of a boundary."""
    space = without_shading(colors) * np.float32(_COLOR_CONTRAST)
    space[0] = np.arcsinh(colors[0] / _DARK)
    return space


def _principal(samples: np.ndarray) -> np.ndarray:
    """Principal axes as rows, widest first, each with its largest entry positive."""
    centred = samples - samples.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T[::-1]
    return axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
