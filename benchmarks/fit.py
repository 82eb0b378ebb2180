"""Fits `weights.py` by gradient ascent on IoU, and cross-validates the fit.

Each round's weights are fitted in turn. Those on the network, the edges and the links are then
fitted together, through the coarse solve.
"""

import subprocess
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from numpy.random import Generator
from scipy import sparse

import segment
from benchmarks.cases import FOLDER, SETS
from benchmarks.examples import Example, Posed, example, posed_cases
from benchmarks.measuring import print_table
from segment.graph.coarse_graph import WEAKEST_EDGE
from segment.multiscale.coarse import conductances_of, links_of, settled_labels
from segment.multiscale.posterior import Estimate, Round, posterior_of
from segment.multiscale.revision import OPINIONS, network_logits, opinions
from segment.multiscale.roles import Part
from segment.multiscale.terms import Named, normalized
from segment.parameters import weights
from segment.runtime import one_blas_thread
from segment.scoring import iou
from segment.spectral.pencil import degrees_of, shifted_laplacian
from segment.spectral.preconditioner import preconditioner

_ROUNDS, _BATCH, _CELLS = 2, 8, 1500
_STEEP = 10  # Makes a solve's memberships nearly labels.
_START = {"contrast": 1.8, "root_contrast": 1.8, "log_contrast": 0.5, "appearance": 1.5}
_LINKS = ("log_total", "log_power")
_HEADER = '"""Written by `python -m benchmarks.fit`. A round has a column for each `Part`."""\n'


@dataclass(frozen=True)
class RoundSample:
    """An example with one round's terms, and some of its cells as (terms, k, m) and (k, m)."""

    example: Example
    cells: Named
    values: np.ndarray
    truth: np.ndarray


@dataclass(frozen=True)
class SolveSample:
    """An example after the rounds. It has `logits` where the reviser has a say."""

    example: Example
    posterior: np.ndarray
    logits: np.ndarray | None
    across: Named


def fit(examples: list[Example]) -> dict[str, object]:
    """The contents of `weights.py`."""
    random, rounds = np.random.default_rng(0), []
    estimates: list[list[Estimate]] = [[] for _ in examples]
    for _ in range(_ROUNDS):
        samples = [_round_sample(*pair, random) for pair in zip(examples, estimates, strict=True)]
        names = list(samples[0].cells)
        table = np.zeros((len(names), len(Part)), np.float32)
        _ascend([table], _slopes_of_round, samples, epochs=10, rate=0.12)
        rounds.append(dict(zip(names, table, strict=True)))
        for s, own in zip(samples, estimates, strict=True):
            own.append(Estimate(posterior_of(s.example.terms, s.cells, rounds[-1]), s.cells))
    samples = [_solve_sample(*pair) for pair in zip(examples, estimates, strict=True)]
    edges = list(samples[0].across)
    revision = np.array([[0.5], [0.8]], np.float32).repeat(len(Part), axis=1)
    barriers = np.array([_START.get(name, 0) for name in edges], np.float32)
    logs = np.log(np.array([[60], [15]], np.float32)).repeat(len(Part), axis=1)
    # From weak links, the ascent never finds that grey strokes want strong ones.
    logs[0, [Part.GREY_OBJECT, Part.GREY_BACKGROUND]] = 7, 8.5
    _ascend([revision, barriers, logs], _slopes_through_solve, samples, epochs=2, rate=0.05)

    def rounded(values: np.ndarray) -> list:
        return (values.astype(float).round(2) + 0).tolist()

    return {
        "ROUNDS": [{name: tuple(rounded(row)) for name, row in r.items()} for r in rounds],
        "REVISION": dict(zip(OPINIONS, map(tuple, rounded(revision)), strict=True)),
        "BARRIERS": dict(zip(edges, rounded(barriers), strict=True)),
        "LINKS": dict(zip(_LINKS, map(tuple, rounded(logs)), strict=True)),
    }


def _solve_sample(case: Example, estimates: list[Estimate]) -> SolveSample:
    posterior, cells = estimates[-1]
    logits = network_logits(case.terms, estimates)
    return SolveSample(case, posterior, logits, case.terms.of_edges(cells))


def _round_sample(case: Example, earlier: list[Estimate], random: Generator) -> RoundSample:
    cells, shape = case.terms.of_cells(earlier[-1].posterior if earlier else None), case.truth.shape
    chosen = random.choice(np.flatnonzero(case.terms.marks == 0), _CELLS)
    values = np.stack([np.broadcast_to(term, shape)[:, chosen] for term in cells.values()])
    return RoundSample(case, cells, values, case.truth[:, chosen])


