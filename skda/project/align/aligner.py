"""The word aligner."""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._progress import progress
from skda._threads import thread_count, thread_map
from skda.corpus import Corpus, cut_evenly, encode, index_of, look_up, object_array
from skda.project.align.agreement import Side, align_pairs
from skda.project.align.hmm import N_NEAR, REACH
from skda.project.align.length_check import check_sentence_lengths
from skda.project.align.lexicon import Lexicon, add_counts, build_lexicon, entries
from skda.project.align.pairs import Links, Pairs
from skda.project.align.stems import stems_of
from skda.project.align.symmetrize import SYMMETRIZATIONS, symmetrize

_LONGEST_PIECE = 500
_N_BATCHES = 32
_N_CLASSES = 200
_SPELLING_LENGTH = 4
_TRAINING_THRESHOLD = 0.3


class WordAligner(TransformerMixin, BaseEstimator):
    """Link the words of sentences to those of their translations.

    An HMM in each direction is trained to agree with the other. Once fitted, it aligns new
    pairs too. A pair with an empty side has no links, and one of more than 500 tokens is
    aligned in equal pieces.

    Parameters
    ----------
    symmetrization : str, default="grow-diag-final-and"
        How the two directions' links are joined: "one-to-one" (their intersection), "union",
        "grow-diag", "grow-diag-final" or "grow-diag-final-and". "forward" gives each target
        token at most one link, and "reverse" each source token.
    threshold : float, default=0.45
        The mean of the two directions' probabilities that a link must exceed.
    stem_length : int or None, default=5
        Rare words that share this many first letters count as one. Case and accents never count.
    n_iter : int, default=None
        Passes over the pairs; by default from 8 for a small corpus to 2 for a large one.
    random_state : int, RandomState or None, default=0
        Deals the pairs into batches.
    n_jobs : int, default=None
        Threads; by default every core. The links do not depend on it.

    Attributes
    ----------
    source_words_, target_words_ : list of str
        The stems.
    source_counts_, target_counts_ : ndarray
        How often each occurs.
    link_counts_ : sparse array of shape (n_source_words, n_target_words)
        How often each pair of stems is expected to be linked.
    moves_ : ndarray of shape (2, 200, 17)
        For each side's 199 commonest words and then for the rest, the weight of a link that
        lies -7 to 7 places after the last one, of one farther off, and of no link.
    n_iter_ : int

    References
    ----------
    Liang, Taskar and Klein (2006). "Alignment by Agreement". NAACL.

    Examples
    --------
    >>> nouns = {"house": "casa", "table": "mesa", "door": "puerta", "moon": "luna"}
    >>> colours = {"red": "roja", "white": "blanca", "black": "negra"}
    >>> pairs = [([c, n], [nouns[n], colours[c]]) for n in nouns for c in colours]
    >>> pairs += [(["the", n], ["la", nouns[n]]) for n in nouns]
    >>> aligner = WordAligner().fit(pairs * 10)
    >>> aligner.transform([(["the", "red", "door"], ["la", "puerta", "roja"])])[0]
    [(0, 0), (1, 2), (2, 1)]
    """

    def __init__(
        self,
        symmetrization: str = "grow-diag-final-and",
        *,
        threshold: float = 0.45,
        stem_length: int | None = 5,
        n_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.symmetrization = symmetrization
        self.threshold = threshold
        self.stem_length = stem_length
        self.n_iter = n_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from pairs of token lists, source then target.

        Raises ``LinkError`` where the sides are out of step, as they are after a lost line.
        """
        self._check_parameters()
        pairs = Pairs.from_pairs(X)
        check_sentence_lengths(pairs)
        stems = [stems_of(side, self.stem_length) for side in (pairs.source, pairs.target)]
        self.source_words_, self.target_words_ = (side.words for side in stems)
        self.source_counts_, self.target_counts_ = (side.counts() for side in stems)
        self.moves_ = np.tile(_first_moves(), (2, _N_CLASSES, 1))
        source, target, pieces = self._sides(*stems)
        if not len(pieces):
            raise ValueError("There is nothing to align: no pair has tokens on both sides.")
        self.n_iter_ = self.n_iter or int(np.clip(600 / np.sqrt(len(pieces)), 2, 8))
        shuffled = check_random_state(self.random_state).permutation(pieces)
        batches = [np.sort(batch) for batch in np.array_split(shuffled, _N_BATCHES) if len(batch)]
        with thread_map(self.n_jobs) as run:
            keys, counts = entries(self._train(source, target, batches, run), 0.05)
        self.link_counts_ = sparse.csr_array(
            (counts, (keys >> 32, keys & 0xFFFFFFFF)), shape=tuple(len(s.words) for s in stems)
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A sorted list of ``(i, j)`` for each pair: source token ``i``, target token ``j``."""
        return object_array(list(self.align(X)))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and link the same pairs."""
        pairs = Pairs.from_pairs(X)
        return self.fit(pairs).transform(pairs)

    def align(self, X: Any) -> Links:
        """The links of ``transform`` as flat arrays, which suit a large corpus."""
        check_is_fitted(self, "link_counts_")
        self._check_parameters()
        pairs = Pairs.from_pairs(X)
        source, target, pieces = self._sides(
            stems_of(pairs.source, self.stem_length, self.source_words_),
            stems_of(pairs.target, self.stem_length, self.target_words_),
        )
        table = self.link_counts_.tocoo()
        keys = table.row.astype(np.int64) << 32 | table.col
        lexicon = build_lexicon(keys, table.data, self._shape())
        with thread_map(self.n_jobs) as run:
            chunks = np.array_split(pieces, len(pieces) // 1000 + 1)
            align = partial(align_pairs, lexicon, source, target)
            run(lambda chunk: len(align(chunk, float(self.threshold), False)), chunks)
        return symmetrize(pairs, source.choices, target.choices, self.symmetrization)

    def _train(self, source: Side, target: Side, batches: list, run: Callable) -> Lexicon:
        """Incremental EM, in which a batch is aligned by the counts of all the others."""
        shape = self._shape()
        lexicon = build_lexicon(np.empty(0, np.int64), np.empty(0, np.float32), shape)
        n_keys = 0
        counted: list[list] = [[] for _ in batches]
        for step in progress("Aligning", range(self.n_iter_ * len(batches))):
            iteration, batch = divmod(step, len(batches))
            for keys, counts, _ in counted[batch]:
                add_counts(lexicon, keys, counts, -1.0)
            soft = iteration < max(1, self.n_iter_ // 3)
            align = partial(
                align_pairs, lexicon, source, target, threshold=_TRAINING_THRESHOLD, soft=soft
            )
            parts = np.array_split(batches[batch], thread_count(self.n_jobs))
            counted[batch] = run(align, parts)
            room = sum(len(keys) for keys, _, _ in counted[batch])
            if 2 * (n_keys + room) >= len(lexicon.keys):
                live = entries(lexicon, 1e-3)
                lexicon, n_keys = build_lexicon(*live, shape, 2 * room), len(live[0])
            for keys, counts, _ in counted[batch]:
                n_keys += add_counts(lexicon, keys, counts, 1.0)
            if not soft:
                moves = [part[2] for parts in counted for part in parts]
                self.moves_[:] = _estimate_moves(np.sum(moves, axis=0))
        return lexicon

    def _shape(self) -> tuple[int, int]:
        return len(self.source_words_) + 1, len(self.target_words_) + 1

    def _sides(self, source: Corpus, target: Corpus) -> tuple[Side, Side, np.ndarray]:
        """Both sides over the fitted vocabularies, and the pieces that have tokens on both."""
        offsets = _cut_long_pairs(source, target)
        spellings = encode(word[:_SPELLING_LENGTH] for word in source.words + target.words)[1]
        sides = []
        for corpus, cuts, spelling, words, counts, moves in zip(
            (source, target),
            offsets,
            np.split(spellings, [len(source.words)]),
            (self.source_words_, self.target_words_),
            (self.source_counts_, self.target_counts_),
            self.moves_,
            strict=True,
        ):
            # All unseen words share the last id, which has no links.
            ids = look_up(corpus.words, index_of(words)) % (len(words) + 1)
            frequencies = (np.append(counts, 1) / (counts.sum() + 1)).astype(np.float32)[ids]
            classes = np.full(len(words) + 1, _N_CLASSES - 1)
            commonest = np.argsort(-counts, kind="stable")[: _N_CLASSES - 1]
            classes[commonest] = np.arange(len(commonest))
            choices = np.full(len(corpus.ids), -1)
            tokens = corpus.translate(ids), corpus.translate(spelling), frequencies[corpus.ids]
            sides.append(Side(cuts, *tokens, corpus.translate(classes[ids]), moves, choices))
        return sides[0], sides[1], np.flatnonzero(np.diff(offsets).all(axis=0))

    def _check_parameters(self) -> None:
        if self.symmetrization not in SYMMETRIZATIONS:
            raise ValueError(
                f"symmetrization must be one of {', '.join(SYMMETRIZATIONS)}, "
                f"not {self.symmetrization!r}."
            )
        check_scalar(self.threshold, "threshold", Real, min_val=0, max_val=1)
        for name in ("stem_length", "n_iter"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)


def _first_moves() -> np.ndarray:
    """A mild liking for the next word; then the weights of a far jump and of no link."""
    near = 0.6 ** np.abs(np.arange(N_NEAR) - REACH - 1)
    return np.append(0.7 * near / near.sum(), [0.3, 0.12]).astype(np.float32)


def _estimate_moves(counts: np.ndarray) -> np.ndarray:
    """Each class's moves, smoothed towards those of its side."""
    overall = counts.sum(axis=1, keepdims=True) + _first_moves()
    own = counts + 50 * overall / overall.sum(axis=2, keepdims=True)
    shares = own / own[..., :-1].sum(axis=2, keepdims=True)
    # Hard choices leave more tokens unlinked than the model should.
    shares[..., -1] *= 0.7
    # A share of the first guess keeps an unusual word order possible.
    return 0.75 * shares + 0.25 * _first_moves()


def _cut_long_pairs(source: Corpus, target: Corpus) -> np.ndarray:
    """Both sides' offsets once long pairs are cut into equal pieces, which keeps time linear."""
    n_pieces = np.maximum(source.lengths, target.lengths) // (_LONGEST_PIECE + 1) + 1
    return np.array([cut_evenly(side.offsets, n_pieces)[0] for side in (source, target)])
