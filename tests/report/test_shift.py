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
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import skda
from skda.io import read_conll, read_labeled, read_texts
from skda.report import shift_report
from skda.report.advice import advise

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
    constant = DummyClassifier().fit(*source)
    assert shift_report(source, texts, constant).estimate.accuracy == pytest.approx(0.5, abs=0.07)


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


def test_texts_to_label_are_doubtful_distinct_and_found_by_their_rows(domains):
    texts = ["", None, *domains[1][0][:200] * 2]
    source = tuple(map(pd.Series, domains[0]))
    no_probabilities = make_pipeline(CountVectorizer(), LinearSVC()).fit(*source)
    found = shift_report(source, texts, no_probabilities, n_to_label=10)
    assert len({doubt.text for doubt in found.to_label}) == 10
    assert all(texts[doubt.row] == doubt.text for doubt in found.to_label)
    assert all(abs(doubt.confidence - 0.5) < 0.1 for doubt in found.to_label)


def test_taggers():
    raw = skda.Tokenizer().transform(read_texts("data/chat.txt"))
    found = shift_report(read_conll("data/news.conll"), raw)
    assert sum(share.target for share in found.class_mix) == pytest.approx(1)
    assert all(doubt.text == " ".join(raw[doubt.row]) for doubt in found.to_label)
    assert "token accuracy" in found.to_html()


def test_another_language_points_to_projection(report):
    far = replace(report, is_tagging=True, distance=replace(report.distance, unknown_tokens=0.8))
    assert [tip.remedy.split()[1] for tip in advise(far)] == ["project"]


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
        class_mix=[report.class_mix[0]._replace(label=MARKUP, source=0.2, target=0.6)],
    )


def test_users_text_stays_text_in_a_page_and_in_a_notebook(hostile):
    for page in (hostile.to_html(), hostile._repr_html_()):
        assert page.count(html.escape(MARKUP)) == 6
        assert not re.search("<script|<img|<link|url\\(", page)


INSPECT = """
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
document.body.textContent = JSON.stringify({
  ran: window.ran || all('script, img').length > 0,
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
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
    assert (seen["ran"], seen["overflow"], seen["headings"], seen["text"]) == (False, 0, 6, MARKUP)
    assert seen["bars"][1] == pytest.approx(3 * seen["bars"][0], rel=0.1)
