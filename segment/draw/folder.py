"""The images that the page was started on, and where the files of each one are."""

from dataclasses import dataclass, replace
from pathlib import Path

from segment.draw.draft import read_draft
from segment.errors import InputError
from segment.io.atomic import check_folder
from segment.io.checksums import checksum
from segment.io.pairing import collisions, find_marks, marks_path, pair_folder
from segment.job import Job
from segment.outputs.report import read_report

_HIDDEN_FOLDER = ".segment-draw"


@dataclass(frozen=True)
class Entry:
    """One image. Its marks are read from, and saved to, `scribbles` or else its own folder."""

    job: Job
    scribbles: Path | None = None

    @property
    def marks_target(self) -> Path:
        beside = marks_path(self.job.photo)
        return self.scribbles / beside.name if self.scribbles else beside

    @property
    def draft_path(self) -> Path:
        return self.marks_target.parent / _HIDDEN_FOLDER / f"{self.job.photo.name}.json"

    def find_marks(self) -> Path | None:
        return find_marks(self.job.photo, self.scribbles)

    def status(self, marks: Path | None) -> str:
        """`unsaved`, `done`, `marked` or `empty`, found without opening any picture."""
        try:
            draft = read_draft(self.draft_path)
        except InputError:  # Opening the image tells the user what is wrong.
            return "unsaved"
        if draft and draft.strokes:
            return "unsaved"
        if marks is None:
            return "empty"
        report = read_report(self.job.output("report.json")) or {}
        used = report.get("inputs", {}).get("marks")
        return "done" if used and used["sha256"] == checksum(marks) else "marked"

    def photo_stamp(self) -> tuple[int, int] | None:
        """Changes when the image's file does."""
        try:
            stat = self.job.photo.stat()
        except OSError:  # Opening the image tells the user what is wrong.
            return None
        return stat.st_mtime_ns, stat.st_size


class Folder:
    """`request.photo` is an image or a folder of them. `notes` tell what was left out."""

    def __init__(self, request: Job, scribbles: Path | None = None) -> None:
        self.is_folder = request.photo.is_dir()
        self._folder = request.photo if self.is_folder else request.photo.parent
        self._scribbles = scribbles
        photos, self.notes = _photos_in(self._folder) if self.is_folder else ([request.photo], [])
        self.entries = [Entry(replace(request, photo=photo), scribbles) for photo in photos]
        check_folder(request.folder)
        try:
            check_folder(scribbles or self._folder)
        except InputError as error:
            raise InputError(
                f"Cannot save marks in {scribbles or self._folder}: "
                "give --scribbles a folder that you can write to."
            ) from error

    def listing(self) -> list[dict[str, str]]:
        """Each image's name and status."""
        pairs = pair_folder(self._folder, self._scribbles).pairs
        marks = {pair.photo: pair.marks for pair in pairs}
        return [
            {"name": entry.job.photo.name, "status": entry.status(marks.get(entry.job.photo))}
            for entry in self.entries
        ]


def _photos_in(folder: Path) -> tuple[list[Path], list[str]]:
    pairs = pair_folder(folder).pairs
    groups = collisions(pairs)
    clashing = {pair for group in groups for pair in group}
    photos = [pair.photo for pair in pairs if pair not in clashing]
    notes = [
        f"{' and '.join(pair.photo.name for pair in group)} would share their marks, "
        "so they are left out: rename one."
        for group in groups
    ]
    if not photos:
        raise InputError(
            notes[0] if notes else f"There are no images in {folder}: name a folder that has some."
        )
    return photos, notes
