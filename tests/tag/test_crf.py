from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import sklearn_crfsuite
from scipy.special import logsumexp

from skda import CRFTagger, TokenFeatures, convert_tags
from skda.corpus.spans import SCHEMES
from skda.tag.base import Examples
from skda.tag.crf.likelihood import NegativeLogLikelihood
from skda.tag.crf.training import Problem
from skda.tag.features.attributes import AttributeIndex


def random_case(seed, n_tags, n_sentences=12, longest=3, unknown=0.0):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest + 1, size=n_sentences)
    X = [
        [{"w": f"w{rng.integers(6)}", "x": rng.normal(), "b": rng.random() < 0.5} for _ in range(n)]
        for n in lengths
    ]
    y = [
        [None if rng.random() < unknown else f"t{rng.integers(n_tags)}" for _ in range(n)]
        for n in lengths
    ]
    return X, y


def path_scores(tagger, sentence):
    """Every tag sequence's score, from the named weights alone."""
    states, moves = tagger.state_features_, tagger.transition_features_

    def emission(token, tag):
        pairs = ((f"{k}:{v}", 1) if isinstance(v, str) else (k, v) for k, v in token.items())
        return sum(value * states.get((name, tag), 0) for name, value in pairs)

    table = [{tag: emission(token, tag) for tag in tagger.classes_} for token in sentence]
    return {
        path: sum(map(dict.get, table, path, strict=True))
        + sum(moves.get(move, 0) for move in pairwise(path))
        for path in product(tagger.classes_, repeat=len(sentence))
    }


def agreeing(scores, tags):
    return {
        path: score
        for path, score in scores.items()
        if all(tag in (None, own) for tag, own in zip(tags, path, strict=True))
    }


@pytest.mark.parametrize(("n_tags", "n_sentences"), [(2, 12), (5, 12), (19, 40)])
def test_objective_best_path_and_marginals_equal_enumeration(n_tags, n_sentences):
    X, y = random_case(n_tags, n_tags, n_sentences, unknown=0.25)
    weights = np.linspace(0.5, 2, len(X))
    tagger = CRFTagger(c1=0.02, c2=0.05).fit(X, y, sample_weight=weights)
    parameters = np.append(tagger.coef_.data, tagger.transitions_)
    objective = 0.02 * np.abs(parameters).sum() + 0.05 * parameters @ parameters
    for sentence, tags, weight in zip(X, y, weights, strict=True):
        free = path_scores(tagger, sentence)
        fixed = agreeing(free, tags)
        objective += weight * (logsumexp([*free.values()]) - logsumexp([*fixed.values()]))
        for scores, given in ((free, None), (fixed, [tags])):
            best = tuple(tagger.predict([sentence], given)[0])
            assert scores[best] == pytest.approx(max(scores.values()), abs=1e-5)
            chances = np.exp([*scores.values()] - logsumexp([*scores.values()]))
            paths = np.array(list(scores))
            expected = [[chances[at == tag].sum() for tag in tagger.classes_] for at in paths.T]
            found = [list(p.values()) for p in tagger.predict_marginals([sentence], given)[0]]
            np.testing.assert_allclose(found, expected, atol=1e-5)
    assert tagger.objective_ == pytest.approx(objective, rel=1e-5)


@pytest.mark.parametrize("n_tags", [3, 20])
@pytest.mark.parametrize("n_shards", [1, 3])
def test_gradient_equals_finite_differences(n_tags, n_shards, monkeypatch):
    monkeypatch.setattr(NegativeLogLikelihood, "_shard_count", lambda self: n_shards)
    X, y = random_case(1, n_tags, n_sentences=30, longest=6, unknown=0.2)
    words = [[token["w"] for token in sentence] for sentence in X]
    features = TokenFeatures(word_functions={"size": lambda word: int(word[1]) / 3})
    examples = Examples.checked(features.fit_transform(words), y, np.linspace(0.5, 2, len(y)))
    matrix = AttributeIndex().learn(examples.features)
    pattern = Problem(matrix, examples.tags, examples.weights).pattern()[0]
    loss = NegativeLogLikelihood(
        matrix, examples.tags.ids, examples.weights, pattern, lambda f, items: list(map(f, items))
    )
    rng = np.random.default_rng(0)
    point = rng.normal(0, 0.2, pattern.nnz + pattern.shape[1] ** 2).astype(np.float32)
    gradient = loss(point)[1]
    for _ in range(10):
        step = rng.normal(0, 0.002, len(point)).astype(np.float32)
        slope = (loss(point + step)[0] - loss(point - step)[0]) / 2
        assert gradient @ step == pytest.approx(slope, rel=0.01, abs=1e-3)


