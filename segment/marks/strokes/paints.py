"""Find the few paints that explain all the shades of painted strokes.

Pixels that no known paint explains count as a new paint only if they stand alone or fill an area;
fringes, crossings and the specks of compression do neither.
"""

from itertools import chain, combinations

import numpy as np

from segment.colors import NAMED_COLORS, Color, color_name, exact_labels
from segment.errors import InputError
from segment.marks.label_images import check_label_count
from segment.marks.strokes.backdrops import NOT_THIS_PHOTO
from segment.marks.strokes.painted import PaintedPixels, pack
from segment.marks.strokes.shades import (
    Paint,
    as_color,
    explains,
    fit,
    full_opacity,
    is_even,
    is_mixture,
    propose,
)

_MOST_ROUNDS = 60
_MOST_ESTIMATED_PAINTS = 20
_FAINTEST_PAINT = 32


def separate_paints(painted: PaintedPixels) -> tuple[np.ndarray, list[Color]]:
    """A picture with each stroke's paint numbered from 1, and the colours of those paints."""
    search = _Search(painted)
    rest = search.take_flat_colors()
    rest, peak = search.without_edges(rest)
    search.take_shades(rest, peak)
    search.assign(rest, peak)
    search.refuse_pictures()
    return search.merged()


class _Search:
    """The paints found so far, and the pixels that each owns."""

    def __init__(self, painted: PaintedPixels) -> None:
        self.painted = painted
        self.paints: list[Paint] = []
        self.owner = painted.image(np.zeros(len(painted), np.uint16))
        self.strength = painted.image(painted.strength)

    def take_flat_colors(self) -> PaintedPixels:
        """Accept the colours that a clean file repeats exactly, and return the other pixels."""
        painted = self.painted
        if painted.noise > 2 or len(painted) == 0:
            return painted
        codes = pack(painted.color)
        order = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.diff(codes[order], prepend=0, append=0))
        counts = np.diff(starts)
        hard_edged = self._has_hard_edges(painted.color[:, order[starts[:-1]]])
        if hard_edged:
            check_label_count(len(counts))
        crowded = hard_edged and len(counts) > len(NAMED_COLORS)
        packed = painted.image(codes)
        left = np.ones(len(painted), bool)
        for group in np.argsort(-counts, kind="stable")[: None if hard_edged else _MOST_ROUNDS]:
            chosen = order[starts[group] : starts[group + 1]]
            members = painted[chosen]
            if hard_edged or self._is_flat_paint(members.sample(500), packed):
                opacity = full_opacity(members)
                paint = Paint(tuple(members.color[:, 0].tolist()), opacity, exact=True)
                if crowded or not self._is_overlap(paint, members):
                    if (
                        painted.backdrop == "transparent"
                    ):  # A stroke's faint rim has its colour too.
                        chosen = chosen[members.strength >= 0.95 * members.strength.max()]
                    self._accept(paint, painted[chosen])
                    left[chosen] = False
        return painted[left]

    def without_edges(self, painted: PaintedPixels) -> tuple[PaintedPixels, np.ndarray]:
        """The pixels at least half as strong as their strongest neighbour, and that strength."""
        peak = self._peak(painted)
        inner = np.flatnonzero(painted.strength >= 0.5 * peak)
        return painted[inner], peak[inner]

    def take_shades(self, painted: PaintedPixels, peak: np.ndarray) -> None:
        """Find further paints among the pixels that the known ones do not explain."""
        ridge = painted.strength >= (0.6 if painted.backdrop == "photo" else 0.85) * peak
        left = painted[ridge & (painted.strength >= _FAINTEST_PAINT + 2 * painted.noise)]
        for number, paint in enumerate(self.paints, start=1):
            explained = explains(paint, left)
            self.owner[left.where[explained]] = number
            left = left[~explained]
        for _ in range(_MOST_ROUNDS):
            if len(left) == 0:
                return
            paint, source = propose(left.sample(600))
            explained = explains(paint, left) | (left.where == source)
            members, left = left[explained], left[~explained]
            if self._stands_alone(paint, members) and not self._is_overlap(paint, members):
                self._accept(paint, members)
        if len(left) > 0.05 * len(self.painted):
            raise InputError(NOT_THIS_PHOTO)

    def assign(self, painted: PaintedPixels, peak: np.ndarray) -> None:
        """Give each pixel to the paint that explains it best, or to none."""
        best = np.zeros(len(painted), np.uint16)
        lowest = np.full(len(painted), np.inf, np.float32)
        to_peak = peak / painted.strength.astype(np.float32)
        for number, paint in enumerate(self.paints, start=1):
            misfit, opacity = fit(paint, painted)
            cost = misfit + 0.3 * np.abs(opacity * to_peak / paint.opacity - 1)
            faintest = 0.5 if painted.noise or painted.backdrop == "photo" else 0.25
            better = (misfit < 1.25) & (opacity >= faintest * paint.opacity) & (cost < lowest)
            np.putmask(best, better, number)
            np.putmask(lowest, better, cost)
        self.owner[painted.where] = best
        self._drop_doubtful(painted[best > 0])

    def refuse_pictures(self) -> None:
        """Broad areas of paint are even; broad areas with detail are another picture."""
        if sum(not paint.exact for paint in self.paints) > _MOST_ESTIMATED_PAINTS:
            raise InputError(NOT_THIS_PHOTO)
        painted = self.painted.sample(3000)
        reach = max(10, min(painted.shape) // 25)
        covered = [
            found > 0
            for step in (reach // 2, reach)
            for found in painted.around(self.strength, step)
        ]
        broad = painted[np.sum(covered, axis=0) >= 15]
        if len(broad) * len(self.painted) > 0.03 * len(painted) * self.owner.size:
            even = np.any([is_even(paint, broad) for paint in self.paints], axis=0)
            # Soft brushes blend widely where they meet, but leave no dull paint as a picture does.
            vivid = all(paint.chroma > 100 for paint in self.paints)
            if even.mean() < (0.3 if vivid else 0.7):
                raise InputError(NOT_THIS_PHOTO)

    def merged(self) -> tuple[np.ndarray, list[Color]]:
        """The result, with estimates of the same colour joined and unused paints left out."""
        owners = self.owner[self.painted.where]
        used = np.bincount(owners, minlength=len(self.paints) + 1)[1:] > 0
        firsts = self._first_of_each_color()
        kept = sorted({first for first, is_used in zip(firsts, used, strict=True) if is_used})
        numbers = [0, *(kept.index(first) + 1 if first in kept else 0 for first in firsts)]
        table = np.array(numbers, np.min_scalar_type(len(kept)))
        picture = self.painted.image(table[owners]).reshape(self.painted.shape)
        return picture, [self.paints[first].color for first in kept]

    def _first_of_each_color(self) -> list[int]:
        names = [color_name(paint.color) for paint in self.paints]
        return [
            index if paint.exact else names.index(name)
            for index, (paint, name) in enumerate(zip(self.paints, names, strict=True))
        ]

    def _accept(self, paint: Paint, members: PaintedPixels) -> None:
        self.paints.append(paint)
        self.owner[members.where] = len(self.paints)

    def _peak(self, painted: PaintedPixels, distance: int = 1) -> np.ndarray:
        peak = painted.strength.copy()
        for neighbour in painted.around(self.strength, distance):
            np.maximum(peak, neighbour, out=peak)
        return peak

    def _has_hard_edges(self, colors: np.ndarray) -> bool:
        """Whether a pencil drew this: strokes are as strong at their rim as further in."""
        painted = self.painted.sample(4000)
        if painted.backdrop == "photo" or (
            painted.backdrop == "transparent" and painted.strength.min() < 255
        ):
            return False
        if all(as_color(color) in exact_labels() for color in colors.T):
            return True
        rim = painted[np.min(list(painted.around(self.strength)), axis=0) == 0]
        if len(rim) == 0:
            return colors.shape[1] <= len(NAMED_COLORS)
        inward = np.max([self._peak(rim, distance) for distance in (1, 2, 4)], axis=0)
        return bool((inward > rim.strength).mean() < 0.1)

    def _is_flat_paint(self, members: PaintedPixels, packed: np.ndarray) -> bool:
        if not (members.count_around(packed) == 8).any():
            return False
        if members.backdrop == "photo":
            # Only opaque paint stays the same while the photo beneath it changes.
            return bool(np.ptp(members.under, axis=1).max() > 8)
        on_top = (members.strength == self._peak(members)).mean() > 0.5
        return members.strength.max() >= _FAINTEST_PAINT and (
            members.backdrop == "transparent" or bool(on_top)
        )

    def _owners_near(self, painted: PaintedPixels) -> np.ndarray:
        reach = 5 if painted.noise else 3
        return np.array(
            [found for step in range(1, reach + 1) for found in painted.around(self.owner, step)]
        )

    def _stands_alone(self, paint: Paint, members: PaintedPixels) -> bool:
        """Whether these pixels are a stroke, and not specks or the fringe of another."""
        painted, image = members.sample(1000), members.image(np.ones(len(members), bool))
        company = painted.count_around(image)
        apart = ~self._owners_near(painted).any(axis=0)
        if not painted.noise:
            return bool(apart.any() or (company == 8).mean() > 0.1)
        # Compression dulls a stroke's fringe, and never gives it another vivid colour.
        known = {color_name(other.color) for other in self.paints}
        if paint.chroma > 150 and color_name(paint.color) not in known:
            apart |= company >= 4
        solid = (company == 8) & (painted.count_around(image, 2) == 8)
        strong = painted.strength > _FAINTEST_PAINT + 3.5 * painted.noise
        alone = apart & ((company >= 2) & strong | (company >= 6))
        return bool(alone.sum() >= max(4, 0.1 * len(painted)) or solid.mean() > 0.1)

    def _surroundings(self, painted: PaintedPixels) -> np.ndarray:
        """What lies beyond each pixel in eight directions: a paint's number, or 0 for backdrop."""
        found = np.zeros((8, len(painted)), np.uint16)
        looking = np.ones(found.shape, bool)
        for distance in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96):
            owners = np.array(list(painted.around(self.owner, distance)))
            found[looking] = owners[looking]
            looking &= (owners == 0) & (np.array(list(painted.around(self.strength, distance))) > 0)
            if not looking.any():
                break
        return found

    def _is_overlap(self, paint: Paint, members: PaintedPixels) -> bool:
        """Whether this is what known paints give where their strokes cross."""
        if not self.paints or (paint.exact and paint.color in NAMED_COLORS.values()):
            return False
        painted = members.sample(300)
        # A stroke runs through bare backdrop, while a crossing is hemmed in by other strokes.
        around = self._surroundings(painted)
        hemmed = (around != 0).mean()
        if hemmed < (0.15 if len(members) < 0.02 * len(self.painted) and not paint.exact else 0.5):
            return False
        touched = [self.paints[number - 1] for number in np.unique(around) if number]
        if (
            paint.exact
            and painted.backdrop == "transparent"
            and all(p.opacity == 1 for p in touched)
        ):
            return False
        small = not paint.exact and len(members) < 0.05 * len(self.painted)
        if small and len(touched) > 1 and hemmed >= 0.5:
            return True
        color, under = np.median(painted.color, axis=1), np.median(painted.under, axis=1)
        for mixed in chain(combinations(touched, 2), combinations(touched[:12], 3)):
            origin = np.array(mixed[0].color) if painted.backdrop == "transparent" else under
            if is_mixture(color, origin, [other.color for other in mixed]):
                return len(members) < 0.2 * len(self.painted)
        return paint.exact and any(
            color_name(other.color) == color_name(paint.color)
            and explains(other, painted, strongest=3).mean() > 0.5
            for other in touched
        )

    def _drop_doubtful(self, painted: PaintedPixels) -> None:
        """Unmark shades that touch another colour, and specks in a noisy file."""
        group = np.array([0, *(first + 1 for first in self._first_of_each_color())], np.uint16)
        own = group[self.owner[painted.where]]
        friends, doubtful = np.zeros(len(painted), np.uint8), np.zeros(len(painted), bool)
        for neighbour in map(group.take, painted.around(self.owner)):
            friends += neighbour == own
            doubtful |= (neighbour != own) & (neighbour != 0)
        self.owner[painted.where[doubtful | (friends < (2 if painted.noise else 0))]] = 0
