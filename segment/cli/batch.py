"""`segment batch`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from segment.batch.outcome import Outcome, Status
from segment.cli.console import Console
from segment.cli.options import (
    check_one_source,
    classes_option,
    console_options,
    examples_option,
    folder_option,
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
from segment.settings import EXPORTS, KINDS

if TYPE_CHECKING:
    from segment.batch.project import Project
    from segment.batch.task import Task

_FOLDER = UserPath(exists=True, file_okay=False)
_MOST_TOLD = 20
"""Lines for the files that lack a partner. The summary has them all."""


@click.command(cls=SectionedCommand)
@click.argument("source", metavar="IN", type=_FOLDER)
@click.option(
    "-s",
    "--scribbles",
    type=UserPath(exists=True),
    metavar="MARKS",
    help="A COCO file, or a folder of marks or of labelme, VOC or YOLO files named as the images. "
    "[default: NAME.marks.png beside each]",
)
@classes_option
@examples_option
@folder_option
@overwrite_option
@pointing_options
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
@saving_options((*KINDS, *EXPORTS))
@method_options()
@reading_options
@console_options
def batch(jobs: int | None, scheduler: str | None, console: Console, **request: Any) -> None:
    """Segment every image in a folder.

    A rerun skips what is up to date. The exit status is 1 if any image failed.

    \b
      segment batch photos -o results --save coco
      segment batch photos --scribbles boxes.json --save coco,yolo
    """
    from segment.batch.cluster import ClusterLostError
    from segment.batch.plan import Batch, plan
    from segment.batch.runner import open_executor, run_tasks

    asked = Batch(named=named_options(), **request)
    check_one_source(asked.scribbles, asked.options)
    if jobs and scheduler:
        raise InputError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
    check_folder(asked.folder)
    tasks, left_out = plan(asked)
    teller = _Teller(console)
    try:
        with open_executor(tasks, jobs, scheduler) as executor:
            asked.project.begin()
            teller.follow(chain(left_out, run_tasks(tasks, executor)), len(left_out) + len(tasks))
    except (ClusterLostError, KeyboardInterrupt):
        _sum_up(asked.project, tasks, teller.outcomes, console)
        raise
    _sum_up(asked.project, tasks, teller.outcomes, console)
    if any(outcome.status is Status.FAILED for outcome in teller.outcomes):
        raise click.exceptions.Exit(1)


def _sum_up(
    project: "Project", tasks: "list[Task]", outcomes: list[Outcome], console: Console
) -> None:
    from segment.batch.summary import headline, total_counts
    from segment.batch.task import unfinished

    finished = {outcome.name for outcome in outcomes}
    outcomes = outcomes + [unfinished(task) for task in tasks if task.name not in finished]
    tasks.clear()  # The summaries can have their memory.
    written = project.refresh(outcomes=outcomes)
    console.say(f"Images: {headline(outcomes)}")
    if project.exports or "objects" in project.asked:
        counts = total_counts(project.rows).most_common()
        listed = ", ".join(f"{count:,} of class {name}" for name, count in counts[:_MOST_TOLD])
        console.say(f"Found:  {listed or 'none'}{', ...' * (len(counts) > _MOST_TOLD)}")
    console.say(f"Wrote:  {', '.join(map(str, written))}")
    if console.as_json:
        console.data({"folder": str(project.folder), "images": [r.fields() for r in project.rows]})


class _Teller:
    """Reports outcomes as they come, and keeps them."""

    def __init__(self, console: Console):
        self.outcomes: list[Outcome] = []
        self._console = console
        self._counts: Counter[Status] = Counter()

    def follow(self, outcomes: Iterable[Outcome], total: int) -> None:
        from tqdm import tqdm

        hidden = not self._console.shows_progress
        for outcome in tqdm(outcomes, total=total, unit="image", leave=False, disable=hidden):
            self.outcomes.append(replace(outcome, detail="", notes=()))
            with tqdm.external_write_mode():
                self._tell(outcome)

    def _tell(self, outcome: Outcome) -> None:
        status = outcome.status
        self._counts[status] += status in (Status.NO_MARKS, Status.NO_IMAGE)
        if not outcome.error:
            self._console.detail(f"{outcome.name}: {status}. {outcome.detail}")
        elif self._counts[status] <= _MOST_TOLD:
            click.echo(f"{outcome.name}: {status}. {outcome.error}", err=True)
        elif self._counts[status] == _MOST_TOLD + 1:
            click.echo(f"More have {status}: see summary.csv.", err=True)
        for note in outcome.notes:
            self._console.note(f"{outcome.name}: {note}")
