"""Fine-tuned encoders without torch."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator

import skda
from skda.neural import EncoderClassifier, without_torch
from skda.pretrained import Network

FORMAT_1 = Path(__file__).parents[1] / "persistence" / "format-1"


def chances(tagger, X):
    return np.array([list(token.values()) for row in tagger.predict_marginals(X) for token in row])


def through_file(model, path):
    skda.save(model, path)
    assert b"EncoderTagger" not in path.read_bytes()
    return skda.load(path)


@pytest.fixture(scope="module")
def tuned(tiny_bert, tagged_text):
    settings = {"max_epochs": 4, "learning_rate": 3e-3, "precision": "float32", "device": "cpu"}
    return skda.neural.EncoderTagger(tiny_bert, **settings).fit(*tagged_text(40))


@pytest.mark.parametrize("scheme", ["IOB1", "BIOES", None])
def test_a_tagger_keeps_its_targets_tags_scheme_and_marginals(scheme, small, tagged_text, tmp_path):
    X, y = tagged_text(20)
    own = [[tag.replace("LOC", "CITY") for tag in row] for row in y]
    own = skda.convert_tags(own, scheme) if scheme else [[t[-1] for t in row] for row in own]
    rows = skda.stack_domains(source=(X, y), target=(X, own))
    model = small("encoder", max_epochs=2, masked_lm=False, precision="float32")
    model.fit(*rows[:2], sample_domain=rows[2])
    assert len(model.tag_sets_) == 2
    exported = through_file(without_torch(model), tmp_path / "model")
    X = [*X[:5], [], [*X[0], "", "x" * 99] * 9]
    assert exported.classes_.tolist() == model.classes_.tolist()
    assert exported.predict(X).tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(chances(exported, X), chances(model, X), atol=2e-3)
    assert exported.predict([]).shape == (0,)
    assert exported.predict([[]]).tolist() == [[]]


@pytest.mark.parametrize(
    "settings", [{}, {"pooling": "mean", "prompt": "Ada "}, {"pooling": "cls"}]
)
def test_a_classifier_keeps_its_probabilities_on_texts_of_any_length(settings, tiny_bert, tmp_path):
    model = EncoderClassifier(tiny_bert, learning_rate=5e-3, precision="float32", **settings)
    model.set_params(device="cpu").fit(["great to Oslo", "dull today", "Ada went"], [3, 1, 2])
    exported = through_file(without_torch(model), tmp_path / "model")
    texts = ["great", "", "dull to " * 7 + "great " * 7 + "Ada went " * 8, "dull Lima"]
    assert np.ptp(model.predict_proba(texts)) > 0.1
    np.testing.assert_allclose(exported.predict_proba(texts), model.predict_proba(texts), atol=1e-3)
    assert exported.predict(texts).tolist() == model.predict(texts).tolist()
    assert exported.predict([]).shape == (0,)


def test_int8_is_taken_only_where_enough_text_shows_it_harmless(tuned, tagged_text, monkeypatch):
    def precision(*sample, **options):
        return without_torch(tuned, *sample, **options).encoder_.precision

    X, y = tagged_text(100, seed=3)
    assert precision(X) == precision(X, y) == precision(map(" ".join, X)) == "int8"
    assert precision() == precision([]) == precision(X[:9]) == precision(X[:9], y[:9]) == "float32"
    assert precision(X, precision="float32") == "float32"
    in_int8 = Network.in_int8

    def spoilt(*arguments):
        network = in_int8(*arguments)
        network.table = network.table[::-1]
        return network

    monkeypatch.setattr(Network, "in_int8", spoilt)
    assert precision(X) == precision(X, y) == "float32"
    assert precision(X, precision="int8") == "int8"


def test_wrappers_lose_every_part_that_needs_torch(tuned, tagged_text, tmp_path):
    X, y = tagged_text(100)
    texts, quick = list(map(" ".join, X)), clone(tuned).set_params(max_epochs=1)
    recognizer = skda.EntityRecognizer(skda.NgramDenoiser(quick), cv=0)
    spans = [[(0, len(row[0]), "PER")] for row in X]
    projection = skda.ProjectionTagger(FrozenEstimator(tuned), learner=quick)
    steps = [("tokenizer", skda.Tokenizer().fit(X)), ("tagger", FrozenEstimator(tuned))]
    for model, rows, labels in [
        (recognizer.fit(texts[:30], spans[:30]), texts, spans),
        (projection.fit(list(zip(X[:30], X, strict=False))), X, y),
        (skda.DomainPipeline(steps), texts, y),
    ]:
        before = repr(model)
        exported = through_file(without_torch(model, rows), tmp_path / "model")
        assert exported.score(rows, labels) == pytest.approx(model.score(rows, labels), abs=0.02)
        assert repr(model) == before


def test_it_loads_and_tags_where_torch_cannot_be_imported(tuned, tmp_path, run_without):
    skda.save(without_torch(tuned, precision="int8"), tmp_path / "model")
    script = "print(*skda.load(sys.argv[1]).predict([['Ada', 'went', 'to', 'Oslo']])[0])"
    printed = run_without("torch transformers huggingface_hub", script, tmp_path / "model")
    assert printed.split() == ["B-PER", "O", "O", "B-LOC"]


def test_what_cannot_be_done_is_named(tuned, small, tagged_text):
    X, y = tagged_text(5)
    with pytest.raises(NotFittedError):
        without_torch(clone(tuned))
    with pytest.raises(ValueError, match="precision must be"):
        without_torch(tuned, precision="int4")
    with pytest.raises(NotImplementedError, match="AdversarialTagger needs torch"):
        without_torch(small("tpann", max_epochs=1).fit(X, y))
    with pytest.raises(NotImplementedError, match="Fit it again"):
        without_torch(skda.load(FORMAT_1 / "neural-classifier.skda.gz"))
    exported = without_torch(tuned)
    with pytest.raises(ValueError, match="only predicts"):
        clone(exported).fit(X, y)
    exported.transitions_ = exported.transitions_[1:]
    with pytest.raises(ValueError, match="do not fit"):
        exported.predict(X)
