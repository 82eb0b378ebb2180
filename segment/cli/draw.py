"""`segment draw`."""

import threading
import webbrowser
from importlib.util import find_spec
from pathlib import Path

import click

from segment.cli.console import Console
from segment.cli.options import folder_option, method_options, page_reading_options, saving_options
from segment.cli.types import UserPath
from segment.errors import SegmentError
from segment.options import Options
from segment.settings import Reading, Saving


@click.command()
@click.argument("source", metavar="IMAGE|FOLDER", type=UserPath())
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(exists=True, file_okay=False),
    help="The folder to read marks from and save them to. [default: beside the images]",
)
@folder_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on. [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@saving_options()
@method_options(segments=False)
@page_reading_options
def draw(
    source: Path,
    scribbles: Path | None,
    folder: Path,
    port: int,
    no_browser: bool,
    saving: Saving,
    options: Options,
    reading: Reading,
) -> None:
    """Paint strokes in a browser and watch the result.

    Save writes NAME.marks.png beside the image, and the outputs that `segment run` gives from it.

    \b
      segment draw photo.png
      segment draw photos -o results --method learned
    """
    if find_spec("flask") is None:
        raise SegmentError("The page needs the draw extra: pip install 'scribble-segment[draw]'.")
    from segment.draw.folder import Folder
    from segment.draw.server import open_server
    from segment.job import Job

    album = Folder(Job(source, None, folder, options, reading, saving), scribbles)
    server, address = open_server(album, port)
    console = Console()
    for note in album.notes:
        console.note(note)
    console.say(f"Paint at {address}\nPress Ctrl+C to stop. Unsaved strokes are kept.")
    if not no_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
