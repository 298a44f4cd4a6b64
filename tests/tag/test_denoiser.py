import copy
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import skda
from skda.corpus import convert_tags
from skda.domains import DomainSplit
from skda.metrics import span_f1, token_accuracy
from skda.tag import CRFTagger, NgramDenoiser, TokenFeatures
from skda.tag.denoise.codes import vector_codes
from skda.tag.denoise.neighbours import find_neighbourhoods
from skda.words import BrownClusters, WordVectors

SLOTS = {
    "PER": [f"{start}{end}" for start in ("An", "Bo", "Ca", "Di") for end in ("na", "ra", "le")],
    "LOC": [f"{start}{end}" for start in ("Os", "Ro", "Li", "Ky") for end in ("lo", "me", "iv")],
    "VERB": ["visited", "left", "liked", "toured"],
    "DAY": ["today", "yesterday", "again"],
}


def toy_text(n_sentences, spans=True, seed=0):
    """Sentences such as "so mr Anna Bora visited old Oslo today"."""
    rng = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(n_sentences):
        names = rng.choice(SLOTS["PER"], rng.integers(1, 3)).tolist()
        verb, place, day = (str(rng.choice(SLOTS[slot])) for slot in ("VERB", "LOC", "DAY"))
        X.append(["so", "mr", *names, verb, "old", place, day])
        if spans:
            y.append(["O", "O", *["B-PER", "I-PER"][: len(names)], "O", "O", "B-LOC", "O"])
        else:
            y.append(["ADV", "NOUN", *["PER"] * len(names), "VERB", "ADJ", "LOC", "ADV"])
    return X, y


def flipped(y, rate, seed=0):
    rng, tags = np.random.default_rng(seed), sorted({tag for row in y for tag in row})
    return [[str(rng.choice(tags)) if rng.random() < rate else tag for tag in row] for row in y]


def crf():
    return Pipeline([("features", TokenFeatures()), ("crf", CRFTagger(max_iter=20))])


