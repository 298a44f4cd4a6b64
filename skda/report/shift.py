"""The shift report."""

import json
import re
from typing import Any

from skda.io import FilePath, InputError, suffix_of, write_text
from skda.labeling import select_for_labeling
from skda.report.distance import measure_distance
from skda.report.estimate import estimate_scores, measured_errors
from skda.report.findings import Estimate, Findings, LabelingCandidate, TrackRecord
from skda.report.page import render_body, render_page
from skda.report.plain_data import plain_data
from skda.report.sample import measure
from skda.report.studies.inputs import Labeled, checked_sample, prepare_study
from skda.report.wording import cautions, verdict

_WORDS_SHOWN = 15
_NAMES_A_FORMAT = re.compile(r"\.[a-z][a-z0-9]{0,7}")  # which a date or a random ending does not


def check_report_name(path: FilePath) -> None:
    """Refuse a name that promises neither a page nor JSON."""
    suffix = suffix_of(path)
    if _NAMES_A_FORMAT.fullmatch(suffix) and suffix not in (".html", ".htm", ".json"):
        raise InputError(path, f"a report cannot be written as {suffix}. Use .html or .json.")


class ShiftReport(Findings):
    """The figures that :func:`shift_report` found. A notebook shows it as a page.

    A score is ``(value, low, high)``, from 0 to 1.

    Attributes
    ----------
    task : {"classes", "labels", "tags", "spans"}
    estimated : Scores
        ``accuracy``, ``f1`` and ``classes``, from the raw text alone. The ranges are meant to
        hold the truth nine times in ten.
    can_tell : bool
        Whether the range of the ``main_score`` is narrow enough to act on.
    track_record : TrackRecord
        How such ranges did on public corpora, and whether with this kind of model.
    measured : Measured or None
        From the sample: ``scores`` with 95% intervals, and ``gains`` over a plain model.
    adapting : {"helped", "hurt", "unclear"} or None
    distance : Distance
        ``separability``, ``unknown_tokens``, ``target_words``, ``weights`` and more.
    source_accuracy, source_f1 : float
        Those of a plain model on held-out source rows.
    class_mix : list of (label, source, target)
    changed : float
        The share of the target that the model labels otherwise than the plain one.
    lessons : list of (word, plain, adapted, in_source, in_target)
    to_label : list of (row, text, guess, confidence)
        ``row`` is a place in ``unlabeled``.
    """

    @property
    def estimate(self) -> Estimate:
        """The estimated ``accuracy``, from ``low`` to ``high``, and its usual error."""
        errors = measured_errors(self.task)
        return Estimate(*self.estimated.accuracy, errors["accuracy_error"], errors["pairs"])

    def summary(self) -> str:
        """The verdict and any cautions, as the page opens with them."""
        return " ".join([*verdict(self), *cautions(self)])

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain data, in the shape of the JSON file."""
        return plain_data(self)

    def to_html(self) -> str:
        """One self-contained page."""
        return render_page(self)

    def save(self, path: FilePath) -> None:
        """Write the page or, under a name that ends in ``.json``, the data; atomically."""
        check_report_name(path)
        with write_text(path) as file:
            if suffix_of(path) == ".json":
                json.dump(self.to_dict(), file, ensure_ascii=False, allow_nan=False, indent=1)
                file.write("\n")
            else:
                file.write(self.to_html())

    def _repr_html_(self) -> str:
        return str(render_body(self))


def shift_report(
    source: tuple,
    unlabeled: Any,
    model: Any = None,
    *,
    sample: tuple | None = None,
    n_to_label: int = 20,
    random_state: int = 0,
) -> ShiftReport:
    """Describe how a target differs from the source, and how well a model will do there.

    Parameters
    ----------
    source : (texts, labels) or (sentences, tags)
        Rows whose label is ``None`` are left out. For several labels a row, give a matrix of
        0 and 1, or a set for each row.
    unlabeled : sequence of texts or of token lists
        The target.
    model : fitted classifier or tagger, default=None
        One that learned from this source. By default ``make_classifier()`` or ``make_tagger()``
        is fitted.
    sample : pair like ``source``, optional
        Labelled target rows, drawn at random, whose labels the model has not learned from. They
        give its real scores, and tell whether adapting helped.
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
    labeled = Labeled.of(source, "source")
    tested = None if sample is None else checked_sample(sample, labeled)
    # A plain model of only part of the source would make adapting seem to help.
    study, rows = prepare_study(labeled, unlabeled, model, random_state, tested is not None)
    measured = None if tested is None else measure(study, tested, random_state)
    distance, errors = measure_distance(study.counts, random_state), measured_errors(study.task)
    record = (errors[name] for name in ("pairs", "families", "coverage", "mean_error"))
    done = None if tested is None else tested.X
    # Of an object that is no estimator, select_for_labeling cannot tell the task.
    chooser = study.model if hasattr(study.model, "__sklearn_tags__") else study.plain
    chosen = select_for_labeling(
        chooser, study.target, n_to_label, labeled=done, random_state=random_state
    )
    on_source, is_default = study.source_scores(), study.is_default()
    return ShiftReport(
        task=study.task,
        n_source=study.counts.source.shape[0],
        n_target=len(rows),
        distance=distance,
        estimated=estimate_scores(
            study.outlook(), study.task, study.labels, distance, len(rows), is_default
        ),
        track_record=TrackRecord._make([*record, is_default]),
        measured=measured,
        source_accuracy=on_source["accuracy"],
        source_f1=on_source["f1"],
        class_mix=study.class_mix(),
        changed=study.changed(),
        lessons=study.changed_words(_WORDS_SHOWN),
        to_label=[LabelingCandidate(int(rows[row]), *study.describe(row)) for row in chosen],
    )
