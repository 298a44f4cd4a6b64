import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import make_pipeline

import skda
from skda import BrownClusters, CRFTagger, TokenFeatures, WordVectors
from skda.tag import AttributeIndex
from skda.tag.features.properties import shapes


def test_every_kind_of_feature(tagged_text):
    text = [[(word, "X") for word in row] for row in tagged_text(50)[0]]
    features = TokenFeatures(
        BrownClusters(4),
        WordVectors("svd", vector_size=3, cluster_sizes=(2, 4)),
        path_lengths=(1,),
        dense_vectors=2,
        usual_case=True,
        word_functions={"length": len},
        token_function=lambda sentence, i: {"last": i == len(sentence) - 1},
    ).fit(text)
    to, oslo, new = features.transform([[("to", "TO"), ("Oslo", "NNP"), ("Xi-3", "NN")]])[0]
    paths, groups = features.clusters_.paths_, features.vectors_.clusters_of(["to", "Oslo"])[4]
    expected = {
        "word": "oslo",
        "-2:word": "<edge>",
        "-1:word|word": "to|oslo",
        "+1:shape": "Xx-d",
        "prefix2": "os",
        "suffix4": "oslo",
        "column1|+1:column1": "NNP|NN",
        "-1:cluster|cluster": f"{paths['to']}|{paths['Oslo']}",
        "cluster1": paths["Oslo"][0],
        "-1:group4|group4": "|".join(groups),
        "-1:length": 2,
    }
    assert expected.items() <= oslo.items()
    assert sum(oslo.get(f"vector{i}", 0) ** 2 for i in range(3)) == pytest.approx(4)
    assert (to["case"][0], oslo["case"][0] in "123", new["case"]) == ("-", True, "0X")
    assert not {"cluster", "group4", "vector0", "-1:cluster|cluster"} & new.keys()
    assert (new["last"], "last" in oslo) == (1, False)


def test_shapes_of_any_script():
    words = ["IL-2a", "ÉCOLE", "北京2008", "", "a b\n", "", "😀😀!", "\ud800"]
    assert shapes(words) == ["X-dx", "X", "ad", "", "x x ", "", "😀!", "\ud800"]


@pytest.mark.parametrize("from_file", [False, True])
def test_many_words_get_the_affixes_that_few_do(from_file, tmp_path):
    rng = np.random.default_rng(0)
    letters = ["a", "b", "É", "ß", "中", "😀", "\0", "#"]
    words = [
        "".join(letters[i] for i in rng.integers(8, size=n)) for n in rng.integers(8, size=900)
    ]
    X = [words[i : i + 3] for i in range(0, 900, 3)]
    model = make_pipeline(TokenFeatures(hide_rare=True), CRFTagger(max_iter=5))
    model.fit(X[:150], rng.choice(["N", "V"], (150, 3)).tolist())
    one_by_one = [model[-1].marginal_matrix(model[0].transform([row])) for row in X]
    if from_file:
        skda.save(model, tmp_path / "model")
        model = skda.load(tmp_path / "model")
    together = model[-1].marginal_matrix(model[0].transform(X))
    np.testing.assert_allclose(together, np.vstack(one_by_one), atol=1e-5)


def test_the_container_slices_like_an_array():
    sentences = [["a"], [], ["b", "c"]]
    features = TokenFeatures(token_function=lambda s, i: {"at": str(i)}).fit_transform(sentences)
    dicts = list(features)
    assert features.shape == (3,)
    assert list(features[[2, 0]]) == [dicts[2], dicts[0]]
    assert list(features[1:]) == list(features[[False, True, True]]) == dicts[1:]
    assert features[-1] == dicts[2]


def test_raw_rows_may_lack_the_extra_columns_but_test_rows_may_not():
    features = TokenFeatures()
    rows = features.fit_transform([[("a", "DT"), ("b", "NN")], ["raw", "text"]])
    tagger = CRFTagger().fit(rows, [["x", "y"], None])
    assert tagger.predict(features.transform([[("c", "NN")]]))[0] == ["y"]
    with pytest.raises(ValueError, match="extra column"):
        features.transform([["c"]])


@pytest.mark.parametrize(
    ("functions", "message"), [({"shape": len}, "built-in"), ({"f": lambda w: float("nan")}, "NaN")]
)
def test_bad_word_functions_are_refused(functions, message):
    with pytest.raises(ValueError, match=message):
        list(TokenFeatures(word_functions=functions).fit_transform([["a"]]))


def test_a_word_functions_features_do_not_depend_on_the_batch():
    features = TokenFeatures(word_functions={"grouped": lambda w: w.istitle() and w[0]}).fit(
        [["a"]]
    )
    assert features.transform([["to"]])[0] == features.transform([["to"], ["Oslo"]])[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dense_vectors": float("nan")}, "dense_vectors"),
        ({"path_lengths": 4}, "path_lengths"),
        ({"path_lengths": (-1,)}, "path_lengths"),
        ({"vectors": WordVectors("svd", cluster_sizes=(0,))}, "cluster_sizes"),
        ({"word_functions": {"size": lambda word: 1e30}}, "huge"),
        (
            {"vectors": WordVectors("svd"), "dense_vectors": 1, "word_functions": {"vector1": len}},
            "built-in",
        ),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        list(TokenFeatures(**options).fit_transform([["Ada", "left"]]))


def test_the_plain_matrix_holds_each_tokens_dict():
    features = TokenFeatures(
        vectors=WordVectors("svd", vector_size=3, cluster_sizes=(2,)),
        dense_vectors=1,
        token_function=lambda sentence, i: ["twice", f"at{i}", "twice"],
    ).fit_transform([["Ada", "left", "Oslo"], [], ["Ben", "left"]])
    index = AttributeIndex()
    matrix = index.learn(features).to_csr().toarray()
    tokens = [token for sentence in features for token in sentence]
    expected = DictVectorizer(separator=":", sparse=False).fit(tokens)
    columns = [index.names().index(name) for name in expected.feature_names_]
    np.testing.assert_allclose(matrix[:, columns], expected.transform(tokens))
    assert np.count_nonzero(matrix) == np.count_nonzero(matrix[:, columns])


@pytest.mark.parametrize(
    "tokens",
    [
        [{b"a": b"x", "b": "café".encode(), b"c": 2}, {"a": "x"}],
        [{b"d": [b"u", "v"], b"e": {b"f": b"g"}}, [b"p", "q"]],
    ],
)
def test_bytes_are_read_as_crfsuite_reads_them(tokens):
    from pycrfsuite import ItemSequence

    from skda.tag.features.token_attributes import TokenAttributes

    read = TokenAttributes.from_tokens(tokens)
    assert [read.of_token(0), read.of_token(1)] == ItemSequence(tokens).items()


def test_turkish_capitals_match_their_small_letters():
    features = TokenFeatures(BrownClusters(2, normalize="case")).fit([["iyi", "kırık"]])
    small, capital = features.transform([["iyi", "kırık"], ["İYİ", "KIRIK"]])
    for name in ("word", "cluster"):
        assert [token[name] for token in small] == [token[name] for token in capital]
