"""Find the few paints that explain all the shades of painted strokes.

The commonest paint is taken first, with its shades and whatever touches them, and so on until
nothing is left. A paint counts if it has a stroke of its own, which specks and crossings do not.
Solid colour is never taken for another paint's shade or fringe.
"""

from dataclasses import replace

import numpy as np

from segment.colors import NAMED_COLORS, Color, exact_labels
from segment.errors import InputError
from segment.marks.label_images import check_label_count
from segment.marks.strokes.painted import NOT_THIS_PHOTO, PaintedPixels, pack
from segment.marks.strokes.shades import Paint, commonest_paint, is_mixture

_MOST_ROUNDS = 60
_RAY = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)


def separate_paints(painted: PaintedPixels) -> tuple[np.ndarray, list[Color]]:
    """A flat picture with each stroke's paint numbered from 1, and the colours of those paints."""
    strength = painted.image(painted.strength)
    is_pencil = _has_hard_edges(painted.sample(4000), strength)
    if is_pencil:
        _, first, numbers = np.unique(pack(painted.color), return_index=True, return_inverse=True)
        check_label_count(len(first))
        colors = [(red, green, blue) for red, green, blue in painted.color[:, first].T.tolist()]
        if len(colors) > len(NAMED_COLORS) or set(colors) <= set(exact_labels()):
            return painted.image(numbers.astype(np.uint16) + 1), colors
    # Over a photo, strength varies with what is beneath.
    ridge = (0.6 if painted.backdrop == "photo" else 0.9) * painted.around(strength, 1).max(axis=0)
    faintest = 24 + 2 * painted.noise if painted.noise else 4 if painted.backdrop == "photo" else 13
    core = (painted.strength >= ridge) & (painted.strength >= faintest)
    paints = _find_paints(painted[core], strength, is_pencil)
    return _assign(painted, core, paints, strength)


def _has_hard_edges(painted: PaintedPixels, strength: np.ndarray) -> bool:
    """Whether a pencil drew this: strokes are as strong at their rim as further in."""
    is_translucent = painted.backdrop == "transparent" and (painted.strength < 255).any()
    if painted.noise or painted.backdrop == "photo" or is_translucent:
        return False
    colors = set(map(tuple, painted.color.T.tolist()))
    rim = painted[painted.around(strength, 1).min(axis=0) == 0]
    if len(rim) == 0 or colors <= set(exact_labels()):
        return len(rim) > 0 or len(colors) <= len(NAMED_COLORS)
    return bool((rim.around(strength, 1, 2, 4).max(axis=0) > rim.strength).mean() < 0.1)


def _find_paints(left: PaintedPixels, strength: np.ndarray, is_pencil: bool) -> list[Paint]:
    paints: list[Paint] = []
    owner, total = np.zeros_like(strength), len(left)
    solid = np.full(total, is_pencil)
    if not (left.noise or is_pencil):
        codes = pack(left.color)
        solid = (left.around(left.image(codes), 1) == codes).all(axis=0)
    for _ in range(_MOST_ROUNDS):
        if len(left) == 0:
            return paints
        paint = commonest_paint(left.sample(400, among=solid if solid.any() else None))
        misfit, opacity = paint.fit(left)
        taken = np.where(solid, (misfit < 0.5) & (abs(opacity - 1) < 0.1), misfit < 1)
        taken[misfit.argmin()] = True
        where, some = left.where[taken], left.sample(300, among=taken)
        is_broad = (some.around(strength, 1, 2) > 0).all(axis=0).mean() > 0.3
        paint = replace(paint, pixels=some, solid=bool(solid[taken].any()), broad=bool(is_broad))
        left, solid = left[~taken], solid[~taken]
        is_major = len(where) > 0.2 * total
        if _is_clear(paint, strength) and (
            is_major or not _is_crossing(paint, paints, owner, strength)
        ):
            paints.append(paint)
            owner[where] = len(paints)
            apart = solid | ~left.around(owner, *range(1, 5 if left.noise else 3)).any(axis=0)
            left, solid = left[apart], solid[apart]
    if len(left) > 0.05 * total:
        raise InputError(NOT_THIS_PHOTO)
    return paints


def _is_clear(paint: Paint, strength: np.ndarray) -> bool:
    """Unlike a speck, a faint stroke shows by its width, and a thin one by its strength."""
    pixels = paint.pixels
    company = (pixels.around(strength, 1) > 0).sum(axis=0)
    strong = (pixels.strength > 24 + 5 * pixels.noise) & (company >= (4 if pixels.noise else 0))
    return bool((strong | (company >= 7)).sum() >= max(8 if pixels.noise else 1, 0.3 * len(pixels)))


def _is_crossing(paint: Paint, known: list[Paint], owner: np.ndarray, strength: np.ndarray) -> bool:
    """A stroke runs through bare backdrop, while a crossing is hemmed in by other strokes."""
    owners = paint.pixels.around(owner, *_RAY).reshape(len(_RAY), -1)
    bare = paint.pixels.around(strength, *_RAY).reshape(owners.shape) == 0
    ends = np.take_along_axis(owners, ((owners > 0) | bare).argmax(axis=0)[None], axis=0)[0]
    if (ends > 0).mean() < 0.25 or paint.hides_backdrop:
        return False
    met = np.bincount(ends)[1:]
    touched = [known[number] for number in np.argsort(-met)[:3] if met[number]]
    return is_mixture(paint.pixels, touched) or (len(touched) > 1 and not paint.solid)


def _assign(
    painted: PaintedPixels, core: np.ndarray, paints: list[Paint], strength: np.ndarray
) -> tuple[np.ndarray, list[Color]]:
    """Give each pixel to the paint that explains it best, or to none."""
    best, lowest = np.zeros(len(painted), np.uint8), np.full(len(painted), np.inf, np.float32)
    for paint in paints:
        misfit, opacity = paint.fit(painted)
        cost = misfit + 2 * abs(opacity - 1)
        better = (misfit < 1.25) & ((opacity >= 0.5) | core & (opacity >= 0.25)) & (cost < lowest)
        np.putmask(best, better, [paint.is_like(other) for other in paints].index(True) + 1)
        np.putmask(lowest, better, cost)
    # Soft brushes blend widely where they meet, but leave no dull paint as a picture does.
    even = lowest < (2 if all(np.ptp(paint.color) > 100 for paint in paints) else 0.4)
    _refuse_pictures(painted, even, strength)
    # A shade that touches another paint may be a blend, and a lone one in a noisy file a speck.
    owner, unsure = painted.image(best), np.flatnonzero((best > 0) & (lowest > 0.01))
    beside = painted[unsure].around(owner, 1)
    same = beside == best[unsure]
    lone = same.sum(axis=0) < (2 if painted.noise else 0)
    best[unsure[lone | (~same & (beside > 0)).any(axis=0)]] = 0
    used = np.bincount(best, minlength=len(paints) + 1)[1:] > 0
    owner[painted.where] = np.append(0, used.cumsum())[best]
    return owner, [paint.color for paint, is_used in zip(paints, used, strict=True) if is_used]


def _refuse_pictures(painted: PaintedPixels, even: np.ndarray, strength: np.ndarray) -> None:
    """Broad areas of paint are even; broad areas with detail are another picture."""
    step, reach = len(painted) // 3000 + 1, max(10, min(painted.shape) // 25)
    covered = painted[np.arange(0, len(painted), step)].around(strength, reach // 2, reach) > 0
    broad = covered.sum(axis=0) >= 15
    if step * broad.sum() > 0.03 * strength.size and even[::step][broad].mean() < 0.7:
        raise InputError(NOT_THIS_PHOTO)
