"""How far the report's label-free estimates are from the truth, and how often its ranges hold it.

Each family of corpora is judged with constants that were fitted on the others. ``--update`` writes
the constants of all families, and these errors, to the file that reports read.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import skda.report
from experiments.estimate_pairs import CLASSES, LABELS, TAGGERS, Pair, corpora
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import adapt
from experiments.tasks import SCORECARD, baseline
from skda.metrics import Outcomes, label_scores, macro_f1, micro_accuracy, micro_f1
from skda.report import findings
from skda.report.distance import Distance, measure_distance
from skda.report.estimate import Outlook, Signs, signs
from skda.report.studies.inputs import Labeled, prepare_study

_COVERAGE = 0.9
_FEWEST_CASES = 10  # of a class, for its real F1 to mean something
_SCALES = np.arange(0, 0.8, 0.001)
_TUNING_ROWS, _TUNED_PAIRS = 200, 6
FIGURES = ("accuracy", "f1", "class_f1")


class Trial(NamedTuple):
    """All that is needed of one model on one pair; trying another estimate costs no fit."""

    pair: Pair
    labels: list[str]
    outlook: Outlook
    distance: Distance
    class_mix: list
    outcomes: tuple[Outcomes, Outcomes]
    chances: np.ndarray | None
    is_default: bool = True


def _other_models(source: Any, target: Any) -> dict[str, Any]:
    """The labelled target rows stay in the target, as they do in a user's file."""
    labeled = type(source)(target.texts[:100], target.labels[:100])
    return {
        "a linear SVM with no adaptation": baseline().fit(*source),
        "with 100 target labels": adapt(skda.make_classifier(), source, target[0][100:], labeled),
    }


@cached
def trials(pair: Pair) -> dict[str, Trial]:
    """Of the default model and, on the scorecard's pairs, of other kinds."""
    source, target = corpora(pair)
    study: Any = prepare_study(Labeled.of(source, "source"), target[0], None, seed=0)[0]
    distance, studies = measure_distance(study.counts, 0), {"default": study}
    if pair[1:] in [(*listed, "") for listed in SCORECARD]:
        for name, model in _other_models(source, target).items():
            studies[name] = other = copy(study)
            other.labels = list(dict.fromkeys([*study.labels, *model.classes_]))
            other.model, other.judged = model, other.judge(other.target)
            other.chosen = other.coded(model, other.target)
    gold, found = Labeled.of(target, "target"), {}
    for name, own in studies.items():
        chances = own.chances(own.judged) if own.task == "classes" else None
        outcomes = own.outcomes(gold.X, gold.labels())
        found[name] = Trial(
            pair, own.labels, own.outlook(), distance, own.class_mix(), outcomes, chances
        )
    return found


@cached
def tuned_tagger_trial(pair: Pair) -> Trial:
    """Of the default tagger with labels for some target sentences, which are then left out."""
    source, (X, y) = corpora(pair)
    given, (X, y) = (X[:_TUNING_ROWS], y[:_TUNING_ROWS]), (X[_TUNING_ROWS:], y[_TUNING_ROWS:])
    model = adapt(skda.make_tagger(), source, X, given)  # type: ignore[arg-type]
    study = prepare_study(Labeled.of(source, "source"), X, model, seed=0)[0]
    found = study.outlook(), measure_distance(study.counts, 0), study.class_mix()
    return Trial(pair, study.labels, *found, study.outcomes(X, y), None, study.is_default())


class Figure(NamedTuple):
    """A trial's estimates of one kind, beside the truths; NaN where there is none to speak of."""

    signs: Signs
    truth: np.ndarray

    def coverage(self, optimism: float, scales: np.ndarray) -> np.ndarray:
        _, low, high = self.signs.ranges(optimism, scales[:, None])
        return ((low <= self.truth) & (self.truth <= high))[:, self.truth == self.truth].mean(1)


def _figures(trial: Trial) -> dict[str, Figure]:
    items, main = (outcomes.counts(0).sum(axis=0) for outcomes in trial.outcomes)
    scores = label_scores(main)
    f1 = np.where(scores["support"] >= _FEWEST_CASES, scores["f1"], np.nan)
    by_label = dict(zip(trial.outcomes[1].labels, f1, strict=True))
    truth = {
        "accuracy": [micro_accuracy(items)],
        "f1": [(micro_f1 if trial.pair.task in ("labels", "spans") else macro_f1)(main)],
        "class_f1": [by_label.get(label, np.nan) for label in trial.labels],
    }
    given = trial.distance, trial.outcomes[0].n_rows, trial.is_default
    found = signs(trial.outlook, trial.pair.task, *given)  # type: ignore[arg-type]
    return {name: Figure(found[name], np.array(truth[name])) for name in FIGURES}


def _fits(figures: Sequence[dict[str, Figure]]) -> dict[str, dict[str, float]]:
    """The median optimism, and the least scale that holds for nine in ten, as in conformal sets."""
    wanted, fits = min(_COVERAGE * (len(figures) + 1) / len(figures), 1), {}
    for name in FIGURES:
        known = [own[name] for own in figures if not np.isnan(own[name].truth).all()]
        errors = [np.nanmean(own.signs.value - own.truth) for own in known]
        shifts = np.array([np.mean(own.signs.shift[own.truth == own.truth]) for own in known])
        optimism = _SCALES[np.abs(errors - _SCALES[:, None] * shifts).sum(axis=1).argmin()]
        held = np.mean([figure.coverage(optimism, _SCALES) for figure in known], axis=0)
        enough = min(_COVERAGE if name == "class_f1" else wanted, held.max())
        scale = _SCALES[np.argmax(held >= enough - 1e-9)]
        fits[name] = {"optimism": round(float(optimism), 3), "scale": round(float(scale), 3)}
    return fits


