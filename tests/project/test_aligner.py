import pickle
from itertools import product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skda.project import SYMMETRIZATIONS, Pairs, WordAligner
from skda.project.align.hmm import N_NEAR, REACH, link_posteriors, padded
from skda.project.align.symmetrize import symmetrize


def cipher_pairs(n_pairs, seed=0):
    """Word-for-word translations, with neighbours swapped and a particle added; and the links."""
    rng = np.random.default_rng(seed)
    pairs, links = [], []
    for _ in range(n_pairs):
        words = rng.choice(60, rng.integers(4, 12), replace=False)
        order = list(range(len(words)))
        at = rng.integers(len(words) - 1)
        order[at : at + 2] = order[at + 1], order[at]
        order.insert(rng.integers(len(words)), None)
        target = ["de" if i is None else f"t{words[i]}" for i in order]
        pairs.append(([f"s{word}" for word in words], target))
        links.append(sorted((i, j) for j, i in enumerate(order) if i is not None))
    return pairs, links


@pytest.fixture(scope="module")
def aligner():
    return WordAligner("one-to-one").fit(cipher_pairs(400)[0])


@pytest.mark.parametrize(("n_tokens", "n"), [(1, 1), (4, 3), (3, 11)])
def test_posteriors_equal_enumeration(n_tokens, n):
    rng = np.random.default_rng(n)
    emission = np.zeros((n_tokens, padded(n)), dtype=np.float32)
    emission[:, :n] = rng.random((n_tokens, n))
    unlinked, jumps = (
        rng.random(n_tokens, np.float32),
        rng.random((n_tokens, N_NEAR + 1), np.float32),
    )
    expected, total = np.zeros(emission.shape), 0.0
    for path in product([None, *range(n)], repeat=n_tokens):
        weight, at = 1.0, -1
        for token, i in enumerate(path):
            if i is None:
                weight *= unlinked[token]
                continue
            near = jumps[token, i - at + REACH] if abs(i - at) <= REACH else 0
            weight, at = weight * (near + jumps[token, -1] / n) * emission[token, i], i
        total += weight
        for token, i in enumerate(path):
            if i is not None:
                expected[token, i] += weight
    found = link_posteriors(emission, unlinked, n, jumps)
    np.testing.assert_allclose(found, expected / total, rtol=1e-4)


def test_finds_the_true_links_of_new_pairs(aligner):
    pairs, links = cipher_pairs(100, seed=1)
    assert sum(a == b for a, b in zip(aligner.transform(pairs), links, strict=True)) >= 98


def test_same_model_whatever_the_threads_and_after_pickling():
    pairs = cipher_pairs(300)[0]
    one, two = (WordAligner(n_jobs=n).fit(pairs) for n in (1, 2))
    assert (one.link_counts_ != two.link_counts_).nnz == 0
    assert list(pickle.loads(pickle.dumps(one)).transform(pairs)) == list(two.fit_transform(pairs))


def test_unseen_words_link_by_spelling(aligner):
    pair = (["s1", "Zurich", "Quito", "s2"], ["t1", "Quito", "Zúrich", "t2"])
    assert aligner.transform([pair])[0] == [(0, 0), (1, 2), (2, 1), (3, 3)]


def test_empty_and_very_long_pairs_keep_their_rows(aligner):
    words = np.random.default_rng(0).integers(60, size=20_000)
    long = ([f"s{word}" for word in words], [f"t{word}" for word in words])
    pairs = [([], []), (["s1"], []), long, ([], ["t1"]), (["s1"], ["t1"]), (["s1"], ["t1"] * 2000)]
    links = aligner.transform(pairs)
    assert [links[n] for n in (0, 1, 3, 4)] == [[], [], [], [(0, 0)]]
    assert np.mean([i == j for i, j in links[2]]) > 0.99 and len(links[2]) > 19_900
    assert len(clone(aligner).fit_transform(pairs)) == len(pairs)
    assert len(aligner.transform([])) == 0


def slow_grow(forward, reverse, free_ends):
    kept, union = forward & reverse, sorted(forward | reverse)

    def free(i, j):
        return all(i != a for a, _ in kept) + all(j != b for _, b in kept)

    for _ in union:
        for i, j in union:
            if free(i, j) and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in kept):
                kept.add((i, j))
    for i, j in union:
        if free(i, j) >= free_ends:
            kept.add((i, j))
    return kept


@pytest.mark.parametrize("method", SYMMETRIZATIONS)
def test_symmetrizations_equal_their_definitions(method):
    rng = np.random.default_rng(0)
    for _ in range(50):
        source, target = rng.integers(-1, 5, 6), rng.integers(-1, 6, 5)
        reverse = {(i, j) for i, j in enumerate(source) if j >= 0}
        forward = {(i, j) for j, i in enumerate(target) if i >= 0}
        expected = {
            "one-to-one": forward & reverse,
            "union": forward | reverse,
            "forward": forward,
            "reverse": reverse,
            "grow-diag": slow_grow(forward, reverse, 3),
            "grow-diag-final": slow_grow(forward, reverse, 1),
            "grow-diag-final-and": slow_grow(forward, reverse, 2),
        }[method]
        pairs = Pairs.from_pairs([(["s"] * 6, ["t"] * 5)])
        assert symmetrize(pairs, source, target, method)[0] == sorted(expected)


@pytest.mark.parametrize(
    ("options", "pairs", "message"),
    [
        ({}, [("a house", "una casa")], "list of tokens"),
        ({}, [["a", "small", "house"]], "pair of token lists"),
        ({}, [([], ["casa"])], "nothing to align"),
        ({}, [], "nothing to align"),
        ({"symmetrization": "both"}, [(["a"], ["b"])], "must be one of"),
        ({"n_iter": 0}, [(["a"], ["b"])], "n_iter"),
    ],
)
def test_bad_input_is_named(options, pairs, message):
    with pytest.raises(ValueError, match=message):
        WordAligner(**options).fit(pairs)


def test_transform_needs_a_fit():
    with pytest.raises(NotFittedError):
        WordAligner().transform([(["a"], ["b"])])
