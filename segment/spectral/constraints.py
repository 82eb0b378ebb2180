"""Marks as must-link and cannot-link graphs (Jiang, Xie and Bai 2017, section 2)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from segment.spectral.pencil import (
    LinkLaplacian,
    Pencil,
    degrees_of,
    shifted_laplacian,
    with_self_loops,
)

# Beside soft links, a set's marks get this many times their weight, so that one dot still counts.
_FIRM = 300
# A mark's must-links stay within these multiples of its edges. Past them the eigenvalues hardly
# move, and rounding would lose the links or the edges.
_LOOSEST, _STIFFEST = 1e-8, 1e5


@dataclass(frozen=True)
class Scale:
    """What the links' weights go by: the degrees d, c = 1/(d_min d_max), and the order n."""

    degrees: np.ndarray
    c: float
    order: int


def constrained_pencil(
    weights: sparse.csr_array,
    marks: np.ndarray,
    soft_links: np.ndarray | None = None,
    scale: Scale | None = None,
) -> Pencil:
    """Build L_G = L_D + L_M and L_H = L_C + L_K.

    Args:
        weights: W, (n, n), symmetric.
        marks: (n,), 0 for unmarked and 1..k for the sets V_l, none of them empty.
        soft_links: (k, n), must-link weights m from each vertex to each set, which give
            the Laplacian diag(m) − m mᵀ/Σm. The marks alone are the case m = c vol_l u_l.
        scale: That of another graph, of which `weights` is a part or a stand-in.
    """
    degrees = degrees_of(weights)
    positive = with_self_loops(degrees)
    scale = scale or Scale(positive, 1 / (positive.min() * positive.max()), len(marks))
    marked = np.flatnonzero(marks)
    sets = marks[marked].astype(np.intp) - 1
    volumes = np.bincount(sets, scale.degrees[marked])
    shape = (len(volumes), len(marks))
    members = sparse.csr_array((scale.degrees[marked], (sets, marked)), shape=shape)

    if soft_links is None:
        bounds = _LOOSEST * positive[marked], _STIFFEST * positive[marked]
        link_weights = np.clip(scale.c * volumes[sets] * scale.degrees[marked], *bounds)
        links = sparse.csr_array((link_weights, (sets, marked)), shape=shape)
    else:
        links = soft_links.astype(np.float64)
        share = links.sum(axis=1) / np.bincount(sets)
        links[sets, marked] = _FIRM * (share[sets] + positive.max())
    must_link = LinkLaplacian(links.sum(axis=0), links, np.diag(1 / links.sum(axis=1)))
    return Pencil(
        sparse_part=shifted_laplacian(weights, degrees + must_link.diagonal),
        must_link=must_link,
        apart=_cannot_link_and_demand(members, volumes, scale.c, scale.order),
    )


def _cannot_link_and_demand(
    members: sparse.csr_array, volumes: np.ndarray, c: float, order: int
) -> LinkLaplacian:
    """L_C + L_K. The cannot-link degrees e lie in the span of the rows u_l of `members`."""
    across = c * (1 - np.eye(len(volumes)))
    reach = across @ volumes
    degrees = members.T @ reach
    demand = np.outer(reach, reach) / (order * degrees.sum())
    return LinkLaplacian(degrees * (1 + 1 / order), members, across + demand)
