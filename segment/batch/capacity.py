"""How many images this machine can work on at once."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from segment.errors import SegmentError
from segment.io.photos import photo_pixels
from segment.job import Job

_WORKER_BYTES = 200_000_000
_BYTES_A_PIXEL = 100
_BYTES_A_PIXEL_AT_FULL_SIZE = 3_000
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def default_workers(jobs: Iterable[Job], cpus: int, memory: int) -> int:
    """One for each CPU, as far as the largest photos fit into `memory` together."""
    workers = 0
    for need in sorted(map(_memory_needed, jobs), reverse=True)[:cpus]:
        memory -= need
        workers += memory >= 0
    return max(workers, 1)


def usable_cpus() -> int:
    """The CPUs that affinity and a container's quota leave to this process."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
        cpus = min(cpus, math.ceil(quota / period))
    return cpus


def usable_memory() -> int:
    """Free bytes, within a container's limit, which psutil does not see."""
    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    return min(limits)


def _memory_needed(job: Job) -> int:
    try:
        pixels = photo_pixels(job.photo)
    except SegmentError:
        pixels = 0  # Its task will report it.
    return (
        _WORKER_BYTES
        + job.options.entry.model_bytes
        + pixels * (_BYTES_A_PIXEL_AT_FULL_SIZE if job.options.all_at_once else _BYTES_A_PIXEL)
    )