@pytest.mark.parametrize("shared_bits", [0, 2, 64])
@pytest.mark.parametrize("k", [1, 4, 200])
def test_votes_equal_those_of_a_quadratic_search(k, shared_bits):
    rng = np.random.default_rng(k)
    codes, labels = rng.integers(64, size=120), rng.integers(-1, 3, size=120).astype(np.int32)
    keys = codes.astype(np.uint64) << np.uint64(58)
    found = find_neighbourhoods(keys, labels, np.ones(120, np.float32), 3, k, shared_bits)
    for unit, code in enumerate(codes):
        distances = np.array([int(code ^ other).bit_length() for other in codes])
        expected = np.zeros(3)
        for distance in range(max(6 - shared_bits, 0) + 1):
            tied = np.bincount(labels[(distances == distance) & (labels >= 0)], minlength=3)
            room = max(k + 1 - expected.sum(), 0) if distance else np.inf
            expected += tied * min(1, room / max(tied.sum(), 1))
        np.testing.assert_allclose(found.votes[found.cells[unit]], expected, atol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_random_tag_noise_is_mended(rate):
    X, y = toy_text(400, spans=False)
    assert token_accuracy(y, NgramDenoiser().fit(X, flipped(y, rate)).labels_) > 0.995


@pytest.mark.parametrize("scheme", ["IO", "IOB1", "IOB2", "BIOES"])
def test_spans_come_back_mended_and_well_formed(scheme):
    X, y = toy_text(400)
    noisy = convert_tags(flipped(y, 0.15), scheme)
    labels = NgramDenoiser().fit(X, noisy).labels_
    assert span_f1(y, noisy) < 0.8 and span_f1(y, labels) > 0.95
    assert list(convert_tags(labels, scheme)) == list(labels)


@pytest.mark.parametrize("spans", [False, True])
def test_clean_labels_are_left_alone(spans):
    X, y = toy_text(300, spans)
    denoiser = NgramDenoiser().fit(X, y)
    assert list(denoiser.labels_) == y and denoiser.changes_ == []


@pytest.mark.parametrize("slip", ["O", "B-PER"])
def test_slips_in_one_type_are_noticed(slip):
    (X, y), rng = toy_text(300), np.random.default_rng(0)
    noisy = [[slip if t == "B-LOC" and rng.random() < 0.2 else t for t in row] for row in y]
    assert span_f1(y, NgramDenoiser().fit(X, noisy).labels_) > 0.99


def missing_name():
    """A word list that lacks one place, which is then wrong every time."""
    X, y = toy_text(80)
    return (
        X,
        y,
        [
            [t if w != "Oslo" else "O" for w, t in zip(*r, strict=True)]
            for r in zip(X, y, strict=True)
        ],
    )


@pytest.mark.parametrize(
    ("options", "mended"),
    [
        ({"clusters": BrownClusters(8)}, True),
        ({"vectors": WordVectors(min_count=1)}, True),
        ({"exact": True, "n": 1}, False),
        ({"exact": True, "n": 3}, False),
    ],
)
def test_only_like_words_mend_a_name_that_is_always_wrong(options, mended):
    X, y, noisy = missing_name()
    labels = NgramDenoiser(threshold=0.5, other_words=1, **options).fit(X, noisy).labels_
    assert list(labels) == (y if mended else noisy)


def test_a_token_does_not_vote_for_itself():
    denoiser = NgramDenoiser(exact=True, threshold=0.9).fit(
        [["a"], ["a"], ["b"]], [["X"], ["Y"], ["X"]]
    )
    assert list(denoiser.labels_) == [["Y"], ["X"], ["X"]]


@pytest.mark.parametrize("spans", [False, True])
@pytest.mark.parametrize("action", ["relabel", "unknown"])
def test_changes_account_for_every_difference(spans, action):
    X, y = toy_text(200, spans)
    noisy = flipped(y, 0.15)
    denoiser = NgramDenoiser(action=action).fit(X, noisy)

    def label(tag):
        return tag[2:] if spans and tag not in ("O", None) else tag

    replayed = [list(map(label, row)) for row in noisy]
    for change in denoiser.changes_:
        row, tokens = change.sentence, slice(change.start, change.end)
        assert change.text == " ".join(X[row][tokens])
        assert set(replayed[row][tokens]) == {change.old}
        assert sum(change.votes.values()) == pytest.approx(1, abs=0.04) and change.neighbours
        assert (change.new is None) == (action == "unknown")
        replayed[row][tokens] = [change.new] * (change.end - change.start)
    assert denoiser.changes_ and replayed == [list(map(label, row)) for row in denoiser.labels_]


@pytest.mark.parametrize("spans", [False, True])
def test_unknown_tags_are_filled_only_on_request(spans):
    X, y = toy_text(100, spans)
    holed = copy.deepcopy(y)
    holed[0][-2], holed[1] = None, None
    assert list(NgramDenoiser().fit(X, holed).labels_) == holed
    filled = NgramDenoiser(fill_unknown=True, threshold=0.5).fit(X, holed).labels_
    assert filled[0] == y[0] and filled[1] is None and holed[0][-2] is None


def test_a_span_may_begin_among_unknown_tags():
    X, y = toy_text(50)
    X[0], y[0] = ["mr", "Anna", "Bora"], ["O", None, "I-PER"]
    assert NgramDenoiser().fit(X, y).labels_[0] == y[0]


def test_weights_scale_votes_and_reach_the_estimator():
    X, y = [["a"]] * 4, [["X"], ["X"], ["X"], ["Y"]]
    heavy = NgramDenoiser(exact=True, threshold=0.6).fit(X, y, sample_weight=[1, 1, 1, 9])
    assert heavy.labels_[0] == ["Y"]
    idle = NgramDenoiser(crf(), threshold=1).fit(X, y, sample_weight=[1, 1, 1, 90])
    assert idle.predict([["a"]])[0] == ["Y"]


def test_domains_with_their_own_tag_sets_are_mended_apart():
    X, spans = toy_text(60)
    y = spans + toy_text(60, spans=False)[1]
    denoiser = NgramDenoiser(threshold=0.3).fit(X + X, y, sample_domain=[1] * 60 + [-1] * 60)
    assert list(denoiser.labels_) == y


def test_grid_search_and_saving(tmp_path):
    X, y = toy_text(150)
    clusters = FrozenEstimator(BrownClusters(8).fit(X))
    grid = {"n": [1, 4], "k": [10], "threshold": [0.5, 1.0]}
    search = GridSearchCV(
        NgramDenoiser(crf(), clusters), grid, cv=DomainSplit(2), error_score="raise"
    )
    model = search.fit([*X, ["raw"]], [*flipped(y, 0.2), None]).best_estimator_
    assert model.score(*toy_text(50, seed=1)) > 0.9
    model.set_params(threshold=0.5).fit(X, flipped(y, 0.2))
    changes = model.changes_
    skda.save(model, tmp_path / "model")
    for restored in (skda.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert restored.changes_ == changes and list(restored.labels_) == list(model.labels_)
        assert list(restored.predict(X)) == list(model.predict(X))


def test_result_does_not_depend_on_threads_or_sentence_order():
    X, y = toy_text(200)
    noisy, clusters = flipped(y, 0.3), FrozenEstimator(BrownClusters(8).fit(X))
    one, two = (NgramDenoiser(clusters=clusters, n_jobs=n).fit(X, noisy).labels_ for n in (1, 2))
    assert list(one) == list(two)
    backwards = NgramDenoiser(clusters=clusters).fit(X[::-1], noisy[::-1]).labels_
    assert token_accuracy(one, backwards[::-1]) > 0.99


@pytest.mark.parametrize("seed", range(40))
def test_odd_little_inputs_keep_their_shape(seed):
    rng = np.random.default_rng(seed)
    words = ["a", "B", "", "中", ".", "7", "The", "the", "İ"]
    tags = [["O", "B-X", "I-X", "B-Y", None], ["N", "V", None], ["B-X"], ["O"], [1, 2]][seed % 5]
    lengths = [1, *rng.integers(0, 5, rng.integers(0, 8))]
    X = [[words[i] for i in rng.integers(len(words), size=n)] for n in lengths]
    y = [[tags[0]], *([tags[i] for i in rng.integers(len(tags), size=n)] for n in lengths[1:])]
    options = {
        "n": seed % 7 + 1,
        "threshold": ["auto", 0, 0.5][seed % 3],
        "fill_unknown": seed > 20,
    }
    denoiser = NgramDenoiser(action=["relabel", "unknown"][seed % 2], **options).fit(X, y)
    assert list(map(len, denoiser.labels_)) == lengths
    assert all(change.end <= lengths[change.sentence] for change in denoiser.changes_)


def test_vector_codes_share_more_bits_for_nearer_vectors():
    rng = np.random.default_rng(0)
    codes = vector_codes(np.repeat(np.eye(4), 10, axis=0) + rng.normal(0, 0.02, (40, 4)))
    apart, group = codes[:, None] ^ codes, np.arange(40) // 10
    assert all(
        row[group == g].max() < row[group != g].min() for row, g in zip(apart, group, strict=True)
    )


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"threshold": 2}, [["X"]], "threshold"),
        ({"threshold": "high"}, [["X"]], "threshold"),
        ({"action": "drop"}, [["X"]], "action"),
        ({"n": 0}, [["X"]], "n == 0"),
        ({}, [None], "nothing to denoise"),
        ({}, [["X", "Y"]], "1 tokens but 2 tags"),
    ],
)
def test_bad_input_is_named(options, y, message):
    with pytest.raises(ValueError, match=message):
        NgramDenoiser(**options).fit([["a"]], y)


