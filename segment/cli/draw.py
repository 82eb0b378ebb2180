"""`segment draw`."""

import threading
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from segment.cli.console import Console
from segment.cli.options import (
    classes_option,
    examples_option,
    folder_option,
    method_options,
    named_options,
    overwrite_option,
    page_reading_options,
    saving_options,
)
from segment.cli.sections import SectionedCommand
from segment.cli.types import UserPath
from segment.errors import missing_extra
from segment.settings import EXPORTS, KINDS


@click.command(cls=SectionedCommand)
@click.argument("source", metavar="IMAGE|FOLDER", type=UserPath())
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(exists=True),
    metavar="MARKS",
    help="A folder to read marks from and save them to, or annotations to correct, as for batch. "
    "[default: beside the images]",
)
@classes_option
@examples_option
@folder_option
@overwrite_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on. [default: the last one, or any free one]",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@saving_options((*KINDS, *EXPORTS))
@method_options(segments=False)
@page_reading_options
def draw(
    source: Path,
    scribbles: Path | None,
    classes: str | None,
    examples: tuple[Path, ...],
    port: int,
    no_browser: bool,
    **request: Any,
) -> None:
    """Paint strokes or draw boxes in a browser, and watch the result.

    Save writes NAME.marks.png beside the image, and the outputs that `segment run` gives from it.

    \b
      segment draw photo.png
      segment draw photos --classes cat,dog --method learned --save coco
    """
    if find_spec("flask") is None:
        raise missing_extra("The page", "draw")
    from segment.draw.folder import Folder
    from segment.draw.server import open_server
    from segment.job import Job
    from segment.runtime import one_blas_thread

    job = Job(source, None, named=named_options(), **request)
    server, address = open_server(Folder(job, scribbles, classes, examples), port)
    Console().say(f"Paint at {address}\nPress Ctrl+C to stop. Unsaved strokes are kept.")
    if not no_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with one_blas_thread():  # Else solves that overlap would lift each other's limit.
        server.serve_forever()
