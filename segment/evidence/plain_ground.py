"""A smoothly lit ground of one colour. A pixel's contrast is the length of its offset from that."""

from itertools import combinations_with_replacement

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.parameters.color import PLAIN

_STAR = np.indices((3, 3)).reshape(2, -1) - 1
_REFITS = 4
_AGREEING = 3  # Times the noise.
_LIGHTS = 0.75, 1, 1.33


def may_be_plain(graph: CoarseGraph, cells: np.ndarray, shown: np.ndarray) -> bool:
    """A quick test of whether some of the pixels `shown` stand out from this mask of cells."""
    colors = graph.colors[:, graph.from_grid(cells)]
    usual = np.median(colors, axis=1, keepdims=True)
    strongest = lengths(graph.channels.colors(graph.levels[0].at(shown)) - usual).max()
    # Half of what the cut asks, since uneven light is not yet allowed for.
    return bool(strongest > PLAIN.clear * np.median(lengths(colors - usual)))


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
            self._noise = np.median(lengths(errors[:, : len(beside)])) + PLAIN.least_noise
            agreeing = terms * (lengths(errors) < _AGREEING * self._noise)
            weights += np.linalg.solve(agreeing @ terms.T + 0.1 * np.eye(6), agreeing @ errors.T).T
        self._colors = (weights @ powers).astype(np.float32)

    def halfway(self, pixels: np.ndarray) -> float | None:
        """Half the contrast of the faintest part that these pixels show. None if noise hides it."""
        contrasts = lengths(self.offsets(pixels))
        while (cut := _half_of_strongest(contrasts)) > PLAIN.clear * self._noise:
            standing, below = np.count_nonzero(contrasts > cut), contrasts < cut
            pixels, contrasts = pixels[below], contrasts[below]
            around = self._around(pixels, PLAIN.ringing)
            faint = max(PLAIN.faint * self._noise, PLAIN.faintest * cut)
            fainter = lengths(np.median(around, axis=2)) > faint
            # Beside a strong edge, blur and JPEG's ringing would pass for a fainter part.
            fainter &= lengths(around).max(axis=1) < cut
            if contrasts[fainter].sum() <= PLAIN.negligible * cut * standing:
                return cut
            pixels, contrasts = pixels[fainter], contrasts[fainter]
        return None

    def is_decisive(self, pixels: np.ndarray, cut: float, cell: int) -> bool:
        """Whether only edges come near the cut, and what is over it is of one colour or thin.

        On a shaded thing that is over a `cell` wide, a band places the outline better.
        """
        offsets = self.offsets(pixels)
        contrasts = lengths(offsets)
        above, between = pixels[contrasts > cut], pixels[(contrasts > cut / 3) & (contrasts < cut)]
        murky = np.count_nonzero(lengths(self._around(between, 2)).max(axis=1) < cut)
        offsets = offsets[:, contrasts > cut]
        flat = lengths(offsets - np.median(offsets, axis=1, keepdims=True)) < PLAIN.alike * cut
        thin = lengths(self._around(above, cell)).min(axis=1) < cut / 2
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
            contrasts = lengths(colors.reshape(-1, *bare[strip].shape) - ground)
            bare[strip], standing[strip] = contrasts < cut / 2, contrasts > cut
        return bare, standing & image.mask

    def crisp_share(self, outline: np.ndarray, cut: float, reach: int) -> float:
        """The share of these pixels that are well up a steep step: no shadow's edge, or halo's."""
        own, around = lengths(self.offsets(outline)), lengths(self._around(outline, reach))
        return float(np.mean((np.ptp(around, axis=1) > cut) & (3 * own > around.max(axis=1))))

    def strange_share(self, pixels: np.ndarray, known: np.ndarray, cut: float) -> float:
        """The share of these pixels whose ink no known one has, in a little more or less light."""
        seen = self._inks(known)
        inks = np.hstack([light * seen for light in _LIGHTS])
        gaps = lengths(self._inks(pixels)[:, :, None] - inks[:, None]).min(axis=1)
        return float(np.mean(gaps > PLAIN.alike * cut))

    def ink_of_line(self, stroke: np.ndarray) -> np.ndarray | None:
        """The offset of the line that these pixels are on or beside. None if they show no line."""
        inks = self._inks(stroke)
        strong = lengths(inks) >= np.quantile(lengths(inks), 0.9) / 2
        ink = np.median(inks[:, strong], axis=1)
        cut = float(lengths(ink)) / 2
        # Lettering on a pale card is not on the ground.
        bare = _AGREEING * self._noise + PLAIN.faintest * cut
        is_line = cut > PLAIN.clear * self._noise and self.are_on_lines(stroke[strong], bare)
        return ink if is_line else None

    def are_on_lines(self, pixels: np.ndarray, cut: float) -> bool:
        """Whether nearly all have a contrast under `cut` on opposite sides, within two cells."""
        around = self._around(pixels, 2 * min(self._graph.level.factors))
        bare = lengths(around).reshape(len(pixels), 2, -1).min(axis=1) < cut
        return bool((bare & bare[:, ::-1])[:, :4].any(axis=1).mean() > PLAIN.simple)

    def _inks(self, pixels: np.ndarray) -> np.ndarray:
        """The strongest offset within two pixels of each, which is no mixture with the ground."""
        around = self._around(pixels, 2)
        return around[:, np.arange(len(pixels)), lengths(around).argmax(axis=1)]

    def offsets(self, pixels: np.ndarray) -> np.ndarray:
        ground = self._colors.take(self._graph.level.holding(pixels, self._image), axis=1)
        return self._graph.channels.colors(self._image.at(pixels)) - ground

    def _around(self, pixels: np.ndarray, reach: int) -> np.ndarray:
        """The offsets at probes round each pixel: (channels, pixels, probes)."""
        probes = self._image.probes(pixels, np.hstack([_STAR * reach, _STAR * (reach // 2)]))
        return self.offsets(probes.ravel()).reshape(len(self._colors), *probes.shape)


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Along the first axis."""
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))


def _half_of_strongest(contrasts: np.ndarray) -> float:
    """A cut at half the median of what lies above it, sought from the top."""
    cut = np.quantile(contrasts, 0.998) / 2
    for _ in range(3):
        cut = np.median(contrasts[contrasts >= cut]) / 2
    return float(cut)
