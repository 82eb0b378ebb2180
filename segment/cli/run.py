"""`segment run`."""

import atexit
import gc
from pathlib import Path
from typing import Any

import click

from segment.cli.console import Console
from segment.cli.options import (
    check_one_source,
    console_options,
    folder_option,
    method_options,
    reading_options,
    saving_options,
)
from segment.cli.types import UserPath
from segment.errors import InputError
from segment.io.atomic import check_folder
from segment.options import Options
from segment.settings import Reading, Saving


@click.command()
@click.argument("image", type=UserPath())
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(),
    metavar="MARKS",
    help="Strokes, a label image or points. [default: NAME.marks.png beside IMAGE]",
)
@folder_option
@saving_options()
@method_options()
@reading_options
@console_options
def run(
    image: Path,
    scribbles: Path | None,
    folder: Path,
    saving: Saving,
    options: Options,
    reading: Reading,
    console: Console,
) -> None:
    """Segment one photo or stack.

    Green strokes mark the object and red ones the rest. Each further colour is a further segment.

    \b
      segment run photo.png --scribbles marks.png
      segment run photo.png --segments 4 --save masks
    """
    _spare_the_collector()
    from segment.job import Job, run_job

    job = Job(image, _choose_marks(image, scribbles, options), folder, options, reading, saving)
    check_folder(folder)
    with console.status() as progress:
        report = run_job(job, progress)
    _tell(console, report)
    endings = ", ".join(name.removeprefix(f"{image.stem}.") for name in report["files"][:12])
    more = ", ..." if len(report["files"]) > 12 else ""
    console.say(f"Wrote:  {job.output('*')} ({endings}{more}, report.json)")
    console.data(report)


def _spare_the_collector() -> None:
    """Searching the imported modules for garbage, as they load and at exit, slows a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _choose_marks(image: Path, scribbles: Path | None, options: Options) -> Path | None:
    from segment.io.pairing import find_marks

    check_one_source(scribbles, options)
    if image.is_dir():
        raise InputError(f"{image} is a folder: use `segment batch` for it.")
    # A missing image is left for its reader to report.
    if scribbles or options.segments or not image.exists():
        return scribbles
    marks = find_marks(image)
    if marks is None:
        raise InputError(
            f"{image} has no marks: give --scribbles MARKS, or --segments K to do without."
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
        f"{report['iterations']} iterations, residual {max(report['residuals'], default=0):.1e}"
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
