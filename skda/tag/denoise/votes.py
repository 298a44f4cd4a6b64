"""The votes of each token's neighbours, found by reading its n-gram in several orders."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skda.corpus import UNKNOWN, Corpus
from skda.tag.denoise.codes import CODE_BITS, MARK, NO_CODE, SHAPE_BITS, spelling_codes
from skda.tag.denoise.neighbours import find_neighbourhoods, pack

Field = tuple[np.ndarray, int]


class Voters(NamedTuple):
    """For each token: its word, shape and label (-1 if unknown), and the weight of its vote."""

    corpus: Corpus
    shapes: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    n_labels: int

    def at_offset(self, values: np.ndarray, offset: int, padding: int) -> np.ndarray:
        """Each token's value ``offset`` places on, or the padding beyond its sentence."""
        shifted = np.roll(values, -offset)
        starts, ends = self.corpus.offsets[:-1], self.corpus.offsets[1:]
        for step in range(abs(offset)):
            edge = starts + step if offset < 0 else ends - 1 - step
            shifted[edge[ends - starts > step]] = padding
        return shifted

    def n_gram_numbers(self, n: int) -> np.ndarray:
        """A number for the n-gram of words around each token."""
        ids, size = self.corpus.ids, len(self.corpus.words) + 1
        numbers, limit = ids.astype(np.int64), size
        for offset in context_offsets(n):
            if limit * size >= 2**63:
                numbers, limit = np.unique(numbers, return_inverse=True)[1], len(ids)
            numbers, limit = numbers * size + self.at_offset(ids, offset, size - 1), limit * size
        return np.unique(numbers, return_inverse=True)[1]


