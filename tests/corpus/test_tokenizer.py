import sys
from itertools import pairwise
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from skda import Tokenizer, load
from skda.corpus import Corpus, sentence_breaks
from skda.corpus.tokenize.rules import token_pattern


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


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("สมชายไปเชียงใหม่", "สมชาย ไป เชียงใหม่"),
        ("田中さんはパリ(Paris)に行く。", "田中 さん は パリ ( Paris ) に 行く 。"),
        ("ខ្ញុំស្រឡាញ់អ្នក", "ខ្ញុំ ស្រឡាញ់ អ្នក"),
        ("ພາສາລາວ", "ພາສາ ລາວ"),
        ("မြန်မာစာကို", "မြန်မာ စာ ကို"),
        ("می\u200cروم، ශ්\u200dරී", "می\u200cروم ، ශ්\u200dරී"),
        ("Ọ̀yọ́, a\u1dc4b col·legi", "Ọ̀yọ́ , a\u1dc4b col·legi"),
        ("🇵🇪🇪🇨👩\u200d🔬❤\ufe0f", "🇵🇪 🇪🇨 👩\u200d🔬 ❤\ufe0f"),
        ("Ana\u200b \u200eQui\u00adto\u200e \ufe0f Lima\ufe0f", "Ana Qui\u00adto Lima"),
    ],
)
def test_words_in_every_script(raw, expected):
    assert Tokenizer().transform([raw])[0] == expected.split()


def test_unspaced_text_is_split_as_the_labelled_text_is():
    thai = Tokenizer().fit([["วันนี้", "ไป", "เมื่อวาน"]])
    assert thai.transform(["วันนี้สมชายไป"])[0] == ["วันนี้", "สมชาย", "ไป"]
    japanese = Tokenizer().fit([["東京", "に", "行き", "まし", "た"]])
    assert japanese.transform(["京都に行きました"])[0] == ["京都", "に", "行き", "まし", "た"]
    assert Tokenizer().fit([[*"東京に行く"]]).transform(["パリに"])[0] == [*"パリに"]


def test_kanji_alone_are_japanese_in_japanese_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    assert Tokenizer().fit(["パリに行く"]).transform(["東京大学"])[0] == ["東京", "大学"]


def test_other_ways_to_split():
    text = ["benzos/thc's 1.5\u00a0g 北京"]
    assert Tokenizer("spaces").transform(text)[0] == ["benzos/thc's", "1.5\u00a0g", "北京"]
    assert " ".join(Tokenizer("fine").transform(text)[0]) == "benzos / thc ' s 1.5 g 北 京"
    own = Tokenizer(lambda line: line.split("|")).locate(["a b| |c"])
    assert (list(own.corpus), own.starts.tolist()) == ([["a b", "c"]], [0, 6])
    with pytest.raises(ValueError, match="pieces of the text"):
        Tokenizer(lambda line: line.lower().split()).locate(["Ana"])


@settings(derandomize=True, deadline=None)
@given(st.text("aW1_.,:!?-`'()/\0\x7f", min_size=1))
def test_the_quick_rule_for_ascii_is_the_general_one(chunk):
    assert Tokenizer("fine").transform([chunk])[0] == token_pattern(None).findall(chunk)


ODD_TEXT = st.text() | st.text("ab1 .,'n t-@#:)/&;北のกี\u0301\u200d\u200b\u00ad\ufe0f\r\n😀")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(ODD_TEXT, max_size=3), st.sampled_from(["auto", "fine", "characters"]))
def test_tokens_are_all_the_visible_text_in_order(texts, split):
    def visible(text):
        return regex.sub(r"[\s\p{Cc}\p{Default_Ignorable_Code_Point}]", "", text)

    tokenizer = Tokenizer(split)
    corpus, starts, ends = tokenizer.locate(texts)
    assert list(corpus) == tokenizer.transform(texts).tolist()
    places = zip(corpus.split(starts), corpus.split(ends), strict=True)
    for text, tokens, (firsts, lasts) in zip(texts, corpus, places, strict=True):
        assert visible("".join(tokens)) == visible(text)
        assert all(map(visible, tokens))
        assert [text[a:b] for a, b in zip(firsts, lasts, strict=True)] == tokens
        cut = (regex.match(r"\p{L}[\p{M}\u200d]", text[a - 1 : a + 1]) for a in firsts)
        assert not any(cut)


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. J. Li left. |Why? |See http://a.org/?Q=1 now",
        "Acme Corp\r\n|Paris\r\n|\r\n|London",
        "This line was broken to fit the page, just after Angela\nMerkel came. |She left.",
        "This line is as wide as a page, and its sentence ends.\n|so this is another",
        "😀行く。|来た。|वह गया। |ठीक\ud800",
    ],
)
def test_sentences(marked):
    text = marked.replace("|", "")
    cuts = [0, *sentence_breaks(text), len(text)]
    assert "|".join(text[start:end] for start, end in pairwise(cuts)) == marked


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.lists(st.text("abc", max_size=2)))] * 2)
def test_coded_corpora_give_back_their_sentences(first, second):
    joined = Corpus.concatenate([Corpus.from_sentences(first), Corpus.from_sentences(second)])
    assert list(joined) == first + second
    assert list(joined[len(first) :].compact()) == second


def test_a_tokenizer_of_format_1_splits_as_it_did():
    folder = Path(__file__).parents[1] / "persistence" / "format-1" / "estimators"
    tokens = load(folder / "Tokenizer.skda.gz").transform(["Qui\u00adto パリ <num>"])[0]
    assert tokens == ["Qui", "\u00ad", "to", "パリ", "<", "num", ">"]
