import numpy as np
import pytest

import skda
from skda.corpus import SCHEMES_WITH_ENDS, Corpus, encode_tags, find_spans
from skda.tag import Surface

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "José", "Zoë"]
PLACES = ["Oslo", "Lima", "Cairo", "Kyiv", "Bogotá", "Málaga", "Córdoba", "Zürich"]


def news(n, seed=0):
    rng = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(n):
        who, other, where = *rng.choice(NAMES, 2).tolist(), str(rng.choice(PLACES))
        count, thing = str(rng.integers(11, 999)), str(rng.choice(["boats", "pens", "hats"]))
        X.append(
            ["Today", ",", who, "Vidal", "sold", count, thing, "in", where, ",", "said", other]
        )
        y.append(["O", "O", "B-PER", "I-PER", "O", "O", "O", "O", "B-LOC", "O", "O", "B-PER"])
    return X, y


def each_word(respell):
    return lambda row: [new for word in row if (new := respell(word))]


def learn(target, source=None):
    X, y = source or news(100)
    text, tags = Corpus.from_sentences(X), encode_tags(y)
    return Surface.learn(text, tags, Corpus.from_sentences(target)), text, tags


WRITERS = {
    "lower case": each_word(str.lower),
    "upper case": each_word(str.upper),
    "title case": each_word(str.capitalize),
    "sentence case": lambda row: [row[0], *map(str.lower, row[1:])],
    "no punctuation": each_word(lambda word: word.strip(",")),
    "lower case, no punctuation": each_word(lambda word: word.strip(",").lower()),
    "no commas": each_word(lambda word: word.strip(",")),
    "no accents": each_word(lambda word: word.translate(str.maketrans("éëáóü", "eeaou"))),
    "digits as 0": each_word(lambda word: "0" * len(word) if word.isdigit() else word),
    "<num> for number": each_word(lambda word: "<num>" if word.isdigit() else word),
    "XXXX for number": each_word(lambda word: "XXXX" if word.isdigit() else word),
    "[X] for LOC": each_word(lambda word: "[X]" if word in PLACES else word),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_habit_is_found_and_copied(name):
    def text(seed):
        X, y = news(100, seed)
        return (
            ([[*row, "."] for row in X], [[*row, "O"] for row in y]) if "commas" in name else (X, y)
        )

    surface, source, tags = learn(list(map(WRITERS[name], text(1)[0])), text(0))
    assert list(surface.summary()) == [name]
    new = surface.rewrite(source, tags, np.random.default_rng(0))
    alike = [
        words == WRITERS[name](source[int(i)]) for words, i in zip(new.text, new.rows, strict=True)
    ]
    assert 0.35 < np.mean(alike) < 1


def test_text_that_is_written_alike_changes_nothing():
    surface, text, tags = learn(news(100, seed=1)[0])
    assert not surface
    assert surface.rewrite(text, tags, None).text is text


def test_a_remark_in_brackets_is_no_placeholder():
    rng = np.random.default_rng(0)
    target = news(100, seed=1)[0]
    for row in target:
        row.insert(rng.integers(len(row)), "[laughter]")
    assert not learn(target)[0]


@pytest.mark.parametrize("copies, n_lower, n_rows", [(1, 30, 100), (2, 60, 160)])
def test_only_part_of_the_target_may_be_so(copies, n_lower, n_rows):
    target = news(100, seed=1)[0]
    surface, text, tags = learn([*map(WRITERS["lower case"], target[:30]), *target[30:]])
    assert surface.summary() == {"lower case": 0.3}
    new = surface.rewrite(text, tags, np.random.default_rng(0), copies)
    assert sum(row[0] == "today" for row in new.text) == n_lower
    assert len(new.rows) == n_rows and set(new.rows) == set(range(100))


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", *SCHEMES_WITH_ENDS])
@pytest.mark.parametrize("seed", range(3))
def test_dropping_marks_keeps_every_span_and_column(scheme, seed):
    rng = np.random.default_rng(seed)
    X = [
        [(str(w), "X") for w in rng.choice(["Ab", "cd", ",", "."], n)]
        for n in rng.integers(0, 9, 60)
    ]
    y = skda.convert_tags([rng.choice(["O", "B-A", "I-A"], len(row)).tolist() for row in X], scheme)
    surface, text, tags = learn([["ab", "cd", "ab", "cd"]] * 9, (X, y))
    new = surface.rewrite(text, tags, rng, copies=1)
    assert len(new.tokens) < len(text.ids)
    before, after = find_spans(tags), find_spans(new.tags, scheme)
    assert len(before.starts) == len(after.starts)
    assert (before.starts <= new.tokens[after.starts]).all()
    assert (new.tokens[after.ends - 1] < before.ends).all()
    assert {column for _, column in new.text.words} == {"X"}


@pytest.mark.parametrize("name", ["lower case", "upper case", "lower case, no punctuation"])
def test_the_default_tagger_reads_the_targets_surface_and_still_the_sources(name):
    X, y = news(60)
    test_X, test_y = news(30, seed=2)
    raw = list(map(WRITERS[name], news(60, seed=1)[0]))
    model = skda.make_tagger().fit(X + raw, y + [None] * len(raw))
    assert model[-1].surface_ == {name: 1.0}
    assert model.score(test_X, test_y) == 1
    if "punctuation" in name:
        test_y = [[tag for i, tag in enumerate(row) if i not in (1, 9)] for row in test_y]
    assert model.score(list(map(WRITERS[name], test_X)), test_y) == 1


def test_features_of_positions_are_made_anew_for_rewritten_text():
    X, y = news(20)
    raw = list(map(WRITERS["upper case"], X))
    model = skda.make_tagger().set_params(features__token_function=lambda row, i: {"as": row[i]})
    model.set_params(tagger__max_raw_tokens=0).fit(X + raw, y + [None] * len(raw))
    assert "as:VIDAL" in model[-1].crf_.attributes_.token_attributes
