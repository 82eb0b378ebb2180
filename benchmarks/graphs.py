"""`cluster_graph` beside scikit-learn: few labels on its digits, and large graphs without any."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import click
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.cluster import spectral_clustering
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from sklearn.semi_supervised import LabelSpreading

from benchmarks.measuring import print_table, timed
from segment import cluster_graph

_NEIGHBOURS, _CLUSTERS, _DRAWS = 10, 4, 20
_ALPHAS = 0.2, 0.9, 0.99
# Beyond this, scikit-learn's other solvers take minutes.
_EVERY_SOLVER = 100_000

Labelled = tuple[sparse.csr_array, np.ndarray]


@click.command()
@click.argument("sizes", nargs=-1, type=int)
def main(sizes: tuple[int, ...]) -> None:
    """SIZES are the numbers of vertices of the large graphs. Without any, it runs the digits."""
    warnings.simplefilter("ignore")  # scikit-learn warns of its tolerances.
    if not sizes:
        peers = (f"LabelSpreading, α = {alpha}" for alpha in _ALPHAS)
        print_table(["Weights", "Labels a class", "cluster_graph", *peers], digits())
        return
    ours(blobs(30_000)[0]), peer("amg", blobs(1000)[0])  # Imports load here.
    print_table(
        ["Graph", "Vertices", "Seconds", "ARI", "Fastest peer", "Seconds", "ARI", "Time ratio"],
        ([name, *race(*make(size), solvers)] for name, make, solvers in GRAPHS for size in sizes),
    )


def neighbour_graph(points: np.ndarray, gaussian: bool) -> sparse.csr_array:
    """Weights of 1, or Gaussian ones whose σ is the median distance."""
    found = KDTree(points).query(points, _NEIGHBOURS + 1, workers=-1)
    distances, nearest = (part[:, 1:].ravel() for part in found)
    weights = np.exp(-0.5 * gaussian * (distances / np.median(distances)) ** 2)
    return _symmetric(weights, nearest, len(points))


def _symmetric(weights: np.ndarray, targets: np.ndarray, size: int) -> sparse.csr_array:
    ends = np.array([np.arange(size).repeat(len(targets) // size), targets], np.int32)
    graph = sparse.csr_array((weights, ends), shape=(size, size))
    return graph.maximum(graph.T)


def digits() -> Iterator[list[object]]:
    """The share of unlabelled digits that are right, over draws of the labelled ones."""
    points, truth = load_digits(return_X_y=True)
    for name in "Binary", "Gaussian":
        graph = neighbour_graph(points, name == "Gaussian")
        for each in 1, 5:
            scores = [_draw(graph, truth, each, seed) for seed in range(_DRAWS)]
            yield [name, each, *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def _draw(graph: sparse.csr_array, truth: np.ndarray, each: int, seed: int) -> list[float]:
    random, known = np.random.default_rng(seed), np.full(len(truth), -1)
    for digit in range(10):
        known[random.choice(np.flatnonzero(truth == digit), each, replace=False)] = digit
    answers = [cluster_graph(graph, known + 1).labels - 1]
    for alpha in _ALPHAS:
        model = LabelSpreading(lambda *_: sparse.csr_matrix(graph), alpha=alpha, max_iter=1000)
        answers.append(model.fit(truth[:, None] * 0, known).transduction_)
    return [np.mean((answer == truth)[known < 0]) for answer in answers]


def blobs(size: int, gaussian: bool = False) -> Labelled:
    """Overlapping Gaussian blobs in the plane."""
    truth = np.arange(size) % _CLUSTERS
    centres = 5 * np.transpose(divmod(truth, 2))
    points = centres + np.random.default_rng(0).standard_normal((size, 2))
    return neighbour_graph(points, gaussian), truth


def communities(size: int) -> Labelled:
    """Each vertex picks 8 others at random, and 85% of the time within its community."""
    random, truth = np.random.default_rng(0), np.arange(size) % _CLUSTERS
    anyone = random.integers(size - size % _CLUSTERS, size=8 * size)
    fellows = anyone - anyone % _CLUSTERS + truth.repeat(8)
    targets = np.where(random.random(8 * size) < 0.85, fellows, anyone)
    return _symmetric(np.ones(8 * size), targets, size), truth


# With the solvers that suit each, the fastest first.
# ARPACK stalls on the outliers of Gaussian weights.
GRAPHS: list[tuple[str, Callable[[int], Labelled], tuple[str, ...]]] = [
    ("Blobs, binary weights", blobs, ("amg", "arpack")),
    ("Blobs, Gaussian weights", partial(blobs, gaussian=True), ("amg",)),
    ("Random communities", communities, ("lobpcg",)),
]


def ours(graph: sparse.csr_array) -> np.ndarray:
    return cluster_graph(graph, segments=_CLUSTERS).labels


def peer(solver: str, graph: sparse.csr_array) -> np.ndarray:
    """With `cluster_qr`, its quickest way from vectors to labels."""
    return spectral_clustering(
        graph, n_clusters=_CLUSTERS, eigen_solver=solver, assign_labels="cluster_qr", random_state=0
    )


def race(graph: sparse.csr_array, truth: np.ndarray, solvers: tuple[str, ...]) -> list[object]:
    small = len(truth) <= _EVERY_SOLVER
    mine = timed(ours, graph, repeats=1 + small)
    peers = {
        solver: timed(peer, solver, graph, repeats=1 + small)
        for solver in (solvers if small else solvers[:1])
    }
    solver, theirs = min(peers.items(), key=lambda item: item[1].seconds)
    own, other = (
        (f"{run.seconds:.2f}", f"{adjusted_rand_score(truth, run.result):.4f}")
        for run in (mine, theirs)
    )
    return [f"{len(truth):,}", *own, solver, *other, f"{theirs.seconds / mine.seconds:.1f}×"]


if __name__ == "__main__":
    main()