def _ascend(
    arrays: list[np.ndarray], slopes: Callable, samples: Sequence, epochs: int, rate: float
) -> None:
    """Adam (Kingma and Ba 2015), in place, with a rate that falls to 0."""
    pool = np.repeat(np.arange(len(samples)), [sample.example.repeats for sample in samples])
    order = np.random.default_rng(0).permuted(np.tile(pool, (epochs, 1)), axis=1).ravel()
    batches = np.array_split(order, len(order) // _BATCH)
    moments = [np.zeros((2, *array.shape)) for array in arrays]
    for step, batch in enumerate(batches, 1):
        found = zip(*(slopes(samples[index], *arrays) for index in batch), strict=True)
        for array, each, (mean, square) in zip(arrays, found, moments, strict=True):
            slope = np.mean(each, axis=0)
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            size = np.sqrt(square / (1 - 0.99**step)) + 2e-3
            array += rate * (1 - step / len(batches)) * mean / size


def _iou_slope(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Of the soft IoU, by the scores whose softmax these are. Of two segments, the first counts."""
    others = truth.sum(axis=0) - truth
    shared = (probabilities * truth).sum(axis=1, keepdims=True) + 0.5
    union = (probabilities * others + truth).sum(axis=1, keepdims=True) + 0.5
    counts = np.array([[1], [0]], np.float32) if len(truth) == 2 else 1 / len(truth)
    slope = counts * (truth / union - shared / union**2 * others)
    return probabilities * (slope - (slope * probabilities).sum(axis=0))


def _by_part(slopes: np.ndarray, sample: RoundSample | SolveSample) -> np.ndarray:
    return slopes @ np.eye(len(Part), dtype=np.float32)[sample.example.terms.roles.parts]


def _slopes_of_round(sample: RoundSample, table: np.ndarray) -> list[np.ndarray]:
    """A little cross-entropy keeps the posterior honest for the next round."""
    parts, truth = sample.example.terms.roles.parts, sample.truth
    posterior = normalized(np.einsum("tk,tkm->km", table[:, parts], sample.values))
    slope = _iou_slope(posterior, truth) + 0.1 * (truth - posterior * truth.sum(axis=0)) / _CELLS
    return [_by_part(np.einsum("km,tkm->tk", slope, sample.values), sample)]


def _slopes_through_solve(
    sample: SolveSample, table: np.ndarray, barriers: np.ndarray, logs: np.ndarray
) -> list[np.ndarray]:
    """By the adjoint of the linear system that the eigenvectors are close to."""
    terms, posterior = sample.example.terms, sample.posterior
    cells = {} if sample.logits is None else opinions(posterior, sample.logits)
    if cells:
        posterior = posterior_of(terms, cells, dict(zip(cells, table, strict=True)))
    across, edges = sample.across, terms.graph.edges
    conductances = conductances_of(terms, across, dict(zip(across, barriers, strict=True)))
    links, power = links_of(terms, posterior, dict(zip(_LINKS, logs, strict=True)))
    free = settled_labels(terms, posterior) == 0
    pulls = np.where(free, links, 300 * posterior).astype(np.float64)
    graph: sparse.csr_array = edges.graph(conductances)
    inverse = preconditioner(shifted_laplacian(graph, degrees_of(graph) + pulls.sum(axis=0)))
    shares = inverse(pulls.T).T
    adjoint = inverse(_STEEP * _iou_slope(normalized(_STEEP * shares), sample.example.truth).T).T

    by_link = (adjoint - (adjoint * shares).sum(axis=0)) * links * free
    by_edge = (edges.differences(adjoint) * edges.differences(shares)).sum(axis=0)
    by_edge *= conductances - WEAKEST_EDGE
    by_log = (power * by_link).astype(np.float32)
    by_score = by_log - posterior * by_log.sum(axis=0)
    by_term = np.array([(by_score * term).sum(axis=1) for term in cells.values()])
    return [
        _by_part(by_term, sample) if cells else np.zeros_like(table),
        np.array([term @ by_edge for term in across.values()]),
        _by_part(np.sum([by_link, by_log * np.log(posterior)], axis=2), sample),
    ]


def fold_of(photo: str, folds: int) -> int:
    return zlib.crc32(photo.encode()) % folds


def cross_validated(posed: list[Posed], examples: list[Example], folds: int) -> dict[str, list]:
    """The IoU at full size of each kind of prompts, from weights that never met the photo."""
    scores: dict[str, list] = {kind: [] for kind, *_ in posed if kind.endswith((*SETS, "nuclei"))}
    for fold in range(folds):
        with patch.multiple(
            weights, **fit([e for e in examples if fold_of(e.photo, folds) != fold])
        ):
            for kind, case, prompts in posed:
                if kind in scores and fold_of(case.name, folds) == fold:
                    labels = segment.segment_image(case.image, prompts).labels
                    scores[kind].append(iou(labels, case.truth))
    return scores


def fit_parts(examples: list[Example], parts: Sequence[Part]) -> dict[str, object]:
    """The present weights, with these parts' columns fitted again."""
    fitted = fit([e for e in examples if np.isin(e.terms.roles.parts, parts).any()])

    def merged(present: Round, new: Round) -> Round:
        return {k: tuple((new if p in parts else present)[k][p] for p in Part) for k in new}

    return {
        "ROUNDS": [merged(*pair) for pair in zip(weights.ROUNDS, fitted["ROUNDS"], strict=True)],
        "REVISION": merged(weights.REVISION, fitted["REVISION"]),
        "BARRIERS": weights.BARRIERS,
        "LINKS": merged(weights.LINKS, fitted["LINKS"]),
    }


def write(fitted: dict[str, object]) -> None:
    path = Path(weights.__file__)
    path.write_text("\n".join([_HEADER, *(f"{name} = {value}" for name, value in fitted.items())]))
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--folds", default=2, help="For cross-validation; 0 leaves it out.")
@click.option("--write", "writing", is_flag=True, help="Fit on all, and replace weights.py.")
@click.option("--part", "parts", type=click.Choice(Part), multiple=True, help="Write only these.")
def main(data: Path, folds: int, writing: bool, parts: tuple[Part, ...]) -> None:
    with one_blas_thread():
        posed = list(posed_cases(data))
        examples = [example(*one) for one in posed]
        if folds:
            scores = cross_validated(posed, examples, folds)
            means = ([kind, f"{np.mean(row):.3f}"] for kind, row in scores.items())
            print_table(["Prompts", f"IoU when left out, {folds} folds"], means)
        if writing:
            write(fit_parts(examples, parts) if parts else fit(examples))


if __name__ == "__main__":
    main()
