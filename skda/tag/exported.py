"""Taggers over a fine-tuned encoder that need no torch."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax

from skda.corpus import Corpus, are_span_tags, object_array, rewrite_tags
from skda.pretrained import Exported, FrozenEncoder
from skda.tag.base import TaggerMixin, marginal_dicts
from skda.tag.crf.decoder import Potentials
from skda.tag.crf.dense import token_scores
from skda.tag.respelling import tag_lists
from skda.tag.tag_sets import written_marginals, written_tags


class TokenClassifierMixin(TaggerMixin):
    """Tags and marginals, for a tagger whose ``marginal_matrix`` scores each token by itself."""

    marginal_matrix: Any

    def predict(self, X: Any) -> np.ndarray:
        """A tag list for each token list; spans come in IOB2."""
        text, names = Corpus.from_sentences(X), self.classes_.tolist()
        best = self.marginal_matrix(text).argmax(axis=1).astype(np.int32)
        tags = Corpus(names, best, text.offsets)
        return object_array(list(rewrite_tags(tags, "IOB2") if are_span_tags(names) else tags))

    def predict_marginals(self, X: Any) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``."""
        text = Corpus.from_sentences(X)
        return marginal_dicts(text, self.classes_.tolist(), self.marginal_matrix(text))


class ExportedTokenClassifier(TokenClassifierMixin, Exported):
    """A softmax over the state of each word's first piece: a ``PretrainedTagger`` without torch.

    Attributes
    ----------
    encoder_, weights_, classes_
        As for :class:`ExportedTagger`.
    """

    def marginal_matrix(self, X: Any) -> np.ndarray:
        """Each tag's probability at each token, in one array of shape (n_tokens, n_tags)."""
        text = Corpus.from_sentences(X)
        return softmax(token_scores(self.encoder_, text, self.weights_, first_piece=True), axis=1)


class ExportedTagger(TokenClassifierMixin, Exported):
    """A CRF over a ``FrozenEncoder``'s states alone: an ``EncoderTagger`` without torch.

    Attributes
    ----------
    encoder_ : FrozenEncoder
    weights_ : ndarray of shape (width + 1, n_learned_tags)
        The last row is the intercept.
    transitions_ : ndarray of shape (n_learned_tags, n_learned_tags)
    learned_tags_ : list
    learned_scheme_, scheme_ : str or None
        Of those tags, and of the predicted ones.
    classes_ : ndarray of shape (n_tags,)
    """

    transitions_: np.ndarray
    learned_tags_: list
    learned_scheme_: str | None
    scheme_: str | None

    @classmethod
    def of_crf(
        cls, encoder: FrozenEncoder, weights: np.ndarray, transitions: np.ndarray, tag_set: tuple
    ) -> Self:
        """One of some fitted parts. ``tag_set`` is the learnt tags and the two schemes."""
        model = cls()
        model.encoder_, model.weights_, model.transitions_ = encoder, weights, transitions
        model.learned_tags_, model.learned_scheme_, model.scheme_ = tag_set
        model.classes_ = object_array(written_tags(model.learned_tags_, model.scheme_))
        return model

    def predict(self, X: Any) -> np.ndarray:
        """The best tag list for each token list."""
        return tag_lists(self._potentials(X).best_tags(self.learned_scheme_), self.scheme_)

    def marginal_matrix(self, X: Any) -> np.ndarray:
        """Tag probabilities of shape (n_tokens, n_tags). In IOB1, ``I-`` includes ``B-``."""
        marginals = self._potentials(X).marginals(self.learned_scheme_)
        return written_marginals(marginals, self.learned_tags_, self.scheme_)

    def _potentials(self, X: Any) -> Potentials:
        # Kernels do not check bounds, and these arrays may come from a file.
        n_tags = len(self.learned_tags_)
        if self.weights_.shape[1:] != (n_tags,) or self.transitions_.shape != (n_tags, n_tags):
            raise ValueError("The tagger's weights do not fit its tags.")
        text = Corpus.from_sentences(X)
        scores = token_scores(self.encoder_, text, self.weights_)
        return Potentials(self.learned_tags_, text.offsets, scores, self.transitions_)
