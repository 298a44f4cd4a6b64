import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import skda
from skda.io import read_conll, read_labeled, read_texts
from skda.report import SampleError, shift_report
from skda.report.advice import advise
from skda.report.estimate import Expected, Outlook, estimate_scores
from skda.report.findings import ClassShare
from skda.report.studies.inputs import Labeled, prepare_study

MARKUP = '</td><script>parent.ran = true</script><img src="x"> &amp; ' + "w" * 300


def reviews(domain, n, share_good, rng, fidelity=0.75):
    """Each has 7 words that name its class 3 times in 4; those that start with x are shared."""
    labels = np.where(rng.random(n) < share_good, "good", "bad").tolist()

    def text(label):
        signs = np.where(rng.random(7) < fidelity, label, "bad" if label == "good" else "good")
        # Digits, since character n-grams would read the class from a word's letters.
        words = [f"{rng.choice([domain, 'x'])}{rng.integers(12)}{int(s == 'good')}" for s in signs]
        return " ".join([*words, *(f"w{k}" for k in rng.integers(0, 300, 8)), domain])

    return list(map(text, labels)), labels


@pytest.fixture(scope="module")
def domains():
    rng = np.random.default_rng(0)
    return reviews("a", 600, 0.5, rng), reviews("b", 900, 0.5, rng)


@pytest.fixture(scope="module")
def model(domains):
    X, y, domain = skda.stack_domains(source=domains[0], unlabeled=domains[1][0])
    return skda.make_classifier().fit(X, y, sample_domain=domain)


@pytest.fixture(scope="module")
def report(domains, model):
    return shift_report(domains[0], domains[1][0], model)


def test_the_distance_of_planted_domains(report, domains):
    words = " ".join(domains[1][0]).split()
    distance = report.distance
    assert distance.separability > 0.98
    assert distance.unknown_tokens == pytest.approx(np.mean([word[0] == "b" for word in words]))
    assert distance.target_words[0] == ("b", 0, pytest.approx(10_000 / 16))
    assert {word[0] for word, *_ in distance.source_words} == {"a"}


def test_alike_domains_are_called_alike(domains):
    found = shift_report(domains[0], reviews("a", 600, 0.5, np.random.default_rng(1))[0])
    assert found.distance.separability < 0.56
    assert found.distance.unknown_tokens == 0
    assert "look alike" in next(advise(found)).reason


def test_the_estimate_follows_the_model(report, domains, model):
    source, (texts, labels) = domains
    assert report.estimate.accuracy == pytest.approx(model.score(texts, labels), abs=0.1)
    assert report.estimate.low < report.estimate.accuracy < report.estimate.high
    assert report.track_record.is_for_this_model and "another kind" not in report.summary()
    constant = shift_report(source, texts, DummyClassifier().fit(*source))
    assert constant.estimate.accuracy == pytest.approx(0.5, abs=0.07)
    assert "another kind" in constant.summary()


def test_a_model_needs_only_predict(domains):
    class Rule:
        def predict(self, texts):
            return ["good" if text.split()[0].endswith("1") else "bad" for text in texts]

    source, (texts, labels) = domains
    found = shift_report(source, texts[:100], Rule(), sample=(texts[:50], labels[:50]))
    right = np.array(Rule().predict(texts[:50])) == labels[:50]
    assert found.measured.scores.accuracy.value == right.mean()
    assert len(found.to_label) == 20


def test_the_range_widens_with_each_sign_of_a_hard_shift(report):
    def bounds(separability=1.0, other_mix=0.9, conceded=0.9, n_rows=5000):
        now, moved, yielded = (Expected(a, np.ones(6)) for a in (0.9, other_mix, conceded))
        outlook = Outlook(now, [moved], yielded)
        distance = replace(report.distance, separability=separability)
        return estimate_scores(outlook, "classes", ["a", "b"], distance, n_rows, True).accuracy

    usual, alike = bounds(), bounds(separability=0.5, other_mix=0.6)
    assert usual.low < alike.low < 0.9 < alike.high < usual.high
    assert bounds(other_mix=0.6).low < usual.low - 0.1
    assert bounds(conceded=0.92).high > usual.high
    assert bounds(n_rows=10).low < usual.low - 0.05


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    return shift_report(reviews("a", 500, 0.9, rng), reviews("b", 400, 0.9, rng)[0])


def test_where_a_class_is_rare_its_f1_leads_and_the_page_first_asks_for_labels(rare):
    assert (rare.main_score, rare.rare_class, rare.can_tell) == ("rare_class_f1", "bad", False)
    page = rare.to_html().partition("</style>")[2]
    parts = "cannot tell", "skda select", "Likely F1 on “bad”", "Likely accuracy", "commonest class"
    assert sorted(parts, key=page.index) == list(parts)


