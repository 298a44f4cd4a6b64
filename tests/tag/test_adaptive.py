import numpy as np
import pytest

import skda
from skda.corpus import Corpus
from skda.corpus.spans import SCHEMES
from skda.tag.crf.decoder import Potentials
from skda.tag.self_training import pooled


def fit(**parts):
    X, y, domains = skda.stack_domains(**parts)
    return skda.make_tagger().fit(X, y, sample_domain=domains)


def renamed(tags, **names):
    return [[tag[:2] + names.get(tag[2:], tag[2:]) for tag in row] for row in tags]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_it_answers_in_the_targets_scheme(scheme, tagged_text):
    X, y = tagged_text(20, seed=1)
    y = skda.convert_tags(y, scheme).tolist()
    model = fit(source=tagged_text(30), target=(X, y))
    assert model[-1].strategy_ == "fine-tuned"
    assert model.predict(X).tolist() == y
    marginals = model.predict_marginals(X)
    assert [[max(p, key=p.get) for p in row] for row in marginals] == y
    assert sum(marginals[0][0].values()) == pytest.approx(1)


@pytest.mark.parametrize("names", [{"PER": "who", "LOC": "where"}, {"PER": "LOC", "LOC": "PER"}])
def test_other_names_or_meanings_are_stacked(names, tagged_text):
    X, y = tagged_text(8, seed=1)
    model = fit(source=tagged_text(200), target=(X, renamed(y, **names)))
    test_X, test_y = tagged_text(20, seed=2)
    assert model[-1].strategy_ == "stacked"
    assert model.predict(test_X).tolist() == renamed(test_y, **names)


def test_the_targets_conventions_win_over_a_large_source(tagged_text):
    def with_verbs(X, y):
        """The same type, but it also covers the word after a name."""
        pairs = (zip(["O", *row], row, strict=False) for row in y)
        return X, [["I-PER" if a.endswith("PER") and b == "O" else b for a, b in p] for p in pairs]

    model = fit(source=tagged_text(500), target=with_verbs(*tagged_text(15, seed=1)))
    assert model.score(*with_verbs(*tagged_text(50, seed=2))) == 1
    trials = model[-1].cv_results_
    (chosen,) = (trial for trial in trials if trial["chosen"])
    (source_alone,) = (trial for trial in trials if trial["target_weight"] == 0)
    assert chosen["strategy"] == model[-1].strategy_
    assert chosen["score"] > source_alone["score"] + 0.2


def test_careless_target_labels_do_not_spoil_a_good_source(tagged_text):
    X, y = tagged_text(60, seed=1)
    rng = np.random.default_rng(0)
    y = [["O" if tag == "B-LOC" and rng.random() < 0.3 else tag for tag in row] for row in y]
    X = [[*row, f"note{i}"] for i, row in enumerate(X)]
    model = fit(source=tagged_text(300), target=(X, [[*row, "O"] for row in y]))
    assert model.score(*tagged_text(50, seed=2)) > 0.97


def test_a_given_source_weight_is_used(tagged_text):
    X, y, domains = skda.stack_domains(source=tagged_text(50), target=tagged_text(9, seed=1))
    model = skda.make_tagger().set_params(tagger__source_weight=0.25)
    trials = model.fit(X, y, sample_domain=domains)[-1].cv_results_
    assert {trial["source_weight"] for trial in trials} == {0.25}


def test_other_mentions_outvote_a_doubtful_one():
    states = np.array([[9, 0, 0]] * 5 + [[0, 1, -9], [0, 1, -9]], dtype=np.float32)
    text = Corpus.from_sentences([["Zorp"]] * 6 + [["Quix"]])
    scores = Potentials(["B-LOC", "B-PER", "O"], text.offsets, states, np.zeros((3, 3)))
    assert list(pooled(scores, text, "IOB2").best_tags("IOB2"))[-2:] == [["B-LOC"], ["B-PER"]]


def test_a_small_word_in_a_name_is_not_outvoted_by_its_other_uses():
    text = Corpus.from_sentences([["Bank", "of", "Zorp"]] + [["some", "of", "it"]] * 50)
    states = np.array([[20, 0, 0], [0, 3, 0], [9, 9, 0]] + [[0, 0, 20]] * 150, dtype=np.float32)
    transitions = np.array([[0, 1, 0], [0, 1, 0], [0, 0, 0]], dtype=float)
    scores = Potentials(["B-ORG", "I-ORG", "O"], text.offsets, states, transitions)
    assert pooled(scores, text, "IOB2").best_tags("IOB2")[0] == ["B-ORG", "I-ORG", "I-ORG"]


