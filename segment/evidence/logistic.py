"""A small classifier: logistic regression on the features, self-trained on unmarked pixels.

A linear rule carries over best to what the examples lack. Where a class lies between others or has
several looks, likeness to a few colours is added, as radial basis functions.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from segment.parameters.classifier import LOGISTIC

_NEWTON_STEPS = 25
_SETTLED = 0.02
_SLIGHT_ERROR = 0.03


@dataclass(frozen=True)
class Logistic:
    """Attributes:
    centre, scale: (features, 1), which standardise them.
    prototypes: (p, 2 × colors), standardised. There may be none.
    weights: (k, terms), but only the first row of two.
    """

    centre: np.ndarray
    scale: np.ndarray
    prototypes: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, count: int, colors: int) -> "Logistic":
        """A class with no example of its own gets what looks like no other.

        Args:
            features: (features, m). It starts with `colors` stepped colours, which serve only the
                prototypes, and as many smooth ones.
            labels: (m,), from 1 to `count`, or 0 for a sample of all pixels.
        """
        sample, marked = _compressed(features[:, labels == 0]), labels > 0
        spread = sample.std(axis=1, keepdims=True)
        spread = np.maximum(spread, 0.01 * spread.max() + np.float32(1e-6))
        scale = spread ** (LOGISTIC.evenness - 1) / spread.mean() ** LOGISTIC.evenness
        none = np.zeros((0, 2 * colors), np.float32)
        linear = cls(sample.mean(axis=1, keepdims=True), scale, none, none)
        own = features[:, marked], labels[marked]
        standard = (_compressed(own[0]) - linear.centre) * scale
        curved = replace(linear, prototypes=_prototypes(standard[: 2 * colors], own[1]))
        errors = [_error(model._terms(own[0]), own[1], count) for model in (linear, curved)]
        model = curved if errors[1] < LOGISTIC.worth * (errors[0] - _SLIGHT_ERROR) else linear
        return replace(model, weights=_self_trained(model._terms(features), labels, count))

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Each class's log-odds against the rest, (k, m), but only the first row of two."""
        return self.weights @ self._terms(features)

    def _terms(self, features: np.ndarray) -> np.ndarray:
        terms = np.empty((len(features) + len(self.prototypes) + 1, features.shape[1]), np.float32)
        standard = terms[: len(features)]
        np.subtract(_compressed(features), self.centre, out=standard)
        standard *= self.scale
        for bump, prototype in zip(terms[len(features) :], self.prototypes, strict=False):
            distances = np.square(standard[: len(prototype)] - prototype[:, None]).sum(axis=0)
            np.divide(LOGISTIC.height * LOGISTIC.width, distances + LOGISTIC.width, out=bump)
        terms[-1] = 1
        return terms[self.prototypes.shape[1] // 2 :]


def as_scores(odds: np.ndarray) -> np.ndarray:
    """From predicted log-odds to log-probabilities, (k, m), each column up to a constant."""
    return (np.vstack([odds, -odds]) if len(odds) == 1 else odds) / 2


def _compressed(features: np.ndarray) -> np.ndarray:
    """Like a square root far from 0, so that a faint object is more like a strong one."""
    root = np.abs(features)
    root += 1
    return np.divide(features, np.sqrt(root, out=root), out=root)


def _prototypes(colors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each class its most central colour, and then those that the others stand for worst."""
    chosen = []
    for label in np.unique(labels):
        own = colors[:, labels == label].T
        distances = np.square(own - np.median(own, axis=0)).sum(axis=1)
        picks = [own[distances.argmin()]]
        while len(picks) < LOGISTIC.prototypes:
            distances = np.square(own[:, None] - picks).sum(axis=2).min(axis=1)
            picks.append(own[distances.argsort()[len(own) * 9 // 10]])  # Not an outlier.
        chosen += picks
    return np.array(chosen)


def _error(terms: np.ndarray, labels: np.ndarray, count: int) -> float:
    """The probability that a fit to the marks gives to other labels than theirs."""
    shares = 1 / (count * np.bincount(labels)[labels])
    weights = _fitted(terms, labels, shares, np.zeros((1 if count == 2 else count, len(terms))))
    right = softmax(as_scores(weights @ terms), axis=0)[labels - 1, np.arange(len(labels))]
    return float(shares @ (1 - right))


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
        weights = _fitted(terms, guessed, shares, weights)
        guessed[unmarked] = as_scores(weights @ terms[:, unmarked]).argmax(axis=0) + 1
        shares[unmarked] = LOGISTIC.unmarked / sizes[0]
    return weights.astype(np.float32)


def _fitted(
    terms: np.ndarray, labels: np.ndarray, shares: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Each class against the rest, by Newton's method."""
    terms, fitted = terms.astype(np.float64), start.copy()
    ridge = np.append(np.full(len(terms) - 1, LOGISTIC.ridge), 1e-4)  # The last is the constant.
    for label, weights in enumerate(fitted, 1):
        for _ in range(_NEWTON_STEPS):
            probability = expit(weights @ terms)
            gradient = terms @ (shares * (probability - (labels == label))) + ridge * weights
            hessian = (terms * (shares * probability * (1 - probability))) @ terms.T
            step = np.linalg.solve(hessian + np.diag(ridge), gradient)
            weights -= step / max(1, np.abs(step).max())  # Long steps can overshoot.
            if np.abs(step).max() < _SETTLED:
                break
    return fitted
