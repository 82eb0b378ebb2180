"""The command line: parse, call, report.

Commands import the numerical code only when they run, so that `--help` answers at once.
"""

import io
import os
import sys
from typing import Any

import click

from segment import __version__
from segment.cli.batch import batch
from segment.cli.draw import draw
from segment.cli.figure import figure
from segment.cli.run import run
from segment.errors import SegmentError, silence_libraries


class _Commands(click.Group):
    """Turns the errors that users can cause into one line."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # Files have messages of their own, which leaves mostly stdout.
            place = error.filename or "standard output"
            click.echo(f"Error: Cannot use {place}: {error.strerror}.", err=True)
            sys.stdout = None  # Or Python would try to flush it again.
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SegmentError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "Out of memory: close other programs, or use a smaller copy of the image."
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="segment")
def main() -> None:
    """Cut a picture into regions from a few painted strokes.

    Paint green on the object and red on the rest, then:

    \b
      segment run photo.png --scribbles marks.png

    \b
    Or paint in the browser:  segment draw photo.png
    Cut out onto white:       segment run cat.jpg --box 40,10,420,300 -o out.jpg
    Turn boxes into masks:    segment batch photos -s boxes.json --save coco
    Count cells in a series:  segment batch plate --example plate/A01.tif --save objects
    """
    # The solver runs BLAS on one thread, and starting the others slows numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch then has fewer page faults.
    silence_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file name that the console cannot show must not fail a finished job.
        sys.stdout.reconfigure(errors="backslashreplace")


main.add_command(run)
main.add_command(batch)
main.add_command(draw)
main.add_command(figure)
