"""From a folder to the tasks that segment it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from segment.batch.outcome import Outcome, Status
from segment.batch.task import Task
from segment.errors import InputError
from segment.io.pairing import Pair, collisions, files_by_name, pair_folder
from segment.job import Job
from segment.options import Options
from segment.settings import COCO, KINDS, Reading, Saving


@dataclass(frozen=True)
class Batch:
    """What the user asked for."""

    source: Path
    folder: Path
    scribbles: Path | None = None
    truth: Path | None = None
    recursive: bool = False
    force: bool = False
    options: Options = field(default_factory=Options)
    reading: Reading = field(default_factory=Reading)
    saving: Saving = field(default_factory=Saving)

    @property
    def coco(self) -> bool:
        return COCO in self.saving.kinds


def plan(batch: Batch) -> tuple[list[Task], list[Outcome]]:
    """The tasks, and an outcome for each file that cannot become one."""
    skip = [path for path in (batch.folder, batch.truth) if path]
    pairing = pair_folder(batch.source, batch.scribbles, recursive=batch.recursive, skip=skip)
    if not pairing.pairs:
        hint = "" if batch.recursive else " For its subfolders, add --recursive."
        raise InputError(f"There are no images in {batch.source}.{hint}")
    if batch.options.segments:
        pairs, left_out = [replace(pair, marks=None) for pair in pairing.pairs], []
    else:
        pairs = [pair for pair in pairing.pairs if pair.marks]
        left_out = [_unmarked(batch, pair) for pair in pairing.pairs if not pair.marks]
        left_out += [_stray(batch, path) for path in pairing.stray_marks]
    if not pairs:
        raise InputError(
            f"No image in {batch.source} has marks, {pairing.pairs[0].photo.name} for one: put "
            "NAME.marks.png beside each, or give --scribbles DIR or --segments K."
        )
    clashing = {pair: group for group in collisions(pairs) for pair in group}
    left_out += [_clash(batch, pair, group) for pair, group in clashing.items()]
    truths = files_by_name(batch.truth, batch.recursive) if batch.truth else {}
    if batch.truth and not any(pair.name in truths for pair in pairs):
        raise InputError(f"No file in {batch.truth} has an image's name: check --truth.")
    tasks = [_task(batch, pair, truths.get(pair.name)) for pair in pairs if pair not in clashing]
    return tasks, left_out


def _task(batch: Batch, pair: Pair, truth: Path | None) -> Task:
    # The contact sheet shows the thumbnail; scores and COCO masks are read from the label file.
    wanted = {*batch.saving.kinds, "thumbnail", *(["labels"] if batch.truth or batch.coco else [])}
    roi = batch.reading.roi
    # Absolute, since a cluster's workers have working folders of their own.
    job = Job(
        pair.photo.absolute(),
        pair.marks and pair.marks.absolute(),
        (batch.folder / pair.name.parent).absolute(),
        batch.options,
        replace(batch.reading, roi=roi and roi.absolute()),
        replace(batch.saving, kinds=tuple(kind for kind in KINDS if kind in wanted)),
    )
    return Task(_name(batch, pair.photo), job, truth and truth.absolute(), batch.force, batch.coco)


def _unmarked(batch: Batch, pair: Pair) -> Outcome:
    error = f"Paint strokes and save them as {pair.photo.stem}.marks.png."
    return Outcome(_name(batch, pair.photo), Status.NO_MARKS, error)


def _stray(batch: Batch, marks: Path) -> Outcome:
    return Outcome(_name(batch, marks), Status.NO_IMAGE, "No image has the name of these marks.")


def _clash(batch: Batch, pair: Pair, group: list[Pair]) -> Outcome:
    others = ", ".join(_name(batch, other.photo) for other in group if other != pair)
    error = f"Its outputs would collide with those of {others}: rename one."
    return Outcome(_name(batch, pair.photo), Status.FAILED, error)


def _name(batch: Batch, path: Path) -> str:
    return (
        path.relative_to(batch.source) if path.is_relative_to(batch.source) else path
    ).as_posix()
