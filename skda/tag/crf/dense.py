"""Weights on an encoder's states, which reach the tags' scores by matrix products."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from skda._threads import even_ranges
from skda.corpus import Corpus
from skda.pretrained import Axes, FrozenEncoder, TokenStates
from skda.tag.crf.likelihood import NegativeLogLikelihood, guess_curvature

_ROWS_AT_ONCE = 2048
_STATES_AT_ONCE = 50_000


def state_scores(states: TokenStates, weights: np.ndarray) -> np.ndarray:
    """Each token's score for each tag. The last row of ``weights`` is the intercept."""
    scores = states.vectors @ weights[:-1] + weights[-1]
    return scores if states.words is None else scores[states.words]


def token_scores(
    encoder: FrozenEncoder, text: Corpus, weights: np.ndarray, first_piece: bool = False
) -> np.ndarray:
    """The same for a text of any size, which is encoded a part at a time."""
    # A vector for each word takes little room, but one for each token does.
    n_parts = 1 + len(text.ids) // _STATES_AT_ONCE * bool(encoder.layers_)
    scores = [np.zeros((0, weights.shape[1]), dtype=np.float32)]
    for first, end in even_ranges(text.offsets, n_parts) if len(text) else ():
        scores.append(state_scores(encoder.token_states(text[first:end], first_piece), weights))
    return np.vstack(scores)


class DenseFeatures:
    """States and their axes, which are applied to the weights so that no state is copied."""

    def __init__(self, states: TokenStates, length: float) -> None:
        self.vectors, self.words = states
        rows = np.arange(len(self.vectors)) if self.words is None else self.words
        self.basis, self.spreads = Axes.of(self.vectors, rows, length)

    def curvature(self, tag_totals: np.ndarray) -> np.ndarray:
        """A guess at the Hessian's diagonal, as for the other attributes, from the tags' counts."""
        return np.outer(self.spreads, guess_curvature(tag_totals, tag_totals.sum()))

    def weights(self, parameters: np.ndarray) -> np.ndarray:
        """As ``state_scores`` takes them."""
        return self.basis @ parameters.reshape(len(self.spreads), -1)

    def parameters(self, weights: np.ndarray) -> np.ndarray:
        """The inverse, but for the intercept; zeros for an encoder of another width."""
        if len(weights) != len(self.basis):
            return np.zeros((len(self.spreads), weights.shape[1]))
        return np.linalg.solve(self.basis[:-1], weights[:-1])


class DenseLikelihood:
    """A CRF's loss, whose parameters go on with those of some dense features."""

    def __init__(self, loss: NegativeLogLikelihood, features: DenseFeatures, run: Callable) -> None:
        self.loss, self.features, self.run = loss, features, run
        self.scores, self.errors = loss.token_buffers()
        self.prior = self.scores.copy()
        starts = range(0, len(features.vectors), _ROWS_AT_ONCE)
        self.blocks = [slice(start, start + _ROWS_AT_ONCE) for start in starts]
        self.by_word = None
        if (words := features.words) is not None:
            cells = np.ones(len(words), dtype=np.float32), (words, np.arange(len(words)))
            self.by_word = sparse.csr_array(cells, shape=(len(features.vectors), len(words)))

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        features, vectors = self.features, self.features.vectors
        others, own = np.split(parameters, [-len(features.spreads) * self.loss.n_tags])
        weights = features.weights(own)
        scores = np.vstack(self.run(lambda rows: vectors[rows] @ weights[:-1], self.blocks))
        scores += weights[-1]
        np.add(self.prior, scores if self.by_word is None else scores[features.words], self.scores)
        value, gradient = self.loss(others)
        errors = self.errors if self.by_word is None else self.by_word @ self.errors
        sums = sum(self.run(lambda rows: errors[rows].T @ vectors[rows], self.blocks))
        of_own = features.basis.T @ np.vstack([np.transpose(sums), errors.sum(axis=0)])
        return value, np.append(gradient, of_own)
