"""The token encoder: a word's vector joined to a CNN over its letters."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from skda.corpus import offsets_from, select_rows
from skda.neural.bilstm.lexicon import PADDING, Lexicon, Spelled
from skda.neural.training.hardware import to_device

_SIZE_WITHOUT_VECTORS = 100
_FULL_SPEED_ATTRIBUTES = 2.25  # each moves its word's sum, so more of them learn more slowly
_VECTOR_SCALE = 1.0  # the typical size of a vector's coordinates


def dropout(values: torch.Tensor, rate: float, training: bool) -> torch.Tensor:
    """As torch's, whose Bernoulli numbers take several times as long on a CPU."""
    if not (training and rate):
        return values
    return values * (torch.rand_like(values).ge_(rate).mul_(1 / (1 - rate)))


class CharacterCNN(nn.Module):
    """Filters of several widths over a word's letters: tanh of each one's maximum."""

    def __init__(self, n_letters: int, size: int, widths: Sequence[int], n_filters: int) -> None:
        super().__init__()
        self.widest = max(widths)
        self.embedding = nn.Embedding(n_letters, size, padding_idx=PADDING)
        self.filters = nn.ModuleList(nn.Linear(width * size, n_filters) for width in widths)

    def forward(self, letters: np.ndarray, offsets: np.ndarray) -> torch.Tensor:
        """A row for each word. A window starts at each letter, so no word is padded to another."""
        places = np.arange(len(letters))[:, None] + np.arange(self.widest)
        inside = places < np.repeat(offsets[1:], np.diff(offsets))[:, None]
        windows = np.where(inside, letters.take(places, mode="clip"), PADDING)
        inputs = self.embedding(to_device(self, windows)).flatten(1)
        layers: list = list(self.filters)
        outputs = torch.cat([layer(inputs[:, : layer.in_features]) for layer in layers], dim=1)
        every = to_device(self, np.arange(len(letters)))
        return functional.embedding_bag(
            every, outputs, to_device(self, offsets[:-1]), mode="max"
        ).tanh()


class TokenEncoder(nn.Module):
    """A fixed word vector plus learnt vectors of the word's attributes, and the character CNN.

    Each word type of a batch is encoded once.
    """

    def __init__(
        self, lexicon: Lexicon, characters: CharacterCNN | None, dropout: float, word_dropout: float
    ) -> None:
        super().__init__()
        size = lexicon.vector_size or _SIZE_WITHOUT_VECTORS
        self.attributes = nn.EmbeddingBag(lexicon.n_attributes, size, mode="sum", sparse=True)
        nn.init.normal_(self.attributes.weight, std=0.02)
        vars(self.attributes)["lr_scale"] = _FULL_SPEED_ATTRIBUTES / len(lexicon.values)
        self.characters, self.dropout, self.word_dropout = characters, dropout, word_dropout
        self._only_for_known = lexicon.only_for_known_words()
        layers: list = [] if characters is None else list(characters.filters)
        self.width = size + sum(layer.out_features for layer in layers)

    def forward(self, text: Spelled, ids: np.ndarray, fixed_words: bool = False) -> torch.Tensor:
        """A row for each of some tokens. With ``fixed_words``, a loss trains only the CNN."""
        words, places = np.unique(ids, return_inverse=True)
        attributes, vectors = text.attributes[words], text.vectors[words]
        if self.training and self.word_dropout:
            # Rare words sometimes pose as unseen ones, and any attribute may be missing.
            chances = torch.rand(len(words), 1 + attributes.shape[1]).numpy()
            unseen = chances[:, :1] < self.word_dropout / text.counts[words, None]
            missing = chances[:, 1:] < self.word_dropout
            attributes = attributes * ~(missing | (unseen & self._only_for_known))
            vectors = vectors * ~unseen
        present = attributes > 0
        starts = offsets_from(present.sum(axis=1))[:-1]
        rows = self.attributes(to_device(self, attributes[present]), to_device(self, starts))
        rows = rows.detach() if fixed_words else rows
        if vectors.size:
            rows = rows + to_device(self, vectors) * (_VECTOR_SCALE * vectors.shape[1] ** 0.5)
        if self.characters is not None:
            letters, offsets = select_rows(text.letter_offsets, words)
            rows = torch.cat([rows, self.characters(text.letters[letters], offsets)], dim=1)
        return dropout(rows.index_select(0, to_device(self, places)), self.dropout, self.training)
