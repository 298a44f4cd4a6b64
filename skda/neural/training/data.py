"""A tagger's training rows, sorted by what each can teach."""

from typing import Any, NamedTuple

import numpy as np

from skda.corpus import (
    Corpus,
    cut_evenly,
    detect_scheme,
    encode_tags,
    index_of,
    look_up,
    row_totals,
    select_rows,
)
from skda.domains import domain_signs
from skda.tag import Examples, SentenceFeatures, like_target, working_tags

SOURCE_INDEX, TARGET_INDEX = 0, 1
_LONGEST = 200  # tokens; a longer sentence is learnt in parts
_FEW_TOKENS = 1000  # cannot be expected to show every tag
_HELD_OUT = (10, 1000)  # rows; fewer would choose an epoch by chance


class TagSet(NamedTuple):
    """The tags that a head scores, their scheme, and the scheme that its user wrote."""

    tags: list
    learned_scheme: str | None
    scheme: str | None


class Check(NamedTuple):
    """Rows on which to score each epoch."""

    rows: np.ndarray
    tags: Corpus
    domain: int


def hold_out(
    rows: np.ndarray, fraction: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows to learn from, and rows to score on."""
    count = min(int(fraction * len(rows)), _HELD_OUT[1])
    held, kept = np.split(rng.permutation(rows), [count if count >= _HELD_OUT[0] else 0])
    return np.sort(kept), np.sort(held)


class TrainingData:
    """The rows given to ``fit``, checked.

    Attributes
    ----------
    given : Corpus
        The sentences as they were given; ``has_tags`` says which have a known tag.
    text : Corpus
        The same, with the source's written as the target is (see ``surface``) and long ones
        cut, and then any validation sentences.
    labels : ndarray of shape (n_tokens,)
        Each token's place in its domain's tag set, or -1.
    weights : ndarray of shape (n_rows,)
        The labelled rows of each domain average 1, and so do the raw rows.
    labeled, checks : dict
        For each domain that has labels, the rows to learn from and those to score on.
    raw : list of ndarray
        Each domain's rows, with labels or without.
    unlabeled : ndarray
        The target's rows without labels.
    tag_sets : list of TagSet
        One for each domain with labels, unless a few target labels only repeat the source's tags.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        sample_domain: Any,
        seed: int = 0,
        match_surface: bool = True,
    ) -> None:
        self.given = Corpus.from_sentences(X)
        examples = Examples.checked(SentenceFeatures(self.given, None), y, sample_weight)
        self.has_tags, in_target = examples.with_known_tags(), examples.by_domain(sample_domain)[0]
        self.surface: dict[str, float] = {}
        origins = np.arange(len(self.given))
        if match_surface:
            # No sentence comes twice: an epoch takes no longer, and a held-out one stays unseen.
            examples, origins, surface = like_target(
                examples, in_target, np.random.default_rng(seed), 1
            )
            self.surface = surface.summary()
        known = self.has_tags[origins]
        in_target, groups = examples.by_domain(domain_signs(in_target[origins]))
        self._code_tags(examples.tags, list(groups.values()))
        weights = examples.weights.copy()
        for rows in filter(len, [*groups.values(), np.flatnonzero(~known & (weights > 0))]):
            weights[rows] /= weights[rows].mean()

        self.text, owners = _in_parts(examples.features.corpus)
        self.weights, in_target = weights[owners], in_target[owners]
        teaches = row_totals(self.text.offsets, self.labels >= 0) > 0
        self.labeled = {d: np.flatnonzero(teaches & (in_target == d)) for d in groups}
        counts = self.weights > 0
        self.raw = [np.flatnonzero(counts & (in_target == d)) for d in (SOURCE_INDEX, TARGET_INDEX)]
        self.unlabeled = np.flatnonzero(counts & in_target & ~known[owners])
        self.checks: dict[int, Check] = {}

    def set_aside(self, X_val: Any, y_val: Any, fraction: float, seed: int) -> None:
        """Choose rows to score on: those given for the last tag set, else some labelled ones."""
        if (X_val is None) != (y_val is None):
            raise ValueError("Give both X_val and y_val, or neither.")
        for domain, rows in self.labeled.items():
            if X_val is not None and domain == max(self.labeled):
                more = Corpus.from_sentences(X_val)
                tags, rows = encode_tags(y_val, more.lengths), len(self.text) + np.arange(len(more))
                if not tags.words:
                    raise ValueError("y_val has no known tag.")
                self.text = Corpus.concatenate([self.text, more])
                self.checks[domain] = Check(rows, tags, TARGET_INDEX)
                continue
            self.labeled[domain], held = hold_out(rows, fraction, np.random.default_rng(seed))
            if len(held):
                tags = Corpus(self.tags_of(domain), self.labels, self.text.offsets)
                # The last labels are scored as target text, which is what the model is for.
                reader = TARGET_INDEX if domain == max(self.labeled) else domain
                self.checks[domain] = Check(held, tags[held], reader)

    def tags_of(self, domain: int) -> list:
        return self.tag_sets[min(domain, len(self.tag_sets) - 1)].tags

    def fingerprint(self) -> list:
        """What decides the fit."""
        checks = [check.tags.ids for check in self.checks.values()]
        text = ["\0".join(map(str, self.text.words)), self.text.ids, self.text.offsets]
        return [*text, self.labels, self.weights, self.raw, checks]

    def _code_tags(self, tags: Corpus, groups: list[np.ndarray]) -> None:
        schemes, label_sets = working_tags([tags[rows].compact() for rows in groups])
        self.tag_sets = [
            TagSet(own.words, detect_scheme(own) if scheme else None, scheme)
            for own, scheme in zip(label_sets, schemes, strict=True)
        ]
        source, target = label_sets[0], label_sets[-1]
        is_few = len(target.ids) < _FEW_TOKENS or target.words == ["O"]
        if is_few and set(target.words) <= set(source.words):
            self.tag_sets = [self.tag_sets[0]._replace(scheme=schemes[-1])]
        self.labels = np.full(len(tags.ids), -1, dtype=np.int32)
        for domain, (rows, own) in enumerate(zip(groups, label_sets, strict=True)):
            places = look_up(own.words, index_of(self.tags_of(domain)))
            self.labels[select_rows(tags.offsets, rows)[0]] = own.translate(places)


def _in_parts(text: Corpus) -> tuple[Corpus, np.ndarray]:
    """The sentences cut into parts of at most ``_LONGEST``, none empty, and each part's row."""
    offsets, owners = cut_evenly(text.offsets, -(-text.lengths // _LONGEST))
    return Corpus(text.words, text.ids, offsets), owners
