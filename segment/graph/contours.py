"""The paper's graph: intervening contours on the grey image (Leung and Malik 1998)."""

from itertools import pairwise

import numpy as np
from scipy import fft, sparse

from segment.graph.grid import Shape, lattice, overlap

# These stand in for the authors' random 30% of all pairs within 10 pixels.
OFFSETS: tuple[Shape, ...] = (
    *((0, 1), (1, 0), (2, 2), (2, -2), (0, 5), (5, 0), (4, 7), (4, -7)),
    *((7, 4), (7, -4), (0, 10), (10, 0), (9, 9), (9, -9)),
)
_LUMA = np.array([0.2989, 0.5870, 0.1140], np.float32)
_RADIUS = 10
_VARIANCE_ALONG, _VARIANCE_ACROSS = 18, 3
_SIGMA = 0.1
_WEAKEST = 1e-6


def contour_graph(values: np.ndarray, inside: np.ndarray) -> sparse.csr_array:
    """W over the pixels inside, for an image (height, width, channels), with self-loops of 1."""
    grey = values @ _LUMA if values.shape[-1] == 3 else values.mean(axis=-1, dtype=np.float32)
    strength, phase = edge_strength(np.where(inside, grey - grey[inside].mean(), 0))
    strength /= _SIGMA * strength.max() or 1
    barriers = []
    for offset in OFFSETS:
        here, there = overlap(inside.shape, offset)
        barriers.append(_strongest_crossing(strength, phase, offset)[inside[here] & inside[there]])
    weights = np.maximum(np.exp(-0.5 * np.concatenate(barriers) ** 2), _WEAKEST)
    edges = lattice(inside, OFFSETS)[0]
    return edges.graph(weights) + sparse.eye_array(edges.size, format="csr")


def edge_strength(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The energy of four pairs of odd and even filters, and the even sign of the strongest pair."""
    padded = np.pad(grey, _RADIUS, mode="symmetric")
    size = [fft.next_fast_len(length, real=True) for length in padded.shape]
    spectrum = fft.rfft2(padded, size)
    valid = tuple(slice(2 * _RADIUS, length) for length in padded.shape)
    total, strongest = np.zeros((2, *grey.shape), np.float32)
    phase = np.zeros(grey.shape, bool)
    for angle in np.radians(22.5 + 45 * np.arange(4)):
        odd, even = (
            fft.irfft2(spectrum * fft.rfft2(kernel, size), size)[valid]
            for kernel in _filters(angle)
        )
        energy = odd**2 + even**2
        phase = np.where(energy > strongest, even > 0, phase)
        strongest = np.maximum(strongest, energy)
        total += energy
    return np.sqrt(total), phase


def _filters(angle: float) -> list[np.ndarray]:
    y, x = np.mgrid[-_RADIUS : _RADIUS + 1, -_RADIUS : _RADIUS + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)

    def ridge(shift: float) -> np.ndarray:
        bell = np.exp(-(along**2 / _VARIANCE_ALONG + (across - shift) ** 2 / _VARIANCE_ACROSS) / 2)
        return bell / bell.sum()

    kernels = [ridge(1.5) - ridge(-1.5), 2 * ridge(0) - ridge(3) - ridge(-3)]
    return [(kernel / np.abs(kernel).sum()).astype(np.float32) for kernel in kernels]


def _strongest_crossing(strength: np.ndarray, phase: np.ndarray, offset: Shape) -> np.ndarray:
    """Along the line from each pixel, the largest mean strength of two steps of unlike phase."""
    here = overlap(strength.shape, offset)[0]
    path = np.rint(np.linspace((0, 0), offset, max(map(abs, offset)) + 1)).astype(int)
    windows = [
        tuple(slice(s.start + shift, s.stop + shift) for s, shift in zip(here, step, strict=True))
        for step in path
    ]
    crossing = np.zeros_like(strength[here])
    for a, b in pairwise(windows if crossing.size else []):
        np.maximum(crossing, (strength[a] + strength[b]) * (phase[a] != phase[b]), out=crossing)
    return crossing / 2
