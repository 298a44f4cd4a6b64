"""What each part of the two papers' models is there to do."""

import numpy as np
import pytest
import torch

import skda
from skda.corpus import Corpus
from skda.neural.bilstm import adversarial
from skda.neural.bilstm.generation import LanguageModels
from skda.neural.bilstm.recurrent import LANGUAGE_MODEL
from skda.neural.bilstm.word_prediction import Targets


@pytest.fixture
def shouting(tagged_text):
    """The target is the source's grammar in capitals, so its domain is easy to tell."""
    raw = [[word.upper() + "!" for word in row] for row in tagged_text(40, seed=1)[0]]
    return skda.stack_domains(source=tagged_text(40), unlabeled=raw)[:2]


def test_the_discriminator_ends_nearer_chance_with_the_reversal(small, shouting):
    def loss(reversal):
        model = small("tpann", reversal=reversal, reconstruction_weight=0, max_epochs=4)
        return model.set_params(learning_rate=0.005).fit(*shouting).history_[-1]["domain"]

    assert loss(0.0) < 0.35
    assert loss(2.0) == pytest.approx(np.log(2), abs=0.2)


def test_the_decoder_learns_to_reconstruct(small, tagged_text):
    # Without the encoder's summary, no decoder could tell which of the two sentences is next.
    raw = [["red"] * 4, ["blue"] * 4] * 20
    X, y, _ = skda.stack_domains(source=tagged_text(40), unlabeled=raw)
    model = small("tpann", adversarial_weight=0, reconstruction_weight=0.4, word_dropout=0.0)
    model.fit(X, y)
    losses = [epoch["reconstruction"] for epoch in model.history_]
    assert losses[-1] < 0.3 < losses[0]


def test_the_language_model_cannot_see_the_word_that_it_predicts(small, rows):
    model = small("pgn", max_epochs=1, raw_tokens=0).fit(*rows[:2])
    text = Corpus.from_sentences([["Ada", "went", word, "Oslo", "today"] for word in ("to", "Ben")])
    with torch.no_grad():
        states = model.network_(model._prepare(text), np.arange(2), 1, LANGUAGE_MODEL)
    forwards, backwards = (half.view(2, 5, -1) for half in states.chunk(2, dim=1))
    targets = Targets.of(Corpus.concatenate([text, text]), np.arange(4), 100)
    after, before = LanguageModels(16, targets, 5).neighbours(np.arange(10), text.offsets)
    for half, predicted in ((forwards, after), (backwards, before)):
        (place,) = np.flatnonzero(predicted[:5] != predicted[5:])
        assert predicted[place] == targets.ids[2]
        torch.testing.assert_close(half[0, place], half[1, place])
        assert not torch.allclose(half[0, 2], half[1, 2], atol=1e-3)
    assert after[4] == before[5] == len(targets.noise) - 1


def test_the_language_models_learn_both_domains(small, rows):
    first, last = small("pgn", lm_weight=1.0, raw_tokens=0, max_epochs=2).fit(*rows[:2]).history_
    assert all(last[name] < 0.9 * first[name] for name in ("source words", "target words"))


@pytest.mark.parametrize(
    ("kind", "settings", "losses"),
    [
        ("tpann", {}, {"source tags", "domain", "reconstruction", "target words"}),
        ("tpann", {"lm_weight": 0, "char_filters": 0}, {"source tags", "domain", "reconstruction"}),
        (
            "tpann",
            {"adversarial_weight": 0, "reconstruction_weight": 0, "optimizer": "adagrad"},
            {"source tags", "target words"},
        ),
        ("pgn", {"lm_weight": 0.2}, {"source tags", "source words", "target words"}),
        ("pgn", {"lm_weight": 0, "generate": False, "optimizer": "sgd"}, {"source tags"}),
    ],
)
def test_each_part_can_be_switched_off(small, rows, kind, settings, losses):
    epoch = small(kind, max_epochs=1, **settings).fit(*rows[:2]).history_[-1]
    assert set(epoch) == {"stage", "epoch", "tokens", "seconds", *losses}


