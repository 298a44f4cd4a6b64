"""A tagger's rows to label: those that together hold the most of the words that it doubts.

A token's doubt is the root of its chance of an error, since a tagger is too sure in a new domain,
and a little of its chance of being in an entity. A row is worth the doubt of each of its distinct
words, and more for a word that is doubtful all over the pool. A word that a chosen row has is
worth little in the next.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from skda.corpus import Corpus, Tokenizer, are_span_tags, offsets_from
from skda.domains import concatenate_rows
from skda.entities import described, tag_marginals

CANDIDATES, BATCH = 10_000, 1000
_LEAST_DOUBT, _ENTITY_DOUBT = 0.03, 0.3
_RECURRENCE_POWER = 0.75
_WORTH_OF_A_REPEAT = 0.05
# Times the mean length. A longer row is judged by its worth for each token.
_LONGEST_FOR_FREE = 3


def choose(model: Any, rows: Any, done: Any, n: int) -> np.ndarray:
    """The places of ``n`` of the rows, beside others that are ``done``."""
    n_rows = len(rows)
    words, doubts = _token_doubts(model, concatenate_rows([rows, done]))
    totals, counts = (
        sparse.csr_matrix(
            (values, words.ids, words.offsets), (len(words), len(words.words)), copy=True
        )
        for values in (doubts, np.ones(len(doubts)))
    )
    totals.sum_duplicates()
    counts.sum_duplicates()
    in_pool = np.asarray(totals[:n_rows].sum(axis=0))[0]
    totals.data /= counts.data
    doubtful = totals[:n_rows]
    highest = np.maximum(doubtful.max(axis=0).toarray()[0], _LEAST_DOUBT)
    worth = (in_pool / highest) ** _RECURRENCE_POWER
    worth *= _WORTH_OF_A_REPEAT ** counts[n_rows:].getnnz(axis=0)
    lengths = words.lengths[:n_rows]
    costs = np.maximum(lengths, _LONGEST_FOR_FREE * lengths.mean() + 1)
    chosen: list[int] = []
    for _ in range(n):
        gains = doubtful @ worth / costs
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        worth[doubtful[chosen[-1]].indices] *= _WORTH_OF_A_REPEAT
    return np.array(chosen, dtype=int)


def _token_doubts(model: Any, rows: Any) -> tuple[Corpus, np.ndarray]:
    """Each row's words, and each token's doubt."""
    if hasattr(model, "recognizer"):
        model = model.recognizer.tagger_
    if isinstance(model, Pipeline) and isinstance(model[0], Tokenizer):
        model, rows = model[1:], model[0].transform(rows)
    if getattr(model, "takes_documents", False):
        documents = model.splitter_.split(list(rows))
        model, sentences, words = model.tagger_, documents.sentences, documents.tokens.corpus
    elif any(isinstance(token, dict) for token in rows[0]):  # features, with no word to share
        offsets = offsets_from(list(map(len, rows)))
        sentences, words = rows, Corpus([""] * offsets[-1], np.arange(offsets[-1]), offsets)
    else:
        sentences = words = Corpus.from_sentences(rows)
    marginals, tags = tag_marginals(*described(model, sentences))
    doubts = _LEAST_DOUBT + np.sqrt(np.maximum(1.0 - marginals.max(axis=1), 0))
    if "O" in tags and are_span_tags(tags):
        doubts += _ENTITY_DOUBT * (1.0 - marginals[:, tags.index("O")])
    return words, doubts
