"""The part of a report that is particular to taggers."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import is_classifier

from skda.classify import fit_calibration
from skda.corpus import Corpus, convert_tags, detect_scheme, encode_tags, index_of, look_up
from skda.domains import DomainPipeline, call_inner
from skda.metrics import token_accuracy
from skda.recipes import make_tagger
from skda.report.distance import WordCounts, column_totals
from skda.report.estimate import Predictions
from skda.report.findings import ChangedWord
from skda.report.study import Study
from skda.tag import CRFTagger, TokenFeatures

_SHARED_TAGS = 0.8


def _log_marginals(tagger: DomainPipeline, sentences: Any) -> np.ndarray:
    return np.log(call_inner(tagger, "marginal_matrix", sentences) + 1e-9)


def _plain_tagger() -> DomainPipeline:
    return DomainPipeline([("features", TokenFeatures()), ("crf", CRFTagger())])


class TaggerStudy(Study):
    """Compares a tagger with a plain CRF, and judges it on raw target sentences."""

    job = "tagger"
    most_rows = 10_000
    recipe = make_tagger

    def __init__(self, sentences: Any, tags: Any, target: Any, model: Any, seed: int) -> None:
        if is_classifier(model):
            raise ValueError("The labels are tag lists, but the model is a classifier.")
        self.chosen = encode_tags(model.predict(target))
        scheme = detect_scheme(self.chosen)
        if scheme and detect_scheme(encode_tags(tags)) not in (None, scheme):
            tags = convert_tags(tags, scheme)
        self.sentences, self.tags, self.target, self.model = sentences, tags, target, model
        coded = encode_tags(tags)
        self.label_counts = Counter(
            dict(zip(map(str, coded.words), coded.counts().tolist(), strict=True))
        )
        self.plain = _plain_tagger().fit(sentences, tags)
        self.tokens = Corpus.from_sentences([*sentences, *target]).without_columns()
        self.target_tokens = self.tokens[np.arange(len(sentences), len(self.tokens))]

    @cached_property
    def counts(self) -> WordCounts:
        tokens, n_source = self.tokens, len(self.sentences)
        parts = (np.ones(len(tokens.ids)), tokens.ids, tokens.offsets)
        both = sparse.csr_matrix(parts, shape=(len(tokens), len(tokens.words)), copy=True)
        both.sum_duplicates()
        return WordCounts(np.array(tokens.words, dtype=object), both[:n_source], both[n_source:])

    @cached_property
    def predictions(self) -> Predictions:
        chosen, plain = self.chosen, encode_tags(self.plain.predict(self.target))
        is_shared = look_up(chosen.words, index_of(self.plain.classes_)) >= 0
        if is_shared[chosen.ids].mean() < _SHARED_TAGS:
            raise ValueError(
                "The model predicts tags that these sentences lack. If it learned its tags from "
                "labelled target sentences, give those as the labelled ones."
            )
        labels = sorted({*self.plain.classes_, *chosen.words}, key=str)
        places = index_of(labels)
        # The adapted model's own marginals are far too sure, having taught themselves.
        # Full tempering would suit the plain CRF, but undersell a model that improves on it.
        logits = np.sqrt(self._held_out[1]) * _log_marginals(self.plain, self.target)
        judged = np.zeros((len(chosen.ids), len(labels)), dtype=np.float32)
        judged[:, look_up(list(self.plain.classes_), places)] = softmax(logits, axis=1)
        codes = (side.translate(look_up(side.words, places)) for side in (chosen, plain))
        return Predictions(list(map(str, labels)), judged, *codes)

    @cached_property
    def _held_out(self) -> tuple[float, float]:
        """A plain CRF's accuracy on the source's last third, and the slope that calibrates it."""
        cut = 2 * len(self.sentences) // 3
        tagger = _plain_tagger().fit(self.sentences[:cut], self.tags[:cut])
        sentences, truth = self.sentences[cut:], encode_tags(self.tags[cut:])
        codes = truth.translate(look_up(truth.words, index_of(tagger.classes_)))
        known = codes >= 0
        logs = _log_marginals(tagger, sentences)[known]
        slope = fit_calibration(logs, codes[known], np.ones(len(logs))).slope
        return token_accuracy(truth, tagger.predict(sentences)), slope

    def source_accuracy(self) -> float:
        return self._held_out[0]

    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words whose tag most often differs from the plain CRF's."""
        predictions, words = self.predictions, self.counts.words
        table = np.column_stack([self.target_tokens.ids, predictions.plain, predictions.chosen])
        changes = Counter(map(tuple, table[predictions.plain != predictions.chosen].tolist()))
        in_source, in_target = (column_totals(side).astype(int) for side in self.counts[1:])
        names = predictions.labels
        return [
            ChangedWord(words[at], names[old], names[new], int(in_source[at]), int(in_target[at]))
            for (at, old, new), _ in changes.most_common(n_shown)
        ]

    def uncertainty(self) -> np.ndarray:
        """Each sentence's expected errors, discounted for the work of tagging a long one."""
        lengths = self.target_tokens.lengths
        rows = np.repeat(np.arange(len(lengths)), lengths)
        return np.bincount(rows, 1 - self.predictions.chances, len(lengths)) / np.sqrt(lengths + 1)

    def describe(self, row: int) -> tuple[str, str, float]:
        """A target sentence, its most doubtful tag, and the chance that the tag is right."""
        start, end = self.target_tokens.offsets[row : row + 2]
        chances, words = self.predictions.chances[start:end], self.target_tokens[row]
        worst = int(chances.argmin())
        tag = self.predictions.labels[self.predictions.chosen[start + worst]]
        return " ".join(words), f"{words[worst]}: {tag}", float(chances[worst])
