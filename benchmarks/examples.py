"""What the weights are fitted on: the sets' own strokes, and other prompts made from the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import prompts as kinds
from benchmarks.cases import Case, load_sets
from benchmarks.corrections import corrected, from_start
from benchmarks.crowds import generated_crowd, real_crowds
from benchmarks.scenes import generated, scribbled
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import downsample
from segment.graph.pyramid import build_pyramid
from segment.multiscale.boxes import crop_round
from segment.multiscale.grouping import MOST_GROUPS, Grouping, prepare_crowd
from segment.multiscale.seeds import MarkedPixels, detail_needed, marks_by_level, place_seeds
from segment.multiscale.terms import Terms
from segment.prompts import Prompts, with_roles
from segment.validation import as_level

# How often an example counts, so that the small sets are not drowned by the large one.
_REPEATS = {"grabcut sparse": 4, "grabcut detailed": 4, "voc": 2, "medical": 5, "multi": 5}
_REPEATS |= {"correcting dots": 2, "box, voc": 2, "matting": 2}
_REPEATS |= {f"{kind}, grabcut sparse": 4 for kind in ("box", "object strokes", "click")}
_REPEATS |= {"nuclei": 4, "generated crowds": 4}
_GENERATED, _MARKINGS = 80, 3

Posed = tuple[str, Case, Prompts]


@dataclass(frozen=True)
class Example:
    """`truth` is (k, n): the share of each coarse cell that each segment has."""

    kind: str
    photo: str
    terms: Terms
    truth: np.ndarray

    @property
    def repeats(self) -> int:
        return _REPEATS.get(self.kind, 1)


def posed_cases(data: Path) -> Iterator[Posed]:
    random = np.random.default_rng(0)
    for name, cases in load_sets(data).items():
        for case in cases:
            yield name, case, kinds.strokes(case)
            if name in ("grabcut sparse", "voc"):
                for kind, _, prompts in _fewer_marks(case):
                    yield f"{kind}, {name}", case, prompts
                    yield f"{kind} and dots", case, _with_dots(case, prompts, random)
            if name == "grabcut sparse":
                yield "grey", replace(case, image=case.image.mean(axis=-1)), kinds.strokes(case)
            if name == "voc":
                yield "correcting dots", case, _with_dots(case, kinds.strokes(case), random)
            if random.random() < 0.4:
                yield "random strokes", case, kinds.strokes(scribbled(case, random))
    for case in _matting_cases(data / "matting"):
        yield "matting", case, kinds.strokes(case)
    for case in map(generated, range(_GENERATED)):
        yield "generated", case, kinds.strokes(case)
        if case.truth.max() == 2 and random.random() < 0.4:
            yield from (("generated", *rest) for _, *rest in _fewer_marks(case))
    for kind, case in _grey_crowds(data, random):
        ground = int(case.truth.max())
        yield kind, case, Prompts(case.marks, with_roles(list(range(1, ground + 1)), 1, ground))


def example(kind: str, case: Case, prompts: Prompts) -> Example:
    graph, truth, prompts = framed(case, prompts)
    shares = [downsample(truth == label, graph.level.factors).ravel() for label in prompts.labels]
    return Example(kind, case.name, terms_of(graph, prompts), np.stack(shares))


def framed(case: Case, prompts: Prompts) -> tuple[CoarseGraph, np.ndarray, Prompts]:
    """The graph, truth and prompts as the solver meets them: cropped to a box, or in groups."""
    image, truth = case.image, case.truth
    if prompts.boxes:
        window, prompts = crop_round(prompts.boxes[0], prompts)
        image, truth = np.ascontiguousarray(image[window]), truth[window]
    graph = graph_of(image, truth.ndim)
    if len(prompts.segments) <= MOST_GROUPS:
        return graph, truth, prompts
    marked = MarkedPixels.of(prompts.marks)
    graph = graph_of(image, truth.ndim, detail_needed(graph, marked))
    prompts, touching = prepare_crowd(graph, prompts, marked)
    groups = Grouping.of(prompts, graph.levels[0].spacing, touching).groups
    return graph, groups[truth], prompts.relabelled(groups)


def graph_of(image: np.ndarray, axes: int = 2, detail: int = 1) -> CoarseGraph:
    return CoarseGraph(build_pyramid(as_level(image, axes, None, None), detail), detail)


def terms_of(graph: CoarseGraph, prompts: Prompts) -> Terms:
    marks = marks_by_level(prompts.marks, graph.levels)[-1]
    return Terms(graph, place_seeds(graph, marks, MarkedPixels.of(prompts.marks)), prompts)


def _grey_crowds(data: Path, random: np.random.Generator) -> Iterator[tuple[str, Case]]:
    for _ in range(_MARKINGS):
        yield from (("nuclei", case) for case in real_crowds(data / "alike" / "nuclei", random))
    for seed, axes in product(range(_GENERATED // 2), (2, 3)):
        yield "generated crowds", generated_crowd(seed, axes)


def _fewer_marks(case: Case) -> Iterator[Posed]:
    yield "object strokes", case, kinds.object_strokes(case)
    if kinds.has_one_object(case):
        yield "box", case, kinds.box(case)
        yield "click", case, kinds.one_click(case)


def _with_dots(case: Case, prompts: Prompts, random: np.random.Generator) -> Prompts:
    *_, (dotted, _) = islice(corrected(*from_start(case, prompts)), random.integers(2, 7))
    return replace(prompts, strokes=dotted.marks)


def _matting_cases(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("images/*")):
        alpha, marks = (Image.open(folder / k / f"{path.stem}.png") for k in ("alpha", "scribbles"))
        truth = np.where(np.asarray(alpha.convert("L")) > 127, 1, 2).astype(np.uint8)
        yield Case(path.stem, np.asarray(Image.open(path)), np.asarray(marks), truth)
