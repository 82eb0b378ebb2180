"""Generated drawings on a plain ground, in any colours and light, half of them saved as JPEG."""

import io
from collections import defaultdict
from collections.abc import Callable

import click
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from benchmarks import prompts
from benchmarks.ablation import WITHOUT
from benchmarks.cases import Case
from benchmarks.measuring import print_table
from benchmarks.scenes import random_stroke
from segment import segment_image
from segment.prompts import Prompts
from segment.scoring import iou

Random = np.random.Generator
Sketch = Callable[[ImageDraw.ImageDraw, np.ndarray, Random], None]
"""Draws on a picture of this width and height. The first three inks are the object's."""
_INK, _PALE, _BLANK, _NEIGHBOUR, _SHADOW, _TWIN = range(1, 7)
_PROMPTS = "Strokes", "A box", "A click"


def _box(size: np.ndarray, middle: tuple[float, float], reach: float) -> list[float]:
    return [*(size * middle - reach * size.min()), *(size * middle + reach * size.min())]


def curve(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random, ink: int = _INK) -> None:
    along = np.linspace(0.05, 0.95, 600)
    across = 0.5 + 0.3 * np.sin(random.uniform(4, 25) * along + random.uniform(0, 6))
    points = (np.column_stack([along, across]) * size).ravel().tolist()
    pen.line(points, ink, int(random.integers(3, 9)), "curve")


