import itertools
import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_score

import skda
from skda import EntityRecognizer, FunctionTagger, WordListTagger
from skda.corpus import Corpus, encode_tags, find_spans
from skda.entities.candidates import likely_spans
from skda.io import read_annotated
from skda.metrics import entity_outcomes


def plain():
    return skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])


def marked(*lines):
    """Texts and spans from lines in which [brackets] mark each X."""
    texts, spans = [], []
    for line in lines:
        parts = line.replace("]", "[").split("[")
        cuts = list(itertools.accumulate(map(len, parts)))
        texts.append("".join(parts))
        spans.append([(a, b, "X") for a, b in zip(cuts[::2], cuts[1::2], strict=False)])
    return texts, spans


def found(model, text):
    entities = model.predict([text])[0]
    assert all(text[e.start : e.end] == e.text for e in entities)
    return [entity.text for entity in entities]


@pytest.fixture(scope="module")
def news():
    return read_annotated("data/news.jsonl")


@pytest.fixture(scope="module")
def model(news):
    return EntityRecognizer(plain()).fit(*news)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀\r\n\r\n  Marta Brandt arrived in Quito on Monday.", ["Marta Brandt", "Quito"]),
        (
            "Marta\u200b Brandt arrived in \ufe0f Qui\u00adto\u200e.",
            ["Marta\u200b Brandt", "Qui\u00adto"],
        ),
        ("Marta Bra\u0301ndt arrived in Quito.", ["Marta Bra\u0301ndt", "Quito"]),
        (" \n", []),
        ("", []),
    ],
)
def test_offsets_are_into_the_text_as_given(model, text, expected):
    assert found(model, text) == expected


def test_a_documents_entities_do_not_depend_on_its_neighbours(model):
    texts = ["Lima (", "Quito) Omar", "Haddad-", "Oslo", "Quito"]
    for together, text in zip(model.predict(texts), texts, strict=True):
        alone = model.predict([text])[0]
        assert [e[:4] for e in together] == [e[:4] for e in alone]
        assert [e.score for e in together] == pytest.approx([e.score for e in alone], abs=1e-5)


def test_lines_of_a_list_are_not_joined(model):
    assert not any("\n" in text for text in found(model, "Marta\nBrandt\nQuito"))


