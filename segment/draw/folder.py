"""The images that the page was started on, and what they share: examples, classes and exports."""

import os
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from segment.annotations.classes import CLASSES_FILE, Classes, given_classes
from segment.annotations.importing import covers_many, open_annotations, project_classes
from segment.batch.exports import check_exports, refresh
from segment.draw.draft import HIDDEN_FOLDER, read_draft, write_safely
from segment.errors import InputError
from segment.io.atomic import check_folder
from segment.io.checksums import digest
from segment.io.names import is_dicom_folder, marked_stem
from segment.io.pairing import all_marks, collisions, marks_path, pair_folder
from segment.job import Job, MarksSource, check_outputs, current_report, with_examples, with_learned
from segment.options import Options
from segment.settings import EXPORTS, KINDS


@dataclass(eq=False)
class Entry:
    """One image.

    Attributes:
        marks_folder: Where its marks are saved.
        annotations: Its part of an imported data set.
        clash: Why it cannot be opened, if another image has its name.
        saved_with: The options of its last save here, which outrank the command's.
    """

    photo: Path
    marks_folder: Path
    annotations: MarksSource | None = None
    clash: str | None = None
    saved_with: Options | None = None

    @property
    def marks_target(self) -> Path:
        return self.marks_folder / marks_path(self.photo).name

    @property
    def draft_path(self) -> Path:
        return self.marks_folder / HIDDEN_FOLDER / f"{self.photo.name}.json"

    def marks_files(self) -> list[Path]:
        return [path for path in all_marks(self.photo, self.marks_folder) if self.counts(path)]

    def counts(self, marks: Path) -> bool:
        """As in a batch, a copy of the photo beside its annotations is no marks file."""
        return not self.annotations or marked_stem(marks) is not None

    def photo_stamp(self) -> str:
        """Changes when the image's file does."""
        try:
            stat = self.photo.stat()
        except OSError:  # Opening the image tells the user what is wrong.
            return ""
        return f"{stat.st_mtime_ns}-{stat.st_size}"