def test_a_sample_gives_the_real_scores_and_shows_that_adapting_helped():
    rng = np.random.default_rng(0)
    source, (texts, labels) = reviews("a", 400, 0.5, rng), reviews("b", 900, 0.5, rng)
    model = skda.make_classifier().fit(texts[400:], labels[400:])
    sample = texts[:400], [label.upper() for label in labels[:400]]
    found, guesses = shift_report(source, texts, model, sample=sample), model.predict(texts[:400])
    accuracy, f1, (bad, _) = found.measured.scores
    assert accuracy.value == np.mean(guesses == labels[:400])
    assert f1.value == pytest.approx(f1_score(labels[:400], guesses, average="macro"))
    assert bad.f1.value == pytest.approx(f1_score(labels[:400], guesses, pos_label="bad"))
    plain = skda.make_classifier().fit(*source).score(texts[:400], labels[:400])
    assert found.gain.plain == pytest.approx(plain)
    assert found.adapting == "helped" and "Adapting helped" in found.to_html()
    assert found.measured.looks_random and all(each.row >= 400 for each in found.to_label)


def test_a_sample_shows_harm_and_one_of_doubtful_texts_is_not_taken_for_random(domains, model):
    source, (texts, labels) = domains
    hard = np.argsort(model.predict_proba(texts).max(axis=1))[:300]
    sample = np.array(texts)[hard], np.array(labels)[hard]
    contrary = skda.make_classifier().fit(texts, np.where(np.array(labels) == "bad", "good", "bad"))
    found = shift_report(source, texts, contrary, sample=sample)
    assert (found.adapting, found.measured.looks_random) == ("hurt", False)
    assert "--unlabeled" not in next(advise(found)).remedy


def test_a_sample_that_cannot_be_one_is_refused(domains, model):
    source, (texts, labels) = domains
    for sample, message in [
        (source, "in the labelled source"),
        ((texts[:20], labels[:5] + [None] * 15), "at least 10"),
        ((texts[:20], [{label} for label in labels[:20]]), "in the same way"),
        ((texts[:20], ["spam"] * 20), "not the model's"),
    ]:
        with pytest.raises(SampleError, match=message):
            shift_report(source, texts[:30], model, sample=sample)


def test_several_labels_a_row_as_sets_a_matrix_or_a_frame():
    rng = np.random.default_rng(0)
    y = (rng.random((260, 3)) < 0.4).astype(int)
    names = ["cold", "late", "wet"]
    sets = [{name for name, has in zip(names, row, strict=True) if has} for row in y]
    texts = [
        " ".join([*(n for n in row if rng.random() < 0.8), f"w{i}"]) for i, row in enumerate(sets)
    ]
    own = make_pipeline(CountVectorizer(), OneVsRestClassifier(LinearSVC())).fit(
        texts[:160], y[:160]
    )
    real = f1_score(y[160:], own.predict(texts[160:]), average="micro")
    for labels in (sets, y, pd.DataFrame(y, columns=names)):
        sample = texts[160:], labels[160:]
        found = shift_report((texts[:160], labels[:160]), texts[160:], own, sample=sample)
        assert found.measured.scores.f1.value == pytest.approx(real)
        assert found.estimated.f1.low < real < found.estimated.f1.high
        assert [each.label for each in found.class_mix] == (list("012") if labels is y else names)
    assert "micro F1" in found.summary()


