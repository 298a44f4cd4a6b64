"""The part of a report that is particular to document classifiers."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from skda._progress import progress
from skda.classify import TextVectorizer
from skda.corpus import encode, object_array
from skda.domains import DomainSplit, out_of_fold_predict
from skda.io import label_key
from skda.recipes import make_classifier
from skda.report.distance import WordCounts, column_totals
from skda.report.estimate import Predictions
from skda.report.findings import ChangedWord
from skda.report.study import Study

_WORDS_PROBED = 3000
_CLEAR_SIGN = 1.0  # in standard deviations over the probed words


class ClassifierStudy(Study):
    """Compares a classifier with a plain one, and judges it on raw target texts."""

    job = "classifier"
    most_rows = 20_000
    recipe = make_classifier

    def __init__(self, texts: Any, labels: Any, target: Any, model: Any, seed: int) -> None:
        self.texts, self.labels, self.target = texts, labels, target
        self.model, self.seed = model, seed
        self.label_counts = Counter(map(str, labels))
        if sum(count >= 3 for count in self.label_counts.values()) < 2:
            raise ValueError("A report needs two classes with at least 3 labelled texts each.")
        if not is_classifier(model):
            raise ValueError("The labels are classes, but the model is no classifier.")
        if np.ndim(model.predict(list(target[:1]))) > 1:
            raise ValueError("A report needs one class a row, but the model is multi-label.")
        self.plain = self.train(texts, labels, None, seed)
        # Classes such as IT and it were kept apart on purpose.
        keys = set(map(label_key, self.plain.classes_))
        self._key: Any = label_key if len(keys) == len(self.plain.classes_) else str

    @cached_property
    def counts(self) -> WordCounts:
        vectorizer = TextVectorizer()
        both = vectorizer.fit_transform([*self.texts, *self.target])
        n_source = len(self.texts)
        return WordCounts(vectorizer.get_feature_names_out(), both[:n_source], both[n_source:])

    @cached_property
    def predictions(self) -> Predictions:
        names = list(map(str, self.plain.classes_))
        places = {self._key(name): at for at, name in enumerate(names)}
        if not any(self._key(label) in places for label in self.model.classes_):
            raise ValueError("The model has none of these classes. Give the data that it learned.")
        for label in self.model.classes_:
            if places.setdefault(self._key(label), len(names)) == len(names):
                names.append(str(label))

        def coded(model: Any) -> np.ndarray:
            seen, ids = encode(model.predict(list(self.target)).tolist())
            return np.array([places[self._key(label)] for label in seen])[ids]

        judged = np.zeros((len(self.target), len(names)))
        judged[:, : len(self.plain.classes_)] = self._judge()
        return Predictions(names, judged, coded(self.model), coded(self.plain))

    def _judge(self) -> np.ndarray:
        """Each text's probabilities from a model that adapted to the other half of the target.

        A model is far too sure of the texts that it taught itself on, and of their copies.
        """
        distinct, ids = encode(self.target)
        halves = np.random.default_rng(self.seed).permutation(len(distinct))[ids] % 2 == 0
        judged = np.zeros((len(ids), len(self.plain.classes_)))
        for half in progress("Judging", (halves, ~halves)):
            if half.any():
                others = self.target[~half] if not half.all() else None
                judge = self.train(self.texts, self.labels, others, self.seed)
                judged[half] = judge.predict_proba(self.target[half])
        return judged

    def source_accuracy(self) -> float:
        plain = make_classifier(random_state=self.seed)
        guesses = out_of_fold_predict(plain, self.texts, self.labels, cv=DomainSplit(3))
        return float(np.mean(np.asarray(guesses, dtype=object) == self.labels))

    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words that, on their own, sway the model to a class far more than the plain one."""
        if not hasattr(self.model, "predict_proba"):
            return []
        in_source, in_target = map(column_totals, self.counts[1:])
        common = np.argsort(-in_target, kind="stable")[:_WORDS_PROBED]
        common = common[in_target[common] >= 3]
        if len(common) < 2:
            return []
        words, rows = self.counts.words[common], np.arange(len(common))
        sway, plain_sway = _sway(self.model, words), _sway(self.plain, words)
        keys = [self._key(label) for label in self.plain.classes_]
        best = sway.argmax(axis=1)
        # The column of zeros stands for classes that the plain model lacks.
        columns = [
            keys.index(k) if (k := self._key(c)) in keys else -1 for c in self.model.classes_
        ]
        before = np.column_stack([plain_sway, 0 * rows])[rows, np.array(columns)[best]]
        gain = np.where((sway[rows, best] > _CLEAR_SIGN) & (before < _CLEAR_SIGN), 1, 0)
        gain = gain * (sway[rows, best] - before - _CLEAR_SIGN / 2) * np.log(in_target[common])
        plain_labels = object_array(list(map(str, self.plain.classes_)))[plain_sway.argmax(axis=1)]
        plain_labels[plain_sway.max(axis=1) < _CLEAR_SIGN] = None
        return [
            ChangedWord(
                words[at],
                plain_labels[at],
                str(self.model.classes_[best[at]]),
                int(in_source[common[at]]),
                int(in_target[common[at]]),
            )
            for at in np.argsort(-gain, kind="stable")[:n_shown]
            if gain[at] > 0
        ]

    def uncertainty(self) -> np.ndarray:
        """Less, the further a row's best class leads."""
        return 1 - np.diff(np.sort(self.predictions.judged, axis=1)[:, -2:])[:, 0]

    def describe(self, row: int) -> tuple[str, str, float]:
        chosen = self.predictions.chosen[row]
        chance = float(self.predictions.judged[row, chosen])
        return str(self.target[row]), self.predictions.labels[chosen], chance


def _sway(model: Any, words: np.ndarray) -> np.ndarray:
    """How far each word alone moves each class's log probability, in standard deviations."""
    logs = np.log(np.maximum(model.predict_proba(list(words)), 1e-12))
    moved = logs - np.median(logs, axis=0)  # from those of a typical word
    moved -= moved.mean(axis=1, keepdims=True)
    return moved / max(moved.std(), 1e-9)
