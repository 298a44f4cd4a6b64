"""``skda evaluate`` names thresholds that ``skda predict`` keeps to, and shows what went wrong."""

import csv
import json

import numpy as np
import pytest

from skda.io import read_annotated, read_conll, read_labeled, write_conll, write_table


def scores(run, *arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(keepends=True)))


@pytest.fixture
def noisy(run, classifier, tmp_path):
    """The test reviews, with other labels for the ten that the model is least sure of."""
    rows = csv.DictReader(
        run("predict", classifier, "data/kitchen-test.csv", "--probabilities").stdout.splitlines()
    )
    rows = sorted(rows, key=lambda row: abs(float(row["p_positive"]) - 0.5))
    other = {"positive": "negative", "negative": "positive"}
    cells = [
        [r["text"], other[r["prediction"]] if n < 10 else r["prediction"]]
        for n, r in enumerate(rows)
    ]
    write_table(path := tmp_path / "noisy.csv", "csv", ["text", "label"], cells)
    return path


def test_a_threshold_gives_the_precision_and_coverage_that_it_names(run, classifier, noisy):
    (row,) = scores(run, classifier, noisy, "--precision", 0.9)["thresholds"]
    shown = run("evaluate", classifier, noisy, "--precision", 0.9).stdout
    assert f" {row['threshold']:g} " in shown and "ROC AUC" in shown
    predicted = run("predict", classifier, noisy, "--min-confidence", row["threshold"]).stdout
    kept = [r for r in csv.DictReader(predicted.splitlines()) if r["prediction"]]
    assert len(kept) / 60 == pytest.approx(row["coverage"]) and 0 < len(kept) < 60
    assert np.mean([r["prediction"] == r["label"] for r in kept]) == row["precision"] >= 0.9


def test_lines_keep_their_places_where_the_model_abstains(run, classifier):
    text = "zzz\nA defective kettle. It broke. Save your money.\n"
    result = run("predict", classifier, "-", "--min-confidence", 0.8, "--explain", input=text)
    assert [line.split("\t")[0] for line in result.stdout.splitlines()[1:]] == ["", "negative"]
    assert result.stdout.splitlines()[1].startswith(("\tnegative: ", "\tpositive: "))


def test_wrong_rows_are_listed_the_surest_first(run, classifier, noisy, tmp_path):
    run("evaluate", classifier, noisy, "--errors", out := tmp_path / "errors.csv")
    rows, texts = table(out), read_labeled(noisy)[0]
    assert sorted(int(row["line"]) for row in rows) == list(range(2, 12))
    assert all(row["text"] == texts[int(row["line"]) - 2] for row in rows)
    assert (sure := [float(row["confidence"]) for row in rows]) == sorted(sure, reverse=True)


def test_classes_can_be_mapped_and_ignored(run, classifier, noisy, file):
    text = noisy.read_text().replace(",positive", ",good").replace(",negative", ",Bad")
    other = file("other.csv", text + "What time is it?,off topic\n")
    assert "--map" in run("evaluate", classifier, other, status=2).stderr
    given = "--map", "good=positive", "--map", "bad=negative", "--ignore", "off topic"
    assert scores(run, classifier, other, *given) == scores(run, classifier, noisy)
    assert scores(run, classifier, noisy, "--map", "negative=positive")["accuracy"] == 1
    whole, part = (
        scores(run, classifier, noisy, *given) for given in ([], ["--ignore", "negative"])
    )
    assert part["accuracy"] == whole["per_class"]["positive"]["recall"]
    assert list(part["per_class"]) == ["positive"]
    assert np.sum(part["confusion"]["counts"]) == part["rows"]
    assert sum(own["count"] for own in part["calibration"]["bins"]) == part["rows"]
    assert "'tipo'" in run("evaluate", classifier, noisy, "--ignore", "tipo", status=2).stderr
    assert "OLD=NEW" in run("evaluate", classifier, noisy, "--map", "positive", status=2).stderr


