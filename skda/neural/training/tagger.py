"""What the neural taggers share: learning tags, scoring an epoch, and predicting."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted

from skda.corpus import Corpus, object_array, offsets_from, select_rows
from skda.domains import check_same_length, in_target, row_roles
from skda.metrics import tagging_score
from skda.neural.training import batches, crf
from skda.neural.training.base import NeuralEstimator
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, TagSet, TrainingData
from skda.neural.training.loop import Task
from skda.tag import TaggerMixin, marginal_dicts, tag_lists, written_marginals, written_tags

_TOKENS_AT_ONCE = 2000
TAG_LOSSES = ("source tags", "target tags")


def decode(
    network: Any, text: Any, rows: np.ndarray, domain: int, probabilities: bool = False
) -> np.ndarray:
    """The best tag, or every tag's marginal, for each token of some rows, in their order.

    A network has ``heads``, and maps ``(text, rows, domain)`` to a state for each token.
    """
    head = network.heads.of_domain(domain)
    chain, lengths = network.heads.chain(head), text.lengths[rows]
    offsets = offsets_from(lengths)
    shape = (offsets[-1], chain.n_tags) if probabilities else (offsets[-1],)
    out = np.empty(shape, dtype=np.float32 if probabilities else np.int32)
    for batch in batches.by_length(np.flatnonzero(lengths), text.sizes[rows], _TOKENS_AT_ONCE):
        with torch.no_grad():
            scores = network.heads(network(text, rows[batch], domain), head)
        places, starts = select_rows(offsets, batch)
        out[places] = (crf.marginals if probabilities else crf.best_tags)(chain, scores, starts)
    return out


def tag_loss(
    network: Any, train_data: TrainingData, states: torch.Tensor, rows: np.ndarray, domain: int
) -> dict[str, torch.Tensor]:
    """The loss on some rows' tags, given their states."""
    tokens, offsets = select_rows(train_data.text.offsets, rows)
    labels, weights = train_data.labels[tokens], train_data.weights[rows]
    head = network.heads.of_domain(domain)
    return {TAG_LOSSES[domain]: network.heads.loss(states, head, offsets, labels, weights)}


def tag_task(
    network: Any, text: Any, train_data: TrainingData, domain: int, weight: float = 1.0
) -> Task:
    """Learning one domain's labels."""

    def losses(rows: np.ndarray) -> dict[str, torch.Tensor]:
        return tag_loss(network, train_data, network(text, rows, domain), rows, domain)

    return Task(train_data.labeled[domain], text.sizes, losses, {TAG_LOSSES[domain]: weight})


def scorer(
    network: Any, text: Any, train_data: TrainingData, domain: int
) -> Callable[[], float] | None:
    """Scores the network on the rows that were set aside for a domain's tags, if any."""
    if (check := train_data.checks.get(domain)) is None:
        return None
    names = train_data.tags_of(check.domain)

    def score() -> float:
        found = Corpus(names, decode(network, text, check.rows, check.domain), check.tags.offsets)
        return tagging_score(check.tags, found, names)

    return score


class NeuralTagger(TaggerMixin, NeuralEstimator):
    """A tagger of token lists, with a head for each domain that had labels."""

    tag_sets_: list[TagSet]
    plain_inputs = False

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        sample_domain: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
    ) -> Any:
        """Learn from labelled and raw sentences of both domains.

        Parameters
        ----------
        X : sequence of token lists
        y : sequence of tag lists
            ``None`` for an unknown tag, or for a sentence without tags.
        sample_weight : array-like of shape (n_sentences,), default=None
            Of each sentence's tags, beside the others of its domain. Zero leaves a row out of
            the network's training, though not out of the word vectors'.
        sample_domain : array-like of shape (n_sentences,), default=None
            Negative for target rows. Without it, the unlabelled rows are the target.
        X_val, y_val : sequences, default=None
            Labelled target sentences for early stopping, in place of ``validation_fraction``.
        """
        seed = self._start()
        self._check_parameters()
        train_data = TrainingData(X, y, sample_weight, sample_domain, seed, not self.plain_inputs)
        self.surface_ = train_data.surface
        train_data.set_aside(X_val, y_val, self.validation_fraction, seed)
        self.tag_sets_ = train_data.tag_sets
        last = train_data.tag_sets[-1]
        self.classes_ = object_array(written_tags(last.tags, last.scheme))
        self._learn(train_data, seed)
        return self

    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """A tag list for each sentence, which is target text unless ``sample_domain`` says not."""

        def tags(text: Corpus, ids: np.ndarray, tag_set: TagSet) -> np.ndarray:
            return tag_lists(Corpus(tag_set.tags, ids, text.offsets), tag_set.scheme)

        return self._by_domain(X, sample_domain, tags, probabilities=False)

    def predict_marginals(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``."""

        def dicts(text: Corpus, chances: np.ndarray, tag_set: TagSet) -> np.ndarray:
            names = written_tags(tag_set.tags, tag_set.scheme)
            written = written_marginals(chances, tag_set.tags, tag_set.scheme)
            return marginal_dicts(text, names, written)

        return self._by_domain(X, sample_domain, dicts, probabilities=True)

    def score(  # type: ignore[override]
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> float:
        """Span F1 for span tags, else token accuracy, over the tokens whose tag is known."""
        predicted = self.predict(X, sample_domain)
        check_same_length(predicted, y)
        roles = row_roles(
            y, np.full(len(predicted), -1) if sample_domain is None else sample_domain
        )
        heads = map(self.network_.heads.of_domain, set(roles.target[roles.labeled].tolist()))
        tags = [tag for head in heads for tag in self.tag_sets_[head].tags]
        return tagging_score(y, predicted, tags, sample_weight)

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _learn(self, train_data: TrainingData, seed: int) -> None:
        raise NotImplementedError

    def _prepare(self, text: Corpus) -> Any:
        """Sentences in the form that the network reads; it has their ``lengths`` in tokens,
        and their ``sizes`` in the network's own steps.
        """
        raise NotImplementedError

    def _by_domain(
        self, X: Any, sample_domain: Any, spell: Callable, probabilities: bool
    ) -> np.ndarray:
        check_is_fitted(self)
        corpus = Corpus.from_sentences(X)
        target = np.ones(len(corpus), dtype=bool)
        if sample_domain is not None:
            target = in_target(sample_domain, len(corpus))
        out = np.empty(len(corpus), dtype=object)
        for domain in (SOURCE_INDEX, TARGET_INDEX):
            if len(rows := np.flatnonzero(target == domain)):
                text = corpus[rows].compact()
                everything = np.arange(len(rows))
                found = decode(
                    self.network_, self._prepare(text), everything, domain, probabilities
                )
                tag_set = self.tag_sets_[self.network_.heads.of_domain(domain)]
                out[rows] = spell(text, found, tag_set)
        return out
