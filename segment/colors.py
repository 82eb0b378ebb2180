"""The colour of each label, and the label of each colour."""

import colorsys
import math
from collections.abc import Sequence
from functools import cache

from segment.errors import InputError
from segment.prompts import BACKGROUND as BACKGROUND
from segment.prompts import OBJECT as OBJECT

Color = tuple[int, int, int]

BLACK: Color = (0, 0, 0)
WHITE: Color = (255, 255, 255)

NAMED_COLORS: dict[str, Color] = {
    "green": (0, 200, 0),
    "red": (230, 0, 0),
    "blue": (0, 90, 255),
    "yellow": (255, 220, 0),
    "magenta": (255, 0, 255),
    "cyan": (0, 220, 220),
    "orange": (255, 128, 0),
    "purple": (128, 0, 255),
    "pink": (255, 150, 200),
    "brown": (140, 80, 30),
    "grey": (128, 128, 128),
    "white": (245, 245, 244),
    "black": (25, 25, 26),
}
"""The colours of labels 1, 2, 3 and so on."""

_NAMED_LABELS = {name: label for label, name in enumerate(NAMED_COLORS, start=1)}
_HUE_ENDS = (
    (16, "red"),
    (42, "orange"),
    (72, "yellow"),
    (168, "green"),
    (200, "cyan"),
    (256, "blue"),
    (290, "purple"),
    (335, "magenta"),
    (361, "red"),
)
_NEAR = 64
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_FIRST_SPARE_LABEL = len(NAMED_COLORS) + 1


def label_color(label: int) -> Color:
    """The colour in which a label is drawn; 0 is black."""
    if label < _FIRST_SPARE_LABEL:
        return (BLACK, *NAMED_COLORS.values())[label]
    # Irrational steps keep successive labels far apart and never repeat.
    hue = label * _GOLDEN_RATIO % 1
    saturation = 0.5 + 0.45 * (label * math.sqrt(2) % 1)
    value = 0.65 + 0.33 * (label * math.sqrt(3) % 1)
    red, green, blue = colorsys.hsv_to_rgb(hue, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def color_name(color: Color) -> str:
    """The name in `NAMED_COLORS` by which a person would call this colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in color))
    hue *= 360
    if saturation * value < 0.14:
        return "black" if value < 0.25 else "white" if value > 0.85 else "grey"
    if 310 <= hue < 352 and saturation < 0.62 and value > 0.8:
        return "pink"
    name = next(name for end, name in _HUE_ENDS if hue < end)
    if value < 0.75:
        return {"orange": "brown", "magenta": "purple"}.get(name, name)
    return name


def parse_color(text: str) -> Color:
    """A colour typed as a CSS name, as `#rrggbb` or as `r,g,b`."""
    from PIL import ImageColor

    word = text.strip().lower()
    try:
        red, green, blue = ImageColor.getrgb(f"rgb({word})" if word.count(",") == 2 else word)[:3]
    except ValueError:
        red = green = blue = 256
    if max(red, green, blue) > 255:
        raise InputError(f"{text!r} is not a colour: give a name such as blue, #rrggbb or r,g,b.")
    return red, green, blue


def label_paints(
    paints: Sequence[Color], must_link: str | None = None, cannot_link: str | None = None
) -> list[int]:
    """The label of each paint found in one file; paints that look alike share a label."""
    labels = _fixed_labels(paints)
    chosen: set[int] = set()
    for text, target in ((must_link, OBJECT), (cannot_link, BACKGROUND)):
        if text is None:
            continue
        source = labels[_find_paint(paints, text)]
        if source in chosen:
            raise InputError("--must-link and --cannot-link name the same strokes: change one.")
        chosen.add(target)
        labels = [{source: target, target: source}.get(label, label) for label in labels]
    return labels


@cache
def exact_labels() -> dict[Color, int]:
    """The label of each of the colours that `label_color` gives to labels up to 255."""
    return {label_color(label): label for label in range(255, 0, -1)}


def _fixed_labels(paints: Sequence[Color]) -> list[int]:
    exact = exact_labels()
    names = [color_name(paint) for paint in paints]
    named = dict(_NAMED_LABELS)
    if "green" not in names:
        named["white"] = OBJECT
    if "red" not in names:
        named["black"] = BACKGROUND
    labels = {paint: exact[paint] for paint in paints if paint in exact}
    # With this many paints, each stands for itself and no two are shades of one colour.
    crowded = len(paints) > len(NAMED_COLORS)
    for paint, name in sorted(zip(paints, names, strict=True), key=_nearest_named_first):
        if paint not in labels:
            labels[paint] = _label_beside(paint, named[name], labels, crowded)
    return [labels[paint] for paint in paints]


def _nearest_named_first(named_paint: tuple[Color, str]) -> float:
    paint, name = named_paint
    return math.dist(paint, NAMED_COLORS[name])


def _label_beside(paint: Color, wanted: int, taken: dict[Color, int], crowded: bool) -> int:
    """The wanted label, or a spare one if a clearly different paint holds it."""
    holders = [other for other, label in taken.items() if label == wanted]
    same_shade = any(_look_alike(paint, other) for other in holders)
    if not holders or (same_shade and not crowded):
        return wanted
    return max(_FIRST_SPARE_LABEL, max(taken.values()) + 1)


def _look_alike(first: Color, second: Color) -> bool:
    """The eye tells dull colours apart sooner than vivid ones."""
    chroma = max(max(color) - min(color) for color in (first, second))
    return math.dist(first, second) < 24 + chroma / 8


def _find_paint(paints: Sequence[Color], text: str) -> int:
    color = parse_color(text)
    name = text.lower() if text.lower() in NAMED_COLORS else color_name(color)
    matches = [paint for paint in paints if color_name(paint) == name] or [
        paint for paint in paints if math.dist(paint, color) < _NEAR
    ]
    if not matches:
        found = ", ".join(dict.fromkeys(color_name(paint) for paint in paints))
        raise InputError(f"there are no {text} strokes, only {found}: name one of those.")
    return paints.index(min(matches, key=lambda paint: math.dist(paint, color)))
