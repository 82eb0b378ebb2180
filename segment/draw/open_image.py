"""One open image: its saved marks, the strokes over them, and saving both."""

import hashlib
import threading
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from segment.draw.brushes import describe_brushes
from segment.draw.draft import Draft, read_draft
from segment.draw.folder import Entry
from segment.draw.marks_file import encode_marks
from segment.draw.saved_marks import read_saved
from segment.draw.solver import Solver
from segment.draw.strokes import Strokes
from segment.draw.views import Screen
from segment.errors import InputError, SegmentError
from segment.io.atomic import write_files
from segment.io.checksums import checksum
from segment.job import load_marks, load_photo, write_outputs
from segment.outputs.segmented import Segmented


class OutOfDateError(SegmentError):
    """The request builds on strokes or marks that have changed since."""


class ForeignMarksError(SegmentError):
    """Saving would replace marks that were not saved from here."""


class OpenImage:
    """Changes name the revision that they build on, so that two tabs lose no strokes."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._job = entry, entry.job
        self.photo = load_photo(entry.job)
        if len(self.photo.shape) != 2:
            raise InputError(
                f"{entry.job.photo} is a stack, and the page shows flat pictures only: "
                "paint its marks in a volume viewer, and use `segment run`."
            )
        self.screen = Screen(self.photo, entry.job.saving.colormap)
        self.solver = Solver(entry.job, self.photo)
        self._lock = threading.RLock()
        self._draft = self._read_draft()
        self._read_saved()

    def state(self) -> dict[str, Any]:
        """What the page needs to show this image, with whatever has changed on disk."""
        with self._lock:
            self._draft = self._read_draft()
            if checksum(self._entry.find_marks()) != self.saved.sha256:
                self._read_saved()
            saved, strokes = self.saved, self._draft.strokes
            return {
                "revision": self._revision(),
                "height": self.photo.shape[0],
                "width": self.photo.shape[1],
                "strokes": [asdict(stroke) for stroke in strokes],
                "brushes": describe_brushes(saved, strokes),
                "tags": saved.tags,
                "problem": saved.problem,
            }

    def edit(self, revision: str, keep: int, added: Strokes) -> str:
        """Keep the first strokes and add others, on disk. Returns the new revision."""
        with self._lock:
            self._require(revision)
            self._store(replace(self._draft, strokes=self._draft.strokes[:keep] + added))
            return self._revision()

    def preview(self) -> Segmented | None:
        with self._lock:
            saved, strokes = self.saved, self._draft.strokes
        return self.solver.preview(saved, strokes)

    def save(self, revision: str, overwrite: bool) -> Path:
        """Write the marks, and then the outputs from that very file. Returns its path."""
        with self._lock:
            self._require(revision)
            if self._draft.strokes or not self._is_saved():
                self._save_marks(overwrite)
            job = self._job
        write_outputs(job, self.solver.segment(load_marks(job, self.photo)))
        assert job.marks
        return job.marks

    def _is_saved(self) -> bool:
        return bool(self.saved.labels) and self._job.marks == self._entry.marks_target

    def _save_marks(self, overwrite: bool) -> None:
        painted = self.solver.flatten(self.saved, self._draft.strokes)
        if len(painted.labels) < 2:
            raise InputError("Paint both the object and the background before saving.")
        suffix, content = encode_marks(painted, self._job, self.photo)
        target = self._entry.marks_target.with_suffix(suffix)
        present = checksum(target)
        if target.exists() and (present is None or present != self._draft.saved_sha256):
            if not overwrite:
                raise ForeignMarksError(f"{target.name} was not saved from this page.")
            self._keep_copy(target)
        self._write(target, content)
        if not target.samefile(found := self._entry.find_marks() or target):
            raise InputError(f"{found} would be read in place of {target.name}: move it away.")
        self._store(Draft(self.photo.shape, saved_sha256=checksum(target)))
        self._read_saved()

    def _keep_copy(self, marks: Path) -> None:
        try:
            content = marks.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {marks} ({error.strerror}): move it away.") from error
        name = f"{marks.stem}.{hashlib.sha256(content).hexdigest()[:8]}{marks.suffix}"
        self._write(self._entry.draft_path.with_name(name), content)

    def _require(self, revision: str) -> None:
        self._draft = self._read_draft()
        changed_on_disk = checksum(self._job.marks) != self.saved.sha256
        if changed_on_disk or revision != self._revision():
            raise OutOfDateError("The marks were changed elsewhere: check them, and save again.")

    def _revision(self) -> str:
        return hashlib.sha256(f"{self.saved.sha256}".encode() + self._draft.content).hexdigest()

    def _read_saved(self) -> None:
        self._job = replace(self._job, marks=self._entry.find_marks())
        self.saved = read_saved(self._job, self.photo)

    def _read_draft(self) -> Draft:
        path = self._entry.draft_path
        draft = read_draft(path) or Draft(self.photo.shape)
        if draft.strokes and draft.shape != self.photo.shape:
            raise InputError(f"{path} holds strokes for a picture of another size: move it away.")
        return replace(draft, shape=self.photo.shape)

    def _store(self, draft: Draft) -> None:
        self._write(self._entry.draft_path, draft.content)
        self._draft = draft

    def _write(self, path: Path, content: bytes) -> None:
        write_files(path.parent, {path.name: content}, self._entry.job.inputs.values())