class Folder:
    """`request.photo` is an image or a folder of them. `entries` has them by `key_of`."""

    def __init__(
        self,
        request: Job,
        scribbles: Path | None = None,
        classes: str | None = None,
        examples: Sequence[Path] = (),
    ) -> None:
        self.source, self.results = request.photo, request.folder
        self.is_folder = self.source.is_dir() and not is_dicom_folder(self.source)
        self._photos = self.source if self.is_folder else self.source.parent
        self._marks_folder = scribbles if scribbles and scribbles.is_dir() else self._photos
        self._given, self._examples = given_classes(classes), examples
        self._imported = open_annotations(scribbles, self._photos, self._given)
        fits_one = self._imported is not None and not self.is_folder
        if scribbles and not (fits_one or covers_many(self._imported, scribbles)):
            raise InputError(
                f"{scribbles} is one image's: give --scribbles a folder or a COCO file."
            )
        self._exports = [kind for kind in request.saving.kinds if kind in EXPORTS]
        kinds = tuple(kind for kind in request.saving.kinds if kind in KINDS)
        self._request = replace(request, saving=replace(request.saving, kinds=kinds))
        self._lock = threading.Lock()
        self.entries = {key_of(entry.photo): entry for entry in self._find_entries()}
        self._check_folders()
        self.learn()

    def learn(self) -> None:
        """Fit the examples, if there are any, as their marks are now."""
        self.pattern = with_learned(
            with_examples(self._request, self._examples, self._marks_folder)
        )

    def is_example(self, entry: Entry) -> bool:
        return any(entry.photo.samefile(photo) for photo in self._examples)

    def job(self, entry: Entry, marks: Path | None) -> Job:
        options, marked = entry.saved_with or self.pattern.options, entry.annotations
        marked = None if marks else marked
        return replace(self.pattern, photo=entry.photo, marks=marks, marked=marked, options=options)

    def status(self, entry: Entry, marks: Path | None) -> str:
        """`clash`, `unsaved`, `done`, `marked` or `empty`, found without opening any picture."""
        if entry.clash:
            return "clash"
        try:
            draft = read_draft(entry.draft_path)
        except InputError:  # Opening the image tells the user what is wrong.
            return "unsaved"
        if draft and draft.unsaved:
            return "unsaved"
        job = self.job(entry, marks)
        if job.output("report.json").exists() and current_report(job):
            return "done"
        return "marked" if marks or job.marked else "empty"

    def statuses(self) -> dict[str, str]:
        pairs = pair_folder(self._photos, self._marks_folder).pairs
        found = {pair.photo.name: pair.marks for pair in pairs if pair.marks}
        statuses = {}
        for key, entry in self.entries.items():
            marks = found.get(entry.photo.name)
            statuses[key] = self.status(entry, marks if marks and entry.counts(marks) else None)
        return statuses

    def classes(self) -> Classes:
        return project_classes(self._given, self._imported, self._photos, self.results)

    def add_classes(self, names: Collection[str]) -> None:
        """Store the list of classes with these names in it, so that their ids hold."""
        if names:
            with self._lock:
                folder = self._photos if os.access(self._photos, os.W_OK) else self.results
                write_safely(folder, {CLASSES_FILE: self.classes().with_names(names).encode()})

    def checked(self, job: Job) -> Job:
        """The job with the outputs that the exports need. Refuses to replace what is not ours."""
        if self._check_exports(self._exports, [job.photo]):
            kinds = tuple(dict.fromkeys((*job.saving.kinds, "labels")))
            job = replace(job, saving=replace(job.saving, kinds=kinds))
        check_outputs(job)
        return job

    def export(self, *more: str) -> list[Path]:
        """Write these exports, and bring the folder's others up to date. Returns their paths."""
        exports, overwrite = [*self._exports, *more], self._request.overwrite
        with self._lock:
            self._check_exports(exports)
            return refresh(
                self.results, self._photos, exports, self._given, overwrite, self._imported
            )

    def check_exportable(self, kind: str) -> None:
        """Refuse an export that would be empty."""
        if not ("labels" in self._request.saving.kinds or self._exports):
            raise InputError(f"Exports need the label files: start again with --save {kind}.")
        if not any(self.results.glob("*.report.json")):
            raise InputError("There is nothing to export yet: save an image first.")

    def _check_exports(self, exports: Collection[str], photos: Sequence[Path] = ()) -> list[str]:
        overwrite = self._request.overwrite
        return check_exports(self.results, self._photos, exports, overwrite, photos, self._imported)

    def _check_folders(self) -> None:
        check_folder(self.results)
        self._check_exports(self._exports)
        try:
            check_folder(self._marks_folder)
        except InputError as error:
            raise InputError(
                f"Cannot save marks in {self._marks_folder}: "
                "give --scribbles a folder that you can write to."
            ) from error

    def _find_entries(self) -> list[Entry]:
        photos, clashes = self._find_photos()
        listed = self._imported.entry if self._imported else lambda _: None
        return [Entry(at, self._marks_folder, listed(at), clashes.get(at)) for at in photos]

    def _find_photos(self) -> tuple[list[Path], dict[Path, str]]:
        if not self.is_folder:
            return [self.source], {}
        pairs = pair_folder(self._photos).pairs
        if not pairs:
            raise InputError(f"There are no images in {self._photos}: name a folder that has some.")
        clashes: dict[Path, str] = {}
        for group in collisions(pairs):
            names = " and ".join(pair.photo.name for pair in group)
            why = f"{names} would share their marks: rename one, and start again."
            clashes |= {pair.photo: why for pair in group}
        return [pair.photo for pair in pairs], clashes


def key_of(path: Path) -> str:
    """What the page calls an image. It holds across restarts, and cannot be made into a path."""
    return digest(os.fsencode(os.path.abspath(path)))[:16]  # noqa: PTH100  Links stay apart.
