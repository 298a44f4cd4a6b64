"""A CRF over a network's scores, on the kernels that CRFTagger uses.

Scores have a row for each token, sentence after sentence, with no padding between them.
"""

from typing import Any

import numpy as np
import torch

from skda._kernels import kernel
from skda.tag import (
    Chain,
    Scratch,
    backward,
    expect,
    exponentiate,
    forward,
    make_chain,
    observe,
    viterbi,
)


@kernel
def _loss(
    chain: Chain,
    scores: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
    pair_mass: np.ndarray,
    pair_counts: np.ndarray,
) -> float:
    """Σ weight (log Z − log Z(labels)); the last three arrays receive the gradient's parts."""
    loss, room = 0.0, np.empty((3, len(scores)), dtype=np.float32)
    for i in range(len(weights)):
        first, end = offsets[i], offsets[i + 1]
        own = slice(first * chain.width, end * chain.width)
        scratch = Scratch(scores[own], room[0], room[1], errors[own], room[2], pair_mass)
        loss += weights[i] * expect(chain, scratch, end - first, weights[i])
        loss -= weights[i] * observe(chain, scratch, labels[first:end], weights[i], pair_counts)
    return loss


@kernel
def _best_tags(chain: Chain, scores: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(offsets) - 1):
        viterbi(chain, scores[offsets[i] * chain.width :], out[offsets[i] : offsets[i + 1]])


@kernel
def _marginals(chain: Chain, scores: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    alpha, scales = np.empty_like(scores), np.empty(offsets[-1], dtype=np.float32)
    for i in range(len(offsets) - 1):
        at, length = offsets[i] * chain.width, offsets[i + 1] - offsets[i]
        exponentiate(scores[at:], length, chain.width, scores[at:])
        forward(chain, scores[at:], length, alpha, scales)
        backward(chain, scores[at:], length, alpha, scales, 1.0, out[at:])


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().float().cpu().numpy()


def _laid_out(chain: Chain, scores: torch.Tensor, offsets: np.ndarray) -> np.ndarray:
    """Rows of the kernels' width, with what the chain adds at each sentence's ends."""
    rows = np.tile(chain.blank, (len(scores), 1))
    rows[:, : chain.n_tags] = _array(scores)
    rows[offsets[:-1]] += chain.first
    rows[offsets[1:] - 1] += chain.last
    return rows


class _Likelihood(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        scores: torch.Tensor,
        transitions: torch.Tensor,
        offsets: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
    ) -> torch.Tensor:
        chain = make_chain(_array(transitions))
        rows = _laid_out(chain, scores, offsets)
        errors, mass = np.zeros_like(rows), np.zeros_like(chain.factors)
        counts = np.zeros(len(mass))
        loss = _loss(chain, rows.ravel(), offsets, labels, weights, errors.ravel(), mass, counts)
        pairs = (mass * chain.factors - counts).reshape(chain.n_tags, -1)
        context.gradients = [
            torch.from_numpy(gradient[:, : chain.n_tags]).to(like)
            for gradient, like in ((errors, scores), (pairs, transitions))
        ]
        return transitions.new_tensor(loss)

    @staticmethod
    def backward(context: Any, *outer: torch.Tensor) -> tuple:
        return (*(outer[0] * gradient for gradient in context.gradients), None, None, None)


def negative_log_likelihood(
    scores: torch.Tensor,
    transitions: torch.Tensor,
    offsets: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
) -> torch.Tensor:
    """The weighted sum over sentences, none of them empty; a label of -1 is summed over."""
    return _Likelihood.apply(scores, transitions, offsets, labels, weights)


def chain_of(transitions: torch.Tensor, allowed: np.ndarray | None) -> Chain:
    """Transition weights, ready for decoding."""
    return make_chain(_array(transitions), allowed)


def best_tags(chain: Chain, scores: torch.Tensor, offsets: np.ndarray) -> np.ndarray:
    """Each token's tag on its sentence's best path."""
    tags = np.empty(len(scores), dtype=np.int32)
    _best_tags(chain, _laid_out(chain, scores, offsets).ravel(), offsets, tags)
    return tags


def marginals(chain: Chain, scores: torch.Tensor, offsets: np.ndarray) -> np.ndarray:
    """Each token's probability of each tag."""
    out = np.zeros((len(scores), chain.width), dtype=np.float32)
    _marginals(chain, _laid_out(chain, scores, offsets).ravel(), offsets, out.ravel())
    out = out[:, : chain.n_tags]
    return out / out.sum(axis=1, keepdims=True)