@pytest.mark.parametrize(("c1", "every"), [(0, False), (0.3, False), (0.3, True)])
def test_optimum_equals_crfsuites(c1, every):
    X, y = random_case(2, 4, n_sentences=60, longest=6)
    for sentence in X:  # CRFsuite drops features whose values sum below zero, and keeps false ones
        for token in sentence:
            token["x"], token["b"] = abs(token["x"]), str(token["b"])
    options = {"c1": c1, "c2": 0.2, "all_possible_states": every, "all_possible_transitions": every}
    peer = sklearn_crfsuite.CRF(max_iterations=500, delta=1e-9, **options).fit(X, y)
    ours = CRFTagger(max_iter=500, **options).fit(X, y)
    assert ours.objective_ == pytest.approx(peer.training_log_.last_iteration["loss"], rel=1e-5)
    for name in ("state_features_", "transition_features_"):
        theirs, own = getattr(peer, name), getattr(ours, name)
        for key in theirs | own:
            assert own.get(key, 0) == pytest.approx(theirs.get(key, 0), abs=0.02)
    assert (ours.coef_.nnz < np.prod(ours.coef_.shape)) == (c1 > 0)


@pytest.mark.parametrize("algorithm", ["l2sgd", "ap", "pa", "arow"])
def test_crfsuites_other_algorithms_feed_our_decoder(algorithm, tagged_text):
    X, y = tagged_text(40)
    features = TokenFeatures().fit_transform(X)
    tagger = CRFTagger(algorithm=algorithm, max_iter=10).fit(features, y)
    assert tagger.score(features, y) == 1
    with pytest.raises(ValueError, match=r"unknown tags.*lbfgs"):
        tagger.fit(features, [[None, *tags[1:]] for tags in y])


def test_what_is_learnt_on_a_prior_adds_to_it_by_name(tagged_text):
    (X, y), (new_X, new_y) = tagged_text(30), tagged_text(9, 1, "Zoe Ada", "Bern Oslo")
    features = TokenFeatures(token_function=lambda row, i: {f"at{len(row) - i}": 0.5}).fit(X)
    source, target = CRFTagger().fit(features.transform(X), y), features.transform(new_X)
    examples = Examples.checked(target, [["X", *row[1:]] for row in new_y], None)
    added = CRFTagger().fit_coded(examples, None, source.potentials(target).times(0.5))
    expected = Counter(added.state_features_)
    expected.update({k: w / 2 for k, w in source.state_features_.items() if k[1] in added.classes_})
    penalty = 0.1 * ((added.coef_.data**2).sum() + (added.transitions_**2).sum())
    assert added.add(source, 0.5).state_features_ == pytest.approx(dict(expected), abs=1e-5)
    scores = added.potentials(target)
    loss = 0
    for i, tags in enumerate(examples.tags):
        own, path = scores.take([i]), [scores.tags.index(tag) for tag in tags]
        ahead = own.states[0]
        for row in own.states[1:]:
            ahead = logsumexp(ahead[:, None] + own.transitions, axis=0) + row
        loss += logsumexp(ahead) - own.states[np.arange(len(path)), path].sum()
        loss -= own.transitions[path[:-1], path[1:]].sum()
    assert added.objective_ == pytest.approx(loss + penalty, rel=1e-3)


def test_a_container_and_its_dicts_give_the_same_model(tagged_text):
    X, y = tagged_text(30)
    features = TokenFeatures(
        word_functions={"long": lambda word: len(word) > 3, "size": lambda word: len(word) / 4},
        token_function=lambda sentence, i: {"place": str(i)},
    ).fit(X)
    seen, unseen = features.transform(X), features.transform(tagged_text(9, 1, "Zoe Ada")[0])
    compact, spelled = CRFTagger().fit(seen, y), CRFTagger().fit(list(seen), y)
    assert compact.state_features_ == pytest.approx(spelled.state_features_, abs=0.01)
    expected = compact.marginal_matrix(unseen)
    for tagger, form in product((compact, spelled), (unseen, list(unseen))):
        np.testing.assert_allclose(tagger.marginal_matrix(form), expected, atol=0.01)


def test_nested_dicts_and_lists_are_read_as_crfsuite_reads_them():
    X = [[{"a": {"b": "c", "d": 2}, "e": ["f", "g"]}, ["h", "i"]]]
    peer = sklearn_crfsuite.CRF().fit(X, [["x", "y"]])
    assert CRFTagger().fit(X, [["x", "y"]]).state_features_.keys() == peer.state_features_.keys()


def test_a_weight_of_two_is_a_repeat_and_zero_is_a_removal():
    X, y = random_case(3, 3)
    weighted = CRFTagger().fit(X, y, sample_weight=[2, 0] + [1] * (len(X) - 2))
    repeated = CRFTagger().fit([X[0], X[0], *X[2:], X[1]], [y[0], y[0], *y[2:], None])
    assert weighted.state_features_ == pytest.approx(repeated.state_features_, abs=0.01)


def test_the_result_does_not_depend_on_the_thread_count(tagged_text):
    X, y = tagged_text(5000)
    features = TokenFeatures().fit_transform(X)
    one, three = (CRFTagger(max_iter=5, n_jobs=n).fit(features, y) for n in (1, 3))
    np.testing.assert_array_equal(one.coef_.data, three.coef_.data)
    np.testing.assert_array_equal(one.marginal_matrix(features), three.marginal_matrix(features))


