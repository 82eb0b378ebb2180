"""Runs a job, and writes its outputs with their report."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from segment.io.atomic import set_aside, write_files
from segment.io.checksums import digest
from segment.io.decoding import decode
from segment.io.ownership import check_single, places, write_single
from segment.job import records
from segment.job.loading import load_marks, load_photo, segment_photo
from segment.job.request import Job
from segment.options import Progress
from segment.outputs.kinds import encode_outputs
from segment.outputs.report import Report, describe, report_text
from segment.outputs.segmented import Segmented

_THREADS = 3


@dataclass(frozen=True)
class _Start:
    provenance: Report
    time: float
    seconds: dict[str, float]


def run_job(job: Job, progress: Progress = lambda _: None, threads: int = _THREADS) -> Report:
    """Read, segment and write. An approved result keeps its labels."""
    approved = records.as_approved(job)
    job = approved or job
    if job.photo.exists():  # Else its reader has more to say.
        records.check_outputs(job)
    segmented, start = _segment(job, progress)
    if approved:
        segmented = _with_stored_labels(job, segmented)
    progress("writing")
    return write_outputs(job, segmented, threads, start, approved=approved is not None)


def run_to_file(job: Job, path: Path, progress: Progress) -> Report:
    """Write just the cut-out, in the format of the path's extension."""
    from segment.outputs.cutouts import Cutouts

    inputs = job.inputs.values()
    check_single(path, job.photo, inputs, job.overwrite)
    segmented, start = _segment(job, progress)
    progress("writing")
    began = time.perf_counter()
    content = Cutouts(segmented, job.saving).file(path.suffix)
    write_single(path, content, job.photo, inputs, job.overwrite)
    return _report(segmented, start, began) | {"saved": ["cutout"], "files": [path.name]}


def write_outputs(
    job: Job,
    segmented: Segmented,
    threads: int = _THREADS,
    start: _Start | None = None,
    *,
    approved: bool = False,
) -> Report:
    """Write the job's outputs and their report, all or nothing, and remove those of other results.

    `approved` says that someone has looked at this result, so that later runs keep it.
    """
    began = time.perf_counter()
    start = start or _Start(records.provenance(job), began, {})
    encoded = encode_outputs(segmented, job.saving, threads)
    files = {job.output(ending).name: content for ending, content in encoded.items()}
    records.check_outputs(job, files)
    kept = records.same_result(job) or {"saved": [], "checksums": {}}
    checksums = kept["checksums"] | {name: digest(content) for name, content in files.items()}
    report_name = job.output(records.REPORT).name
    stale = [name for name in records.our_files(job) if name not in (*checksums, report_name)]
    report = _report(segmented, start, began) | {
        "places": places(job.photo, job.folder),
        "approved": approved,
        "confidence": _confidence(segmented)
        if approved or "thumbnail" in job.saving.kinds
        else None,
        "saved": list(dict.fromkeys([*job.saving.kinds, *kept["saved"]])),
        "files": list(checksums),
        "checksums": checksums,
    }
    files[report_name] = f"{report_text(report)}\n".encode()
    unlisted = records.unlisted_files(job, records.earlier_report(job))
    set_aside(job.folder, unlisted, job.inputs.values())
    write_files(job.folder, files, job.inputs.values(), obsolete=stale)
    return report


def _segment(job: Job, progress: Progress) -> tuple[Segmented, _Start]:
    began = time.perf_counter()
    progress("reading")
    photo = load_photo(job)
    marks = load_marks(job, photo)
    # Taken now, so that marks edited during a long solve do not pass for those that were used.
    start = _Start(records.provenance(job), began, {"read": time.perf_counter() - began})
    return segment_photo(job, photo, marks, progress), start


def _report(segmented: Segmented, start: _Start, drawing_began: float) -> Report:
    description, now = describe(segmented), time.perf_counter()
    seconds = {
        **start.seconds,
        **segmented.result.seconds,
        "draw": now - drawing_began,
        "total": now - start.time,
    }
    rounded = {stage: round(value, 4) for stage, value in seconds.items()}
    return {**start.provenance, **description, "seconds": rounded}


def _confidence(segmented: Segmented) -> float | None:
    """Only a contact sheet needs it, so a plain run does not pay for it."""
    from segment.outputs.confidence import confidence

    return confidence(segmented)


def _with_stored_labels(job: Job, segmented: Segmented) -> Segmented:
    """Another version or processor may not repeat the approved labels to the pixel."""
    path, report = job.output("labels.png"), records.earlier_report(job)
    if not (report and path.name in report["files"] and records.is_whole(job, report, path.name)):
        return segmented
    stored, labels = decode(path).pixels, np.zeros_like(segmented.result.labels)
    for label, value in segmented.values.items():
        labels[stored == value] = label
    return replace(segmented, result=replace(segmented.result, labels=labels))
