"""One photo's way from its files to its outputs. Every command goes through here."""

import re
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

import segment
from segment.errors import InputError
from segment.io.atomic import write_files
from segment.io.checksums import checksum
from segment.io.photos import Photo, read_photo
from segment.marks.reading import Marks, read_marks, read_roi
from segment.options import Options, Progress
from segment.outputs.kinds import encode_outputs
from segment.outputs.report import FORMAT_VERSION, Report, describe, read_report, report_text
from segment.outputs.segmented import Segmented
from segment.settings import DEFAULT_FOLDER, Reading, Saving

_THREADS = 3


@dataclass(frozen=True)
class Job:
    """A photo, its marks (None to use `options.segments`), and what to do with them."""

    photo: Path
    marks: Path | None
    folder: Path = DEFAULT_FOLDER
    options: Options = field(default_factory=Options)
    reading: Reading = field(default_factory=Reading)
    saving: Saving = field(default_factory=Saving)

    def __post_init__(self) -> None:
        for name in ("must_link", "cannot_link", "unmarked"):
            if self.options.segments and getattr(self.reading, name) is not None:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is about marks, and --segments uses none: drop one.")

    @property
    def inputs(self) -> dict[str, Path]:
        paths = {"photo": self.photo, "marks": self.marks, "roi": self.reading.roi}
        return {role: path for role, path in paths.items() if path}

    def output(self, ending: str) -> Path:
        """The path of the output NAME.`ending`."""
        return self.folder / f"{self.photo.stem}.{ending}"


def run_job(job: Job, progress: Progress = lambda _: None, threads: int = _THREADS) -> Report:
    """Read, segment and write."""
    began = time.perf_counter()
    progress("reading")
    photo = load_photo(job)
    marks = load_marks(job, photo)
    # Taken now, so that marks edited during a long solve do not pass for those that were used.
    origin = provenance(job)
    seconds = {"read": time.perf_counter() - began}
    segmented = segment_photo(job, photo, marks, progress)
    progress("writing")
    return write_outputs(job, segmented, threads, _Start(origin, began, seconds))


def load_photo(job: Job) -> Photo:
    """The photo, with the job's spacing in place of the file's."""
    photo = read_photo(job.photo, job.reading.axes)
    spacing = job.reading.spacing
    if spacing is None:
        return photo
    if len(spacing) != len(photo.shape):
        axes = ",".join("ZYX"[-len(photo.shape) :])
        raise InputError(f"{job.photo} has {len(photo.shape)} axes: give --spacing as {axes}.")
    return replace(photo, spacing=spacing)


def load_marks(job: Job, photo: Photo) -> Marks | None:
    if job.marks is None:
        return None
    return read_marks(
        job.marks,
        photo,
        must_link=job.reading.must_link,
        cannot_link=job.reading.cannot_link,
        unmarked=job.reading.unmarked,
    )


def make_segmenter(job: Job, photo: Photo) -> "segment.Segmenter":
    """The library, set up for this photo. Fully transparent pixels lie outside its region."""
    roi: np.ndarray | None = read_roi(job.reading.roi, photo) if job.reading.roi else None
    if photo.alpha is not None and not photo.alpha.all():
        roi = photo.alpha > 0 if roi is None else np.logical_and(roi, photo.alpha)
    spacing = photo.spacing or (1.0,) * len(photo.shape)
    # scipy loads only here, so bad inputs and up-to-date jobs do not wait for it.
    return segment.Segmenter(photo.pixels, spacing=spacing, roi=roi, **asdict(job.options))


def segment_photo(job: Job, photo: Photo, marks: Marks | None, progress: Progress) -> Segmented:
    result = make_segmenter(job, photo).segment(marks.prompts if marks else None, progress)
    return Segmented(photo, marks, result)


@dataclass(frozen=True)
class _Start:
    provenance: Report
    time: float
    seconds: dict[str, float]


def write_outputs(
    job: Job, segmented: Segmented, threads: int = _THREADS, start: _Start | None = None
) -> Report:
    """Write the job's outputs and their report, all or nothing. Its input files must exist."""
    began = time.perf_counter()
    start = start or _Start(provenance(job), began, {})
    encoded = encode_outputs(segmented, job.saving, threads)
    files = {job.output(ending).name: content for ending, content in encoded.items()}
    ended = time.perf_counter()
    seconds = {
        **start.seconds,
        **segmented.result.seconds,
        "draw": ended - began,
        "total": ended - start.time,
    }
    report = {
        **start.provenance,
        **describe(segmented),
        "saved": list(job.saving.kinds),
        "files": list(files),
        "seconds": {stage: round(value, 4) for stage, value in seconds.items()},
    }
    files[job.output("report.json").name] = f"{report_text(report)}\n".encode()
    write_files(job.folder, files, job.inputs.values(), obsolete=_earlier_masks(job))
    return report


def _earlier_masks(job: Job) -> list[str]:
    """Left beside a new set of masks, those of segments that are gone would pass for current."""
    report = read_report(job.output("report.json")) if "masks" in job.saving.kinds else None
    pattern = re.escape(job.output("mask-").name) + r"\d+\.(png|tif)"
    return [name for name in report["files"] if re.fullmatch(pattern, name)] if report else []


def current_report(job: Job) -> Report | None:
    """The report of an earlier run, if its outputs are all there and running again would match."""
    report = read_report(job.output("report.json"))
    is_current = (
        report is not None
        and all(report.get(key) == value for key, value in provenance(job).items())
        and set(job.saving.kinds) <= set(report["saved"])
        and all((job.folder / name).is_file() for name in report["files"])
    )
    return report if is_current else None


def provenance(job: Job) -> Report:
    """The part of a report that decides the rest: while it holds, the outputs are up to date."""
    reading = asdict(job.reading)
    del reading["roi"]  # It is among the inputs.
    reading["spacing"] = reading["spacing"] and list(reading["spacing"])
    return {
        "format_version": FORMAT_VERSION,
        "version": segment.__version__,
        "inputs": {
            role: {"name": path.name, "sha256": checksum(path)} for role, path in job.inputs.items()
        },
        "options": {**asdict(job.options), **reading, "colormap": job.saving.colormap},
    }
