"""What each ingredient of the default method adds: the IoU without it."""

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
from segment.multiscale.coarse import Model
from segment.multiscale.posterior import weigh_evidence
from segment.parameters import BAND, COLOR
from segment.scoring import iou
from segment.spectral.fastge import FastGE


def coarse(**changes: object) -> AbstractContextManager:
    model = Model(replace(COLOR, **changes))
    return patch("segment.solvers.color.ColorSolver._build_model", lambda _: model)


def setting(name: str, value: object) -> AbstractContextManager:
    return patch(f"segment.multiscale.{name}", value)


def unchanged(band: np.ndarray, _: object, labels: np.ndarray, *__: object) -> tuple:
    return labels.take(band), np.zeros(len(band), int)


@contextmanager
def evidence_alone() -> Iterator[None]:
    """Each coarse cell takes its likeliest segment, and no graph is consulted after that."""
    estimates, solve = [], FastGE.by_membership

    def remember(*arguments: object) -> object:
        estimates.append(weigh_evidence(*arguments))
        return estimates[-1]

    def likeliest(solved: FastGE) -> object:
        labels = estimates[-1].posterior.argmax(axis=0).astype(np.uint8) + 1
        return replace(solve(solved), labels=labels)

    with (
        setting("coarse.weigh_evidence", remember),
        setting("band.solve_band", unchanged),
        patch.object(FastGE, "by_membership", likeliest),
    ):
        yield


WITHOUT = {
    "Nothing left out": nullcontext(),
    "The solves (the evidence alone)": evidence_alone(),
    "The evidence (the solves alone)": coarse(links=0, likelihood_barrier=0),
    "Colour histogram": coarse(color=0),
    "Histogram without shading": coarse(shadeless=0),
    "Texture histogram": coarse(texture=0),
    "Surface histogram": coarse(surface=0),
    "Geodesic nearness": coarse(nearness=0),
    "Area prior": coarse(area=0),
    "Border as background": coarse(border=0),
    "Background bias": coarse(bias=(0, 0)),
    "Unseen colours go to the object": coarse(unseen_in_background=1),
    "Refitting": coarse(refit=0),
    "Weak edges where the likelihoods change": coarse(likelihood_barrier=0),
    "Dropping unseeded components": setting("coarse.unseeded", lambda _, labels, *__: labels < 0),
    "Colour links in the band": setting("band.BAND", replace(BAND, link=0)),
    "Following thin parts": setting("narrow_band._follow_thin_parts", lambda *_: None),
    "Absorbing specks": setting("specks._LARGEST", 0),
    "Solving the band": setting("band.solve_band", unchanged),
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
            ["Green and red swapped", *map(swapped_iou, sets.values())],
            row("`--appearance 0`", appearance=0),
            row("`--full-resolution`", full_resolution=True),
        ],
    )


def mean_iou(cases: list[Case], **options: object) -> str:
    return f"{np.mean([iou(ours(c.image, c.marks, **options), c.truth) for c in cases]):.3f}"


def swapped_iou(cases: list[Case]) -> str:
    if any(case.marks.max() > 2 for case in cases):
        return "–"
    swap = np.array([0, 2, 1], np.uint8)
    return f"{np.mean([iou(swap[ours(c.image, swap[c.marks])], c.truth) for c in cases]):.3f}"


if __name__ == "__main__":
    main()
