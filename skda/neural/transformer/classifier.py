"""A document classifier over a pretrained encoder."""

from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from torch import nn

from skda.classify import accuracy, checked_texts, read_rows
from skda.corpus import object_array, offsets_from, sample_rows
from skda.domains import DomainAwareMixin
from skda.neural.training import batches
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, hold_out
from skda.neural.training.hardware import to_device
from skda.neural.training.loop import Task
from skda.neural.transformer.base import EncoderEstimator
from skda.neural.transformer.encoder import Pieces

_PIECES_AT_ONCE = 2000
_LETTERS_A_PIECE = 16  # more than any encoder's average, so a sample by letters is large enough
_SURE_SHARE = 0.8
_FROZEN_ROUNDS = 3  # of self-training, which cost little once the text is embedded
_EMBEDDED_SIZE = 16  # tokens that a text counts for in a batch, once it is one vector
_SCORE_VARIANCE = 2.0  # before any label is seen


def _scores(network: Any, text: Pieces, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), network.heads.out_features))
    for batch in batches.by_length(np.arange(len(rows)), text.sizes[rows], _PIECES_AT_ONCE):
        with torch.no_grad():
            out[batch] = network.heads(network(text, rows[batch])).cpu().numpy()
    return out


def _surest(chances: np.ndarray) -> np.ndarray:
    """The surer rows of each predicted class, which leaves the predicted mix as it is."""
    codes, best = chances.argmax(axis=1), chances.max(axis=1)
    sure = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes):
        own = codes == code
        sure[own] = best[own] >= np.quantile(best[own], 1 - _SURE_SHARE)
    return sure


class EncoderClassifier(DomainAwareMixin, ClassifierMixin, EncoderEstimator):
    """A softmax over a pretrained encoder's mean state, adapted to the target.

    It has :class:`EncoderTagger`'s parameters and stages, and takes raw text. Of a text longer
    than the window, fine-tuning reads the start and the end; all else reads the whole.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    history_, network_, weights_, pretrained_
        As for :class:`EncoderTagger`.

    Examples
    --------
    >>> model = EncoderClassifier("sentence-transformers/all-MiniLM-L6-v2", frozen=True)
    >>> model.fit(["a great story", "a dull story"], ["good", "bad"]).predict(["great"]).tolist()
    ['good']
    """

    _tuning_rate = 2e-5  # a batch holds only a few labels, so a tagger's rate is too noisy

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> "EncoderClassifier":
        """Learn from texts; a label of ``None`` marks a raw one."""
        seed = self._start()
        self._check_parameters()
        texts = object_array(checked_texts(X))
        given = read_rows(texts, y, sample_weight, sample_domain)
        self.classes_ = given.classes
        rng, counts = np.random.default_rng(seed), given.weights > 0
        letters = np.fromiter(map(len, texts), dtype=int, count=len(texts))
        raw = np.flatnonzero(counts & ~given.labeled & given.target)
        raw = sample_rows(raw, letters, 2 * _LETTERS_A_PIECE * self.raw_tokens, rng)
        kept = np.concatenate([np.flatnonzero(counts & given.labeled), raw])
        texts, codes, target, weights = (x[kept] for x in (texts, *given[1:]))

        if (codes < 0).any():
            weights[codes < 0] *= weights[codes >= 0].mean() / weights[codes < 0].mean()
        sides = texts[~target], texts[target]
        build = self._load([[t[:200] for t in side[:: len(side) // 500 + 1]] for side in sides])
        text = self._prepare(texts.tolist())
        text = text if self.frozen else self._shortened(text)
        labeled = {
            domain: hold_out(rows, self.validation_fraction, rng)
            for domain, side in ((SOURCE_INDEX, ~target), (TARGET_INDEX, target))
            if len(rows := np.flatnonzero(side & (codes >= 0)))
        }
        own = np.flatnonzero((codes < 0) & self.self_training & (TARGET_INDEX not in labeled))
        own = self._sample(own, text, seed + 1)
        used, data = [np.flatnonzero(codes >= 0), own], [codes, target, weights, text.sizes]
        with self._adapting(build, text, np.flatnonzero(target), used, seed, data) as trainer:
            network = trainer.network
            tasks, scorers = {}, {}
            for domain, (rows, held) in labeled.items():
                tasks[domain] = self._task(network, text, rows, codes, weights)
                scorers[domain] = self._scorer(network, text, held, codes)
            for stage in self._labeled_stages(tasks, scorers, one_head=True):
                trainer.run(stage)
            n_rounds = _FROZEN_ROUNDS if self.frozen else 1
            for _ in range(n_rounds if len(own) else 0):
                chances = softmax(_scores(network, text, own), axis=1)
                codes[own] = chances.argmax(axis=1)
                trainer.run(
                    self._self_training_stage(tasks[SOURCE_INDEX], own[_surest(chances)], seed)
                )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``."""
        check_is_fitted(self)
        text = self._prepare(checked_texts(X))
        return softmax(_scores(self.network_, text, np.arange(len(text.sizes))), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each text."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _heads(self, width: int, lr_scale: float) -> nn.Module:
        layer = nn.Linear(width, len(self.classes_))
        nn.init.zeros_(layer.weight)
        vars(layer)["lr_scale"] = lr_scale
        return layer

    def _prepare(self, texts: list[str]) -> Pieces:
        return Pieces.of(*self.pretrained_.split(texts), np.arange(len(texts) + 1))

    def _shortened(self, text: Pieces) -> Pieces:
        """Each text cut to one window: half from its start and half from its end."""
        window, sizes = self.pretrained_.window, np.repeat(text.sizes, text.sizes)
        places = np.arange(len(text.ids)) - np.repeat(text.unit_offsets[:-1], text.sizes)
        read = (places < window // 2) | (places >= sizes - (window - window // 2))
        return Pieces.of(text.ids[read], offsets_from(read)[text.unit_offsets], text.row_offsets)

    @staticmethod
    def _task(
        network: Any, text: Pieces, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray
    ) -> Task:
        relative = (weights / weights[rows].mean()).astype(np.float32)
        # A Gaussian prior, shared out over the rows. Without it a frozen encoder's head fits the
        # source's quirks, and is less accurate and far too sure in another domain.
        penalty = network.heads.in_features / (2 * _SCORE_VARIANCE * np.sum(codes >= 0))

        def losses(batch: np.ndarray) -> dict[str, torch.Tensor]:
            scores, truth = network.heads(network(text, batch)), to_device(network, codes[batch])
            each = nn.functional.cross_entropy(scores, truth, reduction="none")
            found = {"classes": each @ to_device(network, relative[batch])}
            if network.frozen:
                found["prior"] = len(batch) * network.heads.weight.square().sum()
            return found

        sizes = np.full(len(codes), _EMBEDDED_SIZE) if network.frozen else text.sizes
        return Task(rows, sizes, losses, {"classes": 1.0, "prior": penalty}, per_row=True)

    @staticmethod
    def _scorer(network: Any, text: Pieces, rows: np.ndarray, codes: np.ndarray) -> Any:
        if not len(rows):
            return None
        return lambda: np.mean(_scores(network, text, rows).argmax(axis=1) == codes[rows])
