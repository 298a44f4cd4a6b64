import pickle
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline

import skda
from skda.corpus import Corpus, Tokenizer, convert_tags
from skda.corpus.tags import encode_tags
from skda.io import read_conll, read_lines
from skda.metrics import span_f1
from skda.project import (
    ClusterTransferTagger,
    LinkError,
    ProjectionTagger,
    WordAligner,
    tags_by_character,
)
from skda.project.glossing import dictionary, gloss
from skda.project.sampling import most_telling
from skda.project.sides import words_learnt_by
from skda.tag import CRFTagger, NgramDenoiser, TokenFeatures

DATA = Path(__file__).parents[2] / "data"
ENGLISH, SPANISH = read_conll(DATA / "news.conll"), read_conll(DATA / "spanish-test.conll")
SIDES = [Tokenizer().transform(read_lines(DATA / f"parallel.{side}")) for side in ("en", "es")]
PAIRS = list(zip(*SIDES, strict=True))


def crf():
    return make_pipeline(TokenFeatures(), CRFTagger(max_iter=30))


@pytest.fixture(scope="module")
def english():
    return FrozenEstimator(crf().fit(*ENGLISH))


@pytest.fixture(scope="module")
def spanish(english):
    return ProjectionTagger(english).fit(PAIRS)


def project(source, tags, target, **options):
    """The labels for one word-for-word pair, among pairs that show ordinary capitals."""
    rows = [(source, tags, target)] + [("in Rome now", "O B-LOC O", "en Roma ya")] * 12
    if "-" not in tags:
        rows[1:] = [("in Rome now", "ADP PROPN ADV", "en Roma ya")] * 12
    pairs = [(english.split(), other.split()) for english, _, other in rows]
    links = [[(i, i) for i in range(len(words))] for words, _ in pairs]
    tagger = ProjectionTagger(denoiser=None, **options)
    tagger.fit(pairs, [row[1].split() for row in rows], links=links)
    return tagger._projected[1][0]


@pytest.mark.parametrize(("name", "expected"), [("Roma", "B-PER"), ("Рим", None)])
def test_spans_are_denoised_only_where_names_are_spelled_otherwise(name, expected):
    pairs = [(["in", "Roma", "now"], ["en", name, "ya"])] * 40
    tags = [["O", "B-PER", "O"]] + [["O", "B-LOC", "O"]] * 39
    tagger = ProjectionTagger().fit(pairs, tags, links=["0-0 1-1 2-2"] * 40)
    assert tagger._projected[1][0][1] == expected


def test_projection_tags_the_target_language(spanish):
    assert spanish.score(*SPANISH) > 0.9
    assert set(spanish.classes_) == {tag for row in ENGLISH[1] for tag in row}
    assert sum(spanish.predict_marginals(SPANISH[0])[0][0].values()) == pytest.approx(1, abs=1e-4)


def test_direct_transfer_tags_the_target_language(english):
    assert ClusterTransferTagger(english).fit(PAIRS).score(*SPANISH) > 0.6
    assert ClusterTransferTagger().fit(PAIRS, labeled=ENGLISH).score(*SPANISH) > 0.6


def test_labels_are_complete_and_keep_every_row(english):
    pairs = [([], []), (["Hello"], []), ([], ["en", "Brasil"]), *PAIRS]
    labels = ProjectionTagger(english).fit(pairs).labels_
    assert [len(row) for row in labels] == [len(target) for _, target in pairs]
    assert labels[2] == ["O", "B-LOC"] and list(convert_tags(labels, "IOB2")) == list(labels)
    assert not any(None in row for row in labels)


def test_rows_and_keywords_both_give_labelled_and_raw_text():
    X = [*((words, None) for words in ENGLISH[0]), *PAIRS, *((None, words) for words in SPANISH[0])]
    y = [*ENGLISH[1], *[None] * (len(X) - len(ENGLISH[1]))]
    by_rows = ProjectionTagger(crf()).fit(X, y)
    by_keywords = ProjectionTagger(crf()).fit(PAIRS, labeled=ENGLISH, unlabeled=SPANISH[0])
    assert min(by_rows.score(*SPANISH), by_keywords.score(*SPANISH)) > 0.9


@pytest.mark.parametrize("scheme", ["IO", "IOB1", "BIOES"])
def test_predictions_are_in_the_source_scheme(english, scheme):
    tags = convert_tags(english.predict(SIDES[0]), scheme)
    tagger = ProjectionTagger().fit(PAIRS, tags)
    found = tagger.predict(SPANISH[0])
    assert list(convert_tags(found, scheme)) == list(found) and span_f1(SPANISH[1], found) > 0.9
    assert {tag for row in found for tag in row} <= set(tagger.classes_)


