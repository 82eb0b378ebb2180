"""A small classifier: logistic regression on the features, and on likeness to a few prototypes.

The linear part carries over to what the examples lack. The prototypes are radial basis functions
(Moody and Darken 1989), for a class that lies between others or has several looks.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from segment.spectral.embedding import kmeans

_NEWTON_STEPS = 25
_SETTLED = 0.02


@dataclass(frozen=True)
class LogisticParameters:
    """Attributes:
    ridge: On the squared weights.
    evenness: 0 gives each feature unit variance, and 1 keeps their natural sizes.
    prototypes: For each class.
    width, height: Of a prototype's bump, in mean squared distances and in deviations.
    unmarked: The weight of the unmarked pixels, where all marks have 1.
    rounds: Of self-training, in which unmarked pixels count for their likeliest class.
    """

    ridge: float = 0.05
    evenness: float = 0.5
    prototypes: int = 3
    width: float = 1.0
    height: float = 5.0
    unmarked: float = 1.0
    rounds: int = 3


LOGISTIC = LogisticParameters()


@dataclass(frozen=True)
class Logistic:
    """Attributes:
    centre, scale: (features, 1), which standardise them.
    prototypes: (p, features), standardised.
    width: The squared distance at which likeness to a prototype has halved.
    weights: (k, features + p + 1), but only the first row of two.
    """

    centre: np.ndarray
    scale: np.ndarray
    prototypes: np.ndarray
    width: float
    weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, count: int) -> "Logistic":
        """From (features, m) and their labels, 1..`count` or 0 for a sample of whole images.

        A class with no example of its own gets what looks like no other.
        """
        unmarked = labels == 0
        sample = _compressed(features[:, unmarked])
        spread = sample.std(axis=1, keepdims=True)
        spread = np.maximum(spread, 0.01 * spread.max() + np.float32(1e-6))
        scale = spread ** (LOGISTIC.evenness - 1) / spread.mean() ** LOGISTIC.evenness
        model = cls(sample.mean(axis=1, keepdims=True), scale, sample[:, :0].T, 1.0, sample[:0])
        model = model._with_prototypes(features[:, ~unmarked], labels[~unmarked])
        terms = model._terms(features).astype(np.float64)
        weights = _self_trained(terms, labels, count)
        return replace(model, weights=weights.astype(np.float32))

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Each class's log-odds against the rest, (k, m), but only the first row of two."""
        return self.weights @ self._terms(features)

    def _terms(self, features: np.ndarray) -> np.ndarray:
        terms = np.empty((len(features) + len(self.prototypes) + 1, features.shape[1]), np.float32)
        standard, bumps = terms[: len(features)], terms[len(features) : -1]
        np.subtract(_compressed(features), self.centre, out=standard)
        standard *= self.scale
        np.matmul(-2 * self.prototypes, standard, out=bumps)
        bumps += np.einsum("ij,ij->j", standard, standard)
        bumps += (self.prototypes**2).sum(axis=1, keepdims=True) + self.width
        np.divide(np.float32(LOGISTIC.height * self.width), bumps, out=bumps)
        terms[-1] = 1
        return terms

    def _with_prototypes(self, features: np.ndarray, labels: np.ndarray) -> "Logistic":
        points = self._terms(features)[:-1].T
        centres, distances = [], []
        for label in np.unique(labels):
            own = points[labels == label]
            by_brightness = own[own[:, 0].argsort()]
            starts = np.array_split(by_brightness, min(LOGISTIC.prototypes, len(own)))
            found, nearest = kmeans(own, np.array([part.mean(axis=0) for part in starts]))
            centres.append(found)
            distances.append(((own - found[nearest]) ** 2).sum(axis=1).mean())
        width = LOGISTIC.width * max(float(np.mean(distances)), 1.0)
        return replace(self, prototypes=np.vstack(centres).astype(np.float32), width=width)


def as_scores(odds: np.ndarray) -> np.ndarray:
    """From predicted log-odds to log-probabilities, (k, m), each column up to a constant."""
    return (np.vstack([odds, -odds]) if len(odds) == 1 else odds) / 2


def _compressed(features: np.ndarray) -> np.ndarray:
    """Like a square root far from 0, so that a faint object is more like a strong one."""
    root = np.abs(features)
    root += 1
    return np.divide(features, np.sqrt(root, out=root), out=root)


def _self_trained(terms: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Strokes lie deep in a class. The unmarked pixels show where classes meet, and their sizes."""
    sizes = np.bincount(labels, minlength=count + 1)
    unmarked, guessed = labels == 0, labels.copy()
    shares = 1 / (count * sizes[labels])
    if sizes.all():
        shares[unmarked] = 0
    else:
        guessed[unmarked] = sizes.argmin()
    weights = np.zeros((1 if count == 2 else count, len(terms)))
    for _ in range(LOGISTIC.rounds + 1):
        for row, start in enumerate(weights):
            weights[row] = _newton(terms, guessed == row + 1, shares, start)
        guessed[unmarked] = as_scores(weights @ terms[:, unmarked]).argmax(axis=0) + 1
        shares[unmarked] = LOGISTIC.unmarked / sizes[0]
    return weights


def _newton(
    terms: np.ndarray, wanted: np.ndarray, shares: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """One class against the rest. The last term is the constant, which is hardly penalised."""
    ridge = np.append(np.full(len(terms) - 1, LOGISTIC.ridge), 1e-4)
    weights = start
    for _ in range(_NEWTON_STEPS):
        probability = expit(weights @ terms)
        gradient = terms @ (shares * (probability - wanted)) + ridge * weights
        hessian = (terms * (shares * probability * (1 - probability))) @ terms.T + np.diag(ridge)
        step = np.linalg.solve(hessian, gradient)
        weights = weights - step / max(1, np.abs(step).max())  # Long steps can overshoot.
        if np.abs(step).max() < _SETTLED:
            break
    return weights
