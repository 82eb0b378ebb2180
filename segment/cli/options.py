"""The options that commands share, each declared once.

Each group reaches its command as one object: `options`, `reading`, `saving` or `console`.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from segment.cli.console import Console
from segment.cli.types import Backdrop, Coordinates, KindList, Spacing, UserPath
from segment.errors import InputError
from segment.methods import METHODS
from segment.options import Options
from segment.settings import (
    COLORMAPS,
    DEFAULT_FOLDER,
    DEFAULT_KINDS,
    EDGES,
    KINDS,
    Pointing,
    Reading,
    Saving,
)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _group(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Add `options` to a command, which gets `name=build(**their_values)` in their place."""
    keys = list(inspect.signature(build).parameters)

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        def call(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in keys if key in values})
            return command(**values, **{name: built})

        decorated: Callable[..., Any] = functools.update_wrapper(call, command)
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def named_options() -> frozenset[str]:
    """The options that the user typed, as opposed to defaults."""
    context, typed = click.get_current_context(), click.core.ParameterSource.COMMANDLINE
    return frozenset(
        p.name or ""
        for p in context.command.params
        if context.get_parameter_source(p.name or "") is typed
    )


def _model(_context: click.Context, _option: object, name: str | None) -> str | None:
    """A folder becomes absolute, for workers elsewhere. Anything else is a name on the hub."""
    path = name and UserPath().convert(name, None, None)
    return str(path.absolute()) if path and path.is_dir() else name


def method_options(method: str = Options.method, *, segments: bool = True) -> Decorator:
    """`options`: how to segment. A command that always has marks can leave `--segments` out."""
    segments_option = click.option(
        "--segments", type=int, metavar="K", help="Find K segments without marks."
    )
    return _group(
        "options",
        Options,
        *([segments_option] if segments else []),
        click.option(
            "--method",
            type=click.Choice(list(METHODS)),
            default=method,
            show_default=True,
            help="Go by colour, by the paper's contours, or by SAM 2's proposals.",
        ),
        click.option(
            "--model",
            metavar="FOLDER|NAME",
            callback=_model,
            help="The SAM 2.1 model for --method learned.",
        ),
        click.option(
            "--find-all", is_flag=True, help="Label everything that looks like the marks."
        ),
        click.option(
            "--appearance",
            default=Options.appearance,
            show_default=True,
            help="How strongly pixels join the segment that they look like; 0 is off.",
        ),
        click.option("--full-resolution", is_flag=True, help="Solve on all pixels at once (slow)."),
        click.option(
            "--mu", type=float, help="The pencil's shift. [default: by the graph's scale]"
        ),
        click.option(
            "--tol", default=Options.tol, show_default=True, help="The eigensolver's tolerance."
        ),
    )


def check_one_source(scribbles: Path | None, options: Options) -> None:
    if scribbles and options.segments:
        raise InputError("Give --scribbles or --segments, not both: the marks set the segments.")


_color_options = (
    click.option(
        "--must-link", metavar="LABEL", help="The object's colour, number or name. [default: green]"
    ),
    click.option(
        "--cannot-link", metavar="LABEL", help="The same for the background. [default: red]"
    ),
)
_file_options = (
    click.option(
        "--unmarked", type=int, metavar="VALUE", help="What means 'no mark' in a label image."
    ),
    click.option(
        "--roi", type=UserPath(dir_okay=False), help="A mask: segment only where it is not 0."
    ),
    click.option("--spacing", type=Spacing(), help="A voxel's size. [default: from the file]"),
    click.option("--axes", metavar="AXES", help="The file's axes, such as ZYX or YXC."),
    click.option(
        "--channel",
        "channels",
        metavar="N|NAME",
        multiple=True,
        callback=lambda _, __, given: tuple(",".join(given).split(",")) if given else None,
        help="Use only these channels, by name or by number from 1.",
    ),
)
reading_options = _group("reading", Reading, *_color_options, *_file_options)
# The page's brushes have fixed colours, and what it saves must read the same without options.
page_reading_options = _group("reading", Reading, *_file_options)

pointing_options = _group(
    "pointing",
    Pointing,
    click.option(
        "--box",
        "boxes",
        type=Coordinates("x0,y0,x1,y1", 2),
        multiple=True,
        help="A box round an object. Repeat it for more.",
    ),
    click.option(
        "--point",
        "points",
        type=Coordinates("x,y", 1),
        multiple=True,
        help="A pixel of the object.",
    ),
    click.option(
        "--background-point",
        "background_points",
        type=Coordinates("x,y", 1),
        multiple=True,
        help="A pixel of the background.",
    ),
)

examples_option = click.option(
    "--example",
    "examples",
    type=UserPath(exists=True),
    metavar="PHOTO",
    multiple=True,
    help="Learn from this photo and the marks beside it, and find all that looks alike.",
)

classes_option = click.option(
    "--classes", metavar="NAMES|FILE", help="The class names, as a comma list or a file of lines."
)

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace files that segment did not write for this input."
)

colormap_option = click.option(
    "--colormap",
    type=click.Choice(COLORMAPS),
    default=Saving.colormap,
    show_default=True,
    help="The colours of heat maps.",
)

folder_option = click.option(
    "-o",
    "--output",
    "folder",
    type=UserPath(file_okay=False),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The folder for the outputs.",
)


def saving_options(kinds: tuple[str, ...] = KINDS) -> Decorator:
    """`saving`: which of `kinds` to write."""

    def build(
        save: tuple[tuple[str, ...], ...],
        only: tuple[str, ...] | None,
        colormap: str,
        background: str | None,
        trim: int | None,
        edge: str,
    ) -> Saving:
        wanted = set(only or DEFAULT_KINDS).union(*save)
        for name in {"background", "trim", "edge"} & named_options():
            if wanted.isdisjoint({"cutout", "cutouts", "alpha"}):
                raise InputError(f"--{name} is about cut-outs: add cutout to --only, or drop it.")
        return Saving(
            tuple(kind for kind in kinds if kind in wanted), colormap, background, trim, edge
        )

    extras = ", ".join(kind for kind in kinds if kind not in DEFAULT_KINDS)
    return _group(
        "saving",
        build,
        click.option(
            "--save",
            type=KindList(kinds),
            multiple=True,
            help=f"Also write these, as a comma list: {extras}, or all.",
        ),
        click.option(
            "--only",
            type=KindList(kinds),
            help=f"Write these in place of the usual {', '.join(DEFAULT_KINDS)}.",
        ),
        colormap_option,
        click.option(
            "--background",
            type=Backdrop(),
            help="What to put behind the cut-out. [default: nothing; white in JPEG]",
        ),
        click.option(
            "--trim",
            type=click.IntRange(0, 10_000),
            is_flag=False,
            flag_value=0,
            metavar="[MARGIN]",
            help="Crop the cut-out to the object, with a margin in pixels.",
        ),
        click.option(
            "--edge",
            type=click.Choice(EDGES),
            default=Saving.edge,
            show_default=True,
            help="A cut-out's edge: a matte that keeps hair and blur, or a plain mask.",
        ),
    )


console_options = _group(
    "console",
    Console,
    click.option("-q", "--quiet", is_flag=True, help="Print only errors and notes."),
    click.option("-v", "--verbose", is_flag=True, help="Print more detail."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text."),
)