def context_offsets(n: int) -> list[int]:
    """The places of an n-gram's other words, nearest first: -1, 1, -2 and so on."""
    return sorted(range(-(n // 2), (n + 1) // 2), key=abs)[1:]


class TokenBallot:
    """The votes of the ``k`` tokens nearest to each token under one key."""

    def __init__(
        self, voters: Voters, keys: np.ndarray, weights: np.ndarray, k: int, shared_bits: int
    ) -> None:
        self.labels, self.weights = voters.labels, weights
        self.found = find_neighbourhoods(
            keys, self.labels, weights, voters.n_labels, k, shared_bits
        )

    def votes(self, tokens: np.ndarray) -> np.ndarray:
        votes = self.found.votes.take(self.found.cells[tokens], axis=0)
        return without_own(votes, self.labels[tokens], self.weights[tokens])


class FormBallot:
    """The votes of all the tokens of one form, which is a word in one shape."""

    def __init__(self, voters: Voters) -> None:
        self.voters = voters
        codes = voters.corpus.ids.astype(np.int64) << SHAPE_BITS | voters.shapes
        seen = np.bincount(codes) > 0
        self.words, self.shapes = np.divmod(np.flatnonzero(seen), 1 << SHAPE_BITS)
        self.forms = (np.cumsum(seen, dtype=np.int32) - 1)[codes]
        self.table = count_labels(self.forms, voters.labels, voters.weights, voters.n_labels)

    def votes(self, tokens: np.ndarray) -> np.ndarray:
        votes = self.table.take(self.forms[tokens], axis=0)
        return without_own(votes, self.voters.labels[tokens], self.voters.weights[tokens])


class WordBallot:
    """The votes of the ``k / 2`` other forms nearest to each token's; a form has one vote."""

    def __init__(self, forms: FormBallot, codes: np.ndarray, k: int) -> None:
        own = shares(forms.table)
        keys = pack([(forms.shapes, SHAPE_BITS), (codes[forms.words], CODE_BITS)])
        rows, labels = np.nonzero(own)
        # Each form asks once, and votes once for each label that it has.
        found = find_neighbourhoods(
            np.append(keys, keys[rows]),
            np.append(np.full(len(keys), UNKNOWN, dtype=np.int32), labels.astype(np.int32)),
            np.append(np.zeros(len(keys), dtype=np.float32), own[rows, labels]),
            own.shape[1],
            (k + 1) // 2,
            1,
        )
        self.forms = forms.forms
        self.table = (found.votes[found.cells[: len(keys)]] - own).clip(0)

    def votes(self, tokens: np.ndarray) -> np.ndarray:
        return self.table.take(self.forms[tokens], axis=0)


def without_own(votes: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Take each row's own vote back, in place."""
    own = np.arange(len(labels)), labels
    votes[own] = np.maximum(votes[own] - weights * (labels != UNKNOWN), 0)
    return votes


def count_labels(
    groups: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_labels: int
) -> np.ndarray:
    """The weight of each label in each group."""
    size = (int(groups.max(initial=-1)) + 1) * (n_labels + 1)
    counts = np.bincount(groups.astype(np.int64) * (n_labels + 1) + labels + 1, weights, size)
    return counts.reshape(-1, n_labels + 1)[:, 1:].astype(np.float32)


def shares(votes: np.ndarray, total: float = 1) -> np.ndarray:
    """Each row scaled to a total. What rounding leaves of a vote taken back counts as none."""
    totals = np.einsum("ij->i", votes)[:, None]
    return votes * ((totals > 1e-4) * (total / np.maximum(totals, 1e-4)))


class Poll:
    """Pools the votes of a token's own word with those of like words and like contexts.

    Parameters
    ----------
    voters : Voters
    representations : list of ndarray
        A code for each word, from clusters or vectors. With none, only identical n-grams vote.
    n, k : int
        The n-gram's length and the number of neighbours.
    other_words : float
        What the other words' votes weigh together, as a share of ``k``.
    run : callable
        A ``map``, which may use threads.
    pooled : bool
        Otherwise there is one ballot, the paper's: the nearest n-grams by the last representation.
    """

    def __init__(
        self,
        voters: Voters,
        representations: list[np.ndarray],
        n: int,
        k: int,
        other_words: float,
        run: Callable,
        pooled: bool = True,
    ) -> None:
        self.voters, self.k, self.run = voters, k, run
        self.other_weight = np.float32(other_words * k)
        self.offsets = context_offsets(n)
        self.others: list[TokenBallot | WordBallot] = []
        if not (representations and pooled):
            if representations:
                keys, shared_bits = self._n_gram_keys(representations[-1][voters.corpus.ids]), 1
            else:
                keys, shared_bits = voters.n_gram_numbers(n).astype(np.uint64), 64
            self.in_context = TokenBallot(voters, keys, voters.weights, k, shared_bits)
            self.anywhere: TokenBallot | FormBallot = self.in_context
            return
        corpus = voters.corpus
        self.anywhere = forms = FormBallot(voters)
        for spelled in (corpus.words, (word[::-1] for word in corpus.words)):
            self.others.append(WordBallot(forms, spelling_codes(spelled), k))
        for codes in representations:
            context = self._add_ballots(codes[corpus.ids])
            self.others.append(WordBallot(forms, codes, k))
        word_bits = len(corpus.words).bit_length()
        ranks = np.argsort(np.argsort(codes, kind="stable")).astype(np.uint32)[corpus.ids]
        keys = pack([(voters.shapes, SHAPE_BITS), (ranks, word_bits), context])
        self.in_context = TokenBallot(voters, keys, voters.weights, k, SHAPE_BITS + word_bits)

    def _n_gram_keys(self, codes: np.ndarray) -> np.ndarray:
        """The centre's code, then those of its context interleaved, with no shapes."""
        no_shape = np.zeros(len(codes), dtype=np.uint8)
        around = [(no_shape, self.voters.at_offset(codes, at, NO_CODE)) for at in self.offsets]
        return pack([(codes, CODE_BITS), _interleaved(around)])

    def _add_ballots(self, codes: np.ndarray) -> Field:
        """Read each n-gram centre first, left first and right first; return its context."""
        voters = self.voters
        around = [
            (
                voters.at_offset(voters.shapes, offset, MARK),
                voters.at_offset(codes, offset, NO_CODE),
            )
            for offset in self.offsets
        ]
        centre, context = (codes, CODE_BITS), _interleaved(around)
        orders = [[centre, context]]
        orders += [[(shape, SHAPE_BITS), (code, CODE_BITS), centre] for shape, code in around[:2]]
        # Frequent words must not drown the others of their cluster.
        damping = np.sqrt(10 / voters.corpus.counts().clip(10), dtype=np.float32)
        weights = voters.weights * damping[voters.corpus.ids]

        def ballot(order: list[Field]) -> TokenBallot:
            keys = pack([(voters.shapes, SHAPE_BITS), *order])
            return TokenBallot(voters, keys, weights, self.k, 1)

        ballots = self.run(ballot, orders)
        # Centre first is the order that knows the whole n-gram, and it counts twice.
        self.others += [ballots[0], *ballots]
        return context

    def of_other_words(self, tokens: np.ndarray) -> np.ndarray:
        """Each label's share among the neighbours by cluster, spelling and context."""
        total = np.zeros((len(tokens), self.voters.n_labels), dtype=np.float32)
        for ballot, times in Counter(self.others).items():
            total += shares(ballot.votes(tokens), times)
        return shares(total)

    def of_all(self, tokens: np.ndarray) -> np.ndarray:
        """Each label's share when the same word, here and anywhere, votes with the others."""
        same = self._at_most_k(self.in_context, tokens) + self._at_most_k(self.anywhere, tokens)
        return shares(same / 2 + self.other_weight * self.of_other_words(tokens))

    def against_priors(self, tokens: np.ndarray, priors: np.ndarray) -> np.ndarray:
        """The shares by word, when the other words' votes are divided by the labels' priors."""
        others = shares(self.of_other_words(tokens) / priors)
        return shares(self._at_most_k(self.anywhere, tokens) + self.other_weight * others)

    def _at_most_k(self, ballot: TokenBallot | FormBallot, tokens: np.ndarray) -> np.ndarray:
        votes = ballot.votes(tokens)
        return votes * (self.k / np.maximum(np.einsum("ij->i", votes), self.k))[:, None]

    def each(self, function: Callable[[np.ndarray], np.ndarray], tokens: np.ndarray) -> np.ndarray:
        """A function of tokens, a few at a time, so that their votes stay in the cache."""
        n_chunks = len(tokens) * self.voters.n_labels // 200_000 + 1
        return np.concatenate(self.run(function, np.array_split(tokens, n_chunks)))


def _interleaved(around: list[tuple[np.ndarray, np.ndarray]]) -> Field:
    """The context as 32 bits, coarse before fine: capitals, then two bits of each code in turn."""
    if not around:
        return np.zeros(1, dtype=np.uint32), 32
    fields = [(shape >> SHAPE_BITS - 1, 1) for shape, _ in around]
    # A word two places off joins in once the nearer ones are four bits deep.
    turns = sorted(
        (depth + 4 * (at // 2), at, depth) for at in range(len(around)) for depth in range(2, 16, 2)
    )
    fields += [(around[at][1] >> CODE_BITS - depth & 3, 2) for _, at, depth in turns[:15]]
    return (pack(fields) >> np.uint64(32)).astype(np.uint32), 32
