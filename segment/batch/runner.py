"""Runs a batch's tasks."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future
from itertools import islice
from queue import Empty, SimpleQueue

from segment.batch.capacity import default_workers, usable_cpus, usable_memory
from segment.batch.cluster import Cluster, ClusterLostError
from segment.batch.executors import LocalWorkers
from segment.batch.outcome import Outcome
from segment.batch.task import Task, failure, perform

_IN_FLIGHT = 512
"""Tasks handed out at a time: enough for a large cluster, and a bound on memory."""


def open_executor(tasks: Sequence[Task], workers: int | None, scheduler: str | None) -> Executor:
    """The cluster at `scheduler`, or else processes here: by default, as many as fit."""
    if scheduler:
        return Cluster(scheduler)
    cpus = usable_cpus()
    workers = workers or default_workers((task.job for task in tasks), cpus, usable_memory())
    return LocalWorkers(workers, threads_each=max(1, cpus // workers))


def run_tasks(tasks: Sequence[Task], executor: Executor) -> Iterator[Outcome]:
    """Each task's outcome, as it finishes. Whatever goes wrong costs that task alone.

    Raises:
        ClusterLostError: If nothing is left to run the others.
    """
    waiting = iter(tasks)
    running: dict[Future[Outcome], Task] = {}
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    while True:
        for task in islice(waiting, _IN_FLIGHT - len(running)):
            running[future := executor.submit(perform, task)] = task
            future.add_done_callback(finished.put)
        if not running:
            return
        try:
            future = finished.get(timeout=1)
        except Empty:
            if isinstance(executor, Cluster):
                executor.check()
        else:
            yield _outcome(running.pop(future), future)


def _outcome(task: Task, future: Future[Outcome]) -> Outcome:
    """`perform` raises nothing, so an error here is its worker's or the cluster's."""
    try:
        return future.result()
    except (CancelledError, ConnectionError) as error:
        raise ClusterLostError from error
    except Exception as error:
        return failure(task, error)
