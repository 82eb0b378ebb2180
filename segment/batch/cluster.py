"""The workers of a Dask cluster, and a watch on whether they are still there."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any

from segment.errors import SegmentError, missing_extra

PATIENCE = 20
"""Seconds to wait for the scheduler and for a worker, at the start or later."""


class ClusterLostError(SegmentError):
    def __init__(self, what: str = "The cluster's scheduler is gone"):
        super().__init__(f"{what}: start it again and repeat the command, which will resume.")


class Cluster(Executor):
    """Dask's own futures never end if the scheduler or the last worker is lost: call `check`."""

    def __init__(self, address: str):
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("--scheduler", "cluster") from error
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SegmentError(
                f"No scheduler answers at {address}: give the address that `dask scheduler` prints."
            ) from error
        logging.disable()  # Dask, Tornado and asyncio log tracebacks for what `check` will say.
        self._closed = threading.Event()
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except OSError as error:
            self.shutdown()
            message = f"The cluster has no workers: run `dask worker {address}`."
            raise SegmentError(message) from error
        # Not pure: the files that a task reads may have changed since an earlier batch.
        self._executor = self._client.get_executor(pure=False)
        self._worker_seen = time.monotonic()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        try:
            return self._executor.submit(function, *args, **kwargs)
        except Exception:
            self.check()
            raise

    def check(self) -> None:
        if self._client.status != "running":
            raise ClusterLostError
        if time.monotonic() - self._worker_seen > PATIENCE:
            raise ClusterLostError(f"The cluster has had no workers for {PATIENCE} seconds")

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._closed.set()
        with suppress(OSError):
            self._client.close(timeout=2)

    def _watch(self) -> None:
        """In a thread, since a scheduler that is cut off neither answers nor fails."""
        while not self._closed.wait(1):
            with suppress(Exception):
                if self._client.nthreads():
                    self._worker_seen = time.monotonic()
