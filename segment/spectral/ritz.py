"""The Rayleigh-Ritz step: the best eigenpairs within a block of vectors, and how good they are."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, qr

from segment.spectral.pencil import Pencil, with_self_loops

# When residuals are judged, eigenvalues this far below the largest wanted one count as zero.
_NEGLIGIBLE = 1e-4
# So do those whose xᵀL_G x is this small a part of its diagonal terms, being mostly rounding.
_ROUNDING = 1e-10


@dataclass(frozen=True)
class RitzPairs:
    """Attributes:
    values: λ, ascending.
    vectors: (n, r), with xᵀL_H x = 1.
    misfits: L_G x − λ L_H x.
    scales: The eigenvalues, raised to what counts as zero.
    residuals: The misfits' lengths, relative to those.
    """

    values: np.ndarray
    vectors: np.ndarray
    misfits: np.ndarray
    scales: np.ndarray
    residuals: np.ndarray


def ritz_pairs(pencil: Pencil, block: np.ndarray, count: int) -> RitzPairs:
    """The smallest `count` pairs. The block's columns need not be independent."""
    diagonal = pencil.sparse_part.diagonal()
    root = np.sqrt(with_self_loops(diagonal))[:, None]
    # The first column takes the constant vector out of the others.
    basis = qr(np.hstack([root, root * block]), mode="economic")[0][:, 1:] / root
    together, apart = pencil.together(basis), pencil.apart @ basis
    values, rotation = _smallest_pairs(basis.T @ together, basis.T @ apart, count)
    misfits = together @ rotation - apart @ (rotation * values)
    values = np.maximum(values, 0)
    floor = _ROUNDING * (rotation**2).sum(axis=0).max()
    scales = np.maximum(values, max(_NEGLIGIBLE * values[-1], floor))
    weights = 1 / (diagonal + scales.max() * pencil.apart.diagonal)
    residuals = np.sqrt(weights @ misfits**2 / scales)
    return RitzPairs(values, basis @ rotation, misfits, scales, residuals)


def _smallest_pairs(
    together: np.ndarray, apart: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of a small dense pencil whose left side is at most 2. Either side may be singular."""
    definite = together + 1e-14 * np.eye(len(together))
    mu = np.trace(definite) / np.trace(apart)
    vectors = np.eye(count)
    # Only the eigenvalues near μ come out accurately, so μ homes in on the wanted ones.
    for _ in range(3 if len(together) > 1 else 0):
        inverses, vectors = eigh(apart, definite + mu * apart)
        vectors = vectors[:, ::-1][:, :count] / np.sqrt(inverses[::-1][:count])
        mu = np.sum(vectors * (definite @ vectors), axis=0).max()
    values, turn = eigh(vectors.T @ together @ vectors, vectors.T @ apart @ vectors)
    return values, vectors @ turn
