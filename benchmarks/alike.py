"""`--example` and `--save objects` on series of like images, against scikit-image's forest.

Each series is a folder with `images/`, `truth/`, perhaps `instances/`, and `scribbles/` for its
first image.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmarks.cases import FOLDER
from benchmarks.measuring import alone, print_table, timed
from segment import Classifier, segment_image
from segment.measure.instances import find_instances

Predict = Callable[[np.ndarray], np.ndarray]


def ours(image: np.ndarray, marks: np.ndarray) -> Predict:
    classifier = Classifier().fit(image, marks)
    return lambda other: classifier.predict(other).labels


def forest(image: np.ndarray, marks: np.ndarray) -> Predict:
    """As in scikit-image's example of trainable segmentation."""
    from skimage import feature, future
    from sklearn.ensemble import RandomForestClassifier

    features = partial(
        feature.multiscale_basic_features,
        edges=False,
        sigma_min=1,
        sigma_max=16,
        channel_axis=-1 if image.ndim == 3 else None,
    )
    trees = RandomForestClassifier(50, n_jobs=-1, max_depth=10, max_samples=0.05, random_state=0)
    future.fit_segmenter(marks, features(image), trees)
    return lambda other: future.predict_segmenter(features(other), trees)


def instance_f1(found: np.ndarray, truth: np.ndarray) -> tuple[float, int, int]:
    """F1 at an IoU of 0.5, and the numbers of objects found and true."""
    one, other = (np.unique(np.append(0, a), return_inverse=True)[1][1:] for a in (found, truth))
    overlaps = np.zeros((one.max() + 1, other.max() + 1))
    np.add.at(overlaps, (one, other), 1)
    ious = overlaps / (overlaps.sum(axis=0) + overlaps.sum(axis=1, keepdims=True) - overlaps)
    return 2 * (ious[1:, 1:] > 0.5).sum() / (one.max() + other.max()), one.max(), other.max()


def _read(folder: Path) -> list[np.ndarray]:
    return [np.asarray(Image.open(path)) for path in sorted(folder.iterdir())]


def _scores(series: Path, method: Callable[..., Predict]) -> list[float]:
    """The IoU of the unmarked images and of all, and the seconds for each image."""
    images = _read(series / "images")
    predict = method(images[0], _read(series / "scribbles")[0])
    runs = [timed(predict, image, repeats=2) for image in images]
    pairs = [(r.result == 1, t == 1) for r, t in zip(runs, _read(series / "truth"), strict=True)]
    ious = [(found & true).sum() / (found | true).sum() for found, true in pairs]
    return [np.mean(ious[1:]), np.mean(ious), np.mean([run.seconds for run in runs])]


def _counts(series: Path) -> list[object]:
    images = _read(series / "images")
    predict = ours(images[0], _read(series / "scribbles")[0])
    found = [find_instances(predict(image), [1]).numbers for image in images]
    f1, counted, true = np.transpose(list(map(instance_f1, found, _read(series / "instances"))))
    errors = counted / true - 1
    return [
        series.name,
        f"{counted.sum():.0f} of {true.sum():.0f} ({counted.sum() / true.sum() - 1:+.1%})",
        f"{np.abs(errors).mean():.1%}",
        f"{errors.min():+.0%} to {errors.max():+.0%}",
        f"{f1.mean():.3f}",
    ]


def _large(series: Path, megapixels: float, side: int) -> Iterator[list[object]]:
    """A mosaic of one image, and a volume of noisy balls."""
    image, marks = _read(series / "images")[0], _read(series / "scribbles")[0]
    margins = [(0, round(megapixels**0.5 * 1000) - length) for length in marks.shape]
    yield _measured(np.pad(image, margins + [(0, 0)] * (image.ndim - 2), "wrap"), marks)
    distance = np.linalg.norm(np.indices((64,) * 3) % 32 - 15.5, axis=0)
    balls = np.random.default_rng(0).normal(300 + 400 * (distance < 9), 60).astype(np.uint16)
    marks = np.zeros(balls.shape, np.uint8)
    marks[15, 14:17, 10:22], marks[15, 30:33] = 1, 2
    yield _measured(np.pad(balls, (0, side - 64), "wrap"), marks)


def _measured(image: np.ndarray, corner: np.ndarray) -> list[object]:
    shape = image.shape[: corner.ndim]
    marks = np.pad(corner, [(0, n - m) for n, m in zip(shape, corner.shape, strict=True)])
    run, own = alone(_share_found, image, marks), (image.nbytes + marks.nbytes) / 1e6
    size = "×".join(map(str, image.shape))
    return [size, f"{run.result:.1%}", f"{run.seconds:.1f}", f"{run.megabytes - own:.0f}"]


def _share_found(image: np.ndarray, marks: np.ndarray) -> float:
    return np.count_nonzero(segment_image(image, marks, find_all=True).labels == 1) / marks.size


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.option("--large", is_flag=True, help="Only time and memory on very large inputs.")
@click.option("--megapixels", default=100.0, help="Of the large picture.")
@click.option("--side", default=512, help="Of the large volume.")
def main(data: Path, large: bool, megapixels: float, side: int) -> None:
    folders = sorted(path.parent for path in data.glob("*/scribbles"))
    if large:
        headings = ["Input", "Found", "Seconds", "MB beyond image and marks"]
        print_table(headings, _large(data / "nuclei", megapixels, side))
        return
    scores = np.array(
        [[_scores(series, method) for method in (ours, forest)] for series in folders]
    )
    rows = zip([*(f.name for f in folders), "mean"], [*scores, scores.mean(axis=0)], strict=True)
    print_table(
        ["Series", "IoU, unmarked", "Forest", "IoU, all", "Forest", "Seconds an image", "Forest"],
        ([name, *(f"{value:.3f}" for value in row.T.ravel())] for name, row in rows),
    )
    print_table(
        ["Series", "Counted", "Mean error", "Range", "Instance F1"],
        (_counts(series) for series in folders if (series / "instances").is_dir()),
    )


if __name__ == "__main__":
    main()