class Verdict(NamedTuple):
    """An estimate with its range, and the truth."""

    value: float
    low: float
    high: float
    truth: float

    @property
    def holds(self) -> bool:
        return self.low <= self.truth <= self.high


def _verdicts(trial: Trial, fits: dict[str, dict]) -> dict[str, list[Verdict]]:
    """For each kind of figure; for the ``main`` one; and for that where the page ``can tell``."""
    found = {}
    for name, (own, truth) in _figures(trial).items():
        found[name] = list(map(Verdict, *own.ranges(**fits[name]), truth, strict=True))
    task: Any = trial.pair.task
    if (main := findings.main_score(task, trial.class_mix)) == "rare_class_f1":
        rare = trial.labels.index(str(findings.rare_class(task, trial.class_mix)))
        found[main] = [found["class_f1"][rare]]
    found["main"] = found[main]
    can_tell = findings.can_tell(findings.Score(*found[main][0][:3]), trial.distance)
    found["can tell"] = found[main] if can_tell else []
    found["shifted"] = found["accuracy"] * (trial.pair.variant != "no shift")
    found["alike"] = found["accuracy"] * (trial.pair.variant == "no shift")
    return {name: [v for v in own if v.truth == v.truth] for name, own in found.items()}


def _held_out(judged: list[Trial], fitted: list[Trial]) -> list[dict[str, list[Verdict]]]:
    figures = [(trial.pair.group, _figures(trial)) for trial in fitted]
    fits = {
        group: _fits([own for other, own in figures if other != group])
        for group in {trial.pair.group for trial in judged}
    }
    return [_verdicts(trial, fits[trial.pair.group]) for trial in judged]


def _summary(verdicts: list[dict[str, list[Verdict]]], name: str) -> list:
    """How many pairs; then the coverage, width and error, as means over the pairs."""
    rows = [
        np.mean([(v.holds, v.high - v.low, abs(v.value - v.truth)) for v in own[name]], axis=0)
        for own in verdicts
        if own.get(name)
    ]
    return [len(rows), *((100 * np.mean(rows, axis=0)).tolist() if rows else [None] * 3)]


_SHOWN = {
    "accuracy": "accuracy",
    "shifted": "accuracy, shifted pairs",
    "alike": "accuracy, no shift",
    "f1": "F1",
    "class_f1": "each label's F1",
    "main": "the main score",
    "can tell": "the main score, where the page can tell",
}
_HEADER = ["pairs", "holds the truth, %", "mean width", "mean error"]


def _pair_rows(judged: list[Trial], verdicts: list[dict]) -> Iterator[list]:
    for trial, own in zip(judged, verdicts, strict=True):
        cells = [
            f"{100 * v.truth:.0f}; {100 * v.value:.0f} ({100 * v.low:.0f} to {100 * v.high:.0f})"
            + ("" if v.holds else " missed")
            for v in (*own["accuracy"], *own["main"])
        ]
        yield [trial.pair.name, *cells, "yes" if own["can tell"] else "no"]


def measure(task: str, judged: list[Trial], fitted: list[Trial]) -> dict:
    verdicts = _held_out(judged, fitted)
    header = ["pair", "accuracy: truth; estimate", "main score", "can tell"]
    print_table(f"Pairs: {task}", header, _pair_rows(judged, verdicts))
    rows = ([shown, *_summary(verdicts, name)] for name, shown in _SHOWN.items())
    print_table(f"Summary: {task}", ["figure", *_HEADER], rows)
    _, coverage, _, error = _summary(verdicts, "main")
    return {
        "pairs": len(judged),
        "families": len({trial.pair.group for trial in judged}),
        "coverage": round(coverage / 100, 3),
        "mean_error": round(error / 100, 3),
        "accuracy_error": round(_summary(verdicts, "accuracy")[-1] / 100, 3),
        "fits": _fits(list(map(_figures, fitted))),
    }


def main() -> None:
    found = each(trials, zip(CLASSES + LABELS + TAGGERS))
    tasks = ("classes", "labels", "tags", "spans")
    default = {t: [own["default"] for own in found if own["default"].pair.task == t] for t in tasks}
    # Two families of multi-label tasks are too few to fit on, and each label is a binary task.
    fitted = default | {"labels": default["classes"] + default["labels"]}
    errors = {task: measure(task, default[task], fitted[task]) for task in tasks}
    rows = []
    for kind in found[0]:
        judged = [own[kind] for own in found if len(own) > 1]
        rows.append([kind, *_summary(_held_out(judged, default["classes"]), "accuracy")])
    shifted = [pair for pair in TAGGERS if pair.task == "spans"][:_TUNED_PAIRS]
    verdicts = _held_out(each(tuned_tagger_trial, zip(shifted)), default["spans"])
    rows.append([f"span F1, a tagger with {_TUNING_ROWS} target labels", *_summary(verdicts, "f1")])
    print_table(
        "Other models: classifiers' accuracy on the scorecard, and a tagger",
        ["model", *_HEADER],
        rows,
    )
    if "--update" in sys.argv[1:]:
        path = Path(skda.report.__file__).with_name("estimate_errors.json")
        path.write_text(json.dumps(errors, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    launch(__spec__)
