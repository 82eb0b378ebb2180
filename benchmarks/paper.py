"""The paper's experiments: its seven images, its preconditioner, and its sweep of μ."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy.sparse import diags_array
from scipy.sparse.linalg import LinearOperator, cg

from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER
from benchmarks.measuring import alone, print_table, timed
from segment import ConvergenceError, Options, segment_image
from segment.graph.contours import contour_graph
from segment.io.photos import read_photo
from segment.marks.reading import read_marks
from segment.runtime import one_blas_thread
from segment.spectral.constraints import constrained_pencil
from segment.spectral.eigensolver import Eigenpairs, Eigensolver, Regularized
from segment.spectral.fastge import start_block
from segment.spectral.multigrid import Multigrid
from segment.spectral.pencil import Pencil

# Seconds in Table 1 of Jiang, Xie and Bai (2017), on a 2.1 GHz i7-3612QM.
PUBLISHED = {
    **{"flower": 7.14, "crab": 62.14, "camel": 159.67, "daisy": 1677.51},
    **{"cat": 15.16, "davis": 89.75, "patras": 13.72},
}
_SMALL = "flower", "cat", "patras", "crab"
_MUS = None, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0
_PCG_STEPS = 4

Inputs = dict[str, tuple[np.ndarray, np.ndarray]]


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--labels", type=FOLDER, help="NAME.png from the authors' code, to compare with.")
def main(data: Path, labels: Path | None) -> None:
    """DATA is the authors' folder of NAME.jpg and pts_NAME.mat."""
    inputs: Inputs = {}
    for name in PUBLISHED:
        photo = read_photo(data / f"{name}.jpg")
        inputs[name] = photo.pixels, read_marks(data / f"pts_{name}.mat", photo).array
    print_table(
        ["Image", "Pixels", "k", "Points kept", "Agreement", "Seconds", "MB", "Paper's seconds"],
        (whole_method(name, *pair, labels) for name, pair in inputs.items()),
    )
    print_table(
        ["Image", "AMG's iterations", "s", "Jacobi-PCG's iterations", "s", "Time ratio"],
        ([name, *preconditioners(*inputs[name])] for name in _SMALL),
    )
    print_table(["μ: iterations (labels that change)", *_SMALL], sweep(inputs))


def whole_method(name: str, image: np.ndarray, marks: np.ndarray, labels: Path | None) -> list:
    run = alone(partial(ours, method="paper"), image, marks, repeats=2)
    kept = f"{np.sum((run.result == marks)[marks > 0])} of {np.count_nonzero(marks)}"
    agreement = "–"
    if labels and (path := labels / f"{name}.png").exists():
        agreement = f"{np.mean(np.asarray(Image.open(path)) == run.result):.1%}"
    cost = f"{run.seconds:.2f}", round(run.megabytes)
    return [name, f"{marks.size:,}", marks.max(), kept, agreement, *cost, PUBLISHED[name]]


def preconditioners(image: np.ndarray, marks: np.ndarray) -> list[object]:
    """On one pencil, from the same start and with the same μ and tolerance."""
    graph = contour_graph(image.reshape(*marks.shape, -1), np.ones(marks.shape, bool))
    pencil = constrained_pencil(graph, marks.ravel())
    start = start_block(pencil, Multigrid(pencil.sparse_part))
    with one_blas_thread():
        amg = timed(lambda: _solve(pencil, Multigrid(pencil.sparse_part), start))
        pcg = timed(_solve, pencil, partial(jacobi_pcg, Regularized(pencil, amg.result.mu)), start)
    runs = [
        figure for run in (amg, pcg) for figure in (run.result.iterations, f"{run.seconds:.2f}")
    ]
    return [*runs, f"{pcg.seconds / amg.seconds:.1f}×"]


def _solve(pencil: Pencil, precondition: object, start: np.ndarray) -> Eigenpairs:
    return Eigensolver(pencil, precondition).smallest(start, Options.tol)


def jacobi_pcg(problem: Regularized, block: np.ndarray) -> np.ndarray:
    """The paper's preconditioner: a few steps of conjugate gradients on M."""
    pencil = problem.pencil
    jacobi = diags_array(1 / (pencil.sparse_part.diagonal() + problem.mu * pencil.apart.diagonal))
    m = LinearOperator(jacobi.shape, lambda x: problem.m(x.reshape(-1, 1)), dtype=float)
    return np.stack([cg(m, b, rtol=0, maxiter=_PCG_STEPS, M=jacobi)[0] for b in block.T], axis=1)


def sweep(inputs: Inputs) -> Iterator[list[object]]:
    usual = {name: ours(*inputs[name], method="paper") for name in _SMALL}

    def cell(name: str, mu: float | None) -> str:
        try:
            result = segment_image(*inputs[name], method="paper", mu=mu)
        except ConvergenceError:
            return "no convergence"
        if mu is None:
            return f"{result.iterations}, at μ = {result.solves[0].mu:.0e}"
        return f"{result.iterations} ({np.mean(result.labels != usual[name]):.2%})"

    for mu in _MUS:
        yield [f"{mu:g}" if mu else "default", *(cell(name, mu) for name in _SMALL)]


if __name__ == "__main__":
    main()
