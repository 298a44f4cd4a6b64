"""Which terms decided a prediction."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from skda.classify.base import class_scores
from skda.classify.linear.scaled import ScaledClassifier
from skda.classify.self_training.self_trainer import SelfTrainer
from skda.classify.vectorize.encoded import EncodedTexts
from skda.classify.vectorize.vectorizer import TextVectorizer
from skda.classify.weighter import DensityRatioWeighter
from skda.domains import LabeledOnly

INTERCEPT, ENCODER = "(intercept)", "(encoder)"


class Contribution(NamedTuple):
    """A word or phrase, and what it adds to a class's score."""

    term: str
    weight: float


def explain(model: Any, text: str, label: Any = None) -> list[Contribution]:
    """The terms that decided one prediction, with signed weights that add up to its score.

    Parameters
    ----------
    model : fitted pipeline
        A vectoriser and a linear classifier, as from ``make_classifier`` or
        ``make_paper_classifier``.
    text : str
    label : optional
        The class to explain. By default it is the one with the highest score.

    Returns
    -------
    list of (term, weight)
        The largest first. A positive weight speaks for the class. A word's weight includes its
        prefix's and its character n-grams', and ``"(intercept)"`` is what any text would get. The
        sum is the class's ``decision_function``; for two classes or several labels, its log odds.
        With an encoder, ``"(encoder)"`` takes the intercept's place, and is all that no term adds.

    Examples
    --------
    >>> from skda import make_classifier
    >>> model = make_classifier().fit(["a great pan", "a dull pan"] * 3, ["good", "bad"] * 3)
    >>> explain(model, "great value")[0].term
    'great'
    """
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in getattr(model, "steps", [])]
    if len(steps) != 2 or not hasattr(steps[0], "get_feature_names_out"):
        raise ValueError("explain needs a pipeline of a vectoriser and a linear classifier.")
    words, classifier = steps
    features = words.transform([text])
    is_encoded = isinstance(features, EncodedTexts)
    row = features.terms if is_encoded else sparse.csr_matrix(features)
    scores, shares = _class_contributions(classifier, row, features if is_encoded else row)
    classes = classifier.classes_.tolist()
    if label is not None and label not in classes:
        raise ValueError(f"The model has no class {label!r}. Its classes are {classes[:20]}.")
    chosen = int(scores.argmax()) if label is None else classes.index(label)
    by_column = dict(zip(row.indices.tolist(), shares[:, chosen].tolist(), strict=True))
    if isinstance(words, TextVectorizer):
        columns, terms = words.locate(text)
    else:
        columns, terms = row.indices.tolist(), words.get_feature_names_out()[row.indices].tolist()
    weights, times = {INTERCEPT: float(scores[chosen]) - sum(by_column.values())}, Counter(columns)
    if is_encoded:  # its constant and the intercept mean nothing apart
        weights[ENCODER] = weights.pop(INTERCEPT)
    for column, term in zip(columns, terms, strict=True):
        weights[term] = weights.get(term, 0.0) + by_column[column] / times[column]
    found = (Contribution(*item) for item in weights.items() if item[1] or item[0] == INTERCEPT)
    return sorted(found, key=lambda contribution: -abs(contribution.weight))


def _class_contributions(
    classifier: Any, row: sparse.csr_matrix, features: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's score, and each of the row's entries' part in it."""
    if isinstance(classifier, SelfTrainer) and classifier.is_multi_label_:
        columns = [
            np.zeros(row.nnz) if isinstance(model, bool) else _parts(model, row)[:, 0]
            for model in classifier.estimator_.estimators_
        ]
        return classifier.decision_function(features)[0], np.column_stack(columns)
    parts = _parts(classifier, row)
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(features).reshape(1, -1)
    else:
        scores = parts.sum(axis=0, keepdims=True) + _innermost(classifier).intercept_
    both_ways = 2 if scores.shape[1] == 1 else 1  # each of two classes has the whole log odds
    return both_ways * class_scores(scores)[0], both_ways * class_scores(parts)


def _innermost(classifier: Any) -> Any:
    """The classifier inside the wrappers that leave its scores alone."""
    is_wrapper = isinstance(classifier, LabeledOnly | DensityRatioWeighter)
    return _innermost(classifier.estimator_) if is_wrapper else classifier


def _parts(classifier: Any, row: sparse.csr_matrix) -> np.ndarray:
    """The terms of ``decision_function``'s sum: a row for each entry, a column for each score."""
    if isinstance(classifier, SelfTrainer):
        parts = _parts(classifier.estimator_, row)
        if classifier.supervised_ is not None:
            parts += classifier.supervised_weight_ * _parts(classifier.supervised_, row)
        parts *= classifier.slope_
        return parts - parts.mean(axis=1, keepdims=True) if parts.shape[1] > 1 else parts
    if (inner := _innermost(classifier)) is not classifier:
        return _parts(inner, row)
    if not hasattr(classifier, "coef_"):
        raise ValueError(f"explain needs a classifier with coef_, not {type(classifier).__name__}.")
    coef, values = classifier.coef_[:, row.indices], row.data
    if isinstance(classifier, ScaledClassifier):
        values = values / (np.linalg.norm(values * classifier.scale_[row.indices]) or 1)
    return (coef.toarray() if sparse.issparse(coef) else coef).T * values[:, None]
