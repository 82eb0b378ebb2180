"""`segment figure`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segment.cli.console import Console
from segment.cli.options import (
    check_one_source,
    colormap_option,
    console_options,
    method_options,
    overwrite_option,
    reading_options,
)
from segment.cli.sections import SectionedCommand
from segment.cli.types import UserPath
from segment.errors import InputError
from segment.options import Options
from segment.settings import Reading, Saving

if TYPE_CHECKING:
    from segment.figure import TableRow


@click.command(cls=SectionedCommand)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=UserPath(exists=True))
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(exists=True),
    help="A folder of marks, or the marks of one image. [default: beside each image]",
)
@click.option(
    "-o",
    "--output",
    type=UserPath(dir_okay=False),
    default="figure.png",
    show_default=True,
    help="A PNG or PDF file.",
)
@overwrite_option
@colormap_option
@method_options("paper")
@reading_options
@console_options
def figure(
    inputs: tuple[Path, ...],
    scribbles: Path | None,
    output: Path,
    overwrite: bool,
    colormap: str,
    options: Options,
    reading: Reading,
    console: Console,
) -> None:
    """Draw the paper's five panels for images or folders.

    NAME.jpg goes with NAME.marks.png or pts_NAME.mat beside it.

    \b
      segment figure sample_images -o figure.pdf --colormap jet
    """
    from segment.figure import draw_figure, gather
    from segment.job import Job

    check_one_source(scribbles, options)
    jobs = []
    for pair in gather(inputs, scribbles, output):
        if pair.marks or options.segments:
            marks = None if options.segments else pair.marks
            jobs.append(
                Job(pair.photo, marks, output.parent, options, reading, Saving((), colormap))
            )
        elif pair.photo in inputs:
            raise InputError(f"{pair.photo} has no marks: give --scribbles or --segments.")
        else:
            console.note(f"{pair.photo} has no marks and is left out.")
    if not jobs:
        raise InputError(
            "No image has marks: add NAME.marks.png, or give --scribbles or --segments."
        )
    sort = all(path.is_dir() for path in inputs)
    with console.status() as progress:
        rows = draw_figure(jobs, output, progress, sort=sort, overwrite=overwrite)
    _tell(console, rows)
    console.say(f"Wrote {output}")
    console.data({"figure": str(output), "images": [asdict(row) for row in rows]})


def _tell(console: Console, rows: "list[TableRow]") -> None:
    width = max(len("Image"), *(len(row.name) for row in rows))
    console.say(f"{'Image':{width}}      Pixels    k   Points  Solve, s  Total, s")
    for row in rows:
        console.say(
            f"{row.name:{width}} {row.pixels:11,} {row.k:4} {row.points:8,} "
            f"{row.solve_seconds:9.2f} {row.total_seconds:9.2f}"
        )
    for row in rows:
        for note in row.notes:
            console.note(f"{row.name}: {note}")
