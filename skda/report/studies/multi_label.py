"""The part of a report that is particular to classifiers of several labels a row."""

from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from skda.classify import offsets_for_mix
from skda.corpus import index_of
from skda.domains import label_matrix
from skda.metrics import Outcomes, code_sides, label_outcomes, label_set_outcomes
from skda.report.estimate import Expected
from skda.report.evaluation import evaluate
from skda.report.findings import ChangedWord
from skda.report.studies.documents import DocumentStudy
from skda.report.studies.study import SampleError


class Indicators(NamedTuple):
    """Labels as a column each, of 0, 1 and NaN for unknown; the columns may have no names."""

    matrix: np.ndarray
    names: list | None

    @classmethod
    def of(cls, rows: np.ndarray, columns: Any = None) -> Self:
        """From rows that are each a collection of labels, or a row of a matrix."""
        if (matrix := label_matrix(rows)) is not None:
            return cls(matrix, None if columns is None else list(columns))
        if not all(isinstance(row, set | frozenset | list | tuple | np.ndarray) for row in rows):
            raise ValueError("Some rows have a collection of labels, and others a single one.")
        if any(isinstance(label, tuple | list) for row in rows for label in row):
            raise ValueError("For entities, give token lists and their tags, not texts and spans.")
        names = sorted({label for row in rows for label in row}, key=str)
        matrix, places = np.zeros((len(rows), len(names))), index_of(names)
        for at, row in enumerate(rows):
            matrix[at, [places[label] for label in row]] = 1
        return cls(matrix, names)


class MultiLabelStudy(DocumentStudy):
    """As for one class a row, but each label is a decision of its own."""

    task = "labels"

    def __init__(
        self, texts: Any, y: np.ndarray, target: Any, model: Any, seed: int, names: list | None
    ) -> None:
        shape = np.shape(model.predict(list(target[:1])))
        if len(shape) < 2:
            raise ValueError("The source has several labels a row, but the model gives one class.")
        own, numbers = list(getattr(model, "classes_", ())), list(range(shape[1]))
        # MultiOutputClassifier's classes_ are each column's values, and no names.
        is_named = len(own) == shape[1] and all(map(np.isscalar, own)) and own != numbers
        if not (is_named and names):
            if shape[1] != y.shape[1]:
                raise ValueError(
                    f"The model has {shape[1]} labels and the source {y.shape[1]}, and with no "
                    "names they cannot be matched. Give the data that it learned."
                )
            names = own = own if is_named else names or numbers
        self.name_labels(names, own)
        self._own = [self.labels.index(self.spell(label)) for label in own]
        self.source_mix = np.nansum(y, axis=0) / np.maximum((y == y).sum(axis=0), 1)
        super().__init__(texts, y, target, model, seed)

    def coded(self, model: Any, texts: Any) -> np.ndarray:
        found = model.predict(list(texts))
        found = found.toarray() if sparse.issparse(found) else np.asarray(found)
        coded = np.zeros((len(texts), len(self.labels)), dtype=bool)
        coded[:, self._own if model is self.model else range(found.shape[1])] = found
        return coded

    def probabilities(self, default: Any, texts: Any) -> np.ndarray:
        last = default[-1]
        lift = last.rare_class_lift * logit(np.clip(last.target_prior_, 1e-6, 1 - 1e-6))
        return expit(default.decision_function(texts) + lift)

    def under_other_mixes(self) -> list[np.ndarray]:
        """Each label as common as in the source, and at twice the odds that it seems to have."""
        odds, shares = logit(np.clip(self.judged, 1e-9, 1 - 1e-9)), self.judged.mean(axis=0)
        moved = [self.judged.copy(), self.judged.copy()]
        for judged, mix in zip(moved, (self.source_mix, 2 * shares / (1 + shares)), strict=True):
            for label in np.flatnonzero((self.source_mix > 0) & (self.source_mix < 1)):
                own, share = odds[:, label], mix[label]
                offsets = offsets_for_mix(np.outer(own, [0, 1]), np.array([1 - share, share]))
                judged[:, label] = expit(own + offsets[1] - offsets[0])
        return moved

    def conceded(self) -> np.ndarray:
        return np.where(self.chosen != (self.judged > 0.5), 1 - self.judged, self.judged)

    def chances(self, judged: np.ndarray) -> np.ndarray:
        return np.where(self.chosen, judged, 1 - judged).prod(axis=1)

    def expected(self, judged: np.ndarray) -> Expected:
        totals = np.hstack([judged * self.chosen, self.chosen, judged]).sum(axis=0)
        return Expected(float(self.chances(judged).mean()), totals)

    def source_scores(self) -> dict[str, Any]:
        is_held = np.random.default_rng(self.seed).permutation(len(self.y)) % 3 == 0
        plain = self.train(self.texts[~is_held], self.y[~is_held], None, self.seed)
        truth = self.y[is_held]
        guesses = plain.predict(self.texts[is_held]) * (truth == truth)
        return evaluate(np.nan_to_num(truth).astype(int), guesses, n_resamples=1)

    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        return []

    def describe(self, row: int) -> tuple[str, str, float]:
        guess = ", ".join(compress(self.labels, self.chosen[row]))
        return str(self.target[row]), guess, float(self.chances(self.judged)[row])

    def outcomes(self, rows: Any, truth: Indicators) -> tuple[Outcomes, Outcomes]:
        if truth.names is None and truth.matrix.shape[1] != len(self.source_mix):
            raise SampleError("The sample must have as many columns of labels as the source.")
        names = self.labels if truth.names is None else list(map(self.spell, truth.names))
        true = [set(compress(names, row)) for row in truth.matrix == 1]
        self.check_sample_labels(list(set().union(*true)))
        unknown = [set(compress(names, row)) for row in np.isnan(truth.matrix)]
        sides = [true]
        for model in (self.model, self.plain):
            pairs = zip(self.coded(model, rows), unknown, strict=True)
            sides.append([set(compress(self.labels, row)) - left for row, left in pairs])
        whole = [[[repr(sorted(row))] for row in side] for side in sides]
        return label_outcomes(code_sides(whole[0], whole[1:], False)[0]), label_set_outcomes(sides)
