"""Segmenting without marks, beside scikit-learn's spectral_clustering with its AMG solver."""

import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
from skimage import color, transform
from sklearn.cluster import spectral_clustering
from sklearn.feature_extraction.image import img_to_graph
from sklearn.metrics import adjusted_rand_score

import segment
from benchmarks.cases import FOLDER, load_set
from benchmarks.measuring import print_table, timed


def ours(image: np.ndarray, count: int, method: str = "color") -> np.ndarray:
    return segment.segment_image(image, segments=count, method=method).labels


def peer(image: np.ndarray, count: int, shrink: int = 1) -> np.ndarray:
    """With the graph of scikit-learn's example on segmenting a picture of coins."""
    grey = transform.rescale(color.rgb2gray(image), 1 / shrink, anti_aliasing=shrink > 1)
    graph = img_to_graph(grey)
    graph.data = np.exp(-10 * graph.data / graph.data.std()) + 1e-6
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its LOBPCG warns about its tolerance.
        labels = spectral_clustering(graph, n_clusters=count, eigen_solver="amg", random_state=0)
    return transform.resize(labels.reshape(grey.shape), image.shape[:2], order=0)


TOOLS = {
    "segment --segments K": ours,
    **({"with --method learned": partial(ours, method="learned")} if find_spec("torch") else {}),
    "spectral_clustering": peer,
    "spectral_clustering at a quarter of the width": partial(peer, shrink=4),
}


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    scores: dict[str, list] = {name: [] for name in TOOLS}
    cases = load_set(data, "multi")
    for tool in TOOLS.values():
        tool(cases[0].image, 2)  # Imports and models load here.
    for case in cases:
        known = case.truth > 0
        for name, tool in TOOLS.items():
            run = timed(tool, case.image, int(case.marks.max()))
            scores[name].append(
                (adjusted_rand_score(case.truth[known], run.result[known]), run.seconds)
            )
    print_table(
        ["On multi", "Adjusted Rand index", "Seconds an image"],
        (
            [name, *(f"{mean:.3f}" for mean in np.mean(rows, axis=0))]
            for name, rows in scores.items()
        ),
    )


if __name__ == "__main__":
    main()
