"""Finding the words that a list lacks: set expansion, as positive-unlabelled learning.

A word that is not listed is unknown, not O. For each type, a logistic model learns to tell its
listed words from all others by their contexts and spelling. With the two classes weighed alike,
an unlisted word that it takes for a listed one is likely of the type. Each word is judged by a
model that never saw it, so being unlisted is not held against it.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from skda.corpus import (
    Corpus,
    Spans,
    find_spans,
    fold_case,
    sentence_starts,
    span_positions,
)
from skda.words import WordVectors

_FOLDS = 5
_LEAST_LISTED = 10  # words of a type that the text must hold, for their likeness to show
_CLASS_WEIGHT = 90.0  # of all of a class's words together; this sets the regularisation
_HALF_TRUSTED = 3  # occurrences, at which a word's contexts count for half
_SURE, _DOUBTFUL = 0.1, -0.3  # log odds
_MOST_WORDS = 50_000


def _contexts(text: Corpus, labels: np.ndarray, offsets: tuple[int, ...]) -> sparse.csr_array:
    """How often each label stands at some offsets from each word, damped and of length 1."""
    rows = np.repeat(np.arange(len(text)), text.lengths)
    shape = (len(text.words), labels.max() + 1)
    counts = sparse.csr_array(shape)
    for offset in offsets:
        at = np.arange(max(0, -offset), min(len(rows), len(rows) - offset))
        at = at[rows[at] == rows[at + offset]]
        counts += sparse.csr_array((np.ones(len(at)), (text.ids[at], labels[at + offset])), shape)
    return normalize(counts.log1p())


def _describe(text: Corpus, written: Corpus, kinds: np.ndarray) -> sparse.csr_array:
    """A row of features for each case-folded word."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counts = text.counts()
    # As a neighbour, a listed word stands for its whole list.
    labels = np.where(kinds >= 0, len(counts) + kinds, np.arange(len(counts))).astype(np.int32)
    windows = [(-2,), (-1,), (1,), (2,), (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5)]
    parts = [_contexts(text, labels[text.ids], window) for window in windows]
    vectors = WordVectors("svd", vector_size=100, min_count=1).fit(text).vectors_of(text.words)
    parts.append(sparse.csr_array(0.7 * normalize(vectors)))
    trust = sparse.diags_array(np.sqrt(counts / (counts + _HALF_TRUSTED)))
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=2)
    has_capital = np.array([word[0].isupper() for word in written.words])[written.ids]
    capitals = np.bincount(text.ids, has_capital & ~sentence_starts(text.offsets)) / counts
    plain = np.column_stack([capitals, np.log(counts) / 4, list(map(str.isalpha, text.words))])
    parts = [trust @ sparse.hstack(parts), 1.5 * letters.fit_transform(text.words), plain]
    parts.append(np.ones((len(counts), 1)))  # the intercept, which is thus penalised too
    return sparse.hstack(list(map(sparse.csr_array, parts)), format="csr")


def _likeness(features: sparse.csr_array, is_listed: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each word's out-of-fold log odds of being listed."""
    from sklearn.linear_model import LogisticRegression

    folds = np.empty(len(counts), dtype=int)
    folds[np.lexsort((counts, is_listed))] = np.arange(len(counts)) % _FOLDS
    is_used = is_listed.copy()
    is_used[np.argsort(-counts, kind="stable")[:_MOST_WORDS]] = True
    weights = np.sqrt(counts) * is_used
    weights *= _CLASS_WEIGHT / np.bincount(is_listed, weights)[is_listed.astype(int)]
    odds = np.empty(len(counts))
    for fold in range(_FOLDS):
        rows = is_used & (folds != fold)
        model = LogisticRegression(solver="newton-cg", fit_intercept=False)
        model.fit(features[rows], is_listed[rows], sample_weight=weights[rows])
        odds[folds == fold] = model.decision_function(features[folds == fold])
    # From a short list the model is timid, and would reject most listed words themselves.
    return odds - min(np.median(odds[is_listed]), 0)


def expanded(sentences: Corpus, listed: Spans, wanted: list[int]) -> tuple[Spans, Spans]:
    """The listed spans with runs of words like those of some kinds: the sure, and the doubtful."""
    written = sentences.compact()
    text = written.rename(map(fold_case, written.words))
    counts, kinds = text.counts(), _listed_kinds(text, listed)
    sizes = np.bincount(kinds + 1, minlength=len(listed.types) + 1)
    wanted = [kind for kind in wanted if _LEAST_LISTED <= sizes[kind + 1] < sizes[0]]
    if not wanted:
        return listed, listed
    features = _describe(text, written, kinds)
    odds = np.column_stack([_likeness(features, kinds == kind, counts) for kind in wanted])
    best, is_listed = np.array(wanted)[odds.argmax(axis=1)], np.isin(kinds, wanted)
    sure, doubtful = (
        _runs(text, listed, np.select([is_listed, odds.max(axis=1) > least], [kinds, best], -1))
        for least in (_SURE, _DOUBTFUL)
    )
    return sure, doubtful


def _listed_kinds(text: Corpus, listed: Spans) -> np.ndarray:
    """The kind of list that covers half of each word's occurrences, or -1."""
    words = text.ids[span_positions(listed)]
    covered = np.zeros((len(text.words), len(listed.types)))
    np.add.at(covered, (words, np.repeat(listed.kinds, listed.ends - listed.starts)), 1)
    return np.where(2 * covered.max(axis=1) >= text.counts(), covered.argmax(axis=1), -1)


def _runs(text: Corpus, listed: Spans, word_kinds: np.ndarray) -> Spans:
    """Words of a kind join a listed name beside them, but two listed names stay apart."""
    kinds = word_kinds[text.ids]
    kinds[span_positions(listed)] = np.repeat(listed.kinds, listed.ends - listed.starts)
    ids = (2 * kinds + 2).astype(np.int32)
    ids[np.intersect1d(listed.starts, listed.ends)] -= 1
    names = ["O", *(f"{prefix}-{kind}" for kind in listed.types for prefix in "BI")]
    return find_spans(Corpus(names, ids, text.offsets))
