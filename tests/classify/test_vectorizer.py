import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from skda.classify import TextVectorizer
from skda.classify.vectorize.term_table import count_columns


def terms(text, **options):
    words = TextVectorizer(**options)
    counts = words.fit_transform([text]).toarray()[0]
    return Counter(dict(zip(words.get_feature_names_out(), counts, strict=True)))


@pytest.mark.parametrize(("ngram_range", "min_df"), [((1, 1), 1), ((1, 3), 3), ((2, 2), 2)])
def test_counts_equal_scikit_learns_over_several_batches(reviews, ngram_range, min_df):
    texts, new = [*reviews("b", 4500)[0], ""], reviews("k", 50)[0]
    ours = TextVectorizer(ngram_range, min_df=min_df)
    theirs = CountVectorizer(ngram_range=ngram_range, min_df=min_df)
    assert (ours.fit_transform(texts) != theirs.fit_transform(texts)).nnz == 0
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert (ours.transform(new) != theirs.transform(new)).nnz == 0


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't, DON’T", "don t don t"),
        ("ＡＢＣ Straße cafe\u0301", "abc strasse café"),
        ("买了iPhone很好", "买 了 iphone 很 好"),
        ("これはｶﾒﾗ𠮷", "こ れ は カ メ ラ 𠮷"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ดีมาก", "ดี ม า ก"),
        ("\ufeffa\x00b\ud800c", "a b c"),
    ],
)
def test_tokens(text, tokens):
    assert terms(text) == Counter(tokens.split())


def test_punctuation_openings_and_prefixes():
    found = terms("Loved it❤️!", ngram_range=(1, 2), punctuation=True, opening=2, prefix=4)
    plain = ["loved", "it", "❤", "!", "loved it", "it ❤", "❤ !"]
    assert found == Counter([*plain, "^loved", "^it", "^loved it", "love-"])


def test_keys_are_those_of_saved_models():
    words = TextVectorizer((1, 2), opening=1, prefix=3).fit(["good 刀"])
    assert words.keys_.tolist() == [
        14474083198584930304,
        11365242658928603136,
        18064719384111497216,
        12838385506297188352,
        11305171851231182848,
    ]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.text(), max_size=5))
def test_a_text_is_counted_alike_in_any_company(texts):
    words = TextVectorizer((1, 3), punctuation=True, opening=3, prefix=2)
    together = words.fit_transform([*texts, "word"])
    assert len(set(words.get_feature_names_out())) == together.shape[1]
    for row, text in enumerate(texts):
        assert (words.transform([text]) != together[row]).nnz == 0


def test_the_most_widespread_terms_are_kept():
    words = TextVectorizer(max_features=1, binary=True)
    assert words.fit_transform(["a a a b b", "b"]).toarray().tolist() == [[1], [1]]


@pytest.mark.parametrize("kind", [tuple, iter, np.array, pd.Series])
def test_containers_and_pickling(kind):
    words = pickle.loads(pickle.dumps(TextVectorizer().fit(kind(["a b", "b"]))))
    assert words.transform(kind(["b c"])).toarray().tolist() == [[0, 1]]
    assert words.transform([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "not one string"),
        (["a", None], {}, "row 1 is None"),
        (["a", float("nan")], {}, "row 1 is nan"),
        (pd.DataFrame({"text": ["a"]}), {}, "one column"),
        ([], {}, "no text"),
        (["", " ."], {}, "no words"),
        (["a", "b"], {"min_df": 2}, "Lower min_df"),
        (["a"], {"ngram_range": (2, 1)}, "ngram_range"),
    ],
)
def test_bad_input_is_refused(texts, options, message):
    with pytest.raises(ValueError, match=message):
        TextVectorizer(**options).fit(texts)


def test_transform_needs_a_fit():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(["a"])


@pytest.mark.parametrize("prefix", [1, 3])
def test_many_terms_that_begin_alike_are_in_alphabetical_order(prefix):
    random = np.random.default_rng(0)
    pieces = ["a", "a" * 20, "é", "刀", "𠮷", "^", "-", " "]
    texts = ["".join(random.choice(pieces, 30)) for _ in range(200)]
    words = TextVectorizer((1, 4), punctuation=True, opening=3, prefix=prefix).fit(texts)
    names = words.get_feature_names_out().tolist()
    assert len(names) > 2000
    assert names == sorted(names)


def test_counts_hold_where_rows_times_terms_pass_32_bits():
    columns, starts = np.int32([7, 2**31 - 2, 7, 3, 3, 0]), np.int32([0, 3, 3, 3, 6])
    found = count_columns(columns, starts, 2**31 - 1, binary=False)
    assert [part.tolist() for part in found] == [[7, 2**31 - 2, 0, 3], [2, 1, 1, 2], [2, 0, 0, 2]]


def test_character_ngrams_are_scikit_learns():
    texts = ["Well-made  pan,\tand CHEAP", "so", "naïve 好刀"]
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).build_analyzer()
    for text in texts:
        found = {t[1:-1]: n for t, n in terms(text, characters=5).items() if t.startswith("'")}
        assert found == Counter(theirs(text))


def test_character_ngrams_hold_no_number_and_stop_in_a_long_text():
    found = terms("call 4111", characters=5)
    assert {"4111", "'0000 '"} <= set(found) and "'41'" not in found
    found = terms(f"{'a ' * 300}zebra", characters=5)
    assert "zebra" in found and "'ze'" not in found


def test_phrases_count_for_more_and_characters_for_less_as_a_text_grows():
    options = {"ngram_range": (1, 2), "characters": 2, "binary": True, "by_length": True}
    for length, phrase, characters in [(5, 0.5, 0.5), (250, 0.75, 0.25), (700, 1, 0)]:
        found = terms("so so".ljust(length), **options)
        assert [found["so"], found["so so"], found["'so'"]] == pytest.approx(
            [1, phrase, characters]
        )


def test_turkish_capitals_match_their_small_letters():
    assert terms("İYİ KIRIK") == terms("iyi kırık")


def test_a_term_of_one_text_counts_but_is_not_quoted():
    texts = ["write to ana@example.org", "write soon"]
    plain, hiding = (TextVectorizer((1, 2), characters=4, hide_rare=h) for h in (False, True))
    products = [(X := words.fit_transform(texts)) @ X.T for words in (plain, hiding)]
    assert (products[0] != products[1]).nnz == 0
    assert "write" in hiding.terms_
    assert "exam" in plain.terms_ and "exam" not in hiding.terms_
    columns, words = hiding.locate("example")
    assert (set(columns), set(words)) == (set(hiding.transform(["example"]).indices), {"example"})
