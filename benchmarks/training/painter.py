"""Prompts in the many ways that people give them, made from the truth."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks import prompts as kinds
from benchmarks.cases import Case
from segment.prompts import Prompts, with_roles

_STEPS = np.linspace(0, 1, 48)[:, None]
_BEZIER = np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2])


def first_prompts(wanted: np.ndarray, random: Generator) -> tuple[np.ndarray, Prompts]:
    """The truth as it is asked for, with labels 1 and 2, and prompts for it."""
    kind = random.choice(["both", "object", "box"], p=[0.64, 0.24, 0.12])
    truth = _with_convention(wanted, random)
    case = Case("", truth, np.zeros_like(truth), truth)
    if kind == "box" and (truth == 1).any():
        return truth, kinds.box(case, random.uniform(0, 0.35) ** 2)
    effort = random.choice([0, 1, 2, 4], p=[0.12, 0.5, 0.25, 0.13])
    for label in [1] if kind == "object" else [1, 2]:
        region = truth == label
        count, parts, sizes, _ = cv2.connectedComponentsWithStats(region.view(np.uint8))
        large = [part for part in range(1, count) if sizes[part, 4] > 0.08 * region.sum()]
        for part in large[: random.integers(1, 3)] if label == 2 else large:
            own = effort if random.random() < 0.8 else random.integers(3)
            case.marks[_painted(parts == part, own, random)] = label
    return truth, Prompts(case.marks, with_roles([1, 2], 1, 2))


def further_prompts(
    prompts: Prompts, found: np.ndarray, truth: np.ndarray, random: Generator
) -> Prompts:
    """With one more mark, on the deepest error of the labels `found`."""
    depth = _depth(found < truth) + _depth(found > truth)
    place = np.unravel_index(depth.argmax(), depth.shape)
    if random.random() < 0.8:
        mark = np.zeros_like(truth)
        cv2.circle(
            mark, tuple(map(int, place[::-1])), int(random.choice([1, 2, 3, 4, 4, 5])), 1, -1
        )
    else:
        parts = cv2.connectedComponents(((depth > 0) & (truth == truth[place])).view(np.uint8))[1]
        mark = _painted(parts == parts[place], 1, random)
    return replace(prompts, strokes=np.where(mark, truth[place], prompts.strokes))


def _with_convention(wanted: np.ndarray, random: Generator) -> np.ndarray:
    """Some people put an outline a little inside the visible edge, or a little outside."""
    if random.random() < 0.35:
        offset = random.uniform(-3, 1.5)
        inside, outside = (cv2.distanceTransform(m.view(np.uint8), 2, 3) for m in (wanted, ~wanted))
        wanted = inside > 0.5 - offset if offset < 0 else outside < 0.5 + offset
    return 2 - wanted.view(np.uint8)


def _depth(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _painted(region: np.ndarray, effort: int, random: Generator) -> np.ndarray:
    """A dot for no effort; else about so many strokes, or a line that follows the outline."""
    depth, paint = _depth(region), np.zeros(region.shape, np.uint8)
    width = int(random.choice([1, 2, 3, 4, 5, 8]))
    if not effort:
        least = random.choice([0.3, 0.7, 0.99]) * depth.max()
        lines = [random.choice(cv2.findNonZero((depth >= least).view(np.uint8)))[None][[0, 0]]]
    elif random.random() < 0.13 * effort:
        lines = _along_outline(region, depth, random)
    else:
        inner = depth >= min(random.uniform(0.05, 0.45) * depth.max(), 20)
        lines = _curves(inner, effort, random)
    cv2.polylines(paint, [line.reshape(-1, 2) for line in lines], False, 1, width)
    return paint.view(bool) & region


def _along_outline(region: np.ndarray, depth: np.ndarray, random: Generator) -> list[np.ndarray]:
    inset = min(np.exp(random.uniform(1.8, 4.3)), 0.6 * depth.max())
    inner = cv2.blur(region.view(np.uint8) * np.uint8(255), (int(inset) + 1,) * 2) > 240
    inner = cv2.distanceTransform(inner.view(np.uint8), cv2.DIST_L2, 3) > inset / 2
    rim = cv2.morphologyEx(inner.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    loops = cv2.findContours(rim, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    share = random.uniform(0.4, 1.3)
    arcs = [
        np.roll(loop, random.integers(len(loop)), 0)[: int(share * len(loop))] for loop in loops
    ]
    return [arc for arc in arcs if len(arc) > 8] or _curves(region, 1, random)


def _curves(inner: np.ndarray, count: int, random: Generator) -> list[np.ndarray]:
    """Of some random curves each time, the one that stays inside and covers most new ground."""
    places = cv2.findNonZero(inner.view(np.uint8)).reshape(-1, 2)
    tries, lines = random.choice([2, 8, 60]), []
    for _ in range(count):
        curves = (_BEZIER @ random.choice(places, (tries, 3))).round().astype(np.int32)
        inside = np.logical_and.accumulate(inner[curves[..., 1], curves[..., 0]], axis=1)
        gain = np.linalg.norm(curves[np.arange(tries), inside.sum(1) - 1] - curves[:, 0], axis=1)
        if lines:
            gaps = np.linalg.norm(curves[:, ::4, None] - np.vstack(lines)[::4], axis=-1).min(-1)
            gain = (gain + 1) * np.average(gaps, 1, inside[:, ::4])
        best = gain.argmax()
        lines.append(np.vstack([curves[best, :1], curves[best][inside[best]]]))
    return lines