def test_without_an_estimator_there_is_no_predict():
    assert not hasattr(NgramDenoiser(), "predict") and not hasattr(NgramDenoiser(), "score")


def test_a_mistyped_span_tag_and_a_nan_weight_are_refused():
    with pytest.raises(ValueError, match="Write it as 'B-LOC'"):
        NgramDenoiser().fit([["Rome", "Oslo"]], [["B-LOC", "b-LOC"]])
    with pytest.raises(ValueError, match="other_words"):
        NgramDenoiser(other_words=float("nan")).fit([["Rome"]], [["B-LOC"]])


def test_the_papers_vote_mends_a_word_that_is_wrong_every_time_by_its_cluster(tmp_path):
    (tmp_path / "paths").write_text("00\tin\n10\tRome\n10\tOslo\n01\tnow\n")
    clusters = FrozenEstimator(BrownClusters.read_paths(tmp_path / "paths"))
    X = [["in", "Rome", "now"]] * 30 + [["in", "Oslo", "now"]] * 8
    for right, wrong in (("B-LOC", "O"), ("PROPN", "ADV")):
        y = [["O", right, "O"]] * 30 + [["O", wrong, "O"]] * 8
        denoiser = NgramDenoiser(clusters=clusters, k=5, threshold=0.6, vote="paper").fit(X, y)
        assert list(denoiser.labels_) == y[:1] * 38
        assert denoiser.changes_[0].votes == {right: 0.81, wrong: 0.19}  # 30 and 7 of 37
        for other in ({"exact": True}, {"vote": "pooled"}):
            assert list(clone(denoiser).set_params(**other).fit(X, y).labels_) == y