def test_a_few_sentences_about_one_name_do_not_retype_every_other():
    rng = np.random.default_rng(0)

    def people(n):
        names = ["".join(rng.choice(list("bdgklmnprstaeiou"), 7)).title() for _ in range(n)]
        return [["we", "met", name] for name in names], [["O", "O", "B-PER"]] * n

    X, y = people(200)
    source = [*X, ["at", "Acme"]], [*y, ["O", "B-ORG"]]
    target = [["we", "met", "Zorp"]] * 2, [["O", "O", "B-ORG"]] * 2
    X, y, domains = skda.stack_domains(source=source, target=target)
    steps = [("features", skda.TokenFeatures(affix_length=1)), ("tagger", skda.AdaptiveTagger())]
    model, weights = skda.DomainPipeline(steps), np.where(domains < 0, 20.0, 1.0)
    model.fit(X, y, sample_domain=domains, tagger__sample_weight=weights)
    assert model.predict(target[0])[0] == target[1][0]
    assert model.score(*people(50)) > 0.9
    unanchored = model.set_params(tagger__source_weight=1.0)
    unanchored.fit(X, y, sample_domain=domains, tagger__sample_weight=weights)
    assert unanchored.score(*people(50)) < 0.5


def test_few_target_sentences_leave_the_source_in_bioes():
    X, y = [["Ada", "left"], ["Ada", "B.", "King"]], [["B-PER", "O"], ["B-PER", "I-PER", "I-PER"]]
    assert fit(source=(X, y), target=(X[:1], y[:1]))[-1].crf_.scheme_ == "BIOES"
    assert fit(source=(X, y), target=(X[:1], [["B-WHO", "O"]]))[-1].crf_.scheme_ == "IOB2"


def test_a_dropped_word_shows_only_what_an_unknown_one_would(tagged_text):
    features = skda.make_tagger()[0].fit(tagged_text(50, places="Limassol")[0])
    sentences = [["to", "Limassol", "Limassol"]]
    _, dropped, kept = features.transform(sentences).with_unknown(np.array([0, 1, 0]) > 0)[0]
    unknown = features.transform([["to", "Limqqsol", "Limassol"]])[0][1]
    assert kept["word"] == "limassol"
    assert dropped == {k: v for k, v in unknown.items() if "q" not in str(v)}


def test_a_type_that_the_target_leaves_out_is_not_predicted(tagged_text):
    X, y = tagged_text(10, seed=1)
    y = [["O" if tag == "B-LOC" else tag for tag in row] for row in y]
    model = fit(source=tagged_text(200), target=(X, y))
    assert model.classes_.tolist() == ["B-PER", "I-PER", "O"]
    assert model.predict(X).tolist() == y


def test_a_type_that_few_target_sentences_happen_to_lack_is_kept(tagged_text):
    X, y = tagged_text(50)
    model = fit(source=(X, y), target=([["Ada", "moved"]], [["B-PER", "O"]]))
    assert model.predict(X).tolist() == y


def test_raw_text_teaches_words_that_the_labels_lack(tagged_text):
    # The new words stand alone in the test, so only the raw text can say what they are.
    words = {"names": "ada ben cleo dev", "places": "oslo lima cairo kyiv"}
    raw = tagged_text(300, seed=1, names="ada ben quix", places="oslo lima zorp")[0]
    model = fit(source=tagged_text(100, **words), unlabeled=raw)
    assert model[-1].strategy_ == "self-training"
    weights = model[-1].crf_.state_features_
    assert weights["word:zorp", "B-LOC"] > 0
    marginals = model[-1].marginal_matrix(model[0].transform([["zorp"], ["quix"]]))
    place = model.classes_.tolist().index("B-LOC")
    assert marginals[0, place] > marginals[1, place]


def test_unknown_tags_keep_the_users_scheme(tagged_text):
    X, y = tagged_text(60)
    rng = np.random.default_rng(0)
    partial = [[None if rng.random() < 0.3 else tag for tag in row] for row in y]
    assert skda.make_tagger().fit(X, partial).predict(X).tolist() == y


def test_one_token_is_enough():
    assert skda.make_tagger().fit([["Hi"]], [["UH"]]).predict([["Oh"]])[0] == ["UH"]


