"""A smoothly lit ground of one colour. A pixel's contrast is the length of its offset from that."""

from itertools import combinations_with_replacement

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.parameters.color import PLAIN

_STAR = np.indices((3, 3)).reshape(2, -1) - 1
_REFITS = 4
_LIGHTS = 0.75, 1, 1.33


class PlainGround:
    """Of a picture, as a quadratic in the place. All pixels are flat indices.

    It is first the usual colour of the pixels `beside` the objects. Those, and the ones `beyond`
    that agree with it, then refine it.
    """

    def __init__(self, graph: CoarseGraph, beside: np.ndarray, beyond: np.ndarray) -> None:
        self._graph, self._image = graph, graph.levels[0]
        shape, pixels = graph.level.shape, np.append(beside, beyond)
        linear = [np.ones(shape).ravel(), *(np.indices(shape).reshape(2, -1) / max(shape))]
        powers = np.array([a * b for a, b in combinations_with_replacement(linear, 2)])
        terms = powers.take(graph.level.holding(pixels, self._image), axis=1)
        colors = graph.channels.colors(self._image.at(pixels))
        weights = np.zeros((len(colors), len(terms)))
        weights[:, 0] = np.median(colors[:, : len(beside)], axis=1)
        for _ in range(_REFITS):
            errors = colors - weights @ terms
            self._noise = np.median(_lengths(errors[:, : len(beside)])) + PLAIN.least_noise
            agreeing = terms * (_lengths(errors) < 3 * self._noise)
            weights += np.linalg.solve(agreeing @ terms.T + 0.1 * np.eye(6), agreeing @ errors.T).T
        self._colors = (weights @ powers).astype(np.float32)

    def halfway(self, pixels: np.ndarray) -> float | None:
        """Half the contrast of the faintest part that these pixels show. None if noise hides it."""
        contrasts = _lengths(self._offsets(pixels))
        while (cut := _half_of_strongest(contrasts)) > PLAIN.clear * self._noise:
            around = self._around(pixels, PLAIN.ringing)
            faint = max(PLAIN.faint * self._noise, PLAIN.faintest * cut)
            fainter = _lengths(np.median(around, axis=2)) > faint
            # Beside a strong edge, blur and JPEG's ringing would pass for a fainter part.
            fainter &= _lengths(around).max(axis=1) < cut
            if contrasts[fainter].sum() <= PLAIN.negligible * cut * np.sum(contrasts > cut):
                return cut
            pixels, contrasts = pixels[fainter], contrasts[fainter]
        return None

    def is_decisive(self, pixels: np.ndarray, cut: float, cell: int) -> bool:
        """Whether only edges come near the cut, and what is over it is of one colour or thin.

        On a shaded thing that is over a `cell` wide, a band places the outline better.
        """
        offsets = self._offsets(pixels)
        contrasts = _lengths(offsets)
        above, between = pixels[contrasts > cut], pixels[(contrasts > cut / 3) & (contrasts < cut)]
        murky = np.count_nonzero(_lengths(self._around(between, 2)).max(axis=1) < cut)
        offsets = offsets[:, contrasts > cut]
        flat = _lengths(offsets - np.median(offsets, axis=1, keepdims=True)) < PLAIN.alike * cut
        thin = _lengths(self._around(above, cell)).min(axis=1) < cut / 2
        return bool(murky <= PLAIN.negligible * len(above) and np.mean(flat | thin) > PLAIN.simple)

    def bare_and_standing(self, cut: float) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the picture: where the contrast is under half the cut, and where it is over."""
        image, (height, width) = self._image, self._graph.level.factors
        grids = self._colors.reshape(-1, *self._graph.level.shape)
        bare, standing = np.empty((2, *image.shape), bool)
        for row in range(grids.shape[1]):
            strip = slice(row * height, (row + 1) * height)
            colors = self._graph.channels.colors(image.values[strip].reshape(bare[strip].size, -1))
            ground = grids[:, row, None].repeat(width, axis=-1)[..., : image.shape[1]]
            contrasts = _lengths(colors.reshape(-1, *bare[strip].shape) - ground)
            bare[strip], standing[strip] = contrasts < cut / 2, contrasts > cut
        return bare, standing & image.mask

    def crisp_share(self, outline: np.ndarray, cut: float, reach: int) -> float:
        """The share of these pixels that are well up a steep step: no shadow's edge, or halo's."""
        own, around = _lengths(self._offsets(outline)), _lengths(self._around(outline, reach))
        return float(np.mean((np.ptp(around, axis=1) > cut) & (3 * own > around.max(axis=1))))

    def strange_share(self, pixels: np.ndarray, known: np.ndarray, cut: float) -> float:
        """The share of these pixels whose ink no known one has, in a little more or less light."""
        seen = self._inks(known)
        inks = np.hstack([light * seen for light in _LIGHTS])
        gaps = _lengths(self._inks(pixels)[:, :, None] - inks[:, None]).min(axis=1)
        return float(np.mean(gaps > PLAIN.alike * cut))

    def _inks(self, pixels: np.ndarray) -> np.ndarray:
        """The strongest offset within two pixels of each, which is no mixture with the ground."""
        around = self._around(pixels, 2)
        return around[:, np.arange(len(pixels)), _lengths(around).argmax(axis=1)]

    def _offsets(self, pixels: np.ndarray) -> np.ndarray:
        ground = self._colors.take(self._graph.level.holding(pixels, self._image), axis=1)
        return self._graph.channels.colors(self._image.at(pixels)) - ground

    def _around(self, pixels: np.ndarray, reach: int) -> np.ndarray:
        """The offsets at probes round each pixel: (channels, pixels, probes)."""
        probes = self._image.probes(pixels, np.hstack([_STAR * reach, _STAR * (reach // 2)]))
        return self._offsets(probes.ravel()).reshape(len(self._colors), *probes.shape)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    """Along the first axis."""
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))


def _half_of_strongest(contrasts: np.ndarray) -> float:
    """A cut at half the median of what lies above it, sought from the top."""
    cut = np.quantile(contrasts, 0.998) / 2
    for _ in range(3):
        cut = np.median(contrasts[contrasts >= cut]) / 2
    return float(cut)