def test_other_aligners_links_and_own_steps_are_used(english):
    links = [" ".join(f"{i}-{j}" for i, j in row) for row in WordAligner().fit_transform(PAIRS)]
    tagger = ProjectionTagger(english, denoiser=NgramDenoiser(k=5), crf=CRFTagger(c2=0.5))
    assert tagger.fit(PAIRS, links=links).score(*SPANISH) > 0.9 and tagger.crf_.c2 == 0.5
    assert tagger.denoiser.clusters is None
    assert clone(tagger).fit(PAIRS, links=["0-0"] * len(PAIRS)).score(*SPANISH) < 0.6


def test_a_name_is_not_carried_to_a_lower_case_word():
    assert project("a French man", "O B-LOC O", "un francés hombre") == ["O", "O", "O"]
    assert project("to the Hague", "O B-LOC I-LOC", "a la Haya") == ["O", "O", "B-LOC"]
    assert project("the Bank of Peru", "DET PROPN PROPN PROPN", "el Banco de Perú")[2] is None


def test_a_name_keeps_its_lower_case_words():
    assert project("Union European", "B-ORG I-ORG", "Unione europea") == ["B-ORG", "I-ORG"]
    assert project("River Po", "B-LOC I-LOC", "fiume Po") == ["B-LOC", "I-LOC"]
    assert project("de Gaulle", "B-PER I-PER", "de Gaulle") == ["B-PER", "I-PER"]


def test_the_tagger_is_trained_as_the_raw_text_is_written(english, spanish):
    raw = [[word.lower() for word in row] for row in SIDES[1]]
    rows = (zip(*row, strict=True) for row in zip(*SPANISH, strict=True))
    test = [[word.lower()[:: 1 if tag == "O" else -1] for word, tag in row] for row in rows]
    tagger = ProjectionTagger(english).fit(PAIRS, unlabeled=raw)
    assert tagger.surface_ == {"lower case": 1.0} and spanish.surface_ == {}
    assert tagger.score(test, SPANISH[1]) > spanish.score(test, SPANISH[1]) + 0.1  # on new names


class Foreign(BaseEstimator):
    """Another library's tagger, with nothing but predict."""

    def __sklearn_is_fitted__(self):
        return True

    def fit(self, X, y):
        return self

    def predict(self, X):
        known = dict(zip(*map(chain.from_iterable, ENGLISH), strict=True))
        return [[known.get(word, "O") for word in row] for row in X]


@pytest.mark.parametrize(
    "make",
    [
        Foreign,
        skda.make_tagger,
        lambda: NgramDenoiser(crf()),
        lambda: GridSearchCV(crf(), {}, cv=2),
        lambda: skda.TokenwiseTagger(LogisticRegression()),
    ],
)
def test_any_fitted_tagger_is_a_source(make):
    source = make()
    if isinstance(source, skda.TokenwiseTagger):
        source = make_pipeline(TokenFeatures(), source)
    tagger = ProjectionTagger(FrozenEstimator(source.fit(*ENGLISH)))
    assert tagger.fit(PAIRS, unlabeled=SIDES[1][:50]).score(*SPANISH) > 0.8


def test_a_source_that_needs_no_fitting_need_not_be_frozen():
    names = skda.WordListTagger({"LOC": ["Brazil"]})
    assert ProjectionTagger(names).fit(PAIRS).predict([["en", "Brasil"]])[0] == ["O", "B-LOC"]


def test_lower_case_types_and_scripts_without_case_keep_their_spans():
    assert project("the flu", "O B-ILL", "la gripe") == ["O", "B-ILL"]
    assert project("to Peru", "O B-LOC", "去 秘鲁") == ["O", "B-LOC"]


def test_lower_cased_target_text_keeps_its_names(english):
    pairs = [(source, [word.lower() for word in target]) for source, target in PAIRS]
    lowered = [[word.lower() for word in row] for row in SPANISH[0]]
    assert ProjectionTagger(english).fit(pairs).score(lowered, SPANISH[1]) > 0.8


def test_an_unmatched_capital_is_doubted_unless_the_language_capitalises_nouns():
    assert project("the state of Peru", "O O O B-LOC", "el Estado de Perú")[1] is None
    german = ("in Peru" + " the dog" * 9, "O B-LOC" + " O O" * 9, "in Peru" + " der Hund" * 9)
    assert project(*german) == german[1].split()