def test_it_is_an_ordinary_estimator(model, news, tmp_path):
    skda.save(model, tmp_path / "model")
    for twin in (skda.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert twin.predict(news[0]).tolist() == model.predict(news[0]).tolist()
    assert model.classes_.tolist() == ["LOC", "ORG", "PER"]
    assert model.predict([]).tolist() == []
    assert cross_val_score(clone(model).set_params(cv=0), *news, cv=2).min() > 0.85


def test_span_probabilities_against_enumeration():
    rng, tags, n = np.random.default_rng(0), ["B-X", "I-X", "O"], 4
    moves = rng.dirichlet(np.ones(3), 3)
    moves[2] = [0.4, 0, 0.6]
    marginals, expected = np.zeros((n, 3)), np.zeros((n, n + 1))
    moves[1] = moves[0]  # inside a span, the chain forgets how far in it is
    for path in itertools.product(range(3), repeat=n):
        chance = np.prod(moves[[2, *path[:-1]], path])
        marginals[range(n), path] += chance
        spans = find_spans(encode_tags([[tags[at] for at in path]]))
        expected[spans.starts, spans.ends] += chance

    class Known:
        classes_ = tags

        def marginal_matrix(self, X):
            return marginals

    spans, chances = likely_spans(Known(), None, np.array([0, n]))
    actual = np.zeros_like(expected)
    actual[spans.starts, spans.ends] = chances
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def planted(n, seed):
    """Each text's word is a name in 70% of cases; one sentence shows which, and one does not."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(n):
        word = "".join(rng.choice(list("abcdefgh"), 6))
        is_name = rng.random() < 0.7
        first = f"We met [{word}] today." if is_name else f"We ate {word} today."
        later = f"[{word}]" if is_name else word
        lines.append(
            f"{first} Then {later} again." if rng.random() < 0.5 else f"Then {later} again."
        )
    return marked(*lines)


def test_the_rest_of_the_document_counts_and_scores_are_calibrated():
    model = EntityRecognizer(plain()).fit(*planted(400, 0))
    assert found(model, "We met zzyzx today. Then zzyzx again.") == ["zzyzx"] * 2
    assert found(model, "We ate zzyzx today. Then zzyzx again.") == []
    texts, spans = planted(600, 1)
    pairs = zip(model.predict(texts), spans, strict=True)
    scores, right = np.transpose([(e.score, e[:3] in row) for given, row in pairs for e in given])
    assert 0.75 < right.mean() < 0.95
    assert scores.mean() == pytest.approx(right.mean(), abs=0.05)


def test_spans_that_tags_cannot_hold_are_counted_and_still_scored():
    texts, spans = ["benzos/thc in New York City"] * 5, [[(7, 10, "D"), (0, 5, "D")]] * 5
    spans = [[*row, (14, 27, "L"), (14, 22, "L")] for row in spans]
    with pytest.warns(UserWarning, match="Of 20 spans, 5 end inside a token.* 5 overlap"):
        model = EntityRecognizer(plain()).fit(texts, spans)
    assert found(model, texts[0]) == ["benzos", "thc", "New York City"]
    assert model.score(texts, spans) == pytest.approx(2 * 2 / (3 + 4))


@pytest.mark.parametrize(
    "line",
    ["It is [ACME MFG. CORP] now.", "By [Acme\nHoldings] now", "[東]京に行く", "[สมชาย]ไปเชียงใหม่"],
)
def test_splitting_follows_the_annotations(line):
    texts, spans = marked(*[line] * 5)
    assert EntityRecognizer(plain()).fit(texts, spans).score(texts, spans) == 1


def test_any_tagger_and_any_tokenizer():
    class Capitals(BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return [["I-X" if word.isupper() else "O" for word in row] for row in X]

    model = EntityRecognizer(Capitals(), tokenizer=lambda text: text.split("|"))
    assert found(model.fit(*marked("a|[B]")), "a b|C-D|E|f") == ["C-D|E"]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("Ana", [[]], "not one string"),
        ([["Ana"]], [[]], "must be a string"),
        (["Ana"], [[(0, 9, "X")]], "Row 0 has the span"),
        (["Ana"], [["B-X"]], "Row 0 has the span"),
        (["Ana"], ["X"], "Give a list"),
        (["Ana"], [[]], "nothing to learn"),
        (["Ana"], [[], []], "inconsistent"),
    ],
)
def test_mistakes(X, y, message):
    with pytest.raises(ValueError, match=message):
        EntityRecognizer(plain()).fit(X, y)


def test_outcomes_of_overlapping_spans():
    true, guessed = [[(0, 3, "A"), (0, 3, "B"), (1, 2, "A")]], [[(0, 3, "B"), (5, 6, "A")]]
    # For A and B: the hits, the predictions and the true cases.
    assert entity_outcomes([true, guessed]).counts(0).toarray().tolist() == [[0, 1, 1, 1, 2, 1]]


def test_word_lists_match_however_text_is_split_or_cased():
    tagger = WordListTagger({"A": ["4-AcO-DMT", "US", "İzmir"], "B": ["4", "us"], "C": ["北京"]})
    rows = [
        ["4-aco-dmt", "4", "-", "ACO", "-", "dmt", "4"],
        ["US", "IZMIR", "北", "京"],
        ["therapist"],
    ]
    assert list(map(" ".join, tagger.predict(rows))) == [
        "B-A B-A I-A I-A I-A I-A B-B",
        "B-A B-A B-C I-C",
        "O",
    ]
    assert WordListTagger({"A": ["US"]}).predict([["us", "US"]])[0] == ["O", "B-A"]


def test_a_word_list_is_a_feature_that_is_saved(tmp_path):
    names = [f"n{number}x" for number in range(40)]
    lines = [f"See [{name}] now" if at % 2 else f"See {name} now" for at, name in enumerate(names)]
    lists = WordListTagger({"X": [*names[1::2], "novel"]})
    skda.save(EntityRecognizer(plain(), teachers=[lists]).fit(*marked(*lines)), tmp_path / "model")
    assert found(skda.load(tmp_path / "model"), "See novel now. See other now") == ["novel"]


def test_a_word_that_is_not_listed_is_unknown_and_not_o():
    rng = np.random.default_rng(0)
    drugs, things = (
        ["".join(rng.choice(list("abcdefghij"), 7)) for _ in range(n)] for n in (40, 300)
    )
    lines = [f"He swallowed [{drug}] pills at night." for drug in drugs * 3]
    lines += [f"She painted the {thing} red at night." for thing in things * 2]
    texts, spans = marked(*lines)
    lists = WordListTagger({"X": drugs[:20]})
    assert EntityRecognizer(lists).fit([]).score(texts, spans) == pytest.approx(2 / 3)
    assert EntityRecognizer(plain(), teachers=[lists]).fit(texts).score(texts, spans) > 0.9


def test_teachers_of_each_kind_together_and_beside_annotations(model, news, tmp_path):
    def days(text):
        return [
            {"start": at, "end": at + 6, "label": "DAY"} for at in [text.find("Monday")] if at > 0
        ]

    texts, spans = news
    text, expected = "Marta Brandt arrived in Quito on Monday.", ["Marta Brandt", "Quito", "Monday"]
    for teacher in (model, FrozenEstimator(model.tagger_)):
        student = clone(EntityRecognizer(plain(), teachers=[teacher, days])).fit(texts)
        assert found(student, text) == expected
    student = EntityRecognizer(plain(), teachers=[days]).fit(texts, spans[:30] + [None] * 10)
    skda.save(student, tmp_path / "model")
    assert found(skda.load(tmp_path / "model"), text) == expected


def test_a_function_is_a_projections_source():
    source = FunctionTagger(lambda text: [(0, text.index(" "), "PER")])
    assert source.predict(Corpus.from_sentences([["Ana", "left"]]))[0] == ["B-PER", "O"]
    pairs = [([n, "left"], [n, "salió"]) for n in ("Ana", "Luis", "Eva", "Omar")] * 10
    tagger = skda.ProjectionTagger(FrozenEstimator(source)).fit(pairs)
    assert tagger.predict([["Ana", "salió"]])[0] == ["B-PER", "O"]