def test_a_warm_start_goes_on_from_the_earlier_weights():
    X, y = random_case(4, 4, n_sentences=50)
    tagger = CRFTagger(warm_start=True).fit(X, y)
    optimum = tagger.objective_
    tagger.set_params(max_iter=1).fit(X[::-1], y[::-1])
    assert tagger.objective_ == pytest.approx(optimum, rel=1e-4)
    assert CRFTagger(max_iter=1).fit(X, y).objective_ > 1.02 * optimum
    tagger.set_params(max_iter=50).fit([[{"w": "new"}], *X], [["a new tag"], *y])
    assert tagger.predict([[{"w": "new"}]])[0] == ["a new tag"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_only_well_formed_spans_come_out(scheme):
    X, y = random_case(5, 5, n_sentences=200, longest=6)
    names = {"t0": "O", "t1": "B-A", "t2": "I-A", "t3": "B-B", "t4": "I-B"}
    y = convert_tags([[names[tag] for tag in tags] for tags in y], scheme)
    tagger = CRFTagger().fit(X, y)
    tagger.transitions_[:] = 0  # so that nothing but the constraints keeps spans whole
    predicted = tagger.predict(X)
    assert tagger.scheme_ == scheme
    assert predicted.tolist() == convert_tags(predicted, scheme).tolist()


def test_top_features_name_the_evidence():
    X = [[{"w": "cat", "any": True}, {"w": "ran", "any": True}]]
    top = CRFTagger().fit(X, [["N", "V"]]).top_features(1)
    assert {tag: rows[0][0] for tag, rows in top.items()} == {"N": "w:cat", "V": "w:ran"}


def test_extreme_sizes(tagged_text):
    X, y = tagged_text(25_000)
    long_X, long_y = ([item for row in rows for item in row][:100_000] for rows in (X, y))
    features = TokenFeatures().fit(X)
    tagger = CRFTagger(max_iter=15).fit(features.transform([[], long_X]), [[], long_y])
    assert tagger.predict(features.transform([[], long_X, []])).tolist() == [[], long_y, []]
    assert tagger.marginal_matrix(features.transform([long_X])).max(axis=1).min() > 0.9
    assert tagger.predict_marginals(features.transform([[]])).tolist() == [[]]
    assert tagger.predict(features.transform([])).shape == (0,)

    words = [[f"w{i}", f"w{(i + 1) % 500}"] for i in range(500)]
    many = CRFTagger(max_iter=15).fit(features.transform(words), words)
    assert many.predict(features.transform(words)).tolist() == words
    assert many.score(features.transform([["w1", "w2"]]), [["w1", "unseen"]]) == 0.5


def test_no_features_one_tag_and_no_penalty():
    assert CRFTagger().fit([[{}, {}]], [["a", "b"]]).predict([[{}, {"x": 1}]])[0] == ["a", "b"]
    assert CRFTagger().fit([[{"w": "a"}]], [["O"]]).predict([[{}, {}]])[0] == ["O", "O"]
    X = [[{"x": 1e4}, {"x": -1e4}]]
    assert CRFTagger(c2=0).fit(X, [["a", "b"]]).predict(X)[0] == ["a", "b"]


TOKEN = {"w": "a"}


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([], [], {}, "nothing to learn"),
        ([[TOKEN]], [None], {}, "nothing to learn"),
        ([[TOKEN], [TOKEN]], [["a"]], {}, "2 sentences but 1 tag lists"),
        ([[TOKEN, TOKEN]], [["a"]], {}, "2 tokens but 1 tags"),
        ([[TOKEN]], ["a"], {}, "list of tags"),
        ([["raw", "tokens"]], [["a", "b"]], {}, "TokenFeatures"),
        (["raw text"], [["a", "b"]], {}, "TokenFeatures"),
        ([[{"x": float("nan")}]], [["a"]], {}, "NaN"),
        ([[{"x": [1], "y": {"z": float("inf")}}]], [["a"]], {}, "y:z"),
        ([[{"x": None}]], [["a"]], {}, "use a string"),
        ([[TOKEN]], [["a"]], {"sample_weight": [-1]}, "not negative"),
        ([[TOKEN]], [["a"]], {"sample_weight": [1, 1]}, "one number for each"),
        ([[TOKEN] * 2001], [list(map(str, range(2001)))], {}, "limit"),
    ],
)
def test_bad_training_data_is_refused(X, y, options, message):
    with pytest.raises(ValueError, match=message):
        CRFTagger().fit(X, y, **options)


@pytest.mark.parametrize(
    "options", [{"c1": -1}, {"c2": np.nan}, {"max_iter": 0}, {"algorithm": "sgd"}]
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        CRFTagger(**options).fit([[TOKEN]], [["a"]])


def test_an_unseen_fixed_tag_is_refused():
    with pytest.raises(ValueError, match="never saw"):
        CRFTagger().fit([[TOKEN]], [["a"]]).predict([[TOKEN]], fixed_tags=[["b"]])