@pytest.mark.parametrize("kind", [ProjectionTagger, ClusterTransferTagger])
def test_saved_models_predict_alike_and_hold_no_source_tagger(english, kind, tmp_path):
    tagger = kind(english).fit(PAIRS)
    skda.save(tagger, tmp_path / "model")
    for restored in (skda.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert list(restored.predict(SPANISH[0])) == list(tagger.predict(SPANISH[0]))
        assert not hasattr(restored, "labels_")
    assert skda.load(tmp_path / "model").source_tagger is None
    assert tagger.source_tagger is english
    assert clone(pickle.loads(pickle.dumps(tagger))).fit(PAIRS).score(*SPANISH) > 0.6


def test_same_model_whatever_the_threads(english, spanish):
    single = ProjectionTagger(english, n_jobs=1).fit(PAIRS)
    assert (single.crf_.coef_ != spanish.crf_.coef_).nnz == 0


def test_bad_input_is_named(english):
    with pytest.raises(ValueError, match="FrozenEstimator"):
        ProjectionTagger(english.estimator).fit(PAIRS)
    with pytest.raises(ValueError, match="source_tagger is needed"):
        ProjectionTagger().fit(PAIRS)
    with pytest.raises(ValueError, match="nothing to project"):
        ProjectionTagger(english).fit([(["a"], [])])
    with pytest.raises(LinkError, match=r"line 1.*1-based"):
        ProjectionTagger(english).fit([(["a"], ["b"])], links=["1-1"])
    with pytest.raises(ValueError, match="links are empty"):
        ProjectionTagger(english).fit([(["a"], ["b"])], links=[""])
    with pytest.raises(ValueError, match="tagged O"):
        ProjectionTagger().fit([(["a"], ["b"])], [["O"]], links=["0-0"])
    with pytest.raises(ValueError, match="of one task"):
        ProjectionTagger(english).fit(PAIRS, labeled=([["a"]], [["DET"]]))
    with pytest.raises(ValueError, match="denoiser must be"):
        ProjectionTagger(english, denoiser="none").fit(PAIRS)
    with pytest.raises(NotFittedError):
        ProjectionTagger(english).predict(SPANISH[0])


@pytest.mark.parametrize("kind", [ProjectionTagger, ClusterTransferTagger])
def test_swapped_sides_are_refused_however_the_source_language_is_given(english, kind):
    swapped = [pair[::-1] for pair in PAIRS]
    with pytest.raises(ValueError, match=r"look swapped.*the source tagger"):
        kind(english).fit(swapped)
    with pytest.raises(ValueError, match=r"look swapped.*the labelled text"):
        kind(crf()).fit(swapped, labeled=ENGLISH)
    with pytest.raises(ValueError, match="look swapped"):
        rows = [(words, None) for words in ENGLISH[0]]
        kind(crf()).fit(rows + swapped, ENGLISH[1] + [None] * len(swapped))


def test_the_words_of_a_wrapped_or_projected_tagger_are_found(spanish):
    for tagger in (skda.make_tagger(), NgramDenoiser(crf())):
        assert "the" in words_learnt_by(FrozenEstimator(tagger.fit(*ENGLISH)))
    assert "el" in words_learnt_by(spanish) and "the" not in words_learnt_by(spanish)


@pytest.mark.parametrize("y", [None, [["O"] * len(source) for source, _ in PAIRS]])
def test_scoring_on_pairs_names_the_scorer_that_a_search_needs(spanish, y):
    with pytest.raises(ValueError, match="scoring=lambda"):
        check_scoring(spanish)(spanish, PAIRS, *[y] * bool(y))


def test_glossing_translates_usual_words_and_copies_names():
    source = Corpus.from_sentences([["dog", "Ada"], ["dog", "dog"]])
    target = Corpus.from_sentences([["perro", "vio"], ["perro", "can"]])
    words = dictionary(source, target, np.arange(4), np.arange(4))
    assert gloss(Corpus.from_sentences([["Ada", "dog", "DOG"]]), words)[0] == [
        "Ada",
        "perro",
        "PERRO",
    ]


def test_the_sample_keeps_to_its_size_and_favours_rare_names():
    text = Corpus.from_sentences([["Rome"]] * 900 + [[f"Town{n}"] for n in range(100)])
    sample, _ = most_telling(text, encode_tags([["B-LOC"]] * 1000), 100, np.random.RandomState(0))
    assert len(sample) == 100 and sum(row != ["Rome"] for row in sample) > 50


def test_differing_segmentations_are_scored_by_character():
    gold = tags_by_character([["北京", "大学", "在", "北京"]], [["B-ORG", "I-ORG", "O", "B-LOC"]])
    found = tags_by_character([["北京大学", "在北", "京"]], [["B-ORG", "O", "B-LOC"]])
    assert span_f1(gold, found) == 0.5
    assert tags_by_character([["你好", "吗"]], [["VERB", None]])[0] == ["VERB", "VERB", None]


@pytest.mark.parametrize("routing", [False, True])
def test_a_grid_search_scores_on_tagged_target_sentences(english, routing):
    search = GridSearchCV(
        ProjectionTagger(english),
        {"max_tokens": [1, 400_000]},
        scoring=lambda model, *_: model.score(*SPANISH),
        cv=ShuffleSplit(1, test_size=1, random_state=0),
        error_score="raise",
    )
    links = WordAligner("one-to-one").fit_transform(PAIRS)
    with config_context(enable_metadata_routing=routing):
        if routing:
            search.estimator.set_fit_request(links=True)
        search.fit(PAIRS, links=links)
    poor, good = search.cv_results_["mean_test_score"]
    assert poor < 0.8 < good
    assert search.best_params_ == {"max_tokens": 400_000}
    assert search.best_estimator_.score(*SPANISH) > 0.8
