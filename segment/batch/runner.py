"""Runs a batch's tasks, and writes what sums them up."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import AbstractContextManager

from segment.batch.capacity import default_workers, usable_cpus, usable_memory
from segment.batch.coco import coco_file
from segment.batch.executors import LocalWorkers, cluster
from segment.batch.outcome import Outcome, Status
from segment.batch.plan import Batch
from segment.batch.summary import contact_sheet, summary_csv
from segment.batch.task import Task, perform
from segment.errors import SegmentError
from segment.io.atomic import write_files


def open_executor(
    tasks: Sequence[Task], workers: int | None, scheduler: str | None
) -> AbstractContextManager[Executor]:
    """The cluster at `scheduler`, or else processes here: by default, as many as fit."""
    if scheduler:
        return cluster(scheduler)
    cpus = usable_cpus()
    workers = workers or default_workers((task.job for task in tasks), cpus, usable_memory())
    return LocalWorkers(workers, threads_each=max(1, cpus // workers))


def run_tasks(tasks: Sequence[Task], executor: Executor) -> Iterator[Outcome]:
    """Each task's outcome, as it finishes. Whatever goes wrong costs that task alone."""
    names = {executor.submit(perform, task): task.name for task in tasks}
    for future in as_completed(names):
        yield _outcome(names.pop(future), future)


def write_summaries(batch: Batch, outcomes: Sequence[Outcome]) -> list[str]:
    """Write the files that cover the whole batch, and return their names."""
    files = {"coco.json": coco_file(outcomes)} if batch.coco else {}
    files["index.html"] = contact_sheet(batch.source.resolve().name, outcomes)
    files["summary.csv"] = summary_csv(outcomes, scored=batch.truth is not None)
    write_files(batch.folder, files)
    return list(files)


def _outcome(name: str, future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except SegmentError as error:
        message = str(error)
    except MemoryError:
        message = "Out of memory: try again with fewer --jobs."
    except Exception as error:
        message = " ".join(f"{type(error).__name__}: {error}".split())
    return Outcome(name, Status.FAILED, message)
