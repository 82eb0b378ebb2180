"""What each ingredient of the default method adds: the IoU without it, and with no new fit."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case, load_sets
from benchmarks.measuring import print_table
from segment.graph.coarse_graph import CoarseGraph
from segment.multiscale.roles import Part
from segment.multiscale.terms import Terms
from segment.parameters import weights
from segment.parameters.color import BAND, COLOR
from segment.scoring import iou


def setting(name: str, value: object) -> AbstractContextManager:
    return patch(f"segment.{name}", value)


def coarse(**changes: object) -> AbstractContextManager:
    return setting("multiscale.terms.COLOR", replace(COLOR, **changes))


def without(*names: str) -> AbstractContextManager:
    rounds = [{k: row for k, row in table.items() if k not in names} for table in weights.ROUNDS]
    return patch.object(weights, "ROUNDS", rounds)


def unchanged(band: np.ndarray, _: object, labels: np.ndarray, *__: object) -> tuple:
    return labels.take(band), np.zeros(len(band), int)


@contextmanager
def evidence_alone() -> Iterator[None]:
    """Each coarse cell takes its likeliest segment, and no solve changes that."""
    with (
        setting("multiscale.coarse.settled_labels", likeliest),
        setting("multiscale.band.solve_band", unchanged),
    ):
        yield


def likeliest(_: object, posterior: np.ndarray) -> np.ndarray:
    return posterior.argmax(axis=0) + 1


@contextmanager
def solves_alone() -> Iterator[None]:
    links = weights.LINKS | {"log_total": (-50,) * len(Part)}
    with (
        patch.multiple(weights, LINKS=links, BARRIERS=weights.BARRIERS | {"appearance": 0}),
        setting("solvers.color.as_guide", lambda *_: None),
        setting("multiscale.coarse.settled_labels", marks_alone),
    ):
        yield


def marks_alone(terms: Terms, _: np.ndarray) -> np.ndarray:
    return terms.marks


WITHOUT = {
    "Nothing left out": nullcontext(),
    "The solves (the evidence alone)": evidence_alone(),
    "The evidence (the solves alone)": solves_alone(),
    "Settling the sure cells": setting("multiscale.coarse.settled_labels", marks_alone),
    "The outlines": patch.object(CoarseGraph, "outline_contrast", CoarseGraph.contrast),
    "The reviser": setting("multiscale.coarse.network_logits", lambda *_: None),
    "Its logits in the band": setting("solvers.color.as_guide", lambda *_: None),
    "Smoothed appearance in the rounds": without("smooth_appearance"),
    "Geodesic nearness in the rounds": without("nearness"),
    "Border as background": coarse(border=0),
    "Unseen colours go to the object": coarse(unseen=1),
    "Refitting": coarse(refit=0),
    "Colour links in the band": setting("multiscale.band.BAND", replace(BAND, link=0)),
    "Following thin parts": setting("multiscale.band.follow_thin_parts", lambda *_: None),
    "The rule for a plain ground": setting(
        "multiscale.descent.cut_from_plain_ground", lambda *_: None
    ),
    "Following lines": setting("multiscale.descent.follow_lines", lambda *_: None),
    "Removing islands": setting("multiscale.descent.remove_islands", lambda *_: None),
    "Reclaiming overruled parts": setting(
        "multiscale.coarse.reclaimed_cells", lambda _, labels, __: labels < 0
    ),
    "Opening holes": setting("multiscale.descent.with_holes", lambda labels, *_: labels),
    "Solving the band": setting("multiscale.band.solve_band", unchanged),
}


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    sets = load_sets(data)

    def row(name: str, **options: object) -> list[str]:
        with WITHOUT.get(name, nullcontext()):
            return [name, *(mean_iou(cases, **options) for cases in sets.values())]

    print_table(["Without", *sets], map(row, WITHOUT))
    print_table(
        ["With", *sets],
        [
            row("No background stated", background=None),
            ["No background stated, and 1 and 2 swapped", *map(swapped_iou, sets.values())],
            row("`--appearance 0`", appearance=0),
        ],
    )


def mean_iou(cases: list[Case], **options: object) -> str:
    return f"{np.mean([iou(ours(c.image, c.marks, **options), c.truth) for c in cases]):.3f}"


def swapped_iou(cases: list[Case]) -> str:
    if any(case.marks.max() > 2 for case in cases):
        return "–"
    swap = np.array([0, 2, 1], np.uint8)
    return f"{np.mean([iou(swap[ours(c.image, swap[c.marks], None)], c.truth) for c in cases]):.3f}"


if __name__ == "__main__":
    main()
