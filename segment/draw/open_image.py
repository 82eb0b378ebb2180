"""One open image: its state for the page, its results, and Save."""

import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from segment.draw.brushes import describe_brushes
from segment.draw.folder import Entry, Folder
from segment.draw.marking import Marking
from segment.draw.marks_file import MarksFiles, encode_marks
from segment.draw.methods import method_of, with_method
from segment.draw.solver import Question, Solver, has_quick_answer, quick_solver
from segment.draw.stored_work import StoredWork
from segment.draw.views import Screen
from segment.errors import InputError, SegmentError
from segment.job import Job, as_approved, load_marks, load_photo, region_of, write_outputs
from segment.outputs.segmented import Segmented

_NO_OBJECT = "Mark an object before saving: paint on it, or draw a box round it."


class OutOfDateError(SegmentError):
    """The request builds on marks that have changed since."""


class OpenImage:
    def __init__(self, folder: Folder, entry: Entry) -> None:
        if entry.clash:
            raise InputError(entry.clash)
        self._folder, self._entry, self._stamp = folder, entry, entry.photo_stamp()
        job = folder.job(entry, None)
        self.photo = load_photo(job)
        if len(self.photo.shape) != 2:
            raise InputError(
                f"{entry.photo} is a stack, and the page shows flat pictures only: "
                "paint its marks in a volume viewer, and use `segment run`."
            )
        region = region_of(job, self.photo)
        self.screen = Screen(self.photo, region, job.saving)
        self._exact, self._quick = Solver(self.photo), quick_solver(self.photo, region)
        self._work = StoredWork(folder, entry, self.photo)
        self._approved: Job | None = None
        self._painted = lru_cache(maxsize=2)(_painted_values)
        self._lock = threading.RLock()
        self._changes = 0

    def state(self) -> dict[str, Any]:
        """What the page needs to show this image, with whatever has changed on disk."""
        with self._lock:
            self._work.refresh()
            self._approved = as_approved(self._work.job)
            return self._describe()

    def change(self, changes: list[Any]) -> dict[str, Any]:
        """Add and undo edits, on disk. Returns the new state."""
        self._changes += 1
        with self._lock:
            self._work.change(changes)
            return self._describe()

    def marking(self) -> Marking:
        with self._lock:
            base, edits = self._work.base_and_edits()
        return self._exact.replay(base, edits)

    def prepare(self, method: str | None) -> None:
        question = self._question(method)
        (self._first_solver(question) or self._exact).prepare(question.job, question.base)

    def result(self, method: str | None) -> tuple[Segmented | None, bool]:
        """The best result that can be had at once, and whether it is the one that Save writes."""
        question = self._question(method)
        if known := self._exact.known(question):
            return known, True
        quick = self._first_solver(question)
        segmented = (quick or self._exact).answer(question)
        return segmented, not (quick and segmented)

    def refine(self, method: str | None) -> None:
        """Solve at full size, but give way to the next edit."""
        changes = self._changes

        def give_way(_stage: str) -> None:
            if self._changes != changes:
                raise CancelledError

        with suppress(CancelledError):
            self._exact.answer(self._question(method), give_way)

    def save(self, revision: str, method: str | None, may_replace: bool) -> str | None:
        """Write the marks, and then the outputs from those very files. Returns the first's name."""
        with self._lock:
            self._work.refresh()
            if revision != self._work.revision:
                raise OutOfDateError(
                    "The marks were changed elsewhere: check them, and save again."
                )
            self._folder.checked(self._question(method).job)
            if self._work.draft.unsaved:
                self._work.save(self._encoded(), may_replace)
                if self._folder.is_example(self._entry):
                    self._folder.learn()
            question = self._question(method)
            if self._work.saved.problem:
                load_marks(question.job, self.photo)
        job = self._folder.checked(question.job)
        if (segmented := self._exact.answer(question)) is None:
            raise InputError(_NO_OBJECT)
        self._folder.add_classes(segmented.names.values())
        write_outputs(job, segmented, approved=True)
        self._entry.saved_with = job.options
        self._folder.export()
        return job.marks.name if job.marks else None

    def _encoded(self) -> MarksFiles:
        marking, job = self.marking(), self._work.job
        marks = marking.marks()
        if not (job.learned or (marks and marks.prompts.objects)):
            raise InputError(_NO_OBJECT)
        return encode_marks(marking, job, self.photo) if marks else {}

    def _question(self, method: str | None) -> Question:
        with self._lock:
            job, saved, (base, edits) = (
                self._work.job,
                self._work.saved,
                self._work.base_and_edits(),
            )
        options = (self._approved or job).options
        if method not in (None, method_of(options)) and not job.examples:
            options = with_method(self._folder.pattern.options, str(method))
        marks = saved.marks if base is saved.marking else None
        return Question(replace(job, options=options), base, edits, marks)

    def _first_solver(self, question: Question) -> Solver | None:
        return self._quick if has_quick_answer(question.job.options) else None

    def _describe(self) -> dict[str, Any]:
        work, job = self._work, self._work.job
        base, edits = work.base_and_edits()
        return {
            "revision": work.revision,
            "photo": self._stamp,
            "height": self.photo.shape[0],
            "width": self.photo.shape[1],
            "edits": [edit.fields() for edit in work.draft.edits],
            "unsaved": work.draft.unsaved,
            "status": self._folder.status(self._entry, job.marks),
            "isApproved": self._approved is not None,
            "method": method_of((self._approved or job).options),
            "notice": work.notice,
            **describe_brushes(base, edits, self._painted(base)),
        }


def _painted_values(marking: Marking) -> set[int]:
    return {item.label for item in marking.used_objects().objects}
