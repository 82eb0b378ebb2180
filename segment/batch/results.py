"""The results that lie in a folder, read from their reports and label files."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from segment import __version__
from segment.errors import InputError
from segment.io.atomic import write_files
from segment.io.checksums import digest
from segment.io.decoding import decode
from segment.io.names import files_in
from segment.io.ownership import ForeignFileError, places
from segment.io.pairing import marks_path
from segment.job import Job, check_outputs
from segment.outputs.report import Report, read_report

TRACED = ".segment-traced"
"""The folder that keeps each result's polygons, so that only new results are traced."""

_REPORT = ".report.json"


@dataclass(frozen=True, slots=True)
class Result:
    """The little of a report that summaries and exports need.

    Attributes:
        stem: The path of its files within the results folder, up to `.ending`.
        areas: Such as "1=5120 2=30480".
        values: Each object's value in the label file.
        names, ids: Each object's class and its number in the data set, where it has them.
        version: Changes when the photo or the outputs do.
    """

    stem: str
    endings: tuple[str, ...]
    shape: tuple[int, ...]
    areas: str
    seconds: float
    marks: str
    notes: tuple[str, ...]
    confidence: float | None
    background: int | None
    values: tuple[int, ...]
    names: tuple[str | None, ...]
    ids: tuple[int | None, ...]
    finds_all: bool
    version: str

    def file(self, kind: str) -> str | None:
        """The path of its output of this kind within the results folder, if it has one."""
        endings = (ending for ending in self.endings if ending.startswith(f"{kind}."))
        return next((f"{self.stem}.{ending}" for ending in endings), None)

    def obstacle(self) -> str | None:
        """Why the exports leave it out, if they do."""
        if len(self.shape) > 2:
            return "The exports hold no stacks: it is left out."
        return None if self.file("labels") else "It has no label file, so the exports leave it out."


def result_of(stem: str, report: Report) -> Result:
    prefix = f"{PurePosixPath(stem).name}."
    values = [
        at for at, area in report["areas"].items() if area and int(at) != report["background"]
    ]
    names = tuple(sys.intern(n) if (n := report["names"].get(at)) else None for at in values)
    ids = tuple(report["ids"].get(at) for at in values)
    finds_all = bool(report["options"].get("find_all"))
    # Version 0.1 kept no checksums, but no two of its runs took the same time.
    written = list(report["checksums"].values()) or report["seconds"]
    content = [report["inputs"]["photo"]["sha256"], written, values]
    return Result(
        stem,
        tuple(sys.intern(name.removeprefix(prefix)) for name in report["files"]),
        tuple(report["shape"]),
        " ".join(f"{value}={area}" for value, area in report["areas"].items()),
        report["seconds"]["total"],
        report["marks"] or "",
        (*report["notes"], *(() if finds_all else _notes_on_empty(report))),
        report.get("confidence"),
        report["background"],
        tuple(map(int, values)),
        names,
        ids,
        finds_all,
        digest(json.dumps([__version__, content]).encode())[:16],
    )


def _notes_on_empty(report: Report) -> Iterator[str]:
    for value, name in report["names"].items():
        if not report["areas"][value] and int(value) != report["background"]:
            yield f"Object {value} ({name}) came out empty and is left out: mark a point on it."


def reports_in(folder: Path, subfolders: Iterable[str]) -> Iterator[tuple[str, str, Report]]:
    """Each report with its photo's name and its own stem, both relative to their folders."""
    for within in map(PurePosixPath, sorted({".", *subfolders})):
        for path in files_in(folder / within):
            if path.name.endswith(_REPORT) and (report := read_report(path)):
                name = within / PurePosixPath(report["inputs"]["photo"]["name"]).name
                yield str(name), str(within / path.name.removesuffix(_REPORT)), report


def report_path(folder: Path, stem: str) -> Path:
    return folder / f"{stem}{_REPORT}"


def is_result_of(photo: Path, folder: Path, report: Report) -> bool:
    """Whether the report in `folder` is this photo's, and not that of another with its name."""
    if not photo.exists():
        return False
    if not set(report.get("places", ())).isdisjoint(places(photo, folder)):
        return True
    with suppress(ForeignFileError):
        check_outputs(Job(photo, marks_path(photo), folder), names=[])
        return True
    return False


def traced(folder: Path, result: Result) -> list[tuple[int, dict]]:
    """What `tracing.trace` gives for the result. A batch's workers have it ready."""
    name = f"{TRACED}/{result.stem}.json"
    with suppress(OSError, ValueError):
        version, objects = json.loads((folder / name).read_bytes())
        if version == result.version:
            return objects
    from segment.annotations.tracing import connected_instances, trace

    labels = _read_labels(folder / str(result.file("labels")))
    instances = None
    if numbered := result.file("instances"):
        instances = _read_labels(folder / numbered)
    elif result.finds_all:
        instances = connected_instances(labels, result.values)
    objects = list(trace(labels, result.values, instances))
    write_files(folder, {name: json.dumps([result.version, objects]).encode()})
    return objects


def forget_others(folder: Path, results: Iterable[Result]) -> None:
    """Remove the polygons of all other results."""
    wanted = {f"{TRACED}/{result.stem}.json" for result in results}
    names = (path.relative_to(folder).as_posix() for path in (folder / TRACED).rglob("*.json"))
    write_files(folder, {}, obsolete=[name for name in names if name not in wanted])


def _read_labels(path: Path) -> np.ndarray:
    try:
        return decode(path).pixels
    except InputError as error:
        raise InputError(f"{path} cannot be read: segment its image again.") from error
