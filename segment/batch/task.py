"""What a worker does with one image."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from segment.annotations.entry import NoObjectsError
from segment.batch.outcome import Outcome, Status
from segment.batch.results import result_of, traced
from segment.batch.truth import score
from segment.errors import SegmentError
from segment.io.checksums import checksum
from segment.io.names import marked_stem, stem_of
from segment.job import Job, current_report, load_photo, remove_outputs, run_job
from segment.job.records import earlier_report, provenance
from segment.outputs.report import Report

_DRAFTS = ".segment-draw"
_UNSAVED = "Its latest strokes are not used: open it in `segment draw` and save."


@dataclass(frozen=True, slots=True)
class Task:
    """Attributes:
    root: The batch's folder of results.
    exported: Whether the folder has exports.
    scribbles: The COCO file, or the folder of its marks, if one was named.
    """

    name: str
    job: Job
    root: Path
    truth: Path | None = None
    force: bool = False
    exported: bool = False
    scribbles: Path | None = None


def has_prompts(job: Job) -> bool:
    return bool(job.marks or job.marked or job.pointing or job.examples or job.options.segments)


def perform(task: Task) -> Outcome:
    """Bring the image's outputs up to date, and measure them."""
    try:
        outcome = _segment(task) if has_prompts(task.job) else _unmarked(task)
    except NoObjectsError as error:
        outcome = without_result(task, Status.NO_OBJECTS, shape=error.shape)
    except Exception as error:
        return failure(task, error)
    return replace(outcome, status=Status.UNSAVED, error=_UNSAVED) if has_draft(task) else outcome


def failure(task: Task, error: Exception) -> Outcome:
    if isinstance(error, MemoryError):
        message = "Out of memory: try again with fewer --jobs."
    elif isinstance(error, SegmentError):
        message = str(error)
    else:
        message = " ".join(f"{type(error).__name__}: {error}".split())
    return without_result(task, Status.FAILED, message)


def unfinished(task: Task) -> Outcome:
    """For a batch that was cut short."""
    report = earlier_report(task.job)
    if report and has_prompts(task.job) and current_report(task.job):
        return Outcome(task.name, Status.UP_TO_DATE, has_result=True)
    if report and not has_prompts(task.job) and _has_marks_elsewhere(task, report):
        return Outcome(task.name, Status.KEPT, has_result=True)
    return Outcome(task.name, Status.NOT_RUN, "Repeat the command to resume.")


def without_result(
    task: Task, status: Status, error: str = "", shape: tuple[int, ...] = ()
) -> Outcome:
    """Outputs made from other inputs go. A mistyped option is no reason to lose them."""
    if report := earlier_report(task.job):
        then, now = report["inputs"], provenance(task.job)["inputs"]
        roles = ("photo", "marks", "objects")
        if any(then.get(r, {}).get("sha256") != now.get(r, {}).get("sha256") for r in roles):
            with suppress(SegmentError):  # The folder cannot be written, which `error` tells.
                remove_outputs(task.job)
    return Outcome(task.name, status, error, shape=shape)


def has_draft(task: Task) -> bool:
    """Whether the page holds strokes for this image that were never saved."""
    photo = task.job.photo
    folder = task.scribbles if task.scribbles and task.scribbles.is_dir() else photo.parent
    with suppress(OSError, ValueError, AttributeError):
        draft = json.loads((folder / _DRAFTS / f"{photo.name}.json").read_bytes())
        return bool(draft.get("strokes") or draft.get("undone"))
    return False


def _unmarked(task: Task) -> Outcome:
    report = earlier_report(task.job)
    if report and _has_marks_elsewhere(task, report):
        return _measured(task, report, Status.KEPT)
    load_photo(task.job)  # Painting strokes would not help a broken file.
    advice = f"Paint strokes and save them as {stem_of(task.job.photo)}.marks.png."
    return without_result(task, Status.NO_MARKS, advice)


def _has_marks_elsewhere(task: Task, report: Report) -> bool:
    """Whether the result is from prompts that this command was not given, and not ones now gone."""
    inputs, named = report["inputs"], task.scribbles
    if inputs["photo"]["sha256"] != checksum(task.job.photo):
        return False
    if "marks" not in inputs:
        return not report["options"].get("segments")
    used = Path(inputs["marks"]["name"])
    looked_for = marked_stem(used) or (named and (named.is_dir() or named.name == used.name))
    return not looked_for


def _segment(task: Task) -> Outcome:
    if not task.force and (report := current_report(task.job)):
        return _measured(task, report, Status.UP_TO_DATE)
    return _measured(task, run_job(task.job, threads=1), Status.DONE)


def _measured(task: Task, report: Report, status: Status) -> Outcome:
    job = task.job
    result = result_of((job.folder.relative_to(task.root) / stem_of(job.photo)).as_posix(), report)
    obstacle = result.obstacle() if task.exported else None
    if task.exported and not obstacle:
        traced(task.root, result)
    labels = task.root / str(result.file("labels"))
    return Outcome(
        task.name,
        status,
        has_result=True,
        iou=score(labels, report, task.truth) if task.truth else None,
        detail=f"{result.seconds:.2f} s. {result.marks}",
        notes=(*result.notes, *filter(None, [obstacle])),
    )
