"""One image's work on disk: its marks files, the draft over them, and saving one into the other."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from segment.draw.draft import Draft, draft_for, sizes_set_aside, write_safely
from segment.draw.edits import Edits, with_changes
from segment.draw.folder import Entry, Folder
from segment.draw.marking import Marking, read_snapshot
from segment.draw.marks_file import MarksFiles
from segment.draw.saved_marks import SavedMarks, files_checksum, read_saved
from segment.errors import InputError, SegmentError
from segment.io.checksums import digest
from segment.io.photos import Photo
from segment.job import Job


class ForeignMarksError(SegmentError):
    """Saving would replace marks that were not saved from here."""


class StoredWork:
    """Not for several threads at once."""

    def __init__(self, folder: Folder, entry: Entry, photo: Photo) -> None:
        self._folder, self._entry, self._photo = folder, entry, photo
        self._origin_path = entry.draft_path.with_suffix(".origin.npz")
        self.saved = self._read(entry.marks_files())
        self.refresh()

    @property
    def job(self) -> Job:
        return self._folder.job(self._entry, next(iter(self.saved.files), None))

    @property
    def revision(self) -> str:
        """Changes whenever the marks do."""
        ids = [edit.id for edit in self.draft.edits]
        return digest(repr((self.saved.sha256, ids)).encode())

    @property
    def notice(self) -> str | None:
        """What the user must know about work that is not shown."""
        if self.saved.problem:
            return f"The existing marks were not loaded. {self.saved.problem}"
        if self._set_aside:
            return (
                "This image was turned or resized. Its earlier unsaved strokes come back when it "
                f"is {' or '.join(self._set_aside)} pixels again."
            )
        return None

    def base_and_edits(self) -> tuple[Marking, Edits]:
        """The present marks are these edits of this marking."""
        if self.draft.undone and self._origin:
            return self._origin, self.draft.edits
        return self.saved.marking, self.draft.strokes

    def refresh(self) -> None:
        """Take up what has changed on disk."""
        self._follow(self._entry.marks_files())
        self._set_aside = sizes_set_aside(self._entry.draft_path)

    def change(self, changes: list[Any]) -> None:
        self._follow(self.saved.files)
        self._store(self.draft.with_edits(with_changes(self.draft.edits, changes)))

    def save(self, contents: MarksFiles, may_replace: bool) -> None:
        """Make these the image's only marks files, and note that the draft is in them."""
        target, draft = self._entry.marks_target, self.draft
        earlier = [path for path in self.saved.files if path.parent.samefile(target.parent)]
        if earlier and self.saved.sha256 != draft.saved_sha256:
            if not may_replace:
                names = " and ".join(path.name for path in earlier)
                raise ForeignMarksError(f"This page did not save {names}.")
            for path in earlier:
                self._keep_copy(path)
        if not draft.saved:
            origin = {self._origin_path.name: self.saved.marking.snapshot()}
            write_safely(self._origin_path.parent, origin)
        named = {target.with_suffix(suffix).name: content for suffix, content in contents.items()}
        inputs = [path for path in (self._entry.photo, self.job.reading.roi) if path]
        write_safely(target.parent, named, inputs, [path.name for path in earlier])
        self.saved = self._read(self._entry.marks_files())
        self._store(Draft(draft.shape, (), self.saved.sha256, draft.edits))

    @cached_property
    def _origin(self) -> Marking | None:
        """The marks before the first of the draft's saved edits."""
        try:
            return read_snapshot(self._origin_path)
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
            return None

    def _follow(self, files: list[Path]) -> None:
        """Read these marks files and the draft, as far as they have changed."""
        if (files, files_checksum(files)) != (self.saved.files, self.saved.sha256):
            self.saved = self._read(files)
        self.draft = draft = draft_for(self._entry.draft_path, self._photo.shape)
        if draft.saved and (draft.saved_sha256 != self.saved.sha256 or not self._origin):
            self.draft = replace(draft, saved=(), undone=0)  # They did not make these marks.
            if draft.undone:
                self._store(self.draft)

    def _read(self, files: list[Path]) -> SavedMarks:
        vars(self).pop("_origin", None)
        job = self._folder.job(self._entry, next(iter(files), None))
        return read_saved(job, files, self._photo)

    def _keep_copy(self, marks: Path) -> None:
        try:
            content = marks.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {marks} ({error.strerror}): move it away.") from error
        name = f"{marks.stem}.{digest(content)[:8]}{marks.suffix}"
        write_safely(self._entry.draft_path.parent, {name: content})

    def _store(self, draft: Draft) -> None:
        write_safely(self._entry.draft_path.parent, {self._entry.draft_path.name: draft.encode()})
        self.draft = draft
