"""FrozenEncoder's states are those that transformers computes."""

import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from skda import FrozenEncoder
from skda.corpus import Corpus
from skda.pretrained.architectures import ARCHITECTURES

SENTENCE = ["Ada", "flew", "to", "rio", "today"]
TEXTS = ["great to Oslo", "dull today", "Ada went to great Lima today"]
CLOSE = {"atol": 3e-3, "rtol": 2e-3}  # states are kept in float16


def peer_states(folder, words):
    """Each layer's states, marks included, and each piece's word."""
    pieces = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(words, is_pretokenized=True)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    with torch.no_grad():
        layers = model(torch.tensor([pieces.ids]), output_hidden_states=True).hidden_states
    return torch.cat(layers).numpy(), np.array(pieces.word_ids)


def peer_words(folder, words):
    layers, owners = peer_states(folder, words)
    return np.stack([layers[:, owners == at].mean(axis=1) for at in range(len(words))], axis=1)


def own_words(folder, words, layers=3, precision="float32", **settings):
    text = Corpus.from_sentences([words])
    encoder = FrozenEncoder(folder, layers, precision=precision, **settings).fit(text)
    vectors, rows = encoder.token_states(text)
    return vectors if rows is None else vectors[rows]


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_each_architecture(kind, tiny):
    words = SENTENCE * 25  # 175 pieces, past the 128 that MPNet tells apart
    expected = peer_words(tiny(kind), words)
    for layers in (1, 3):
        np.testing.assert_allclose(own_words(tiny(kind), words, layers), expected[layers], **CLOSE)
    error = own_words(tiny(kind), words, precision="int8") - expected[3]
    assert 0.002 < np.linalg.norm(error) / np.linalg.norm(expected[3]) < 0.05


def test_no_layers_is_the_mean_of_the_tables_rows(bert):
    table = load_file(bert / "model.safetensors")["bert.embeddings.word_embeddings.weight"].numpy()
    tokenizer = Tokenizer.from_file(str(bert / "tokenizer.json"))
    expected = [table[tokenizer.encode(word).ids[1:-1]].mean(axis=0) for word in SENTENCE * 2]
    np.testing.assert_allclose(own_words(bert, SENTENCE * 2, 0), expected, atol=1e-6)
    np.testing.assert_allclose(own_words(bert, SENTENCE * 2, 0, "int8"), expected, atol=3e-3)


def test_a_word_may_have_its_first_pieces_state(bert):
    layers, owners = peer_states(bert, SENTENCE)
    text = Corpus.from_sentences([SENTENCE])
    found = FrozenEncoder(bert, precision="float32").fit(text).token_states(text, first_piece=True)
    firsts = [owners.tolist().index(at) for at in range(len(SENTENCE))]
    np.testing.assert_allclose(found.vectors, layers[2, firsts], **CLOSE)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_weights(dtype, folder):
    weights = load_file(file := folder / "model.safetensors")
    save_file({name: weight.to(dtype) for name, weight in weights.items()}, file)
    expected = peer_words(folder, SENTENCE)[3]
    np.testing.assert_allclose(own_words(folder, SENTENCE), expected, **CLOSE)


@pytest.mark.parametrize(
    "renamed",
    [{"Norm.weight": "Norm.gamma", "Norm.bias": "Norm.beta"}, {"bert.": ""}],
    ids=["legacy", "bare"],
)
def test_other_names_for_the_weights(renamed, bert, folder):
    weights = load_file(bert / "model.safetensors")
    for old, new in renamed.items():
        weights = {name.replace(old, new): weight for name, weight in weights.items()}
    save_file(weights, folder / "model.safetensors")
    np.testing.assert_array_equal(own_words(folder, SENTENCE), own_words(bert, SENTENCE))


@pytest.mark.parametrize(
    "settings",
    [
        {"do_lower_case": False},
        {"do_lower_case": True, "strip_accents": False},
        {"do_lower_case": True},
    ],
    ids=str,
)
def test_a_vocabulary_file_alone(settings, folder):
    ids = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(ids))
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    text = "Ada went TO café, today 中"
    words = FrozenEncoder(folder).fit([text]).subwords_
    expected = transformers.AutoTokenizer.from_pretrained(folder)(text)["input_ids"]
    assert [*words.before, *words.split([text])[0], *words.after] == expected
    assert words.split([""])[0].tolist() == [ids["[UNK]"]]


def test_a_long_sentence_is_read_in_windows_that_overlap(bert):
    words = np.random.default_rng(0).choice(["to", "went", "Oslo", "dull"], 36).tolist()
    # 16 pieces at once, of which 2 a side are only context.
    windows = [(0, 14, 0, 12), (10, 26, 2, 14), (22, 36, 2, 14)]
    expected = [peer_words(bert, words[a:b])[3, first:end] for a, b, first, end in windows]
    found = own_words(bert, words, max_length=18)
    np.testing.assert_allclose(found, np.vstack(expected), **CLOSE)
    encoder = FrozenEncoder(bert, 3, max_length=18, precision="float32").fit(TEXTS)
    ends = peer_words(bert, words[:8] + words[-8:])[3].mean(axis=0)
    np.testing.assert_allclose(encoder.transform([" ".join(words)])[0], ends, **CLOSE)
    whole = encoder.set_params(whole_texts=True).transform(["to", " ".join(words)])[1]
    np.testing.assert_allclose(whole, found.mean(axis=0), **CLOSE)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_mean_tokens": True}, lambda x: x.mean(0)),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda x: x[3:].mean(0)),
        ({"pooling_mode_max_tokens": True}, lambda x: x.max(0)),
    ],
)
def test_a_sentence_encoders_own_prompt_and_pooling(settings, pool, folder):
    (folder / "1").mkdir()
    for name, content in {
        "modules.json": [{"path": "1", "type": "sentence_transformers.models.Pooling"}],
        "1/config.json": settings,
        "config_sentence_transformers.json": {"prompts": {"classification": "Ben flew "}},
    }.items():
        (folder / name).write_text(json.dumps(content))
    encoder = FrozenEncoder(folder, precision="float32")
    expected = [pool(peer_states(folder, f"Ben flew {text}".split())[0][3]) for text in TEXTS]
    np.testing.assert_allclose(encoder.fit_transform(TEXTS), expected, **CLOSE)
    plain = encoder.set_params(prompt="", pooling=None).fit_transform(TEXTS[:1])[0]
    np.testing.assert_allclose(plain, peer_words(folder, TEXTS[0].split())[3].mean(0), **CLOSE)


def test_a_real_sentence_encoder_in_int8():
    name, text = "sentence-transformers/all-MiniLM-L6-v2", "The café's espresso machine broke."
    inputs = transformers.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(name)(**inputs)[0][0].mean(0).detach().numpy()
    found = FrozenEncoder(name).fit_transform([text])[0]
    assert np.linalg.norm(found - expected) < 0.12 * np.linalg.norm(expected)
