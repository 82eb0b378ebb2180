"""The matting Laplacian (Levin, Lischinski and Weiss 2008), within a band."""

import numpy as np
from scipy import sparse

from segment.graph.grid import dilate

_WINDOW = 9


def matting_system(
    guide: np.ndarray, band: np.ndarray, alpha: np.ndarray, epsilon: float
) -> tuple[sparse.csr_array, np.ndarray]:
    """The Laplacian among the band's pixels, and the pull of the known pixels on them.

    αᵀLα is small where α is an affine function of colour in every 3×3 window.

    Args:
        guide: Colours from 0 to 1, (channels, height, width).
        band: True where alpha is unknown.
        alpha: Read outside the band.
        epsilon: Differences of colour whose square is below this are taken for noise.
    """
    pixels = np.flatnonzero(band)
    stencil = _stencil(guide, band, pixels, epsilon)
    # Places past the frame wrap round or are clipped, which is harmless: their entries are 0.
    places = pixels.astype(np.int32)[:, None] + _offsets(2, band.shape[1])
    numbers = np.full(band.size, -1, np.int32)
    numbers[pixels] = np.arange(len(pixels))
    columns = numbers.take(places, mode="clip")
    known = np.where(band, np.float32(0), alpha).take(places, mode="clip")
    pull = -np.einsum("ij,ij->i", stencil, known, dtype=np.float64)

    kept = (columns >= 0) & (stencil != 0)
    starts = np.zeros(len(pixels) + 1, np.int32)
    np.cumsum(np.count_nonzero(kept, axis=1), out=starts[1:])
    entries = stencil[kept].astype(np.float64), columns[kept], starts
    return sparse.csr_array(entries, shape=(len(pixels),) * 2), pull


def _offsets(radius: int, width: int) -> np.ndarray:
    """From a pixel's flat index to those of the square round it."""
    steps = np.arange(-radius, radius + 1, dtype=np.int32)
    return (steps[:, None] * width + steps).ravel()


def _stencil(guide: np.ndarray, band: np.ndarray, pixels: np.ndarray, epsilon: float) -> np.ndarray:
    """Each pixel's row of the Laplacian, over the 5×5 square round it: (pixels, 25)."""
    is_centre = dilate(band)
    is_centre[[0, -1]] = is_centre[:, [0, -1]] = False
    centres = np.flatnonzero(is_centre)
    offsets = _offsets(1, band.shape[1])
    windows = guide.reshape(len(guide), -1).take(offsets[:, None] + centres, axis=1)
    whitened = _whiten(windows, epsilon)

    # A window that would cross the frame gets the last column, which stays 0.
    numbers = np.full(band.size, len(centres))
    numbers[centres] = np.arange(len(centres))
    affinities = np.zeros((_WINDOW, len(centres) + 1), np.float32)
    stencil = np.zeros((5, 5, len(pixels)), np.float32)
    for place, offset in enumerate(offsets):
        np.einsum("cw,cpw->pw", whitened[:, place], whitened, out=affinities[:, :-1])
        affinities[:, :-1] += 1 / _WINDOW
        top, left = 2 - place // 3, 2 - place % 3
        own = affinities.take(numbers.take(pixels - offset, mode="clip"), axis=1)
        stencil[top : top + 3, left : left + 3] -= own.reshape(3, 3, -1)
    stencil[2, 2] -= stencil.sum(axis=(0, 1))
    return np.ascontiguousarray(stencil.reshape(25, -1).T)


def _whiten(windows: np.ndarray, epsilon: float) -> np.ndarray:
    """Turn colours, (channels, 9, windows), so that dot products are (Iᵢ − μ)ᵀ(9Σ + ε)⁻¹(Iⱼ − μ).

    This is Gram-Schmidt on the colours stacked over √ε times the identity. Unlike an inverse of
    Σ, it is accurate in single precision.
    """
    channels, _, count = windows.shape
    stacked = np.zeros((channels, _WINDOW + channels, count), np.float32)
    np.subtract(windows, windows.mean(axis=1, keepdims=True), out=stacked[:, :_WINDOW])
    for channel, vector in enumerate(stacked):
        vector[_WINDOW + channel] = np.sqrt(epsilon)
        for earlier in stacked[:channel]:
            vector -= earlier * np.einsum("pw,pw->w", earlier, vector)
        vector /= np.sqrt(np.einsum("pw,pw->w", vector, vector))
    return stacked[:, :_WINDOW]
