"""The default classifier on intent, spam, abuse, topic and sentiment tasks, beside a linear SVM."""

from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import skda
from experiments.harness import cached, each, launch, named, print_table
from experiments.reviews import adapt
from experiments.tasks import (
    OTHER_PAIRS,
    OUT_OF_SCOPE,
    SCORECARD,
    baseline,
    score,
    task,
    task_name,
)


@cached
def baseline_score(skew: int, family: str, source_name: str, target_name: str) -> float:
    source, _, test = task(family, source_name, target_name, skew)
    return score(test.labels, baseline().fit(*source).predict(test.texts))


@cached
def measure(skew: int, family: str, source_name: str, target_name: str) -> list[float]:
    """The score with no raw text and with it, confidence less accuracy, and the scope's AUC."""
    source, raw, (texts, gold) = task(family, source_name, target_name, skew)
    model = adapt(skda.make_classifier(), source, raw.texts)
    predicted, confidence = model.predict(texts), model.predict_proba(texts).max(axis=1)
    in_scope = gold != OUT_OF_SCOPE
    return [
        score(gold, skda.make_classifier().fit(*source).predict(texts)),
        score(gold, predicted),
        100 * (confidence - (predicted == gold))[in_scope].mean(),
        np.nan if in_scope.all() else 100 * roc_auc_score(in_scope, confidence),
    ]


def results(skew: int, pairs: list) -> np.ndarray:
    parts = (each(partial(function, skew), pairs) for function in (baseline_score, measure))
    return np.column_stack(list(parts))


def summary(table: np.ndarray) -> list:
    base, no_raw, adapted, too_sure, _ = table.T
    margins = adapted - np.maximum(base, no_raw)
    gains = [(scores - base).mean() for scores in (no_raw, adapted)]
    under = f"{(margins < -1).sum()} of {len(table)}"
    return [*gains, under, margins.min(), np.abs(too_sure).mean()]


def main() -> None:
    tables = {"Scorecard": results(0, SCORECARD)}
    rows = [[None if np.isnan(cell) else cell for cell in row] for row in tables["Scorecard"]]
    header = ["Pair", "Baseline", "No raw text", "Default", "Too sure by", "Scope AUC"]
    print_table("Mean of accuracy and macro F1", header, named(map(task_name, SCORECARD), rows))
    tables["Its targets, skewed"] = np.vstack([results(skew, SCORECARD) for skew in (1, -1)])
    tables["Other pairs"] = results(0, OTHER_PAIRS)
    print_table(
        "Gains are over the baseline; margins over it or no raw text, whichever is better",
        ["Pairs", "Gain, no raw text", "Gain", "Over 1 under", "Worst margin", "Confidence gap"],
        named(tables, map(summary, tables.values())),
    )


if __name__ == "__main__":
    launch(__spec__)
