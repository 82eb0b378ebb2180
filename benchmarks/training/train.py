"""Trains the network, while a second process makes lessons with its latest weights."""

import multiprocessing
import time
from collections import defaultdict, deque
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch.nn import functional

from benchmarks.cases import FOLDER
from benchmarks.training.layers import Layers
from benchmarks.training.lessons import STEPS, Lesson, lessons
from benchmarks.training.pictures import Pictures
from segment.multiscale.planes import COLOR_AXES
from segment.runtime import one_blas_thread

_BATCH, _FIRST_LESSONS, _KEPT_OF_A_SHAPE, _SAVE_EVERY = 8, 400, 8000, 200


def make_lessons(folder: Path, queue: multiprocessing.Queue, latest: Path) -> None:
    pictures, random = Pictures(folder), np.random.default_rng(0)
    cv2.setNumThreads(1)
    with one_blas_thread():
        while True:
            with np.load(latest) as stored:
                weights = {name: stored[name].astype(np.float32) for name in stored}
            for _ in range(20):
                for lesson in lessons(pictures, weights, random):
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
    return [torch.from_numpy(planes).bfloat16().div_(STEPS), torch.from_numpy(truth) / 255]


def loss_of(logits: torch.Tensor, inside: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Soft IoU and cross-entropy, between the cells too, so that outlines interpolate well."""
    rows, columns = (
        functional.interpolate(torch.eye(length)[None], scale_factor=2, mode="linear")[0]
        for length in logits.shape[1:]
    )
    logits, inside = (rows.T @ grid.float() @ columns for grid in (logits, inside))
    found, total = logits.sigmoid() * inside, partial(torch.sum, dim=(1, 2))
    shared = total(found * truth)
    iou = (shared + 1) / (total(found) + total(truth) - shared + 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, inside, reduction="none")
    return (1 - iou + 0.5 * total(entropy) / (total(truth) + 8000)).mean()


@click.command()
@click.argument("folder", type=FOLDER)
@click.argument("weights", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--minutes", default=58.0)
def main(folder: Path, weights: Path, minutes: float) -> None:
    """FOLDER is that of `benchmarks.training.photos`. WEIGHTS is the .npz file to write."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    layers, random = Layers(), np.random.default_rng(0)
    layers.save(weights)
    context = multiprocessing.get_context("spawn")
    queue, kept = context.Queue(), defaultdict(lambda: deque(maxlen=_KEPT_OF_A_SHAPE))
    context.Process(target=make_lessons, args=(folder, queue, weights), daemon=True).start()

    optimizers, start, losses = layers.optimizers(), time.monotonic(), []
    while (left := 1 - (time.monotonic() - start) / 60 / minutes) > 0:
        while not queue.empty() or sum(map(len, kept.values())) < _FIRST_LESSONS:
            lesson = queue.get()
            kept[lesson[0].shape].append(lesson)
        planes, truth = batch_from(list(kept.values()), random)
        loss = loss_of(layers.network(planes), planes[..., 0], truth)
        loss.backward()
        losses.append(loss.item())
        layers.step(optimizers, min(len(losses) / 100, 1, 1.25 * left))
        if len(losses) % _SAVE_EVERY == 0:
            layers.save(weights)
            count = sum(map(len, kept.values()))
            print(f"Step {len(losses)}, {count} lessons: {np.mean(losses[-_SAVE_EVERY:]):.3f}")
    layers.save(weights)


if __name__ == "__main__":
    main()
