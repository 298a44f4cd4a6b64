import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skda import Tokenizer
from skda.corpus import Corpus
from skda.corpus.tokenizer import token_offsets


@pytest.mark.parametrize(
    ("labeled", "raw", "expected"),
    [
        ("I ca n't see", "Don't, it's Al’s", "Do n't , it 's Al ’s"),
        ("I can't see", "Don't, it's", "Don't , it's"),
        ("a well-known film - wow", "so-called (1,000.5%)", "so-called ( 1,000.5 % )"),
        ("NF - kappa / B", "IL-2/IL-4", "IL - 2 / IL - 4"),
        ("Gen. Lee won .", "Gen. Li left the U.S. today.", "Gen. Li left the U.S. today ."),
        (
            "hi",
            "RT @a_b: #Wow!!! :-) <3 http://t.co/a1.",
            "RT @a_b : #Wow !!! :-) <3 http://t.co/a1 .",
        ),
        ("hi", "AT&T, F&amp;S a@b.org👍🏽...", "AT&T , F &amp; S a@b.org 👍🏽 ..."),
        ("hi", "नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("北 京 好", "我爱北京2008", "我 爱 北 京 2008"),
        ("北京 好", "我爱北京", "我 爱 北京"),
        ("hi", "ramen at 一蘭", "ramen at 一 蘭"),
    ],
)
def test_raw_text_follows_the_labelled_text(labeled, raw, expected):
    tokenizer = Tokenizer().fit([labeled.split()])
    assert tokenizer.transform([raw, ["as", "it is"]]).tolist() == [
        expected.split(),
        ["as", "it is"],
    ]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("ab1 .,'n t-@#:)/&;北"))
def test_tokens_are_the_whole_text_in_order(text):
    tokens = Tokenizer().transform([text])[0]
    assert "".join(tokens) == "".join(text.split())
    assert [text[start:end] for start, end in token_offsets(text, tokens)] == tokens


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.lists(st.text("abc", max_size=2)))] * 2)
def test_coded_corpora_give_back_their_sentences(first, second):
    joined = Corpus.concatenate([Corpus.from_sentences(first), Corpus.from_sentences(second)])
    assert list(joined) == first + second
    assert list(joined[len(first) :].compact()) == second
