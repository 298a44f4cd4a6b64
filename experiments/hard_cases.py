"""The default classifier with messy raw text, several sources, target labels and several labels."""

from typing import Any

import numpy as np
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import skda
from experiments.harness import launch, print_table
from experiments.reviews import Labeled, adapt, pool, reviews
from experiments.tasks import OUT_OF_SCOPE, SCORECARD, baseline, domain, score, task, task_name

SOURCES = {
    "vader": ["amazon", "movies", "nyt", "tweets"],
    "crisis": [
        "alberta_floods",
        "australia_bushfire",
        "boston_bombings",
        "colorado_wildfires",
        "queensland_floods",
        "west_texas_explosion",
    ],
}


def _score(model: Any, test: Labeled) -> float:
    return score(test.labels, model.predict(test.texts))


def repeats() -> None:
    numbers = np.random.default_rng(0).integers(10**6, size=(2000, 2)).tolist()
    added = {
        "Nothing": [],
        '1,000 of "Great!"': ["Great!"] * 1000,
        '3,000 of "[deleted]"': ["[deleted]"] * 3000,
        "2,000 from a template": [
            f"Sorry, order {order} is late. We are not able to refund it, ticket {ticket}."
            for order, ticket in numbers
        ],
    }
    rows = []
    for name, texts in added.items():
        model = adapt(skda.make_classifier(), reviews("books"), pool("kitchen")[:2000] + texts)
        rows.append([name, 100 * model.score(*reviews("kitchen"))])
    print_table("Books to kitchen, with 2,000 raw reviews", ["Added", "Accuracy"], rows)


def rare_classes() -> None:
    source, (texts, labels) = domain("spam", "youtube"), domain("spam", "sms")
    kept = (labels == "ham") | (np.cumsum(labels == "spam") <= (labels == "ham").sum() * 3 / 97)
    spam = Labeled(texts[kept], labels[kept])
    hate = task("hate", "davidson", "stormfront")
    cases: list[tuple[str, Labeled, Labeled, str, dict]] = [
        ("youtube to sms at 3% spam", source, spam, "spam", {}),
        ("with its true mix", source, spam, "spam", {"target_prior": [0.97, 0.03]}),
        ("davidson to stormfront", hate.source, hate.test, "hate", {}),
        ("balanced", hate.source, hate.test, "hate", {"class_weight": "balanced"}),
    ]
    rows = []
    for name, labeled, test, rare, settings in cases:
        model = adapt(skda.make_classifier(**settings), labeled, test.texts)
        flagged, truth = model.predict(test.texts) == rare, test.labels == rare
        chances = model.predict_proba(test.texts)[:, model.classes_.tolist().index(rare)]
        found = flagged.mean(), recall_score(truth, flagged), roc_auc_score(truth, chances)
        rows.append([name, *(100 * value for value in found)])
    print_table("A rare class", ["Case", "Rows flagged", "Recall", "AUC"], rows)


def several_sources() -> None:
    rows = []
    for family, names in SOURCES.items():
        for target in names:
            tasks = [task(family, source, target) for source in names if source != target]
            sources, (_, raw, test) = [each.source for each in tasks], tasks[0]
            alone = [_score(adapt(skda.make_classifier(), s, raw.texts), test) for s in sources]
            joined = Labeled(*map(np.concatenate, zip(*sources, strict=True)))
            given: Any = (joined, sources)
            together = [_score(adapt(skda.make_classifier(), s, raw.texts), test) for s in given]
            rows.append([f"{family}: {target}", min(alone), max(alone), *together])
    header = ["Target", "Worst source", "Best source", "All as one", "All, told apart"]
    print_table("Every other domain of the family as a source", header, rows)


def target_labels() -> None:
    rows: list[list] = []
    for pair in SCORECARD:
        source, raw, test = task(*pair)
        chosen = np.flatnonzero(raw.labels != OUT_OF_SCOPE)[:100]
        given, rest = raw.take(chosen), np.delete(raw.texts, chosen)
        test = test.take(~np.isin(test.texts, given.texts))
        models = [
            skda.make_classifier().fit(*given),
            adapt(skda.make_classifier(), source, rest),
            adapt(skda.make_classifier(), source, [], given),
            adapt(skda.make_classifier(), source, rest, given),
        ]
        rows.append([task_name(pair), *(_score(model, test) for model in models)])
    rows.append(["Mean", *np.mean([row[1:] for row in rows], axis=0)])
    header = ["Pair", "They alone", "Source, raw text", "Source, they", "All three"]
    print_table("100 random target labels", header, rows)


def several_labels() -> None:
    rows = []
    pairs = [("nlupp", "banking", "hotels"), ("nlupp", "hotels", "banking")]
    for pair in [*pairs, ("goemotions", "train", "test")]:
        source, raw, test = task(*pair)
        sets = [[set(filter(None, c.split(","))) for c in part.labels] for part in (source, test)]
        shared = set().union(*sets[0]) & set().union(*sets[1])
        binarizer = MultiLabelBinarizer().fit([shared])
        y, gold = (binarizer.transform([row & shared for row in part]) for part in sets)
        models = [
            baseline(OneVsRestClassifier(LinearSVC(C=0.5))).fit(source.texts, y),
            skda.make_classifier().fit(source.texts, y),
            adapt(skda.make_classifier(), Labeled(source.texts, y), raw.texts),
        ]
        predictions = [model.predict(test.texts) for model in models]
        for average in ("micro", "macro"):
            scores = (100 * f1_score(gold, each, average=average) for each in predictions)
            rows.append([task_name(pair), average, *scores])
    header = ["Pair", "F1", "A baseline a label", "No raw text", "Default"]
    print_table("Several labels a row, of those that both domains have", header, rows)


def main() -> None:
    for table in (repeats, rare_classes, several_sources, target_labels, several_labels):
        table()


if __name__ == "__main__":
    launch(__spec__)
