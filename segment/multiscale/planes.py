"""What the reviser sees of a picture and of one segment. A change here needs new weights."""

from collections.abc import Sequence

import numpy as np

from segment.multiscale.posterior import Estimate
from segment.multiscale.roles import Part
from segment.multiscale.terms import Terms, lead, rival
from segment.network.inference import LARGEST

_KINDS = Part.REGION, Part.LONE_OBJECT, Part.BOXED_OBJECT


def planes_of(terms: Terms, estimates: Sequence[Estimate], row: int) -> np.ndarray:
    """(rows, columns, channels), and 0 outside."""
    graph, priors, own = terms.graph, terms.priors, terms.marks == row + 1

    planes = [
        *graph.planes,
        graph.edges.totals(np.log1p(2 * terms.contrast) / 3),
        priors["margin"] / 2 + 0.5,
        priors["off_centre"] / 2,
        *(terms.roles.parts[row] == kind for kind in _KINDS),
        len(graph.colors) == 1,
        3 * own,
        3 * ((terms.marks > 0) & ~own),
        priors["nearness"][row] / 2 - 1,
        rival(priors["nearness"], row) / 2 - 1,
        priors["distance"][row] - 1.5,
        rival(priors["distance"], row) - 1.5,
        lead(estimates[-1].cells["neighbourhood"], row) / 2,
        estimates[-1].cells["connection"][row] / 2,
    ]
    for posterior, cells in estimates:
        planes += [lead(cells["appearance"], row) / 3, lead(cells["smooth_appearance"], row) / 3]
        planes.append(0.7 * np.arcsinh(lead(np.log(posterior), row)))
    stack = np.array(np.broadcast_arrays(*planes), np.float32).clip(-LARGEST, LARGEST)
    return np.moveaxis(graph.as_grid(stack), 0, -1)
