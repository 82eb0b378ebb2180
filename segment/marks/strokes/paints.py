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
from segment.marks.strokes.painted import NOT_THIS_PHOTO, PaintedPixels, distance, pack
from segment.marks.strokes.shades import Paint, commonest_paint, is_mixture

_MOST_ROUNDS = 60
_RAY = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)


def separate_paints(painted: PaintedPixels) -> tuple[np.ndarray, list[Color]]:
    """A flat picture with each stroke's paint numbered from 1, and the colours of those paints."""
    strength, some = painted.image(painted.strength), painted.sample(1000)
    is_pencil = _has_hard_edges(some, strength)
    is_filled = len(painted) == strength.size and not painted.noise
    if is_pencil or is_filled or set(_colors(some)) <= set(exact_labels()):
        _, first, numbers = np.unique(pack(painted.color), return_index=True, return_inverse=True)
        colors = _colors(painted[first])
        are_ours = set(colors) <= set(exact_labels()) and _is_opaque(painted)
        # A pencil's few colours may include crossings, and a canvas's rare ones soft edges.
        are_areas = is_filled and np.bincount(numbers).min() > 0.01 * len(painted)
        if are_ours or are_areas or (is_pencil and len(colors) > len(NAMED_COLORS)):
            check_label_count(len(colors))
            return painted.image(numbers.astype(np.uint16) + 1), colors
    # Over a photo, strength varies with what is beneath.
    ridge = (0.6 if painted.backdrop == "photo" else 0.9) * painted.around(strength, 1).max(axis=0)
    faintest = 24 + 2 * painted.noise if painted.noise else 4 if painted.backdrop == "photo" else 13
    core = (painted.strength >= ridge) & (painted.strength >= faintest)
    paints = _find_paints(painted[core], strength, is_pencil)
    _refuse_pictures(painted, paints, strength)
    return _assign(painted, core, paints)


def _colors(painted: PaintedPixels) -> list[Color]:
    return [(red, green, blue) for red, green, blue in painted.color.T.tolist()]


def _is_opaque(painted: PaintedPixels) -> bool:
    return painted.backdrop != "transparent" or bool((painted.strength == 255).all())


def _has_hard_edges(painted: PaintedPixels, strength: np.ndarray) -> bool:
    """Whether a pencil drew this: strokes are as strong at their rim as further in."""
    rim = painted[painted.around(strength, 1).min(axis=0) == 0]
    if painted.noise or painted.backdrop == "photo" or not (len(rim) and _is_opaque(painted)):
        return False
    return bool((rim.around(strength, 1, 2, 4).max(axis=0) > rim.strength).mean() < 0.1)


def _solid(painted: PaintedPixels) -> np.ndarray:
    """Which pixels have the colour of all around them, as far as the file can show."""
    if painted.noise:
        beside = painted.around(painted.image(painted.strength), 2)
        is_level = distance(beside, painted.strength) < 3 * painted.noise
        return is_level & (painted.backdrop == "plain")
    red, green, blue = painted.color
    digest = (red + 7 * green + 49 * blue).clip(1)
    return (painted.around(painted.image(digest), 1) == digest).all(axis=0)


def _find_paints(left: PaintedPixels, strength: np.ndarray, is_pencil: bool) -> list[Paint]:
    paints: list[Paint] = []
    owner, total = np.zeros(strength.shape, np.uint8), len(left)
    solid = _solid(left) | is_pencil
    for _ in range(_MOST_ROUNDS):
        if len(left) == 0:
            return paints
        paint = commonest_paint(left.sample(400, among=solid if solid.any() else None))
        misfit, opacity = paint.fit(left)
        taken = np.where(solid, (misfit < 0.5) & (abs(opacity - 1) < 0.1), misfit < 1)
        taken[misfit.argmin()] = True
        where, some = left.where[taken & (opacity > 0.7)], left.sample(300, among=taken)
        clear = not some.noise or (some.around(strength, 1, 2) > 0).all(axis=0).mean() > 0.3
        paint = replace(paint, pixels=some, solid=bool(solid[taken].any()), clear=bool(clear))
        left, solid = left[~taken], solid[~taken]
        if not _is_stroke(paint, strength):
            continue
        if len(where) > 0.2 * total or not _is_crossing(paint, paints, owner, strength):
            paints.append(paint)
            owner[where] = len(paints)
            apart = solid | ~left.around(owner, *range(1, 5 if left.noise else 3)).any(axis=0)
            left, solid = left[apart], solid[apart]
    if len(left) > 0.05 * total:
        raise InputError(NOT_THIS_PHOTO)
    return paints


def _is_stroke(paint: Paint, strength: np.ndarray) -> bool:
    """Unlike a speck, a stroke is wide, or strong, or repeats its very colour in a clean file."""
    pixels, noise = paint.pixels, paint.pixels.noise
    company = (pixels.around(strength, 1) > 0).sum(axis=0)
    strong = (pixels.strength > 24 + 5 * noise) & (company >= (4 if noise else 0))
    shown = (strong | (company >= 7)).sum() >= max(8 if noise else 1, 0.3 * len(pixels))
    return bool(shown) or (not noise and _colors(pixels).count(paint.color) >= 8)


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
    painted: PaintedPixels, core: np.ndarray, paints: list[Paint]
) -> tuple[np.ndarray, list[Color]]:
    """Give each pixel to the paint that explains it best, or to none."""
    best, lowest = np.zeros(len(painted), np.uint8), np.full(len(painted), np.inf, np.float32)
    for paint in paints:
        misfit, opacity = paint.fit(painted)
        cost = misfit + 2 * abs(opacity - 1)
        better = (misfit < 1.25) & ((opacity >= 0.5) | core & (opacity >= 0.25)) & (cost < lowest)
        np.putmask(best, better, [paint.is_like(other) for other in paints].index(True) + 1)
        np.putmask(lowest, better, cost)
    # A shade that touches another paint may be a blend, and a lone one in a noisy file a speck.
    owner, unsure = painted.image(best), np.flatnonzero((best > 0) & (lowest > 0.01))
    beside = painted[unsure].around(owner, 1)
    same = beside == best[unsure]
    lone = same.sum(axis=0) < (2 if painted.noise else 0)
    best[unsure[lone | (~same & (beside > 0)).any(axis=0)]] = 0
    used = np.bincount(best, minlength=len(paints) + 1)[1:] > 0
    owner[painted.where] = np.append(0, used.cumsum()).astype(np.uint8).take(best)
    return owner, [paint.color for paint, is_used in zip(paints, used, strict=True) if is_used]


def _refuse_pictures(painted: PaintedPixels, paints: list[Paint], strength: np.ndarray) -> None:
    """Broad areas of paint are even; broad areas with detail are another picture."""
    some, reach = painted.sample(3000), max(10, min(painted.shape) // 25)
    broad = some[(some.around(strength, reach // 2, reach) > 0).sum(axis=0) >= 15]
    if len(broad) * len(painted) <= 0.03 * len(some) * strength.size:
        return
    # Soft brushes fade and blend widely, but leave no dull paint as a picture does.
    is_vivid = all(np.ptp(paint.color) > 100 for paint in paints)
    even = np.zeros(len(broad), bool)
    for misfit, opacity in (paint.fit(broad) for paint in paints):
        is_level = abs(opacity - 1) * broad.strength < 4 + broad.noise / 2
        even |= (misfit < 0.6) & (is_level | is_vivid)
    if even.mean() < (0.5 if is_vivid else 0.7):
        raise InputError(NOT_THIS_PHOTO)