def test_the_targets_own_lstm_is_used_for_target_rows_alone(small, rows):
    X, y, _ = rows
    model = small("pgn", max_epochs=1, lm_weight=0.2).fit(X, y)
    default, target, source = (model.predict_marginals(X[:1], d)[0] for d in (None, [-1], [1]))
    assert default == target != source
    model.fit(X[:40], y[:40])
    assert model.predict_marginals(X[:1])[0] == model.predict_marginals(X[:1], [1])[0]


def test_the_targets_language_model_cannot_pull_its_tagger_far_from_the_sources(small, rows):
    lstm = small("pgn", lm_weight=5.0, learning_rate=0.03).fit(*rows[:2]).network_.lstm
    assert 0 < (lstm(1, 0) - lstm(0, 0)).norm() < 0.15 * lstm(0, 0).norm()


def test_by_default_vectors_and_clusters_come_from_the_raw_rows(small, rows):
    model = small("tpann", vectors="auto", clusters="auto", max_epochs=1).fit(*rows[:2])
    features = model.lexicon_.features
    assert "zoe" in features.vectors_.words_
    assert "zoe" in features.clusters_.paths_


@pytest.mark.parametrize("kind", ["tpann", "pgn"])
def test_raw_text_has_its_own_budget(small, tagged_text, kind):
    X, y, _ = skda.stack_domains(source=tagged_text(10), unlabeled=tagged_text(1500, seed=1)[0])

    def tokens_read(raw_tokens):
        model = small(kind, raw_tokens=raw_tokens, max_epochs=1, batch_tokens=20).fit(X, y)
        return sum(epoch["tokens"] for epoch in model.history_)

    # Ten labelled sentences make ten steps, and TPANN's step reads at most a 25th of the text.
    expected = {"tpann": 0.4 * 1500, "pgn": 1500}[kind]
    assert tokens_read(2000) - tokens_read(500) == pytest.approx(expected, rel=0.25)


def test_the_reversal_starts_at_nothing_and_rises_to_its_strength(small, rows, monkeypatch):
    strengths = []

    def recorded(values, strength):
        strengths.append(strength)
        return values

    monkeypatch.setattr(adversarial, "reverse_gradient", recorded)
    small("tpann", reversal=0.7, max_epochs=1).fit(*rows[:2])
    assert strengths == sorted(strengths)
    assert (strengths[0], strengths[-1]) == pytest.approx((0, 0.7), abs=0.001)


def test_fine_tuning_keeps_the_autoencoder_but_not_the_adversary(small, tagged_text):
    X, y, domains = skda.stack_domains(source=tagged_text(10), target=tagged_text(10, seed=1))
    last = small("tpann", max_epochs=1).fit(X, y, sample_domain=domains).history_[-1]
    assert last["stage"] == "fine-tuning"
    assert {"reconstruction", "target words"} < last.keys()
    assert "domain" not in last


def test_plain_inputs_are_the_word_alone_as_it_was_written(small, tagged_text):
    raw = [[word.lower() for word in row] for row in tagged_text(300, seed=1)[0]]
    X, y, _ = skda.stack_domains(source=tagged_text(40), unlabeled=raw)
    model = small("tpann", clusters="auto", max_epochs=1, raw_tokens=100)
    assert model.fit(X, y).surface_
    assert {"cluster", "shape"} < model.lexicon_.values.keys()
    assert not model.set_params(plain_inputs=True).fit(X, y).surface_
    assert list(model.lexicon_.values) == ["word"]


def test_a_word_of_just_one_raw_row_gets_no_vector(small, tagged_text):
    X, y, _ = skda.stack_domains(source=tagged_text(9), unlabeled=[["pin"] * 9] + [["new"]] * 9)
    words = small("pgn", max_epochs=1).fit(X, y).lexicon_.values["word"]
    assert "new" in words
    assert "pin" not in words
