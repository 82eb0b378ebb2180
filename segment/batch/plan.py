"""From a folder to the tasks that segment it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from segment.annotations.classes import given_classes
from segment.annotations.importing import Imported, covers_many, open_annotations
from segment.batch.outcome import Outcome, Status
from segment.batch.project import Project
from segment.batch.record import SUMMARIES, read_record
from segment.batch.task import Task, has_draft, has_prompts, without_result
from segment.errors import InputError
from segment.io.names import marked_stem
from segment.io.pairing import Pair, Pairing, collisions, files_by_name, pair_folder
from segment.job import Job, check_outputs, with_examples, with_learned
from segment.options import Options
from segment.settings import KINDS, Pointing, Reading, Saving


@dataclass(frozen=True)
class Batch:
    """What the user asked for."""

    source: Path
    folder: Path
    scribbles: Path | None = None
    classes: str | None = None
    examples: tuple[Path, ...] = ()
    truth: Path | None = None
    recursive: bool = False
    force: bool = False
    overwrite: bool = False
    named: frozenset[str] = frozenset()
    options: Options = field(default_factory=Options)
    reading: Reading = field(default_factory=Reading)
    saving: Saving = field(default_factory=Saving)
    pointing: Pointing = field(default_factory=Pointing)

    @cached_property
    def project(self) -> Project:
        given = given_classes(self.classes)
        imported = open_annotations(self.scribbles, self.source, given, self.recursive)
        if self.scribbles and not covers_many(imported, self.scribbles):
            raise InputError(f"{self.scribbles} is for one image: give a folder or a COCO file.")
        record, asked = read_record(self.folder), [*self.saving.kinds, SUMMARIES]
        return Project(self.folder, self.source, record, asked, given, imported, self.overwrite)

    @property
    def marks_folder(self) -> Path | None:
        return self.scribbles if self.scribbles and self.scribbles.is_dir() else None

    @cached_property
    def pattern(self) -> Job:
        """What all jobs share, with any examples fitted. Paths are absolute, for a cluster."""
        # The contact sheet shows the thumbnail; scores and exports are read from the label file.
        wanted = {*self.saving.kinds, "thumbnail"}
        wanted |= {"labels"} if self.truth or self.project.exports else set()
        job = Job(
            self.source,
            None,
            self.folder.absolute(),
            self.options,
            replace(self.reading, roi=self.reading.roi and self.reading.roi.absolute()),
            replace(self.saving, kinds=tuple(kind for kind in KINDS if kind in wanted)),
            self.pointing,
            named=self.named,
            overwrite=self.overwrite,
        )
        examples = (photo.absolute() for photo in self.examples)
        return with_learned(with_examples(job, examples, self.marks_folder))


def plan(batch: Batch) -> tuple[list[Task], list[Outcome]]:
    """The tasks, and an outcome for each file that cannot become one.

    Raises:
        InputError: If there is nothing to do, or something would be replaced that is not ours.
    """
    pairing = _pair(batch)
    truths = files_by_name(batch.truth, batch.recursive) if batch.truth else {}
    tasks = {pair: _task(batch, pair, truths.get(pair.name)) for pair in pairing.pairs}
    marked = [pair for pair, task in tasks.items() if has_prompts(task.job)]
    if not marked:
        raise _nothing_marked(batch, list(tasks.values()))
    if batch.truth and not any(pair.name in truths for pair in marked):
        raise InputError(f"No file in {batch.truth} has an image's name: check --truth.")
    clashing = {pair: group for group in collisions(marked) for pair in group}
    batch.project.check([tasks[pair].name for pair in marked])
    for pair in marked:
        if pair not in clashing:
            check_outputs(tasks[pair].job)
    left_out = [_clash(batch, tasks.pop(pair), group) for pair, group in clashing.items()]
    return list(tasks.values()), left_out + _strays(batch, pairing)


def _pair(batch: Batch) -> Pairing:
    project = batch.project
    skip = [batch.folder, *(batch.folder / kind for kind in project.record.kinds(batch.folder))]
    skip += [batch.truth] if batch.truth else []
    pairing = pair_folder(batch.source, batch.marks_folder, recursive=batch.recursive, skip=skip)
    if not pairing.pairs:
        hint = "" if batch.recursive else " For its subfolders, add --recursive."
        raise InputError(f"There are no images in {batch.source}.{hint}")
    return pairing


def _task(batch: Batch, pair: Pair, truth: Path | None) -> Task:
    imported, pointing, marks = batch.project.imported, batch.pointing, pair.marks
    entry = imported.entry(pair.photo) if imported else None
    # Saved marks correct a data set's, but a copy of the photo beside its annotations is no marks.
    if entry and marks and marked_stem(marks) is None:
        marks = None
    # As in `run`, a box or a point is a whole prompt, unless marks are named too.
    if batch.options.segments or ((pointing.boxes or pointing.points) and not batch.scribbles):
        marks = None
    root, within = batch.pattern.folder, pair.name.parent
    job = replace(
        batch.pattern,
        photo=pair.photo.absolute(),
        marks=marks and marks.absolute(),
        marked=None if marks else entry,
        folder=root / within if within.name else root,
    )
    scribbles = batch.marks_folder / within if batch.marks_folder else batch.scribbles
    name, exported = _name(batch, pair.photo), bool(batch.project.exports)
    return Task(
        name,
        job,
        root,
        truth and truth.absolute(),
        batch.force,
        exported,
        scribbles and scribbles.absolute(),
    )


def _nothing_marked(batch: Batch, tasks: list[Task]) -> InputError:
    if unsaved := next(filter(has_draft, tasks), None):
        return InputError(f"{unsaved.name} has unsaved strokes: save them in `segment draw`.")
    if batch.project.imported:
        listed = next((f", but {image.name}" for image in batch.project.imported.images), "")
        return InputError(
            f"{batch.scribbles} lists no image of {batch.source}{listed}: check the two paths."
        )
    return InputError(
        f"No image in {batch.source} has marks, {tasks[0].name} for one: put "
        "NAME.marks.png beside each, or give --scribbles DIR or --segments K."
    )


def _strays(batch: Batch, pairing: Pairing) -> list[Outcome]:
    names = [] if batch.options.segments else [_name(batch, p) for p in pairing.stray_marks]
    if imported := batch.project.imported:
        names += _unmatched(imported, pairing)
    return [
        Outcome(name, Status.NO_IMAGE, "No image has the name of these marks.") for name in names
    ]


def _unmatched(imported: Imported, pairing: Pairing) -> list[str]:
    matched = {id(imported.listed(pair.photo)) for pair in pairing.pairs}
    names = {pair.photo.name for pair in pairing.pairs}
    left = (image for image in imported.images if id(image) not in matched)
    found = (
        image.name if image.entry.text is not None else str(image.entry.path) for image in left
    )
    return [name for name in found if name not in names]


def _clash(batch: Batch, task: Task, group: list[Pair]) -> Outcome:
    others = ", ".join(name for pair in group if (name := _name(batch, pair.photo)) != task.name)
    error = f"Its outputs would collide with those of {others}: rename one."
    return without_result(task, Status.FAILED, error)


def _name(batch: Batch, path: Path) -> str:
    return (
        path.relative_to(batch.source) if path.is_relative_to(batch.source) else path
    ).as_posix()
