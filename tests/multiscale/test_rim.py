"""Solving the open cells alone, with the settled ones drawn together."""

import numpy as np
import pytest

from benchmarks.examples import graph_of, terms_of
from segment.multiscale import coarse
from segment.options import Options
from segment.prompts import Prompts, with_roles
from segment.solve_log import SolveLog
from tests.scenes import sample


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee"])
def test_it_gives_the_labels_of_a_solve_on_all_cells(name, monkeypatch):
    photo, marks = sample(name)
    prompts = Prompts(marks, with_roles(list(range(1, marks.max() + 1)), 1, 2))
    terms = terms_of(graph_of(photo), prompts)
    reduced, _ = coarse.partition_marked(terms, 1.0, SolveLog(Options()))
    monkeypatch.setattr(coarse, "settled_labels", lambda terms, _: terms.marks)
    whole, _ = coarse.partition_marked(terms, 1.0, SolveLog(Options()))
    assert np.mean(reduced.labels == whole.labels) > 0.99
