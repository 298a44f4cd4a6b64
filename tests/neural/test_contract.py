"""The taggers' contract, as far as the neural ones have their own ways to break it."""

import pickle
from copy import deepcopy

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import skda


def test_it_learns_predicts_and_survives_a_model_file(tagger, rows, tagged_text, tmp_path):
    X, y, domains = rows
    before = deepcopy(rows)
    assert not is_classifier(tagger)
    assert tagger.fit(X, y, sample_domain=domains) is tagger
    assert [part.tolist() for part in rows] == [part.tolist() for part in before]
    assert tagger.classes_.tolist() == ["B-LOC", "B-PER", "I-PER", "O"]
    test_X, test_y = tagged_text(10, seed=2)
    predicted = tagger.predict([*test_X, []])
    assert skda.span_f1([*test_y, []], predicted) > 0.9
    assert predicted[-1] == []
    assert tagger.predict([test_X[0]] * 2).shape == (2,)
    assert tagger.predict([]).shape == (0,)
    wrong = [y[0], ["O"] * len(y[1])]
    assert tagger.score(X[:2], wrong, [1, 0]) == 1 > tagger.score(X[:2], wrong)
    marginals = tagger.predict_marginals(X).tolist()
    assert [max(token, key=token.get) for token in marginals[0]] == y[0]
    skda.save(tagger, tmp_path / "model")
    for copy in (skda.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert copy.predict_marginals(X).tolist() == marginals


def test_padding_changes_nothing_and_every_odd_token_is_tagged(tagger, rows):
    X, y, _ = rows
    long = [*X[0], "", " ", "\ud800", "[SEP]", "x" * 999, "中文"] * 40
    tagger.set_params(max_epochs=1).fit([*X, long], [*y, ["O"] * len(long)])
    if "precision" in tagger.get_params():
        tagger.set_params(precision="float32")
    alone, together = tagger.predict_marginals(X[:1]), tagger.predict_marginals([long, X[0], ["a"]])
    assert len(together[0]) == len(long)
    for first, second in zip(alone[0], together[1], strict=True):
        assert first == pytest.approx(second, abs=1e-5)


def test_the_domains_tag_sets_and_schemes_may_differ(tagger, tagged_text):
    X, y = tagged_text(40)
    bioes = skda.convert_tags(y, "BIOES").tolist()
    shapes = [["NAME" if word.istitle() else "word" for word in row] for row in X]
    rows = skda.stack_domains(source=(X, bioes), target=(X, shapes))
    tagger.fit(*rows[:2], sample_domain=rows[2])
    assert tagger.classes_.tolist() == ["NAME", "word"]
    assert tagger.score(X, shapes) > 0.95
    mixed = tagger.predict(X[:2], sample_domain=[1, -1])
    assert set(mixed[0]) <= {tag for row in bioes for tag in row}
    assert mixed[1] == shapes[1]
    source = [1] * len(X)
    assert tagger.score(X, bioes, None, source) == skda.span_f1(bioes, tagger.predict(X, source))


def test_a_few_target_labels_do_not_lose_the_sources_other_tags(tagger, tagged_text):
    X, y = tagged_text(40)
    rows = skda.stack_domains(source=(X, y), target=([["to", "Oslo"]], [["O", "B-LOC"]]))
    tagger.set_params(max_epochs=15, labeled_tokens=1000).fit(*rows[:2], sample_domain=rows[2])
    assert skda.span_report(y, tagger.predict(X))["PER"]["f1-score"] > 0.5


def test_unknown_tags_and_weightless_rows_teach_nothing(small, tagged_text):
    tagger = small("pgn", max_epochs=6, lm_weight=0)
    X, y = tagged_text(60)
    rng = np.random.default_rng(0)
    partial = [[tag if rng.random() < 0.6 else None for tag in row] for row in y]
    nothing = [["O"] * len(row) for row in X]
    assert tagger.fit(X * 3, partial + nothing * 2, [1] * 60 + [0] * 120).score(X, y) > 0.9


def test_extra_columns_are_features(small):
    X, y = [[("a", "x"), ("a", "y")], [("a", "y"), ("a", "x")]] * 20, [["X", "Y"], ["Y", "X"]] * 20
    model = small("tpann").fit(X, y)
    assert model.score(X, y) == 1
    with pytest.raises(ValueError, match="extra column"):
        model.predict([["a"]])


@pytest.mark.parametrize(("kind", "routing"), [("tpann", False), ("pgn", True), ("encoder", True)])
def test_it_runs_in_a_pipeline_in_a_grid_search(small, rows, kind, routing):
    X, y, domains = rows
    pipeline = (Pipeline if routing else skda.DomainPipeline)([("tagger", small(kind))])
    grid = {"tagger__learning_rate": [1e-9, pipeline["tagger"].learning_rate]}
    split = [next(skda.DomainSplit(4).split(X, y))]
    search = GridSearchCV(pipeline, grid, cv=split, refit=False, error_score="raise")
    with config_context(enable_metadata_routing=routing):
        assert search.fit(X, y, sample_domain=domains).best_index_ == 1


def test_the_denoiser_wraps_it(tagger, rows):
    X, y, domains = rows
    assert skda.NgramDenoiser(tagger).fit(X, y, sample_domain=domains).score(X, y) > 0.9


def test_mistakes_are_named(tagger, rows):
    X, y, _ = rows
    for settings, arguments, message in [
        ({}, (X, [None] * len(X)), "nothing to learn"),
        ({}, (X, y[1:]), "tag lists"),
        ({}, (["Ada went"], [["O"]]), "list of tokens"),
        ({"max_epochs": 0}, (X, y), "max_epochs"),
        ({"learning_rate": float("nan")}, (X, y), "learning_rate"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(tagger).set_params(**settings).fit(*arguments)
    with pytest.raises(ValueError, match="both X_val and y_val"):
        tagger.fit(X, y, X_val=X)


def test_a_taught_crf_learns_what_only_its_teacher_knew(small, tagged_text, tmp_path):
    X, y = tagged_text(40)
    teacher = FrozenEstimator(small("encoder").fit(X, y))
    student = skda.TaughtTagger(skda.make_tagger(), teacher).fit(X, [None] * len(X))
    assert student.score(X, y) > 0.95
    assert pickle.loads(pickle.dumps(student)).teacher is not None
    skda.save(student, tmp_path / "model")
    assert b"neural" not in (tmp_path / "model").read_bytes()
    assert skda.load(tmp_path / "model").predict(X).tolist() == student.predict(X).tolist()
    with pytest.raises(ValueError, match="nothing to tag"):
        student.fit(X, y)


def test_an_encoder_is_a_projections_source_and_its_learner(small, tagged_text, tmp_path):
    X, y = tagged_text(60)
    words = {"went": "fue", "flew": "volo", "moved": "vino", "to": "a", "today": "hoy"}
    translated = [[words.get(word, word) for word in row] for row in X]
    model = skda.ProjectionTagger(small("encoder"), learner=small("encoder"))
    model.fit(list(zip(X, translated, strict=True)), labeled=(X, y), unlabeled=translated[:9])
    assert model.score(translated, y) > 0.95
    assert skda.span_f1(y, model.labels_) > 0.95
    assert model.predict_marginals(translated[:1])[0][0]["B-PER"] > 0.5
    skda.save(model, tmp_path / "model")
    assert skda.load(tmp_path / "model").score(translated, y) > 0.95
