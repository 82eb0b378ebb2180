"""What a worker does with one image."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from segment.batch.coco import encode_masks
from segment.batch.outcome import Outcome, Status
from segment.errors import InputError
from segment.io.decoding import decode
from segment.io.raster import describe_size, naming
from segment.job import Job, current_report, run_job
from segment.outputs.report import Report
from segment.scoring import iou


@dataclass(frozen=True)
class Task:
    name: str
    job: Job
    truth: Path | None = None
    force: bool = False
    coco: bool = False


def perform(task: Task) -> Outcome:
    """Bring the image's outputs up to date, and measure them."""
    earlier = None if task.force else current_report(task.job)
    report = earlier or run_job(task.job, threads=1)
    outcome = Outcome(
        task.name,
        Status.UP_TO_DATE if earlier else Status.DONE,
        marks=report["marks"] or "",
        notes=tuple(report["notes"]),
        shape=tuple(report["shape"]),
        areas=report["areas"],
        seconds=report["seconds"]["total"],
        thumbnail=_link(task, report, "thumbnail.jpg"),
        overlay=_link(task, report, "overlay.png"),
    )
    return _measure(task, report, outcome) if task.truth or task.coco else outcome


def _link(task: Task, report: Report, ending: str) -> str:
    name = task.job.output(ending).name
    return str(PurePosixPath(task.name).with_name(name)) if name in report["files"] else ""


def _measure(task: Task, report: Report, outcome: Outcome) -> Outcome:
    ending = "labels.png" if _link(task, report, "labels.png") else "labels.tif"
    labels = _read_labels(task.job.output(ending), outcome.shape)
    if task.truth:
        outcome = replace(outcome, iou=_score(labels, report["object"], task.truth))
    if task.coco and labels.ndim == 2:
        outcome = replace(outcome, masks=encode_masks(labels, map(int, report["areas"])))
    elif task.coco:
        outcome = replace(outcome, notes=(*outcome.notes, "COCO holds no stacks: it is left out."))
    return outcome


def _score(labels: np.ndarray, object_value: int, path: Path) -> float:
    truth = _read_labels(path, labels.shape)
    if truth.any() and ((truth == 0) | (truth == truth.max())).all():
        # In a plain mask 0 is the background. Ignoring it would forgive every false positive.
        return iou(np.where(labels == object_value, 1, 2), np.where(truth, 1, 2))
    return iou(labels, truth)


def _read_labels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    with naming(path):
        stored = decode(path, expected_axes="ZYX"[-len(shape) :])
        raster = stored.turned(stored.orientation)
        if raster.shape != shape:
            sizes = f"{describe_size(raster.shape)}, but the image {describe_size(shape)}"
            raise InputError(f"it is {sizes}: save it at the image's size.")
        channels = raster.pixels.reshape(*shape, -1)
        if (channels != channels[..., :1]).any():
            raise InputError("it has colours, not labels: save it as an indexed or grey image.")
    return channels[..., 0]