def lettering(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    text = "".join(random.choice(list("abdegopqABDOPR0689nsE"), 8))
    font = ImageFont.load_default(random.uniform(0.06, 0.13) * size[0])
    pen.text(tuple(size / 2), text, _INK, font, "mm", stroke_width=int(random.integers(1, 3)))


def frame(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    shape = pen.ellipse if random.random() < 0.5 else pen.rectangle
    shape(_box(size, (0.5, 0.5), 0.3), None, _INK, int(random.uniform(0.02, 0.08) * size.min()))


def plate(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.rectangle(_box(size, (0.5, 0.5), 0.12), _INK)
    for place in random.uniform(-0.09, 0.09, (12, 2)) * size.min() + size / 2:
        pen.circle(tuple(place), random.uniform(3, 9), 0)


def specks(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    radius = random.uniform(4, 12)
    for place in random.uniform(0.1, 0.9, (40, 2)) * size:
        pen.circle(tuple(place), radius, _INK)


def card(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.rounded_rectangle(_box(size, (0.5, 0.5), 0.3), 12, _PALE)
    font = ImageFont.load_default(random.uniform(0.04, 0.08) * size.min())
    pen.text(tuple(size / 2), "Some words\non a pale card\n" * 2, _INK, font, "mm")


def outlined(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.ellipse(_box(size, (0.5, 0.5), random.uniform(0.2, 0.35)), _BLANK, _INK, 3)


def with_pale_part(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.rectangle(_box(size, (0.56, 0.5), random.uniform(0.12, 0.2)), _PALE)
    pen.ellipse(_box(size, (0.42, 0.5), 0.2), _INK)


def crossed_curve(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    curve(pen, size, random, _NEIGHBOUR)
    curve(pen, size, random)


def with_neighbour(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.rectangle(_box(size, (0.56, 0.5), random.uniform(0.12, 0.2)), _NEIGHBOUR)
    pen.ellipse(_box(size, (0.42, 0.5), 0.2), _INK)


def with_shadow(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    pen.ellipse(_box(size, (0.53, random.uniform(0.52, 0.6)), 0.2), _SHADOW)
    pen.ellipse(_box(size, (0.5, 0.5), 0.2), _INK)


def with_twin(pen: ImageDraw.ImageDraw, size: np.ndarray, random: Random) -> None:
    radius, angle = random.uniform(0.05, 0.2) * size.min(), random.uniform(-0.6, 0.6)
    other, middle = radius * random.uniform(0.6, 1.2), size * (0.35, 0.5)
    step = (radius + other) * random.uniform(0.92, 0.99) * np.array([np.cos(angle), np.sin(angle)])
    pen.circle(tuple(middle + step), other, _TWIN)
    pen.circle(tuple(middle), radius, _INK)


SKETCHES: list[Sketch] = [curve, lettering, frame, plate, specks, card]
SKETCHES += [outlined, with_pale_part, crossed_curve, with_neighbour, with_shadow, with_twin]


def drawn(sketch: Sketch, seed: int) -> Case:
    """With a short stroke in each piece of the object, at times wider than it, and one beside."""
    random = np.random.default_rng(seed)
    size = (random.uniform(600, 1500) * np.array([1, random.uniform(0.65, 0.8)])).astype(int)
    canvas = Image.new("L", tuple(size.tolist()))
    pen = ImageDraw.Draw(canvas)
    pen.fontmode = "1"
    sketch(pen, size, random)
    inks = np.asarray(canvas)
    truth = np.where(np.isin(inks, (_INK, _PALE, _BLANK)), 1, 2).astype(np.uint8)
    marks = np.zeros_like(truth)
    pieces = _pieces(truth)
    for number, window in enumerate(ndimage.find_objects(pieces), start=1):
        marks[window] |= random_stroke(pieces[window] == number, random, 1)
    if sketch in (curve, frame) and random.random() < 0.5:
        marks |= ndimage.binary_dilation(marks, iterations=2)
    marks[size[1] // 30 : size[1] // 30 + 4, size[0] // 10 : -size[0] // 10] = 2
    if sketch is with_twin:
        twin = ndimage.distance_transform_edt(inks == _TWIN)
        marks[twin > twin.max() - 4] = 2
    return Case(sketch.__name__, _printed(inks, random), marks, np.where(marks, marks, truth))


def _pieces(truth: np.ndarray) -> np.ndarray:
    return ndimage.label(truth == 1, np.ones((3, 3)))[0]


def _printed(inks: np.ndarray, random: Random) -> np.ndarray:
    ground, ink = random.uniform(205, 255, 3), random.uniform(0, 150, 3)
    neighbour = np.where(ink > 75, ink - 75, ink + 100)
    palette = np.array([ground, ink, ground - random.uniform(15, 40), ground, neighbour, ground])
    palette = np.vstack([palette, ink])
    shade = ndimage.gaussian_filter(np.float32(inks == _SHADOW), 12) * np.isin(inks, (0, _SHADOW))
    image = np.float32(palette)[inks] * (1 - random.uniform(0.2, 0.7) * shade[..., None])
    image *= 1 - random.choice([0, 0, 0.3]) * _falloff(inks.shape, random)[..., None]
    image = ndimage.gaussian_filter(image, random.choice([0, 0.5, 0.8]), axes=(0, 1))
    image += random.choice([0, 1.5, 4]) * random.standard_normal(image.shape, np.float32)
    image = 255 - image if random.random() < 0.3 and not shade.any() else image
    saved = io.BytesIO()
    picture = Image.fromarray(image.round().clip(0, 255).astype(np.uint8))
    picture.save(saved, random.choice(["BMP", "JPEG"]), quality=85)
    return np.asarray(Image.open(saved))


def _falloff(shape: tuple[int, ...], random: Random) -> np.ndarray:
    """From 0 under a lamp to nearly 1 in the furthest corner."""
    rows, columns = (np.linspace(0, 1, length) - random.random() for length in shape)
    return np.float32(1 - np.exp(-(rows[:, None] ** 2 + columns**2)))


def posed(case: Case) -> dict[str, Prompts]:
    """A click only for an object in one piece. A twin needs its dot."""
    if case.name == with_twin.__name__:
        return {"Strokes": prompts.strokes(case)}
    kinds = {"Strokes": prompts.strokes(case), "A box": prompts.box(case)}
    return kinds | ({"A click": prompts.one_click(case)} if _pieces(case.truth).max() == 1 else {})


def with_and_without(case: Case, given: Prompts) -> tuple[float, float]:
    score = iou(segment_image(case.image, given).labels, case.truth)
    with WITHOUT["The rule for a plain ground"], WITHOUT["Reclaiming overruled parts"]:
        return score, iou(segment_image(case.image, given).labels, case.truth)


@click.command()
@click.option("--count", default=10, help="Of each kind.")
@click.option("--seed", default=1000, help="The first. The limits were chosen on those below 100.")
def main(count: int, seed: int) -> None:
    def row(sketch: Sketch) -> list[str]:
        scores = defaultdict(list)
        for case in (drawn(sketch, seed + number) for number in range(count)):
            for name, given in posed(case).items():
                scores[name].append(with_and_without(case, given))
        means = {name: np.mean(pairs, axis=0) for name, pairs in scores.items()}
        cells = ("{:.2f} ({:.2f})".format(*means[n]) if n in means else "–" for n in _PROMPTS)
        return [sketch.__name__.replace("_", " ").capitalize(), *cells]

    print_table(["IoU (without the rules)", *_PROMPTS], map(row, SKETCHES))


if __name__ == "__main__":
    main()
