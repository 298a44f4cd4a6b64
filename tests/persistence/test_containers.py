"""A user's whole path gives one result from lists, pandas Series and numpy string arrays."""

import numpy as np
import pandas as pd
import pytest

import skda
from skda.io import read_conll, read_labeled, read_texts
from skda.report import evaluate


def series(rows, **options):
    return pd.Series(list(rows), index=range(len(rows), 0, -1), **options)


def fit_save_and_score(model, source, raw, path):
    X, y, domain = skda.stack_domains(source=source, unlabeled=raw)
    skda.save(model.fit(X, y, sample_domain=domain), path)
    loaded = skda.load(path)
    return loaded.predict(raw).tolist(), evaluate(source[1], loaded.predict(source[0]))


@pytest.mark.parametrize("hold", [series, lambda rows: series(rows, dtype="category"), np.array])
def test_documents(hold, tmp_path):
    source, raw = read_labeled("data/books.csv"), read_texts("data/kitchen.txt")
    expected = fit_save_and_score(skda.make_classifier(), source, raw, tmp_path / "m")
    held = tuple(map(hold, source)), hold(raw)
    assert fit_save_and_score(skda.make_classifier(), *held, tmp_path / "m") == expected


@pytest.mark.parametrize("hold", [series, lambda rows: list(map(np.array, rows))])
def test_sentences(hold, tmp_path):
    source, raw = read_conll("data/news.conll"), read_conll("data/chat-test.conll")[0]
    expected = fit_save_and_score(skda.make_tagger(), source, raw, tmp_path / "m")
    held = tuple(map(hold, source)), hold(raw)
    assert fit_save_and_score(skda.make_tagger(), *held, tmp_path / "m") == expected
