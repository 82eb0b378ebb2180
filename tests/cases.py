"""Small photos with known answers, and ways to run the commands on them."""

import csv
import json
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import Image

from segment.cli import main

SHAPE = (48, 64)


def disc(shape=SHAPE, radius=14):
    rows, columns = np.indices(shape)
    return np.hypot(rows - shape[0] // 2, columns - shape[1] // 2) < radius


def disc_photo(seed=0):
    noise = np.random.default_rng(seed).integers(0, 6, (*SHAPE, 3))
    return (np.where(disc()[..., None], (230, 180, 60), (20, 30, 70)) + noise).astype(np.uint8)


def disc_marks(inside=1, outside=2, unmarked=0, dtype=np.uint8):
    marks = np.full(SHAPE, unmarked, dtype)
    marks[23:26, 26:38] = inside
    marks[2:5, 4:60] = marks[43:46, 4:60] = outside
    return marks


def save(path, array, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path, **options)
    return path


def save_case(folder, name="disc", seed=0):
    """Write NAME.png and NAME.marks.png, and return the photo's path."""
    save(folder / f"{name}.marks.png", disc_marks())
    return save(folder / f"{name}.png", disc_photo(seed))


def load(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


def command(*arguments, status=0):
    result = CliRunner().invoke(main, [str(word) for word in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def refusal(*arguments):
    """The one line with which the command fails."""
    result = command(*arguments, status=1)
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    return result.stderr


def report(folder, name="disc"):
    return json.loads((folder / f"{name}.report.json").read_bytes())


def summary(folder):
    with (folder / "summary.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in Path(folder).glob(pattern)}


def agreement(found, wanted):
    return np.mean(found == wanted)
