"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from multiprocessing.connection import Connection, wait
from typing import Any

from segment.errors import SegmentError, silence_libraries


class LocalWorkers(Executor):
    """Worker processes, of which one that dies takes only its own task with it.

    A process pool fails all its tasks when a worker dies, so each worker is a pool of its own,
    fed by a thread. Shutting down stops the work in hand.
    """

    def __init__(self, workers: int, threads_each: int = 1):
        self._feeders = ThreadPoolExecutor(workers)
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)
        self._threads_each = threads_each

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return self._feeders.submit(self._run, function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._feeders.shutdown(wait=False, cancel_futures=True)
        self._held_end.close()
        self._feeders.shutdown()
        for pool in self._pools.values():
            pool.shutdown()
        self._lifeline.close()

    def _run(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        feeder = threading.get_ident()
        if feeder not in self._pools:
            setup = (self._lifeline, self._threads_each)
            self._pools[feeder] = ProcessPoolExecutor(1, self._context, _start_worker, setup)
        try:
            return self._pools[feeder].submit(function, *args, **kwargs).result()
        except BrokenExecutor as error:
            self._pools.pop(feeder).shutdown()
            raise SegmentError(
                "Its worker was killed, probably for lack of memory: try again with fewer --jobs."
            ) from error


def _start_worker(lifeline: Connection, threads: int) -> None:
    """Leave Ctrl-C to the parent, and end when it lets go of the line, however it does."""

    def follow_parent() -> None:
        wait([lifeline])
        os._exit(0)

    silence_libraries()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # Or torch takes every core.
    threading.Thread(target=follow_parent, daemon=True).start()
