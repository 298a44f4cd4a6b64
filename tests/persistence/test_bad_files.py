import json
import pickle
import random
import sys

import numpy as np
import pytest
import sklearn
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import skda
from skda.io import InputError
from skda.persistence.container import Data, read_container, write_container


@pytest.fixture
def path(tmp_path):
    tokenizer = skda.Tokenizer().fit([[f"{letter}." for letter in "abcdefghijklmnopqrst"]])
    tokenizer.table_ = {"weights": np.arange(6.0), "pair": (1, np.int32(2))}
    skda.save(make_pipeline(FrozenEstimator(tokenizer)), tmp_path / "model.skda")
    return tmp_path / "model.skda"


def forge(path, **changes):
    """Rewrite a file's description, with a checksum to match."""
    text, old, _ = read_container(path)
    data = Data()
    data.add(bytes(old))
    write_container(path, json.loads(text) | changes, data)


def test_every_cut_is_noticed(path):
    whole = path.read_bytes()
    for size in range(1, len(whole), 7):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short"):
            skda.load(path)


def test_every_changed_byte_is_noticed(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(InputError):
            skda.load(path)
    path.write_bytes(whole + b"\0")
    with pytest.raises(InputError, match="altered"):
        skda.load(path)


def test_a_newer_format_says_to_upgrade(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:8] + b"\x63" + whole[9:])
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        skda.load(path)


def test_a_pickle_is_refused_and_not_run(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    for content in (pickle.dumps(MakesAFile()), b"", b"text,label\n"):
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(InputError, match="not a skda model"):
            skda.load(tmp_path / "model")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "node",
    [
        ["instance", "this.s", {}],
        ["instance", "skda.corpus.tokenizer.Counter", {}],
        ["instance", "skda.corpus.convert_tags", {}],
        ["instance", "sklearn.pipeline.Parallel", {}],
        ["compiled", "pathlib.Path", [], []],
        ["instance", "skda.tag.Examples", {}],
        ["compiled", "Tokenizer", [], []],
        ["constant", "eval"],
        ["constant", "load"],
    ],
    ids=str,
)
def test_names_off_the_allow_list_are_refused(path, node):
    forge(path, nodes=[node], root=[0])
    with pytest.raises(InputError, match="does not load"):
        skda.load(path)
    assert "this" not in sys.modules


def test_bytes_cannot_pose_as_python_objects(path):
    forge(path, nodes=[["array", "O", [1], "C", [0, 8]]], root=[0])
    with pytest.raises(InputError, match="malformed"):
        skda.load(path)


def test_only_foreign_steps_need_their_version(path):
    forge(path, **{"scikit-learn": "0.99.0"})
    assert skda.load(path).transform(["a. b"])[0] == ["a.", "b"]
    skda.save(MultinomialNB().fit([[1], [2]], [0, 1]), path)
    forge(path, **{"scikit-learn": "0.99.0"})
    with pytest.raises(InputError, match=rf"MultinomialNB.*0\.99\.0.*{sklearn.__version__}"):
        skda.load(path)


def test_fuzzed_descriptions_load_or_get_a_clear_error(path):
    whole, rng, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(200):
        path.write_bytes(whole)
        nodes = json.loads(read_container(path)[0])["nodes"]
        node = rng.choice(nodes)
        junk = [None, -1, 2**70, "", "dict", [], [99], [[0]], {}, [0, 2**40], *rng.choice(nodes)]
        node[rng.randrange(len(node))] = rng.choice(junk)
        forge(path, nodes=nodes)
        try:
            skda.load(path)
        except InputError:
            refused += 1
    assert refused > 100
