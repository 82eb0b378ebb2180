"""`segment batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from segment.batch.outcome import Outcome, Status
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
from segment.settings import COCO, KINDS

if TYPE_CHECKING:
    from segment.batch.task import Task

_FOLDER = UserPath(exists=True, file_okay=False)


@click.command()
@click.argument("source", metavar="IN", type=_FOLDER)
@click.option(
    "-s",
    "--scribbles",
    type=_FOLDER,
    help="A folder of marks, named as the images. [default: NAME.marks.png beside each]",
)
@folder_option
@click.option("-r", "--recursive", is_flag=True, help="Take subfolders too.")
@click.option("--force", is_flag=True, help="Redo images that are up to date.")
@click.option("--truth", type=_FOLDER, help="A folder of true labels, to score each image.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Images at a time. [default: by the CPUs and memory]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@saving_options((*KINDS, COCO))
@method_options()
@reading_options
@console_options
def batch(jobs: int | None, scheduler: str | None, console: Console, **request: Any) -> None:
    """Segment every image in a folder.

    A rerun skips what is up to date. The exit status is 1 if any image failed.

    \b
      segment batch photos -o results --save coco
    """
    from segment.batch.plan import Batch, plan
    from segment.batch.runner import write_summaries
    from segment.batch.summary import headline, summary_row

    asked = Batch(**request)
    check_one_source(asked.scribbles, asked.options)
    if jobs and scheduler:
        raise InputError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
    check_folder(asked.folder)
    tasks, outcomes = plan(asked)
    for outcome in outcomes:
        _tell(console, outcome)
    outcomes += _run(tasks, jobs, scheduler, console)
    outcomes.sort(key=lambda outcome: outcome.name)
    written: list[Path] = [asked.folder / name for name in write_summaries(asked, outcomes)]
    console.say(f"Images: {headline(outcomes)}")
    console.say(f"Wrote:  {', '.join(map(str, written))}")
    console.data({"folder": str(asked.folder), "images": [summary_row(row) for row in outcomes]})
    if any(outcome.status is Status.FAILED for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _run(
    tasks: "list[Task]", jobs: int | None, scheduler: str | None, console: Console
) -> list[Outcome]:
    from tqdm import tqdm

    from segment.batch.runner import open_executor, run_tasks

    outcomes = []
    with open_executor(tasks, jobs, scheduler) as executor:
        finished = run_tasks(tasks, executor)
        hidden = not console.shows_progress
        for outcome in tqdm(finished, total=len(tasks), unit="image", leave=False, disable=hidden):
            outcomes.append(outcome)
            with tqdm.external_write_mode():
                _tell(console, outcome)
    return outcomes


def _tell(console: Console, outcome: Outcome) -> None:
    if outcome.error:
        click.echo(f"{outcome.name}: {outcome.status}. {outcome.error}", err=True)
    else:
        console.detail(
            f"{outcome.name}: {outcome.status}, {outcome.seconds:.2f} s. {outcome.marks}"
        )
    for note in outcome.notes:
        console.note(f"{outcome.name}: {note}")
