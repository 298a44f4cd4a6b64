"""word2vec with negative sampling (Mikolov et al. 2013), and fastText, which adds n-grams."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._kernels import inner_lean_kernel, kernel
from skda._progress import progress
from skda._simd import SIMD_WIDTH, load, padded, prefetch, simd_sum, spread, store
from skda._threads import even_ranges, thread_count, thread_map
from skda.corpus import Corpus
from skda.words.character_ngrams import mean_of_rows, ngram_buckets, with_own_rows

_N_NEGATIVES = 5
_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_FREQUENT = 0.001  # a word with a larger share of the text is thinned out
_NOISE_POWER = 0.75
_NOISE_SLOTS = 10  # for each word, on average
_TOKENS_AT_ONCE = 1_000_000  # so that Ctrl-C is soon heard


class _Model(NamedTuple):
    """A word's input vector is the mean of its rows of ``inputs``."""

    row_offsets: np.ndarray
    rows: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray
    keep_chances: np.ndarray
    noise: np.ndarray  # words, each as often as it is to be drawn


def train_vectors(
    corpus: Corpus,
    words: np.ndarray,
    *,
    size: int,
    window: int,
    epochs: int,
    skip_gram: bool,
    ngrams: bool,
    n_jobs: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray | None]:
    """A vector for each of some word ids and, with ``ngrams``, one for each bucket of those."""
    rng, counts = np.random.default_rng(seed), corpus.counts()[words]
    buckets = sparse.csr_array((len(words), 0), dtype=np.float32)
    if ngrams:
        n_buckets = int(np.clip(4 * len(words), 1000, 500_000))
        buckets = ngram_buckets((corpus.words[word] for word in words), n_buckets)
    members = with_own_rows(buckets)
    model = _untrained(members, counts, size, rng)
    places = np.full(len(corpus.words), -1, dtype=np.int32)
    places[words] = np.arange(len(words))
    ids, offsets, n_threads = places[corpus.ids], corpus.offsets, thread_count(n_jobs)
    ranges = even_ranges(offsets, n_threads * (len(ids) // _TOKENS_AT_ONCE + 1))
    rates = np.linspace(_FIRST_RATE, _LAST_RATE, epochs * len(ranges) + 1)

    def train(job: tuple[int, np.random.Generator]) -> None:
        step, own_rng = job
        first, last = ranges[step % len(ranges)]
        own = offsets[first : last + 1]
        _train(model, ids, own, int(window), bool(skip_gram), rates[step], rates[step + 1], own_rng)

    # Threads share the weights without locks, as in word2vec itself.
    with thread_map(n_jobs) as on_threads:
        for epoch in progress("Training word vectors", range(epochs)):
            on_threads(train, enumerate(rng.spawn(len(ranges)), start=epoch * len(ranges)))
    table = model.inputs[:, :size].copy()
    return mean_of_rows(members, table), table[len(words) :] if ngrams else None


def _untrained(
    members: sparse.csr_array, counts: np.ndarray, size: int, rng: np.random.Generator
) -> _Model:
    inputs = np.zeros((members.shape[1], padded(size)), dtype=np.float32)  # the padding stays zero
    inputs[:, :size] = (2 * rng.random((len(inputs), size), dtype=np.float32) - 1) / size
    rarity = _FREQUENT * counts.sum() / counts
    weights = counts**_NOISE_POWER
    slots = np.ceil(_NOISE_SLOTS * weights / weights.mean()).astype(np.intp)
    return _Model(
        members.indptr.astype(np.int64),
        members.indices.astype(np.int32),
        inputs,
        np.zeros_like(inputs[: len(counts)]),
        np.sqrt(rarity) + rarity,
        np.repeat(np.arange(len(counts), dtype=np.int32), slots),
    )


@kernel
def _train(
    model: _Model,
    ids: np.ndarray,
    offsets: np.ndarray,
    window: int,
    skip_gram: bool,
    first_rate: float,
    last_rate: float,
    rng: np.random.Generator,
) -> None:
    """One pass over some sentences. CBOW predicts a word from its whole context at once."""
    row_offsets, rows, inputs, outputs, keep_chances, noise = model
    kept = np.empty(np.diff(offsets).max(), np.int32)
    context = np.empty(min(2 * window, len(kept)) * np.diff(row_offsets).max(), np.int32)
    targets = np.empty(1 + _N_NEGATIVES, np.int32)
    hidden, steps = np.empty(inputs.shape[1], np.float32), np.empty(len(targets), np.float32)
    fall = (first_rate - last_rate) / max(offsets[-1] - offsets[0], 1)
    for sentence in range(len(offsets) - 1):
        n_kept = 0
        for place in range(offsets[sentence], offsets[sentence + 1]):
            if ids[place] >= 0 and rng.random() < keep_chances[ids[place]]:
                kept[n_kept] = ids[place]
                n_kept += 1
        for centre in range(n_kept):
            rate = first_rate - fall * (offsets[sentence] - offsets[0] + centre)
            reach = 1 + int(rng.random() * window)
            start, end = max(centre - reach, 0), min(centre + reach + 1, n_kept)
            group = 1 if skip_gram else end - start
            for first in range(start, end, group):
                n_rows = 0
                for other in range(first, first + group):
                    if other != centre:
                        for row in range(row_offsets[kept[other]], row_offsets[kept[other] + 1]):
                            context[n_rows] = rows[row]
                            n_rows += 1
                if n_rows == 0:
                    continue
                targets[0] = kept[centre]
                for draw in range(1, len(targets)):
                    targets[draw] = noise[int(rng.random() * len(noise))]
                _step(inputs, context, n_rows, outputs, targets, rate, hidden, steps)


@inner_lean_kernel
def _step(
    inputs: np.ndarray,
    context: np.ndarray,
    n_rows: int,
    outputs: np.ndarray,
    targets: np.ndarray,
    rate: float,
    hidden: np.ndarray,
    steps: np.ndarray,
) -> None:
    """Teach the mean of some input rows to tell the first target from the others."""
    width, zero, one = len(hidden), spread(np.float32(0)), np.float32(1)
    for lane in range(0, width, SIMD_WIDTH):
        for word in targets:
            prefetch(outputs, word * width + lane)
        total = zero
        for place in range(n_rows):
            total = total + load(inputs, context[place] * width + lane)
        store(hidden, lane, total * spread(one / np.float32(n_rows)))
    for draw, word in enumerate(targets):
        total = zero
        for lane in range(0, width, SIMD_WIDTH):
            total = total + load(hidden, lane) * load(outputs, word * width + lane)
        chance = one / (one + np.exp(-simd_sum(total)))
        steps[draw] = rate * (1 - chance if draw == 0 else -chance * (word != targets[0]))
    for lane in range(0, width, SIMD_WIDTH):
        total = zero
        for draw, word in enumerate(targets):
            step, vector = spread(steps[draw]), load(outputs, word * width + lane)
            total = total + step * vector
            store(outputs, word * width + lane, vector + step * load(hidden, lane))
        for place in range(n_rows):
            at = context[place] * width + lane
            store(inputs, at, load(inputs, at) + total)
