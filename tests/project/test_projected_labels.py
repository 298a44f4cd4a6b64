import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from skda import CRFTagger, ProjectionTagger, TokenFeatures
from skda.corpus import Corpus, encode_tags
from skda.project.glossing import without_fragments
from skda.project.source_tags import tag_with, without_doubts


def test_a_span_that_the_source_tagger_is_unsure_of_becomes_unknown():
    X = [["in", "Rome"]] * 80 + [["in", "New", "Jordan"]] * 20
    y = [["O", "B-LOC"]] * 80 + [["O", "B-LOC", "I-LOC"]] * 12 + [["O", "B-PER", "I-PER"]] * 8
    tagger = FrozenEstimator(make_pipeline(TokenFeatures(), CRFTagger()).fit(X, y))
    text = Corpus.from_sentences(X)
    tags = without_doubts(tagger, text, tag_with(tagger, text))
    assert tags[0] == ["O", "B-LOC"] and tags[99] == ["O", None, None]
    # Where every span is as doubtful, none can be spared.
    assert without_doubts(tagger, text[80:], tag_with(tagger, text[80:]))[0] == y[80]


def test_a_case_marker_takes_the_tag_of_the_words_that_are_used_like_it():
    rng = np.random.default_rng(0)
    pairs, tags, links = [], [], []
    for noun, verb, marker in rng.integers([8, 8, 6], size=(900, 3)):
        source = [f"v{verb}", f"p{marker}", "the", f"n{noun}"]
        pairs.append((source, [f"nn{noun}", f"m{marker}", f"vv{verb}"]))
        tags.append(["VERB", "ADP", "DET", "NOUN"])
        # The source has no word for marker 0, which is now and then linked to the article.
        own = [(1, 1)] * (rng.random() < 0.7) if marker else [(2, 1)] * (rng.random() < 0.3)
        links.append([(0, 2), (3, 0), *own])
    tagger = ProjectionTagger(denoiser=None).fit(pairs, tags, links=links)
    assert tagger.predict([["nn1", "m0", "vv2"]])[0] == ["NOUN", "ADP", "VERB"]


def test_no_word_takes_the_tag_of_a_punctuation_mark():
    pairs = [(["dogs", ",", "run"], ["犬", "は", "走る"]), (["to", "Rome"], ["ローマ", "は"])]
    tags = [["NOUN", "PUNCT", "VERB"]] * 9 + [["ADP", "NOUN"]] * 3
    links = ["0-0 1-1 2-2"] * 9 + ["0-1 1-0"] * 3
    tagger = ProjectionTagger().fit(pairs[:1] * 9 + pairs[1:] * 3, tags, links=links)
    assert tagger.labels_[0] == ["NOUN", "ADP", "VERB"]


def test_pieces_of_one_name_become_unknown_but_not_across_sentences():
    rows = [
        ("Inter de Milán y Roma", "B-ORG O B-LOC O B-LOC", "? ? ? O B-LOC"),
        ("Estados Unidos en Nueva York", "B-LOC B-LOC O B-LOC I-LOC", "? ? O B-LOC I-LOC"),
        ("de Lima y Copa de Oro", "O B-LOC O B-MISC O ?", "O B-LOC O ? ? ?"),
    ]
    text, tags, expected = (
        [[None if item == "?" else item for item in row.split()] for row in column]
        for column in zip(*rows, strict=True)
    )
    found = without_fragments(Corpus.from_sentences(text), encode_tags(tags), {"de"})
    assert list(found) == expected
