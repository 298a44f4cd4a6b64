"""word2vec and fastText, trained by gensim, which is slow to import."""

from typing import Any

import numpy as np

from skda._progress import progress
from skda.corpus import Corpus

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one
_NGRAM_LENGTHS = (3, 5)


def train_with_gensim(
    corpus: Corpus, counts: dict[str, int], fasttext: bool, epochs: int, **options: Any
) -> tuple[list[str], np.ndarray, np.ndarray | None]:
    """The counted words, their vectors, and fastText's vectors of character n-grams."""
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    options["min_count"] = min(counts.values())
    if fasttext:
        shortest, longest = _NGRAM_LENGTHS
        n_buckets = int(np.clip(4 * len(counts), 1000, 500_000))
        model = FastText(min_n=shortest, max_n=longest, bucket=n_buckets, **options)
    else:
        model = Word2Vec(**options)
    model.build_vocab_from_freq(counts)
    sentences = list(_in_short_parts(corpus))
    with progress("Training word vectors", total=epochs) as bar:
        callback = CallbackAny2Vec()
        callback.on_epoch_end = lambda model: bar.update()
        model.train(sentences, total_examples=len(sentences), epochs=epochs, callbacks=[callback])
    return model.wv.index_to_key, model.wv.vectors, getattr(model.wv, "vectors_ngrams", None)


def ngram_buckets(word: str, n_buckets: int) -> list[int]:
    """The rows of a word's character n-grams among fastText's vectors."""
    from gensim.models.fasttext import ft_ngram_hashes

    return ft_ngram_hashes(word, *_NGRAM_LENGTHS, n_buckets)


def _in_short_parts(corpus: Corpus) -> Corpus:
    offsets, long = corpus.offsets, np.flatnonzero(corpus.lengths > _LONGEST_SENTENCE)
    cuts = (np.arange(offsets[i], offsets[i + 1], _LONGEST_SENTENCE) for i in long)
    return Corpus(corpus.words, corpus.ids, np.unique(np.concatenate([offsets, *cuts])))