def test_several_labels_a_row(run, file, tmp_path):
    texts, labels = read_labeled("data/books.csv")
    rows = [
        {"text": t, "labels": [y] + ["odd"] * (n % 2)}
        for n, (t, y) in enumerate(zip(texts, labels, strict=True))
    ]
    train, test = file("a.json", json.dumps(rows[:100])), file("b.json", json.dumps(rows[100:]))
    run("train", "classifier", train, "--multi-label", "-o", model := tmp_path / "m.skda")
    result = scores(run, model, test, "--precision", 0.95, "--errors", out := tmp_path / "e.csv")
    (row,) = result["thresholds"]
    predicted = json.loads(run("predict", model, test, "--min-confidence", row["threshold"]).stdout)
    right = [label in each["labels"] for each in predicted for label in each["prediction"]]
    assert np.mean(right) == row["precision"] and row["coverage"] < 1
    assert len(table(out)) == round(60 * (1 - result["accuracy"]))
    assert scores(run, model, test, "--ignore", "odd")["f1"] > result["f1"]


@pytest.fixture
def altered(run, tagger, tmp_path):
    """Sentences tagged as the model tags them, but for one span of each kind of error."""
    sentences = [["Ana", "Vidal", "arrived", "in", "Lima", "today"]] * 5
    own = ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
    changes = [{4: "B-ORG"}, {1: "O"}, {4: "O"}, {2: "B-ORG"}, {4: None}]
    tags = [[change.get(at, tag) for at, tag in enumerate(own)] for change in changes]
    write_conll(path := tmp_path / "altered.conll", sentences, tags)
    return path


def test_wrong_spans_are_listed_by_kind(run, tagger, altered, tmp_path):
    result = scores(run, tagger, altered, "--errors", out := tmp_path / "errors.csv")
    keys = "row", "error", "text", "label", "predicted_text", "prediction"
    assert sorted([row[key] for key in keys] for row in table(out)) == [
        ["1", "wrong type", "Lima", "ORG", "Lima", "LOC"],
        ["2", "wrong bounds", "Ana", "PER", "Ana Vidal", "PER"],
        ["3", "spurious", "", "", "Lima", "LOC"],
        ["4", "missed", "arrived", "ORG", "", ""],
    ]
    assert result["calibration"]["precision"] == 6 / 9


def test_types_can_be_mapped_and_ignored(run, tagger, altered):
    assert list(scores(run, tagger, altered, "--ignore", "loc", "--map", "ORG=O")["per_class"]) == [
        "PER"
    ]
    merged = scores(run, tagger, altered, "--map", "ORG=PLACE", "--map", "LOC=PLACE")
    assert merged["per_class"]["PLACE"]["recall"] == 3 / 4
    assert merged["calibration"]["precision"] == 7 / 9


def test_a_threshold_for_entities_holds_in_predict(run, tagger, tmp_path):
    sentences, tags = read_conll("data/chat-test.conll")
    tags[::4] = [["O"] * len(row) for row in tags[::4]]
    write_conll(path := tmp_path / "test.conll", sentences, tags)
    texts, spans = read_annotated(path)
    rows = [{"text": text, "label": row} for text, row in zip(texts, spans, strict=True)]
    (export := tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = [
        scores(run, tagger, file, "--precision", 0.75)["thresholds"][0] for file in (path, export)
    ]
    for row, file in zip(found, (path, export), strict=True):
        lines = run(
            "predict", tagger, file, "--format", "jsonl", "--min-confidence", row["threshold"]
        )
        pairs = zip(map(json.loads, lines.stdout.splitlines()), spans, strict=True)
        right = [
            (e["start"], e["end"], e["type"]) in own for r, own in pairs for e in r["entities"]
        ]
        assert np.mean(right) == row["precision"] and row["coverage"] < 1


def test_wrong_tokens_are_listed(run, file, tmp_path):
    source, model = file("pos.conll", "dogs\tNOUN\nrun\tVERB\n\n" * 3), tmp_path / "pos.skda"
    run("train", "tagger", source, "--method", "crf", "-o", model)
    test = file("test.conll", "dogs\tN\nrun\tN\n!\tX\n")
    given = "--map", "N=NOUN", "--ignore", "X", "--errors", tmp_path / "e.csv"
    assert scores(run, model, test, *given)["accuracy"] == 0.5
    assert [list(row.values())[:5] for row in table(tmp_path / "e.csv")] == [
        ["1", "2", "run", "NOUN", "VERB"]
    ]
