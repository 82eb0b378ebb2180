"""Many objects with a mark in each, beside a threshold that a watershed divides among the marks.

In a crowd's truth and marks, the ground has the last label.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage

from benchmarks import peers
from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case
from benchmarks.measuring import print_table
from benchmarks.scenes import depth_within, random_stroke, smooth_noise
from segment.scoring import iou

_SERIES = "nuclei", "tissue"
_UNFITTED_SEEDS = range(1000, 1020)
_SMALLEST = 20  # Pixels. Nobody marks a smaller sliver.


def real_crowds(folder: Path, random: Generator) -> Iterator[Case]:
    """Of a series with `images/` and `instances/`."""
    for path in sorted(folder.glob("instances/*")):
        image, truth = np.asarray(Image.open(folder / "images" / path.name)), Image.open(path)
        yield _marked(f"{folder.name} {path.stem}", image, np.asarray(truth), random)


def generated_crowd(seed: int, axes: int) -> Case:
    """Lumpy bodies that may touch, from flat and sharp to blurred and noisy."""
    random = np.random.default_rng([seed, axes])
    shape = tuple(random.integers(*((200, 400) if axes == 2 else (36, 76)), axes))
    count = int(np.exp(random.uniform(2.6, 4.5)))
    radius = (random.uniform(0.05, 0.55) * np.prod(shape) / count / (axes + 1.2)) ** (1 / axes)
    instances = _bodies(shape, count, radius, random)
    return _marked(f"crowd {seed}", _imaged(instances, radius, random), instances, random)


def _bodies(shape: tuple[int, ...], count: int, radius: float, random: Generator) -> np.ndarray:
    """Each goes to the roomiest of four random places."""
    places = np.moveaxis(np.indices(shape, np.float32), 0, -1)
    centres = np.full((1, len(shape)), np.inf)
    lumps = random.uniform(0, 0.15) * smooth_noise(shape, int(max(shape) / radius), random)
    instances, nearest, variety = np.zeros(shape, int), 1 + lumps, random.uniform(0, 0.3)
    for label in range(1, count + 1):
        tries = random.uniform(0, shape, (4, 1, len(shape)))
        centre = tries[np.linalg.norm(tries - centres, axis=-1).min(axis=1).argmax()]
        centres = np.vstack([centres, centre])
        radii = radius * np.exp(random.normal(0, variety) + random.normal(0, variety, len(shape)))
        turn = np.linalg.qr(random.standard_normal((len(shape),) * 2))[0]
        reach = np.linalg.norm((places - centre) @ (turn / radii), axis=-1)
        instances[reach < nearest], nearest = label, np.minimum(nearest, reach)
    return instances


def _imaged(instances: np.ndarray, radius: float, random: Generator) -> np.ndarray:
    """In grey. The bodies are all darker or all brighter than the ground, by about 1."""
    shape, count = instances.shape, instances.max() + 1
    image = np.exp(random.normal(0, random.uniform(0, 0.5), count))[instances] * (instances > 0)
    image *= 1 + random.uniform(0, 0.2) * smooth_noise(shape, int(2 * max(shape) / radius), random)
    image *= random.choice([-1, 1])
    image = ndimage.gaussian_filter(image, radius * random.random() ** 2 / 3)
    image += random.random() ** 2 / 4 * smooth_noise(shape, 4, random)
    return image + random.normal(0, random.random() ** 2 / 3, shape)


def _marked(name: str, image: np.ndarray, instances: np.ndarray, random: Generator) -> Case:
    """Dots near the middle, or short strokes. On the ground, lines or a few strokes."""
    kept = np.where(np.bincount(instances.ravel())[instances] < _SMALLEST, 0, instances)
    truth = np.unique(kept, return_inverse=True)[1].reshape(kept.shape).astype(np.uint16)
    marks, style = np.zeros_like(truth), random.choice(["pixel", "dot", "dot", "stroke"])
    for label, window in enumerate(ndimage.find_objects(truth), 1):
        marks[window][_mark(truth[window] == label, style, random)] = label
    ground, clear = truth.max() + 1, ndimage.distance_transform_cdt(instances == 0) > 2
    if random.random() < 0.5:
        gap, lines = truth.shape[-2] // random.integers(2, 9), np.zeros_like(clear)
        lines[(slice(gap // 2, None, gap),) * (truth.ndim - 1)] = True
    else:
        lines = np.any([random_stroke(clear, random, 1) for _ in range(random.integers(1, 4))], 0)
    marks[lines & clear], truth[instances == 0] = ground, ground
    return Case(name, image, marks, truth)


def _mark(body: np.ndarray, style: str, random: Generator) -> np.ndarray:
    if style == "stroke":
        return random_stroke(body, random, 0.6)
    depth = depth_within(body)
    mark = np.zeros_like(body)
    mark.flat[random.choice(np.flatnonzero(depth >= 0.7 * depth.max()))] = True
    return mark if style == "pixel" else ndimage.binary_dilation(mark, iterations=2) & body


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    random = np.random.default_rng(1)
    crowds = {name: list(real_crowds(data / "alike" / name, random)) for name in _SERIES}
    for axes in (2, 3):
        crowds[f"generated, {axes}-D"] = [generated_crowd(seed, axes) for seed in _UNFITTED_SEEDS]
    tools = {
        "segment": lambda image, marks: ours(image, marks, int(marks.max())),
        "Otsu's threshold, and a watershed": peers.divided_threshold,
    }

    def means(tool: str) -> Iterator[str]:
        for cases in crowds.values():
            yield f"{np.mean([iou(tools[tool](c.image, c.marks), c.truth) for c in cases]):.3f}"

    print_table(["IoU", *crowds], ([tool, *means(tool)] for tool in tools))


if __name__ == "__main__":
    main()
