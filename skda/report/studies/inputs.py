"""From what a caller gives to the study that suits it."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import is_classifier

from skda.corpus import object_array
from skda.domains import (
    check_same_length,
    class_labels,
    has_label,
    is_tag_list,
    label_array,
    plain_column,
)
from skda.report.studies.classifiers import ClassifierStudy
from skda.report.studies.multi_label import Indicators, MultiLabelStudy
from skda.report.studies.study import SampleError, Study
from skda.report.studies.taggers import TaggerStudy

_FEWEST_ROWS = 10


class Labeled(NamedTuple):
    """The rows that have labels, and the names of a frame's columns of labels."""

    X: np.ndarray
    y: np.ndarray
    columns: Any

    @classmethod
    def of(cls, pair: Any, name: str) -> Self:
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise ValueError(f"{name} must be a pair: (texts, labels) or (sentences, tags).")
        is_column = getattr(pair[1], "shape", ())[1:] == (1,)
        labels = (class_labels if is_column else label_array)(pair[1]).astype(object)
        check_same_length(pair[0], labels)
        known = has_label(labels)
        return cls(_rows(pair[0], name)[known], labels[known], getattr(pair[1], "columns", None))

    def kind(self) -> Any:
        """The class of study that these labels call for."""
        if not (is_tag_list(self.y[0]) or isinstance(self.y[0], set | frozenset)):
            return ClassifierStudy
        return MultiLabelStudy if isinstance(self.X[0], str) else TaggerStudy

    def labels(self) -> Any:
        """``y`` as its study takes it."""
        return Indicators.of(self.y, self.columns) if self.kind() is MultiLabelStudy else self.y


def _rows(X: Any, name: str) -> np.ndarray:
    if isinstance(X, str) or hasattr(X, "columns"):
        raise ValueError(f"{name} must have a list or a column of texts, or of token lists.")
    return object_array(list(plain_column(X)))


def checked_sample(sample: Any, source: Labeled) -> Labeled:
    """A labelled sample of the target, unless it plainly is not one."""
    found = Labeled.of(sample, "sample")
    if len(found.y) < _FEWEST_ROWS:
        raise SampleError(
            f"A sample needs at least {_FEWEST_ROWS} labelled rows, but has {len(found.y)}."
        )
    if len(source.y) and found.kind() is not source.kind():
        raise SampleError("The sample must be labelled in the same way as the source.")
    learned = set(map(repr, source.X))
    if np.mean([repr(row) in learned for row in found.X]) > 0.5:
        raise SampleError(
            "Most of the sample is in the labelled source, so its score would flatter. "
            "Give target rows that no model has learned from."
        )
    return found


def prepare_study(
    source: Labeled, unlabeled: Any, model: Any, seed: int, whole_source: bool = False
) -> tuple[Study, np.ndarray]:
    """The study of a model that suits the labels, and the target rows that it looks at."""
    target = _rows(unlabeled, "unlabeled")
    filled = np.flatnonzero([hasattr(row, "__len__") and len(row) > 0 for row in target])
    if min(len(source.y), len(filled)) < _FEWEST_ROWS:
        raise ValueError(
            f"A report needs at least {_FEWEST_ROWS} labelled and {_FEWEST_ROWS} unlabelled "
            f"texts, but there are {len(source.y)} and {len(filled)}."
        )
    kind, y, names = source.kind(), source.labels(), []
    if kind is MultiLabelStudy:
        y, *names = y
    if kind is TaggerStudy and any(isinstance(row, str) for row in target[filled]):
        raise ValueError("For a tagger, unlabeled must hold token lists. Use skda.Tokenizer.")
    if kind is not TaggerStudy and not all(isinstance(row, str) for row in target[filled]):
        raise ValueError("For a classifier, unlabeled must hold strings, not token lists.")
    if model is None:
        model = kind.train(source.X, y, target[filled], seed)
    elif hasattr(model, "__sklearn_tags__") and is_classifier(model) == (kind is TaggerStudy):
        raise ValueError(
            "The labels are tag lists, but the model is a classifier."
            if kind is TaggerStudy
            else "The labels are classes, but the model is no classifier."
        )
    rng = np.random.default_rng(seed)
    kept, rows = (np.sort(rng.permutation(r)[: kind.most_rows]) for r in (len(y), filled))
    kept = np.arange(len(y)) if whole_source else kept
    return kind(source.X[kept], y[kept], target[rows], model, seed, *names), rows
