"""An encoder's states as a CRF's features."""

import shutil

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn_crfsuite import CRF

import skda
from skda import CRFTagger, FrozenEncoder, TokenFeatures
from skda.pretrained import TokenStates
from skda.tag import AttributeIndex, Examples
from skda.tag.crf import dense
from skda.tag.crf.likelihood import NegativeLogLikelihood
from skda.tag.crf.training import Problem


def run(function, items):
    return list(map(function, items))


@pytest.mark.parametrize("by_word", [False, True])
def test_the_gradient_equals_finite_differences(by_word, tagged_text, monkeypatch):
    monkeypatch.setattr(dense, "_ROWS_AT_ONCE", 7)
    (X, y), rng = tagged_text(20), np.random.default_rng(0)
    y = [[tag if at == 0 or rng.random() < 0.8 else None for at, tag in enumerate(r)] for r in y]
    features, tags, weights = Examples.checked(
        TokenFeatures().fit_transform(X), y, np.linspace(0.5, 2, len(y))
    )
    text = features.corpus
    vectors = rng.normal(1, 2, (len(text.words if by_word else text.ids), 6)).astype(np.float32)
    states = dense.DenseFeatures(TokenStates(vectors, text.ids if by_word else None), 3.0)
    matrix = AttributeIndex().learn(features)
    pattern, curvature = Problem(matrix, tags, weights, dense=states).pattern()
    words_only = NegativeLogLikelihood(matrix, tags.ids, weights, pattern, run)
    loss = dense.DenseLikelihood(words_only, states, run)
    point = rng.normal(0, 0.2, len(curvature)).astype(np.float32)
    gradient = loss(point)[1].copy()
    for first in [0, len(point) - 6 * len(tags.words)] * 4:
        step = rng.normal(0, 0.003, len(point)).astype(np.float32)
        step[:first] = 0
        slope = (loss(point + step)[0] - loss(point - step)[0]) / 2
        assert gradient @ step == pytest.approx(slope, rel=0.01, abs=1e-3)


@pytest.mark.parametrize("layers", [0, 2])
def test_states_tag_words_that_were_never_seen(layers):
    def rows(animals, vehicles):
        words = [*animals.split(), *vehicles.split()]
        tags = ["ANIMAL"] * len(animals.split()) + ["VEHICLE"] * len(vehicles.split())
        return [["the", word, "left"] for word in words], [["-", tag, "-"] for tag in tags]

    seen = rows("cat dog horse pig lion deer", "car bus train van ship plane")
    unseen = rows("rabbit cow sheep monkey wolf", "truck boat taxi ferry jeep")
    encoder = FrozenEncoder("sentence-transformers/all-MiniLM-L6-v2", layers)
    with_states, without = (
        make_pipeline(TokenFeatures(encoder=given), CRFTagger()).fit(*seen).score(*unseen)
        for given in (encoder, None)
    )
    assert with_states == 1
    assert without <= 0.9


def test_a_long_text_is_scored_in_parts_alike(bert, tagged_text, monkeypatch):
    X, y = tagged_text(30)
    model = make_pipeline(TokenFeatures(encoder=FrozenEncoder(bert)), CRFTagger()).fit(X, y)
    features = model[0].transform([[], *X, []])
    whole = model[1].marginal_matrix(features)
    monkeypatch.setattr(dense, "_STATES_AT_ONCE", 20)
    np.testing.assert_allclose(model[1].marginal_matrix(features), whole, atol=1e-5)


def test_a_saved_tagger_needs_no_torch_hub_or_checkpoint(folder, tagged_text, run_without):
    (X, y), file = tagged_text(30), folder.with_name("model")
    model = skda.make_tagger(encoder=folder).fit(X, y)
    skda.save(model, file)
    shutil.rmtree(folder)
    rows = [["zed", "went", "to", "rio"]]
    script = f"print(skda.load(sys.argv[1]).predict_marginals({rows})[0][0]['O'])"
    printed = run_without("torch transformers huggingface_hub safetensors", script, file)
    assert float(printed) == pytest.approx(model.predict_marginals(rows)[0][0]["O"], rel=1e-4)


@pytest.mark.parametrize("learner", [skda.TokenwiseTagger(MultinomialNB()), CRF()])
def test_a_learner_that_cannot_read_states_does_not_drop_them(learner, bert, tagged_text):
    model = make_pipeline(TokenFeatures(encoder=FrozenEncoder(bert)), learner)
    with pytest.raises(ValueError, match="only CRFTagger and AdaptiveTagger"):
        model.fit(*tagged_text(10))
    assert model[0].transform([["went"]])[0][0]["word"] == "went"


def test_a_warm_start_keeps_the_weights_of_the_states(bert, tagged_text):
    X, y = tagged_text(30)
    features = TokenFeatures(encoder=FrozenEncoder(bert)).fit_transform(X)
    crf = CRFTagger(warm_start=True).fit(features, y)
    converged = crf.objective_
    assert crf.set_params(max_iter=1).fit(features, y).objective_ <= 1.01 * converged
