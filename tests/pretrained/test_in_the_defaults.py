"""All that the defaults do must still apply with an encoder."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import skda
from skda.classify import EncodedTexts, read_rows
from skda.classify.linear import dense
from skda.cli import main
from skda.io import read_conll, read_lines
from skda.pretrained import reads_as_english

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
SEEN = (
    ["cat", "dog", "horse", "pig", "lion", "deer"],
    ["car", "bus", "train", "van", "ship", "plane"],
)
UNSEEN = ["rabbit", "cow", "sheep", "monkey", "wolf"], ["truck", "boat", "taxi", "ferry", "jeep"]


def labeled(animals, vehicles):
    return [*animals, *vehicles], ["animal"] * len(animals) + ["vehicle"] * len(vehicles)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_regression_on_vectors_equals_scikit_learns(n_classes, bert, monkeypatch):
    monkeypatch.setattr(dense, "_MOST_STEPS", 200)
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdefgh"), 5)) for _ in range(120)]
    y, weights = rng.integers(n_classes, size=120), rng.uniform(0.5, 2, 120)
    X = skda.TextVectorizer(encoder=skda.FrozenEncoder(bert)).fit_transform(texts)
    rows = read_rows(X, y, weights, None)
    regression = dense.DenseRegression(X, rows)
    coef = regression.fit(rows)
    peer = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=500)
    peer.fit(regression.vectors, y, weights / dense._PENALTY)
    expected = peer.decision_function(regression.vectors)
    raw = regression.for_raw_vectors(coef)
    found = (X.vectors @ raw[:-1] + raw[-1]) / dense._SCORE_A_LOGIT
    np.testing.assert_allclose(found.squeeze(), expected, atol=0.1)
    assert np.abs(expected).max() > 1


@pytest.mark.parametrize("layers", [0, None])
def test_vectors_classify_words_that_were_never_seen(layers):
    model = skda.make_classifier(encoder=SMALL, encoder_layers=layers).fit(*labeled(*SEEN))
    assert model.score(*labeled(*UNSEEN)) >= 0.9
    assert skda.make_classifier().fit(*labeled(*SEEN)).score(*labeled(*UNSEEN)) <= 0.7


def test_several_labels_are_learnt_from_vectors_and_explained():
    def rows(animals, vehicles):
        both = [f"{a} {v}" for a, v in zip(animals, vehicles, strict=True)]
        y = [[1, 0]] * len(animals) + [[0, 1]] * len(vehicles) + [[1, 1]] * len(both)
        return [*animals, *vehicles, *both], np.array(y)

    model = skda.make_classifier(encoder=SMALL).fit(*rows(*SEEN))
    texts, y = rows(*UNSEEN)
    assert np.mean(model.predict(texts) == y) >= 0.8
    parts = dict(skda.explain(model, "cat truck", label=1))
    assert {"cat", "(encoder)"} <= parts.keys()
    assert sum(parts.values()) == pytest.approx(model.decision_function(["cat truck"])[0, 1])


def test_only_a_sample_of_the_raw_text_is_encoded(bert, encoded):
    rng = np.random.default_rng(0)
    raw = [" ".join(rng.choice(list("abcdefghijklmnop"), 10)) for _ in range(1500)]
    model = skda.make_classifier(encoder=bert).set_params(classifier__max_raw_pieces=12_000)
    model.fit(["great", "dull", *raw], [1, 0, *[None] * len(raw)])
    assert 1150 < len(encoded) < 1250


def test_every_fit_of_self_training_reads_its_rows_own_vectors(bert, monkeypatch):
    fit, shares = dense.DenseRegression.fit, []

    def noted(regression, rows):
        places = regression.places[rows.labeled & (rows.weights > 0)]
        shares.append(len(set(places)) / len(places))
        return fit(regression, rows)

    monkeypatch.setattr(dense.DenseRegression, "fit", noted)
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdefghijklmnop"), 10)) for _ in range(80)]
    skda.make_classifier(encoder=bert).fit(texts, [0, 1] * 20 + [None] * 40)
    assert set(shares) == {1}


@pytest.mark.parametrize(
    "foreign", ["el perro de la casa es muy grande", "das ist nicht gut", "это хорошо", "很好"]
)
def test_a_target_that_is_partly_in_another_language_is_not_english(foreign):
    english = ["this is the best of the pans that you can buy", "a café to love in Oslo"]
    y = [0, 1] * 10 + [None] * 20
    assert reads_as_english(english * 20, y, None)
    assert reads_as_english([*english * 19, english[0], foreign], y, None)
    assert not reads_as_english([*english * 18, *[foreign] * 4], y, None)


def test_a_step_takes_an_encoder_by_name(bert):
    words = skda.TextVectorizer(encoder=str(bert)).fit(["great", "dull"])
    features = skda.TokenFeatures(encoder=bert).fit([["great", "dull"]])
    assert words.encoder_.name_ == features.encoder_.name_ == str(bert)


def test_a_classifier_that_cannot_read_vectors_says_what_can(bert):
    model = skda.make_classifier(encoder=bert)
    assert isinstance(model[0].fit_transform(["great", "dull"]), EncodedTexts)
    with pytest.raises(ValueError, match="make FrozenEncoder the first step"):
        model.set_params(classifier=LogisticRegression()).fit(["great", "dull"], [1, 0])


@pytest.mark.parametrize("make", [skda.make_classifier, skda.make_tagger])
def test_layers_need_an_encoder(make):
    with pytest.raises(ValueError, match="needs an encoder"):
        make(encoder_layers=2)


@pytest.mark.parametrize("n_target", [0, 30])
def test_a_tagger_adapts_to_the_surface_behind_the_denoiser(n_target, bert, tagged_text, tmp_path):
    X, y = tagged_text(150, seed=1)
    X = [[word.lower() for word in row] for row in X]
    target = (X[:n_target], y[:n_target]) if n_target else None
    *rows, domains = skda.stack_domains(source=tagged_text(150), target=target, unlabeled=X)
    lists = skda.WordListTagger({"LOC": ["Oslo"]})
    tagger = skda.make_tagger(encoder=bert).set_params(features__word_lists=lists)
    model = skda.NgramDenoiser(tagger).fit(*rows, sample_domain=domains)
    adaptive = model.estimator_["tagger"]
    assert adaptive.surface_
    assert np.abs(adaptive.crf_.state_coef_).max() > 0
    assert model.score(X, y) > 0.9
    skda.save(model, tmp_path / "model")
    assert skda.load(tmp_path / "model").predict(X).tolist() == model.predict(X).tolist()


def test_a_projection_reads_an_encoder(bert):
    english = read_conll("data/news.conll")
    sides = (map(str.split, read_lines(f"data/parallel.{code}")) for code in ("en", "es"))
    pairs = list(zip(*sides, strict=True))
    source = FrozenEstimator(skda.make_tagger().fit(*english))
    model = skda.ProjectionTagger(source, encoder=bert, max_tokens=8000)
    model.fit(pairs, labeled=english, unlabeled=[pair[1] for pair in pairs])
    assert model.crf_.state_coef_ is not None
    assert model.score(*read_conll("data/spanish-test.conll")) > 0.6


@pytest.mark.parametrize(
    ("job", "labels", "raw"),
    [("classifier", "books.csv", "kitchen.txt"), ("tagger", "news.jsonl", "chat.txt")],
)
def test_the_commands_take_an_encoder(job, labels, raw, bert, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    path, files = tmp_path / "model", [f"data/{labels}", "--unlabeled", f"data/{raw}"]
    train = ["train", job, *files, "-o", path, "--encoder-layers", 1]
    assert "needs --encoder" in run(*train).stderr
    assert f"{bert}, with 1 of its layers" in run(*train, "--encoder", bert).stderr
    assert run("predict", path, f"data/{raw}", "-o", tmp_path / "out.jsonl").exit_code == 0
    rows = list(map(json.loads, read_lines(tmp_path / "out.jsonl")))
    assert len(rows) == len(read_lines(f"data/{raw}"))
