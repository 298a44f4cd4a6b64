"""Predicting words from states, against a sample of the vocabulary and not all of it."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from skda.corpus import Corpus, object_array
from skda.neural.training.hardware import to_device
from skda.tag import shapes

_SIZE = 64  # of a predicted word's vector


class Targets(NamedTuple):
    """What to predict for each token: its word, or its shape if the word is rare."""

    ids: np.ndarray  # the last id is a sentence's edge
    noise: np.ndarray  # the chance of drawing each id as a wrong answer

    @classmethod
    def of(cls, text: Corpus, rows: np.ndarray, n_words: int) -> Self:
        """With the words that are commonest in some rows."""
        text = text.without_columns()
        counts = text[rows].counts()
        names = object_array([(shape[:2],) for shape in shapes(text.words)])
        common = np.argsort(-counts, kind="stable")[: min(n_words, np.sum(counts > 1))]
        names[common] = object_array(text.words)[common]
        classes = text.rename(names)
        noise = (np.append(classes[rows].counts(), len(rows)) + 0.1) ** 0.75
        return cls(classes.ids, noise / noise.sum())


class WordPredictor(nn.Module):
    """Scores a state's right word and some wrong ones, which a whole batch shares."""

    def __init__(self, width: int, noise: np.ndarray, n_negatives: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, _SIZE)
        self.words = nn.Embedding(len(noise), _SIZE, sparse=True)
        nn.init.normal_(self.words.weight, std=0.05)
        self.n_negatives, self._bounds = n_negatives, np.cumsum(noise)[:-1]

    def forward(self, states: torch.Tensor, words: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """Scores of shape (n, 1) and (n, n_negatives): log p(word | state) less log noise(word)."""
        drawn = np.searchsorted(self._bounds, torch.rand(self.n_negatives).numpy())
        vectors = self.words(to_device(self, np.concatenate([words, drawn])))
        states = self.projection(states)
        right = (states * vectors[: len(words)]).sum(dim=1, keepdim=True)
        wrong = states @ vectors[len(words) :].T
        return right, wrong.masked_fill(to_device(self, words[:, None] == drawn), -1e4)

    def negative_sampling_loss(self, states: torch.Tensor, words: np.ndarray) -> torch.Tensor:
        """−Σ [log σ(right) + Σ log σ(−wrong)], with scores that start at the prior odds."""
        right, wrong = (scores - np.log(self.n_negatives) for scores in self(states, words))
        return functional.softplus(-right).sum() + functional.softplus(wrong).sum()

    def sampled_softmax_loss(self, states: torch.Tensor, words: np.ndarray) -> torch.Tensor:
        """−Σ log softmax(right, wrong)."""
        return -torch.cat(self(states, words), dim=1).log_softmax(dim=1)[:, 0].sum()


class LanguageModels(nn.Module):
    """The forward states predict each next word, and the backward states each previous one."""

    def __init__(self, n_units: int, targets: Targets, n_negatives: int) -> None:
        super().__init__()
        self.targets = targets
        self.next, self.previous = (
            WordPredictor(n_units, targets.noise, n_negatives) for _ in range(2)
        )

    def neighbours(self, tokens: np.ndarray, offsets: np.ndarray) -> list[np.ndarray]:
        """What follows each token, and what precedes it."""
        words, edge = self.targets.ids[tokens], len(self.targets.noise) - 1
        after, before = np.roll(words, -1), np.roll(words, 1)
        after[offsets[1:] - 1] = before[offsets[:-1]] = edge
        return [after, before]

    def forward(
        self, states: torch.Tensor, tokens: np.ndarray, offsets: np.ndarray
    ) -> torch.Tensor:
        """The mean of the two directions' losses."""
        (forwards, backwards), (after, before) = (
            states.chunk(2, 1),
            self.neighbours(tokens, offsets),
        )
        return (
            self.next.negative_sampling_loss(forwards, after)
            + self.previous.negative_sampling_loss(backwards, before)
        ) / 2
