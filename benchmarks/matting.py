"""The matte beside pymatting: error of alpha, error of colour, and time."""

from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pymatting
from PIL import Image
from scipy import ndimage

from benchmarks.cases import FOLDER, Case, spread
from benchmarks.measuring import alone, print_table, timed
from segment import segment_image
from segment.matting import Matte, matte

Method = Callable[[Case], Matte]
_BACKDROPS = [Path(__file__).parents[1] / "sample_images" / n for n in ("rocket.jpg", "coffee.png")]


def load(folder: Path, marks: str) -> list[Case]:
    """Each case's truth is its alpha, from 0 to 255."""
    return [
        Case(
            path.stem,
            np.array(Image.open(path).convert("RGB")),
            np.array(Image.open(folder / marks / path.name)),
            np.array(Image.open(folder / "alpha" / path.name).convert("L")),
        )
        for path in sorted((folder / "images").iterdir())
    ]


def from_trimap(case: Case) -> Matte:
    return matte(case.image, case.marks > 127, case.marks)


def from_strokes(method: str) -> Iterator[tuple[str, Method]]:
    masks = {}

    def hard(case: Case) -> Matte:
        masks[case.name] = segment_image(case.image, case.marks, method=method).labels == 1
        return Matte(masks[case.name], case.image)

    yield f"segment --method {method}, the mask alone", hard
    yield "its matte", lambda case: matte(case.image, masks[case.name], marks=case.marks)


def closed_form(case: Case, estimate: Callable = pymatting.estimate_alpha_cf) -> Matte:
    image = case.image / 255
    with redirect_stdout(None):  # It prints a warning when it retries a factorisation.
        alpha = estimate(image, case.marks / 255)
    return Matte(alpha, pymatting.estimate_foreground_ml(image, alpha) * 255)


def knn(case: Case) -> Matte:
    return closed_form(case, pymatting.estimate_alpha_knn)


def peer_from_strokes(case: Case) -> Matte:
    return closed_form(replace(case, marks=np.uint8([128, 255, 0])[case.marks]))


def alpha_row(name: str, method: Method, cases: list[Case]) -> list[str]:
    runs = [timed(method, case) for case in cases]
    errors = [sad(run.result, case) for run, case in zip(runs, cases, strict=True)]
    seconds = np.mean([run.seconds for run in runs])
    return [name, f"{np.mean(errors):.2f}", f"{np.median(errors):.2f}", f"{seconds:.3f}"]


def sad(found: Matte, case: Case) -> float:
    return np.abs(found.alpha - case.truth / 255).sum() / 1000


def composite(case: Case, backdrop: Path) -> tuple[Case, np.ndarray]:
    """The object over another picture, and its foreground: opaque pixels, mirrored outwards."""
    opaque = case.truth == 255
    nearest = ndimage.distance_transform_edt(~opaque, return_distances=False, return_indices=True)
    mirrored = 2 * nearest - np.indices(opaque.shape)
    is_usable = ndimage.map_coordinates(opaque, mirrored, order=0)
    front = case.image[tuple(np.where(is_usable, mirrored, nearest))]
    back = np.asarray(Image.open(backdrop).convert("RGB").resize(opaque.shape[::-1]))
    alpha = case.truth[..., None] / 255
    image = np.rint(alpha * front + (1 - alpha) * back).astype(np.uint8)
    return replace(case, image=image), front


def color_errors(found: Matte, case: Case, front: np.ndarray) -> list[float]:
    """Where the truth is partly opaque, in 8-bit levels: the foreground, on white and on black."""
    mixed = (case.truth > 0) & (case.truth < 255)
    alpha, true_alpha = found.alpha[mixed][:, None], case.truth[mixed][:, None] / 255
    colors, true_colors = found.foreground[mixed].astype(float), front[mixed].astype(float)
    own = np.average(np.abs(colors - true_colors).mean(axis=1), weights=(alpha * true_alpha)[:, 0])
    laid = (alpha * (colors - on) - true_alpha * (true_colors - on) for on in (255, 0))
    return [own, *(np.abs(difference).mean() for difference in laid)]


def color_rows(cases: list[Case]) -> Iterator[list[str]]:
    made = [composite(case, _BACKDROPS[at % 2]) for at, case in enumerate(cases)]
    methods: dict[str, Method] = {
        "segment": from_trimap,
        "its alpha, with the photo's colours": lambda c: Matte(from_trimap(c).alpha, c.image),
        "pymatting, closed form and multilevel": closed_form,
    }
    for name, method in methods.items():
        errors = np.mean([color_errors(method(case), case, front) for case, front in made], axis=0)
        yield [name, *(f"{error:.1f}" for error in errors)]


def _large(method: Method, small: Case, large: Case) -> list[str]:
    method(small)  # Loads the compiled code.
    run = timed(method, large)
    return [f"{sad(run.result, large):.1f}", f"{run.seconds:.2f}"]


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--count", default=100, help="Use at most so many photos.")
@click.option("--learned", is_flag=True, help="Add the learned method.")
@click.option("--slow-peers", is_flag=True, help="Add pymatting's KNN, and its run from strokes.")
@click.option("--megapixels", type=float, help="Only time one photo, enlarged to this size.")
def main(data: Path, count: int, learned: bool, slow_peers: bool, megapixels: float | None) -> None:
    """DATA/matting holds images/, alpha/, trimaps/ and scribbles/, paired by name."""
    trimaps, strokes = (spread(load(data / "matting", m), count) for m in ("trimaps", "scribbles"))
    methods = [("segment", from_trimap), ("pymatting, closed form and multilevel", closed_form)]
    if megapixels:
        typical = sorted(trimaps, key=lambda case: np.mean(case.marks == 128))[len(trimaps) // 2]
        pair = typical.enlarged(0.02), typical.enlarged(megapixels)
        runs = ((name, alone(_large, method, *pair)) for name, method in methods)
        rows = ([name, *run.result, f"{run.megabytes:.0f}"] for name, run in runs)
        print_table([f"{typical.name} at {megapixels:g} megapixels", "SAD", "Seconds", "MB"], rows)
        return
    for _, method in methods:
        method(trimaps[0].enlarged(0.02))
    stroked = [*from_strokes("color"), *(from_strokes("learned") if learned else ())]
    if slow_peers:
        methods.append(("pymatting, KNN and multilevel", knn))
        stroked.append(("pymatting, closed form and multilevel", peer_from_strokes))
    for given, named, cases in ("trimaps", methods, trimaps), ("strokes", stroked, strokes):
        headings = [f"From {given}", "Mean SAD, thousands", "Median", "Seconds"]
        print_table(headings, (alpha_row(name, method, cases) for name, method in named))
    headings = ["Colour error on composites", "Foreground", "On white", "On black"]
    print_table(headings, color_rows(trimaps))


if __name__ == "__main__":
    main()
