"""The shift report."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from skda.corpus import object_array
from skda.domains import check_same_length, has_label, is_tag_list, label_array
from skda.io import FilePath, write_text
from skda.report.classifiers import ClassifierStudy
from skda.report.distance import measure_distance
from skda.report.estimate import estimate_accuracy
from skda.report.findings import ClassShare, Findings, LabelingCandidate
from skda.report.page import render_body, render_page
from skda.report.study import Study
from skda.report.taggers import TaggerStudy

_FEWEST_ROWS = 10
_WORDS_SHOWN = 15
_CANDIDATES = 2000
_TOO_SIMILAR = 0.5


class ShiftReport(Findings):
    """The figures that :func:`shift_report` found. A notebook shows it as a page.

    Attributes
    ----------
    distance : Distance
        ``separability``, ``unknown_tokens``, ``target_words``, ``weights`` and more.
    estimate : Estimate
        The model's ``accuracy`` on the target, from ``low`` to ``high``.
    source_accuracy : float
        That of a plain model on held-out source rows.
    class_mix : list of (label, source, target)
    changed : float
        The share of the target that the model labels otherwise than the plain one.
    lessons : list of (word, plain, adapted, in_source, in_target)
    to_label : list of (row, text, guess, confidence)
        ``row`` is a place in ``unlabeled``.
    """

    def to_html(self) -> str:
        """One self-contained page."""
        return render_page(self)

    def save(self, path: FilePath) -> None:
        """Write the page, atomically."""
        with write_text(path) as file:
            file.write(self.to_html())

    def _repr_html_(self) -> str:
        return str(render_body(self))


def prepare_study(source: tuple, unlabeled: Any, model: Any, seed: int) -> tuple[Study, np.ndarray]:
    """The study of a model that suits the labels, and the target rows that it looks at."""
    if not (isinstance(source, tuple | list) and len(source) == 2):
        raise ValueError("source must be a pair: (texts, labels) or (sentences, tags).")
    labels = label_array(source[1]).astype(object)
    check_same_length(source[0], labels)
    known = has_label(labels)
    X, y = object_array(list(source[0]))[known], labels[known]
    if isinstance(unlabeled, str) or hasattr(unlabeled, "columns"):
        raise ValueError("unlabeled must be a list or a column of texts, or of token lists.")
    target = object_array(list(unlabeled))
    filled = np.flatnonzero([hasattr(row, "__len__") and len(row) > 0 for row in target])
    if min(len(y), len(filled)) < _FEWEST_ROWS:
        raise ValueError(
            f"A report needs at least {_FEWEST_ROWS} labelled and {_FEWEST_ROWS} unlabelled "
            f"texts, but there are {len(y)} and {len(filled)}."
        )
    kind = TaggerStudy if is_tag_list(y[0]) else ClassifierStudy
    if model is None:
        model = kind.train(X, y, target[filled], seed)
    rng = np.random.default_rng(seed)
    kept, rows = (np.sort(rng.permutation(r)[: kind.most_rows]) for r in (len(y), filled))
    return kind(X[kept], y[kept], target[rows], model, seed), rows


def _worth_labelling(study: Study) -> Iterator[int]:
    """Target rows from the most doubtful down, without those that resemble an earlier one."""
    uncertainty = study.uncertainty()
    order = np.argsort(-uncertainty, kind="stable")[:_CANDIDATES]
    vectors = TfidfTransformer().fit_transform(study.counts.target)[order]
    wanted = np.diff(vectors.indptr) > 0
    for at, row in enumerate(order.tolist()):
        if wanted[at]:
            yield row
            wanted &= (vectors @ vectors[at].T).toarray()[:, 0] < _TOO_SIMILAR


def shift_report(
    source: tuple, unlabeled: Any, model: Any = None, *, n_to_label: int = 20, random_state: int = 0
) -> ShiftReport:
    """Describe how a target differs from the source, and how well a model will do there.

    Parameters
    ----------
    source : (texts, labels) or (sentences, tags)
        Rows whose label is ``None`` are left out.
    unlabeled : sequence of texts or of token lists
        The target.
    model : fitted classifier or tagger, default=None
        One that learned from this source. By default ``make_classifier()`` or ``make_tagger()``
        is fitted.
    n_to_label : int, default=20
        How many target texts to suggest for labelling.
    random_state : int, default=0

    Returns
    -------
    ShiftReport

    Examples
    --------
    >>> from skda.io import read_labeled, read_texts
    >>> report = shift_report(read_labeled("data/books.csv"), read_texts("data/kitchen.txt"))
    >>> report.estimate.low <= report.estimate.accuracy <= report.estimate.high
    True
    """
    study, rows = prepare_study(source, unlabeled, model, random_state)
    if not (study.counts.source.nnz and study.counts.target.nnz):
        raise ValueError("A report needs words in both the labelled and the unlabelled texts.")
    predictions, counts = study.predictions, study.label_counts
    shares = zip(predictions.labels, predictions.judged.mean(axis=0).tolist(), strict=True)
    doubtful = islice(_worth_labelling(study), n_to_label)
    return ShiftReport(
        is_tagging=study.job == "tagger",
        n_source=study.counts.source.shape[0],
        n_target=len(rows),
        distance=measure_distance(study.counts, random_state),
        estimate=estimate_accuracy(predictions, len(rows), study.job),
        source_accuracy=study.source_accuracy(),
        class_mix=[
            ClassShare(name, counts[name] / counts.total(), share) for name, share in shares
        ],
        changed=float(np.mean(predictions.chosen != predictions.plain)),
        lessons=study.changed_words(_WORDS_SHOWN),
        to_label=[LabelingCandidate(int(rows[row]), *study.describe(row)) for row in doubtful],
    )
