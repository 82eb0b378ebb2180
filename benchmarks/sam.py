"""The learned method beside SAM 2.1 through transformers: `speed DATA` and `accuracy DATA`."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks import prompts, sam_peer
from benchmarks.accuracy import boundary_f
from benchmarks.cases import FOLDER, Case, load_set, load_sets, spread
from benchmarks.corrections import scores_until_good
from benchmarks.measuring import SEGMENT, command, print_table, timed
from benchmarks.scenes import random_stroke
from segment import Segmenter, segment_image
from segment.scoring import iou

_OURS, _PEER = "segment --method learned", "SAM 2.1 tiny"


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data", type=FOLDER)
@click.option("--count", default=4, help="How many photos.")
def speed(data: Path, count: int) -> None:
    """About a minute and a half."""
    cases = spread(load_set(data, "voc"), count)
    _in_process(cases[0])  # The models load here.
    large = cases[0].enlarged(12)
    columns = {
        f"{len(cases)} photos": np.mean([_in_process(case) for case in cases], axis=0),
        "12 MP": _in_process(large),
    }
    commands = [_commands(case) for case in (cases[0], large)]
    rows = []
    for (size, (ours, peer, further)), whole in zip(columns.items(), commands, strict=True):
        for name, pair in (("In process", (ours, peer)), ("Whole command", whole)):
            rows.append(
                [f"{name}, {size}", *(f"{t:.2f}" for t in pair), f"{pair[1] / pair[0]:.1f}×"]
            )
        rows.append([f"A further stroke, {size}", f"{further:.2f}", "–", "–"])
    print_table(["Seconds", _OURS, _PEER, "Speed-up"], rows)


def _in_process(case: Case) -> tuple[float, float, float]:
    segmenter = Segmenter(case.image, method="learned")
    first = timed(lambda: segmenter.segment(case.marks, background=2))
    peer = timed(lambda: sam_peer.Peer(case.image).strokes(case.marks))
    # On the background, as the object's: it needs new proposals, which an agreeing one does not.
    stroke = random_stroke(first.result.labels == 2, np.random.default_rng(0), 1)
    marks = np.where(stroke, np.uint8(1), case.marks)
    further = timed(lambda: segmenter.segment(marks, background=2))
    return first.seconds, peer.seconds, further.seconds


def _commands(case: Case) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        photo, marks = case.write(Path(folder))
        options = "--method", "learned", "--only", "labels", "-o", Path(folder, "out")
        ours = command(SEGMENT, "run", photo, *options, repeats=2)
        script = sys.executable, sam_peer.__file__, photo, marks, Path(folder, "peer.png")
        return ours.seconds, command(*script, repeats=2).seconds


@main.command()
@click.argument("data", type=FOLDER)
def accuracy(data: Path) -> None:
    """About twenty minutes, most of them in the peer's encoder."""
    sets = load_sets(data)
    table: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    runs = []
    for name, cases in sets.items():
        for number, case in enumerate(cases):
            segmenter = Segmenter(case.image, method="learned")
            for row, score in _scores(case, segmenter, name in ("grabcut sparse", "voc")):
                table[row][name].append(score)
            if name == "voc" and number % 2 == 0:
                runs.append(_corrections(case, segmenter))
    print_table(
        ["", *sets],
        (
            [row, *(f"{np.mean(found[name]):.3f}" if name in found else "–" for name in sets)]
            for row, found in table.items()
        ),
    )
    harmful = np.mean([after < before - 0.02 for run in runs for before, after in pairwise(run)])
    print_table(
        ["Photos of voc", "Dots to an IoU of 0.9", "Dots that lower it by over 0.02"],
        [[len(runs), f"{np.mean([len(run) - 1 for run in runs]):.1f}", f"{harmful:.1%}"]],
    )


def _scores(case: Case, segmenter: Segmenter, fewer_marks: bool) -> Iterator[tuple[str, float]]:
    peer, strokes = sam_peer.Peer(case.image), prompts.strokes(case)
    for tool, labels in (
        (_OURS, segmenter.segment(strokes).labels),
        (_PEER, peer.strokes(case.marks)),
        ("segment", segment_image(case.image, strokes).labels),
    ):
        yield f"IoU from strokes: {tool}", iou(labels, case.truth)
        yield f"Boundary F: {tool}", boundary_f(labels, case.truth)
    if fewer_marks and prompts.has_one_object(case):
        for kind, make in prompts.KINDS.items():
            yield f"One object. {kind}", iou(segmenter.segment(make(case)).labels, case.truth)
        box, point = prompts.box(case).boxes[0], prompts.one_click(case).points[0]
        yield f"One object. The box: {_PEER}", iou(peer.box(box.start, box.stop), case.truth)
        yield f"One object. The click: {_PEER}", iou(peer.points([point.position]), case.truth)


def _corrections(case: Case, segmenter: Segmenter) -> list[float]:
    return scores_until_good(case, lambda _, marks: segmenter.segment(marks, background=2).labels)


if __name__ == "__main__":
    main()
