"""The paper's figure and table, for any photos."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import segment.pipeline  # noqa: F401  (loaded now, or the first row would be charged for it)
from segment.errors import InputError
from segment.io.ownership import check_single, write_single
from segment.io.pairing import Pair, find_marks, pair_folder
from segment.job import Job, load_marks, load_photo, segment_photo
from segment.options import Progress
from segment.outputs.views import Views
from segment.render.figure import figure

MAX_ROWS = 60
_FORMATS = {".png": "png", ".pdf": "pdf"}


@dataclass(frozen=True)
class TableRow:
    """The columns of the paper's Table 1."""

    name: str
    pixels: int
    k: int
    points: int
    solve_seconds: float
    total_seconds: float
    notes: tuple[str, ...]


def gather(inputs: Iterable[Path], scribbles: Path | None, output: Path) -> list[Pair]:
    """The photos that `inputs` name or hold. `scribbles` is a folder, or one photo's marks."""
    pairs: list[Pair] = []
    marks_folder = scribbles if scribbles and scribbles.is_dir() else None
    for path in inputs:
        if path.is_dir():
            found = pair_folder(path, marks_folder).pairs
            pairs += [
                pair for pair in found if pair.marks or pair.photo.resolve() != output.resolve()
            ]
        else:
            pairs.append(Pair(Path(path.stem), path, find_marks(path, marks_folder)))
    if scribbles is None or marks_folder:
        return pairs
    if len(pairs) != 1:
        raise InputError("One file of marks serves one image: give --scribbles a folder.")
    return [Pair(pairs[0].name, pairs[0].photo, scribbles)]


def draw_figure(
    jobs: Sequence[Job], output: Path, progress: Progress, *, sort: bool, overwrite: bool
) -> list[TableRow]:
    """Segment each photo and write the figure. `sort` orders rows as the paper: by k, then size."""
    if output.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot draw {output}: end its name in {' or '.join(_FORMATS)}.")
    if len(jobs) > MAX_ROWS:
        raise InputError(f"A figure holds {MAX_ROWS} images, not {len(jobs)}: name fewer.")
    inputs = [path for job in jobs for path in job.inputs.values()]
    check_single(output, None, inputs, overwrite)
    rows = [_row(job, progress) for job in jobs]
    if sort:
        rows.sort(key=lambda row: (row[0].k, row[0].pixels))
    progress("drawing")
    content = figure([panels for _, panels in rows], _FORMATS[output.suffix.lower()])
    write_single(output, content, None, inputs, overwrite)
    return [table_row for table_row, _ in rows]


def _row(job: Job, progress: Progress) -> tuple[TableRow, list[Image.Image]]:
    photo = load_photo(job)
    marks = load_marks(job, photo)
    began = time.perf_counter()
    segmented = segment_photo(job, photo, marks, lambda step: progress(f"{job.photo.name}: {step}"))
    result = segmented.result
    table_row = TableRow(
        name=job.photo.stem,
        pixels=result.labels.size,
        k=len(segmented.values),
        points=int(np.count_nonzero(marks.array)) if marks else 0,
        solve_seconds=result.seconds["solve"],
        total_seconds=time.perf_counter() - began,
        notes=result.notes,
    )
    return table_row, Views(segmented, job.saving.colormap).strip()