def test_the_json_is_strict_and_has_the_documented_keys(rare, tmp_path):
    rare.save(tmp_path / "found.JSON")
    data = json.loads((tmp_path / "found.JSON").read_text("utf-8"), parse_constant=pytest.fail)
    assert data == rare.to_dict()
    assert data["main_score"]["low"] == pytest.approx(rare.estimated.classes[0].f1.low, abs=1e-6)
    with open("docs/report.md", encoding="utf-8") as file:
        rows = file.read().partition("## JSON")[2].partition("\n## ")[0]
    documented = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|(.*?)\|", rows)))
    assert documented == list(data)
    for name in ("found.md", "found.txt", "found.csv.gz"):
        with pytest.raises(ValueError, match=r"Use \.html or \.json"):
            rare.save(tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 1


def test_it_shows_the_words_that_only_adapting_can_teach():
    rng = np.random.default_rng(0)
    report = shift_report(reviews("a", 600, 0.5, rng, 0.9), reviews("b", 900, 0.5, rng, 0.9)[0])
    assert len(report.lessons) >= 8
    for word, plain, adapted, in_source, _ in report.lessons[:8]:
        assert (word[0], plain, in_source) == ("b", None, 0)
        assert word.endswith("1") == (adapted == "good")


def test_the_class_mix_follows_the_target(domains):
    found = shift_report(domains[0], reviews("a", 900, 0.85, np.random.default_rng(1))[0])
    assert {label: target for label, _, target in found.class_mix}["good"] == pytest.approx(
        0.85, abs=0.1
    )
    assert any("--class-mix" in tip.remedy for tip in advise(found))


def test_texts_to_label_are_those_that_select_chooses_and_are_found_by_their_rows(domains):
    texts = ["", None, *domains[1][0][:200] * 2]
    source = tuple(map(pd.Series, domains[0]))
    no_probabilities = make_pipeline(CountVectorizer(), LinearSVC()).fit(*source)
    found = shift_report(source, texts, no_probabilities, n_to_label=10)
    assert len({doubt.text for doubt in found.to_label}) == 10
    assert all(texts[doubt.row] == doubt.text for doubt in found.to_label)
    chosen = skda.select_for_labeling(no_probabilities, texts[2:], 10)
    assert [doubt.row - 2 for doubt in found.to_label] == chosen.tolist()


def test_taggers():
    raw = skda.Tokenizer().transform(read_texts("data/chat.txt"))
    source, (X, y) = read_conll("data/news.conll"), read_conll("data/chat-test.conll")
    model = skda.make_tagger().fit(source[0], skda.convert_tags(source[1], "BIOES"))
    found = shift_report(source, raw, model, sample=(X, y))
    assert sum(share.target for share in found.class_mix) == pytest.approx(1)
    assert all(doubt.text == " ".join(raw[doubt.row]) for doubt in found.to_label)
    assert found.measured.scores.f1.value == pytest.approx(model.score(X, y))
    assert "span F1" in found.summary() and "accuracy" not in found.to_html()


def test_a_target_in_capitals_is_not_taken_for_another_language():
    X, y = read_conll("data/news.conll")
    found = shift_report((X, y), [[word.upper() for word in words] for words in X])
    assert found.distance.unknown_tokens == 0 and found.estimated.f1.high > 0.9


def test_a_judge_that_is_sure_of_the_true_tags_expects_the_true_span_scores():
    X, y = read_conll("data/chat-test.conll")
    study = prepare_study(Labeled.of(read_conll("data/news.conll"), ""), X, None, 0)[0]
    # Wrong types, ends and starts, and spans that are missed.
    truth = [tag for tags in skda.convert_tags(y, "IOB2") for tag in tags]
    guessed = [tag if at % 5 else "I-PER" if at % 2 else "O" for at, tag in enumerate(truth)]
    guessed = skda.convert_tags(list(study.tokens.split(np.array(guessed, object))), "IOB2")
    study.chosen = np.array([study.tags.index(tag) for tags in guessed for tag in tags])
    sure = np.array([[tag == other for other in study.tags] for tag in truth], dtype=float)
    hits, predicted, true = study.expected(sure).totals.reshape(3, -1).sum(axis=1)
    real = skda.report.evaluate(y, guessed)["f1"]
    assert 2 * hits / (predicted + true) == pytest.approx(real) and 0.2 < real < 0.9


def test_another_language_points_to_projection(report):
    far = replace(report, task="spans", distance=replace(report.distance, unknown_tokens=0.8))
    assert [tip.remedy.split()[1] for tip in advise(far)] == ["project"]
    assert "another language" in far.summary()


def test_too_little_text_or_the_wrong_model_is_refused(domains, model):
    with pytest.raises(ValueError, match="at least 10"):
        shift_report(domains[0], ["one text"])
    with pytest.raises(ValueError, match="none of these classes"):
        shift_report(read_labeled("data/books.csv"), domains[1][0], model)


@pytest.fixture(scope="module")
def hostile(report):
    return replace(
        report,
        to_label=[report.to_label[0]._replace(text=MARKUP, guess=MARKUP)],
        lessons=[report.lessons[0]._replace(word=MARKUP, plain=MARKUP, adapted=MARKUP)],
        class_mix=[ClassShare(MARKUP, 0.1, 0.3), ClassShare("other", 0.9, 0.7)],
        estimated=report.estimated._replace(
            classes=[report.estimated.classes[0]._replace(label=MARKUP)]
        ),
    )


def test_users_text_stays_text_in_a_page_and_in_a_notebook(hostile):
    for page in (hostile.to_html(), hostile._repr_html_()):
        assert page.count(html.escape(MARKUP)) == 7
        assert not re.search("<script|<img|<link|url\\(", page)


INSPECT = """
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
document.body.textContent = JSON.stringify({
  ran: window.ran || all('script, img').length > 0,
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  cut: all('.wide').filter((box) => box.scrollWidth > box.clientWidth).length,
  headings: all('h2').length,
  text: all('.to-label bdi')[0].textContent,
  bars: all('.mix .bar').map((bar) => bar.offsetWidth / bar.parentElement.offsetWidth),
});
"""


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs chromium on PATH")
def test_the_page_in_a_browser_as_narrow_as_a_phone(hostile, tmp_path):
    frame = f'width=380 srcdoc="{html.escape(hostile.to_html())}" onload="{html.escape(INSPECT)}"'
    (tmp_path / "frame.html").write_text(f"<meta charset=utf-8><iframe {frame}></iframe>", "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.check_output([*command, (tmp_path / "frame.html").as_uri()], timeout=120)
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom.decode())[1]))
    assert (seen["ran"], seen["overflow"], seen["headings"], seen["text"]) == (False, 0, 7, MARKUP)
    assert seen["cut"] == 0
    assert seen["bars"][3] == pytest.approx(3 * seen["bars"][2], rel=0.1)
