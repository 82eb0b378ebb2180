"""Time and peak memory of calls and commands. Memory is read from Linux's /proc."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from threading import Thread
from typing import Any

SEGMENT = str(Path(sys.executable).with_name("segment"))


@dataclass(frozen=True)
class Measured:
    result: Any
    seconds: float
    megabytes: float = float("nan")


def timed(work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> Measured:
    """The shortest wall time of some calls."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - began)
    return Measured(result, min(times))


def alone(work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> Measured:
    """In a process of its own, whose peak memory includes the imports and the arguments."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, arguments, repeats).result()


def _with_peak(work: Callable[..., Any], arguments: Sequence[Any], repeats: int) -> Measured:
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the copies made in unpickling.
    measured = timed(work, *arguments, repeats=repeats)
    return Measured(measured.result, measured.seconds, _peak_megabytes("self"))


def command(*words: object, repeats: int = 1) -> Measured:
    """The shortest wall time of a command, and its peak memory."""
    measured = timed(_run, [str(word) for word in words], repeats=repeats)
    return Measured(None, measured.seconds, measured.result)


def _run(words: list[str]) -> float:
    # The peak that wait4 reports starts from the parent's, so it is polled instead.
    peaks = [0.0]

    def poll() -> None:
        with suppress(OSError, IndexError):  # The process has ended.
            while True:
                time.sleep(0.05)
                peaks.append(_peak_megabytes(process.pid))

    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        Thread(target=poll, daemon=True).start()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return peaks[-1]


def _peak_megabytes(process: int | str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
