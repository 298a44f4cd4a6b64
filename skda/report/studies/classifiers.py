"""The part of a report that is particular to classifiers of one class a row."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.special import softmax

from skda.classify import offsets_for_mix
from skda.corpus import encode, index_of, object_array
from skda.domains import DomainSplit, label_array, out_of_fold_predict
from skda.metrics import Outcomes, code_sides, label_outcomes
from skda.recipes import make_classifier
from skda.report.distance import column_totals
from skda.report.evaluation import evaluate
from skda.report.findings import ChangedWord
from skda.report.studies.documents import DocumentStudy

_WORDS_PROBED = 3000
_CLEAR_SIGN = 1.0  # in standard deviations over the probed words


class ClassifierStudy(DocumentStudy):
    """Compares a classifier with a plain one, and judges it on raw target texts."""

    task = "classes"

    def __init__(self, texts: Any, y: Any, target: Any, model: Any, seed: int) -> None:
        counts = Counter(y.tolist())
        if sum(count >= 3 for count in counts.values()) < 2:
            raise ValueError("A report needs two classes with at least 3 labelled texts each.")
        first = model.predict(list(target[:1]))
        if np.ndim(first) > 1:
            raise ValueError("The model is multi-label, but the source has one class a row.")
        classes = sorted(counts, key=str)
        self.source_mix = np.array([counts[label] for label in classes]) / len(y)
        own = model.classes_ if hasattr(model, "classes_") else model.predict(list(target))
        self.name_labels(classes, own)
        super().__init__(texts, y, target, model, seed)

    def _spelled(self, labels: Any) -> np.ndarray:
        seen, ids = encode(label_array(labels).tolist())
        return object_array(list(map(self.spell, seen)))[ids]

    def coded(self, model: Any, texts: Any) -> np.ndarray:
        places = index_of(self.labels)
        return np.array([places[label] for label in self._spelled(model.predict(list(texts)))])

    def probabilities(self, default: Any, texts: Any) -> np.ndarray:
        last = default[-1]
        chances = default.predict_proba(texts) * last.target_prior_**last.rare_class_lift
        chances = chances[:, np.argsort(list(map(str, last.classes_)))]
        return chances / chances.sum(axis=1, keepdims=True)

    def under_other_mixes(self) -> list[np.ndarray]:
        """The source's mix and an even one. Raw text cannot rule out either."""
        size = len(self.source_mix)
        logs = np.log(self.judged[:, :size] + 1e-9)
        mixes = self.source_mix, np.full(size, 1 / size)
        moved = (softmax(logs + offsets_for_mix(logs, mix), axis=1) for mix in mixes)
        return [np.hstack([judged, self.judged[:, size:]]) for judged in moved]

    def source_scores(self) -> dict[str, Any]:
        plain = make_classifier(random_state=self.seed)
        guesses = out_of_fold_predict(plain, self.texts, self.y, cv=DomainSplit(3))
        return evaluate(self._spelled(self.y), self._spelled(guesses), n_resamples=1)

    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words that, on their own, sway the model to a class far more than the plain one."""
        if not (hasattr(self.model, "predict_proba") and hasattr(self.model, "classes_")):
            return []
        in_source, in_target = map(column_totals, self.counts[1:])
        common = np.argsort(-in_target, kind="stable")[:_WORDS_PROBED]
        common = common[in_target[common] >= 3]
        if len(common) < 2:
            return []
        words, rows = self.counts.words[common], np.arange(len(common))
        sway, plain_sway = _sway(self.model, words), _sway(self.plain, words)
        keys = list(map(str, self.plain.classes_))
        best = sway.argmax(axis=1)
        # The column of zeros stands for classes that the plain model lacks.
        columns = [
            keys.index(k) if (k := self.spell(c)) in keys else -1 for c in self.model.classes_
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

    def describe(self, row: int) -> tuple[str, str, float]:
        chosen = self.chosen[row]
        return str(self.target[row]), self.labels[chosen], float(self.judged[row, chosen])

    def outcomes(self, rows: Any, truth: Any) -> tuple[Outcomes, Outcomes]:
        given = truth, self.model.predict(list(rows)), self.plain.predict(rows)
        true, *guesses = (self._spelled(side)[:, None].tolist() for side in given)
        self.check_sample_labels(list({label for (label,) in true}))
        outcomes = label_outcomes(code_sides(true, guesses, is_tagging=False)[0])
        return outcomes, outcomes

    def sample_chances(self, rows: Any) -> np.ndarray:
        return self.judge(rows)[np.arange(len(rows)), self.coded(self.model, rows)]


def _sway(model: Any, words: np.ndarray) -> np.ndarray:
    """How far each word alone moves each class's log probability, in standard deviations."""
    logs = np.log(np.maximum(model.predict_proba(list(words)), 1e-12))
    moved = logs - np.median(logs, axis=0)  # from those of a typical word
    moved -= moved.mean(axis=1, keepdims=True)
    return moved / max(moved.std(), 1e-9)
