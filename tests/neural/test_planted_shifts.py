"""Each mechanism must raise target accuracy on a shift of the kind that it is meant for."""

import shutil

import numpy as np
import pytest
import transformers

import skda

KNOWN, NEW = ("abc", "def"), ("ghijkl", "mnopqr")


def topical(n_rows, words, seed):
    """Sentences on one of two topics each. A word is a letter, and its tag is its topic."""
    rng = np.random.default_rng(seed)
    X = [rng.choice(list(words[i % 2]), 6).tolist() for i in range(n_rows)]
    return X, [["XY"[i % 2]] * 6 for i in range(n_rows)]


def score_on_new_words(model):
    """Only raw text, where they stand beside known words, says what the new words are about."""
    mixed = [2 * known + new for known, new in zip(KNOWN, NEW, strict=True)]
    X, y, _ = skda.stack_domains(source=topical(50, KNOWN, 0), unlabeled=topical(300, mixed, 1)[0])
    return model.fit(X, y).score(*topical(100, NEW, 2))


@pytest.fixture
def plain(small):
    settings = {"plain_inputs": True, "char_filters": 0, "crf": False, "validation_fraction": 0}
    return lambda kind, **own: small(kind, **settings | own)


def test_the_adversary_unlearns_a_cue_that_only_the_source_has(plain):
    def rows(seed, cues):
        # The word gives the tag, and in the source so do two further columns, which drown it.
        tags = np.random.default_rng(seed).integers(2, size=(100, 4))
        X = [[("ab"[tag], *cues[tag] * 2) for tag in row] for row in tags]
        return X, np.array(["X", "Y"])[tags].tolist()

    X, y, _ = skda.stack_domains(source=rows(0, "xy"), unlabeled=rows(1, "xx")[0])
    model = plain("tpann", reconstruction_weight=0, lm_weight=0, reversal=0.5)
    model.set_params(max_epochs=4, word_dropout=0.0)
    # The game does not settle on every seed.
    fits = (model.set_params(random_state=seed).fit(X, y) for seed in range(3))
    assert np.mean([fit.score(*rows(2, "xx")) for fit in fits]) > 0.7
    assert model.set_params(adversarial_weight=0).fit(X, y).score(*rows(2, "xx")) < 0.6


@pytest.mark.parametrize("weight", ["reconstruction_weight", "lm_weight"])
def test_tpanns_word_losses_teach_words_that_only_raw_text_has(plain, weight):
    model = plain("tpann", adversarial_weight=0, reconstruction_weight=0, lm_weight=0)
    assert score_on_new_words(model.set_params(word_dropout=0.3)) < 0.6
    assert score_on_new_words(model.set_params(**{weight: 1.0})) > 0.9


@pytest.mark.parametrize(
    "settings", [{"lm_weight": 1.0, "raw_tokens": 0}, {"lm_weight": 0}], ids=["joint", "first"]
)
def test_the_language_model_teaches_words_that_only_raw_text_has(plain, settings):
    assert score_on_new_words(plain("pgn", **settings)) > 0.9
    assert score_on_new_words(plain("pgn", lm_weight=0, raw_tokens=0)) < 0.6


def test_the_masked_language_model_teaches_words_that_only_raw_text_has(small, tiny_bert, tmp_path):
    # The embeddings are never trained, so they must start as far apart as a pretrained model's.
    bert = transformers.BertForMaskedLM.from_pretrained(tiny_bert)
    bert.get_input_embeddings().weight.data *= 15
    bert.save_pretrained(shutil.copytree(tiny_bert, tmp_path / "bert"))
    model = small("encoder", self_training=False, max_epochs=10, labeled_tokens=300)
    model.set_params(model=tmp_path / "bert", masked_tokens=20_000, precision="float32")
    assert score_on_new_words(model) > 0.85
    assert score_on_new_words(model.set_params(masked_lm=False)) < 0.7
