"""Trains a network, while a second process makes lessons with its latest weights."""

import multiprocessing
import time
from collections import defaultdict, deque
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from benchmarks.cases import FOLDER
from benchmarks.training import losses
from benchmarks.training.layers import Layers
from benchmarks.training.lessons import STEPS, Lesson, mask_lessons, outline_lessons
from benchmarks.training.pictures import Pictures
from segment.evidence.sam_network import fastest_float
from segment.network.inference import COLOR_AXES, INSIDE
from segment.parameters.networks import OUTLINES, REVISER, read_weights
from segment.runtime import one_blas_thread

_BATCH, _FIRST_LESSONS, _KEPT_OF_A_SHAPE, _SAVE_EVERY = 8, 400, 8000, 200
_COURSES = {OUTLINES.name: (OUTLINES, losses.of_outlines), REVISER.name: (REVISER, losses.of_masks)}


def make_lessons(name: str, folder: Path, queue: multiprocessing.Queue, latest: Path) -> None:
    pictures, random = Pictures(folder), np.random.default_rng()
    cv2.setNumThreads(1)
    with one_blas_thread():
        while True:
            weights = read_weights(latest)
            for _ in range(20):
                for lesson in (
                    outline_lessons(pictures, random)
                    if name == OUTLINES.name
                    else mask_lessons(pictures, weights, random)
                ):
                    queue.put(lesson)


def batch_from(shapes: list[deque[Lesson]], random: np.random.Generator) -> list[torch.Tensor]:
    """Planes and truth of one shape, flipped at random."""
    odds = np.array([len(kept) for kept in shapes])
    kept = shapes[random.choice(len(shapes), p=odds / odds.sum())]
    chosen = [kept[index] for index in random.integers(len(kept), size=_BATCH)]
    flips = [tuple(np.flatnonzero(random.random(2) < 0.5)) for _ in chosen]
    planes, truth = (
        np.stack([np.flip(array, axes) for array, axes in zip(arrays, flips, strict=True)])
        for arrays in zip(*chosen, strict=True)
    )
    planes[..., COLOR_AXES] *= random.choice(np.int8([-1, 1]), (_BATCH, 1, 1, 2))
    return [torch.from_numpy(planes).to(fastest_float()).div_(STEPS), torch.from_numpy(truth)]


@click.command()
@click.argument("name", type=click.Choice(_COURSES))
@click.argument("folder", type=FOLDER)
@click.argument("weights", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--minutes", default=60.0)
def main(name: str, folder: Path, weights: Path, minutes: float) -> None:
    """FOLDER is from `benchmarks.training.photos`. WEIGHTS, an .npz file, is made or improved."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    (layout, loss_of), random = _COURSES[name], np.random.default_rng(0)
    layers = Layers(layout, read_weights(weights) if weights.exists() else {})
    layers.save(weights)
    context = multiprocessing.get_context("spawn")
    queue, kept = context.Queue(), defaultdict(lambda: deque(maxlen=_KEPT_OF_A_SHAPE))
    context.Process(target=make_lessons, args=(name, folder, queue, weights), daemon=True).start()

    optimizers, start, history = layers.optimizers(), time.monotonic(), []
    while (left := 1 - (time.monotonic() - start) / 60 / minutes) > 0:
        while not queue.empty() or sum(map(len, kept.values())) < _FIRST_LESSONS:
            lesson = queue.get()
            kept[lesson[0].shape].append(lesson)
        planes, truth = batch_from(list(kept.values()), random)
        loss = loss_of(layers.network(planes).float(), planes[..., INSIDE].float(), truth)
        loss.backward()
        history.append(loss.item())
        layers.step(optimizers, min(len(history) / 100, 1, 1.25 * left))
        if len(history) % _SAVE_EVERY == 0:
            layers.save(weights)
            count = sum(map(len, kept.values()))
            print(f"Step {len(history)}, {count} lessons: {np.mean(history[-_SAVE_EVERY:]):.3f}")
    layers.save(weights)


if __name__ == "__main__":
    main()