def test_spans_without_types(tagged_text):
    X, y = tagged_text(30)
    X, y = [*X, ["Ada", "B.", "Cleo"]], [*y, ["B", "I", "I"]]
    untyped = [[tag[0] for tag in row] for row in y]
    model = skda.make_tagger().fit(X, untyped)
    assert model[-1].crf_.scheme_ == "BIOES"
    assert model.predict(X).tolist() == untyped


def test_a_span_may_have_a_length_that_the_labels_lack():
    X = [["we", "saw", "New", "York"], ["in", "Hong", "Kong", "today"], ["Ada", "left"]] * 5
    y = [["O", "O", "B-LOC", "I-LOC"], ["O", "B-LOC", "I-LOC", "O"], ["B-PER", "O"]] * 5
    assert skda.make_tagger().fit(X, y).predict([["in", "Hong", "today"]])[0] == ["O", "B-LOC", "O"]


def test_a_known_tag_after_an_unknown_one_is_learnt():
    X = [["Ada", "King", "left"], ["Ada", "left"]] * 5
    model = skda.make_tagger().fit(X, [[None, "I-PER", "O"], ["B-PER", "O"]] * 5)
    assert model.predict(X[:1])[0] == ["B-PER", "I-PER", "O"]


def test_a_source_row_may_lose_its_one_known_tag_to_the_targets_scheme():
    X = [["Ada", "King", "left"], ["Ada", "left"]] * 3
    source = X, [[None, "I-PER", None], ["B-PER", "O"]] * 3
    y = [["B-PER", "E-PER", "O"], ["S-PER", "O"]] * 3
    assert fit(source=source, target=(X, y)).predict(X).tolist() == y


def test_a_row_of_unknown_tags_is_raw_text(tagged_text):
    X, y = tagged_text(20)
    model = skda.make_tagger().fit(X, [*y[:-1], [None] * len(X[-1])])
    assert model[-1].strategy_ == "self-training"


def test_columns_that_the_target_lacks_are_left_out(tagged_text):
    X, y = tagged_text(20)
    source = [[(word, "X") for word in row] for row in X]
    assert fit(source=(source, y), target=(X, y)).predict(X).tolist() == y


@pytest.mark.parametrize("name", ["source_weight", "confidence"])
def test_a_parameter_that_is_nan_is_refused(name):
    with pytest.raises(ValueError, match=name):
        skda.AdaptiveTagger(**{name: float("nan")}).fit([[{"word": "Rome"}]], [["B-LOC"]])


def random_labels(rng, X, kind):
    if kind in SCHEMES:
        tags = ["O", "O", "B-A", "I-A", "B-B"][: rng.integers(1, 6)]
        y = skda.convert_tags([rng.choice(tags, len(row)).tolist() for row in X], kind)
    else:
        y = [rng.choice(kind, len(row)).tolist() for row in X]
    unknown = rng.choice([0, 0, 0.15])
    return [[None if i and rng.random() < unknown else tag for i, tag in enumerate(r)] for r in y]


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_rows_gives_a_tagger(seed):
    rng = np.random.default_rng(seed)
    words = ["Ab", "cd", "É", ",", ".", "12", "<num>", "[X]", "n't", "中", "", " "]

    def text(respell):
        lengths = [3, *rng.integers(0, 8, rng.choice([0, 2, 25]))]
        return [[respell(str(word)) for word in rng.choice(words, n)] for n in lengths]

    kinds = [*SCHEMES, ["N", "V", "O"], [1, 2, 3]]
    source_kind, target_kind = (kinds[i] for i in rng.integers(len(kinds), size=2))
    respell = rng.choice([str, str.lower, str.upper, lambda word: word.strip(",.") or "cd"])
    source, target = text(str), text(respell)
    parts = {"source": (source, random_labels(rng, source, source_kind)), "unlabeled": target}
    if rng.random() < 0.5:
        parts["target"] = target, random_labels(rng, target, target_kind)
    X, y, domains = skda.stack_domains(**parts)
    crf = skda.CRFTagger(max_iter=5)
    steps = [("features", skda.TokenFeatures()), ("tagger", skda.AdaptiveTagger(crf))]
    model = skda.DomainPipeline(steps).fit(X, y, sample_domain=domains)
    found = model.predict(target)
    assert list(map(len, found)) == list(map(len, target))
    assert {tag for row in found for tag in row} <= set(model.classes_)
    marginals = model[-1].marginal_matrix(model[0].transform(target))
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-4)
