"""`segment run`."""

import atexit
import gc
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from segment.cli.console import Console
from segment.cli.options import (
    check_one_source,
    classes_option,
    console_options,
    examples_option,
    method_options,
    named_options,
    overwrite_option,
    pointing_options,
    reading_options,
    saving_options,
)
from segment.cli.sections import SectionedCommand
from segment.cli.types import UserPath
from segment.errors import InputError
from segment.io.atomic import check_folder
from segment.options import Progress
from segment.settings import CUTOUT_SUFFIXES, DEFAULT_FOLDER

if TYPE_CHECKING:
    from segment.annotations.importing import Imported
    from segment.job import Job


@click.command(cls=SectionedCommand)
@click.argument("image", type=UserPath())
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(),
    metavar="MARKS",
    help="Strokes, a label image, points or annotations. [default: NAME.marks.png beside IMAGE]",
)
@click.option(
    "-o",
    "--output",
    type=UserPath(),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The folder for the outputs; or a PNG, WebP, TIFF or JPEG file, for just the cut-out.",
)
@overwrite_option
@pointing_options
@examples_option
@classes_option
@saving_options()
@method_options()
@reading_options
@console_options
def run(
    image: Path,
    scribbles: Path | None,
    output: Path,
    examples: tuple[Path, ...],
    classes: str | None,
    console: Console,
    **request: Any,
) -> None:
    """Segment one photo or stack.

    Green strokes mark the object and red ones the rest. Each further colour is a further segment.

    \b
      segment run photo.png --scribbles marks.png
      segment run photo.jpg --box 80,20,520,390 -o cup.png --trim
      segment run cells.tif --scribbles marks.png --find-all --save objects
    """
    _spare_the_collector()
    from segment.job import Job, run_to_file, with_examples

    job = Job(image, None, output, named=named_options(), **request)
    job, imported = _with_marks(with_examples(job, examples, scribbles), scribbles, classes)
    to_file = _names_a_file(output, job.named)
    with console.status() as progress:
        report = run_to_file(job, output, progress) if to_file else _run(job, imported, progress)
    _tell(console, report)
    console.say(f"Wrote:  {output if to_file else _listing(job.output('*'), report['files'])}")
    console.data(report)


def _run(job: "Job", imported: "Imported | None", progress: Progress) -> dict[str, Any]:
    """A batch's exports and summaries in the same folder must follow the new result."""
    from segment.batch.exports import check_exports, refresh
    from segment.job import run_job

    source = job.photo.parent
    if check_exports(job.folder, source, (), job.overwrite, [job.photo], imported):
        kinds = tuple(dict.fromkeys((*job.saving.kinds, "labels")))
        job = replace(job, saving=replace(job.saving, kinds=kinds))
    report = run_job(job, progress)
    refresh(job.folder, source, overwrite=job.overwrite, imported=imported)
    return report


def _names_a_file(output: Path, named: frozenset[str]) -> bool:
    from segment.io.names import PHOTO_SUFFIXES

    suffix = output.suffix.lower()
    if output.is_dir() or suffix not in PHOTO_SUFFIXES:
        check_folder(output)
        return False
    if suffix not in CUTOUT_SUFFIXES:
        raise InputError(f"A cut-out cannot be written as {suffix}: use .png, .webp, .tif or .jpg.")
    for name in named & {"save", "only", "colormap"}:
        raise InputError(f"{output} is just the cut-out: give -o a folder to use --{name}.")
    return True


def _listing(pattern: Path, names: list[str]) -> str:
    endings = [name.removeprefix(f"{pattern.stem}.") for name in names[:12]]
    return f"{pattern} ({', '.join(endings)}{', ...' * (len(names) > 12)}, report.json)"


def _spare_the_collector() -> None:
    """Searching the imported modules for garbage, as they load and at exit, slows a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _with_marks(
    job: "Job", scribbles: Path | None, classes: str | None
) -> "tuple[Job, Imported | None]":
    """The job with its marks file, or with its part of the data set that `scribbles` names."""
    imported = None
    if scribbles and (scribbles.is_dir() or scribbles.suffix.lower() in (".json", ".xml", ".txt")):
        from segment.annotations.classes import given_classes
        from segment.annotations.importing import open_annotations

        imported = open_annotations(scribbles, job.photo.parent, given_classes(classes))
    if imported is None:
        if classes:
            raise InputError(
                "--classes names a data set's classes: give --scribbles one, or drop it."
            )
        return replace(job, marks=_choose_marks(job, scribbles)), None
    check_one_source(scribbles, job.options)
    if (entry := imported.entry(job.photo)) is None:
        raise InputError(f"{scribbles} does not list {job.photo.name}: check both names.")
    return replace(job, marked=entry), imported


def _choose_marks(job: "Job", scribbles: Path | None) -> Path | None:
    """A box or a point is a whole prompt, so marks beside the image then count only if named."""
    from segment.io.names import is_dicom_folder
    from segment.io.pairing import find_marks

    image = job.photo
    check_one_source(scribbles, job.options)
    if image.is_dir() and not is_dicom_folder(image):
        raise InputError(f"{image} is a folder: use `segment batch` for it.")
    # A missing image is left for its reader to report.
    if (
        scribbles
        or job.options.segments
        or job.pointing.boxes
        or job.pointing.points
        or not image.exists()
    ):
        return scribbles
    marks = find_marks(image)
    if marks is None and not job.examples:
        raise InputError(
            f"{image} has no marks: give --scribbles MARKS, --box or --point, or --segments K."
        )
    return marks


def _tell(console: Console, report: dict[str, Any]) -> None:
    size = " x ".join(str(side) for side in reversed(report["shape"]))
    if report["marks"]:
        console.say(f"Marks:  {report['marks']}")
    else:
        console.say(f"Marks:  none; normalized cut {report['normalized_cut'] or 0:.3g}")
    console.say(
        f"Solved: {len(report['areas'])} segments in {size} pixels, "
        f"{report['iterations']} iteration{'s' * (report['iterations'] != 1)}, "
        f"residual {max(report['residuals'], default=0):.1e}"
    )
    for solve in report["solves"]:
        console.detail(
            "        {stage}: {vertices:,} vertices, {iterations} iterations, "
            "mu {mu:.3g}, residual {residual:.1e}".format_map(solve)
        )
    eigenvalues = ", ".join(f"{value:.4g}" for value in report["eigenvalues"])
    console.detail(f"        eigenvalues: {eigenvalues}")
    areas = ", ".join(f"{value}: {area:,}" for value, area in report["areas"].items())
    console.detail(f"Areas:  {areas}")
    console.say(f"Time:   {report['seconds']['total']:.2f} s")
    for stage, seconds in report["seconds"].items():
        if stage != "total":
            console.detail(f"        {stage}: {seconds:.3f} s")
    for note in report["notes"]:
        console.note(note)
