"""The part of a report that is particular to taggers."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus import (
    Corpus,
    detect_scheme,
    encode_tags,
    find_spans,
    index_of,
    join_tokens,
    look_up,
    rewrite_tags,
    sentence_starts,
    split_tag,
)
from skda.domains import DomainPipeline, call_inner, stack_domains
from skda.metrics import Outcomes, code_sides, label_outcomes, span_outcomes
from skda.recipes import make_tagger
from skda.report.distance import WordCounts, column_totals
from skda.report.estimate import Expected
from skda.report.evaluation import evaluate
from skda.report.findings import ChangedWord, ClassShare
from skda.report.studies.study import SampleError, Study
from skda.tag import AdaptiveTagger, TokenFeatures

_SHARED_TAGS = 0.8


def _simple_tagger(sentences: Any, tags: Any, target: Any, seed: int) -> DomainPipeline:
    """A CRF that learns how the target is written, and nothing else from it.

    The default's margin and self-training leave its own marginals far too sure.
    """
    tagger = AdaptiveTagger(max_raw_tokens=0, random_state=seed)
    X, y, domains = stack_domains(source=(sentences, tags), unlabeled=target)
    pipeline = DomainPipeline([("features", TokenFeatures()), ("tagger", tagger)])
    return pipeline.fit(X, y, sample_domain=domains)


def _in_iob2(tags: Any) -> Corpus:
    coded = encode_tags(tags)
    return rewrite_tags(coded, "IOB2").compact() if detect_scheme(coded) else coded


class TaggerStudy(Study):
    """Compares a tagger with a plain one, and judges it on raw target sentences.

    Its items are tokens, and ``judged`` has a column for each of ``tags``.
    """

    most_rows = 10_000
    recipe = make_tagger

    def __init__(self, sentences: Any, y: Any, target: Any, model: Any, seed: int) -> None:
        given, chosen = _in_iob2(y), _in_iob2(model.predict(list(target)))
        self.task = "spans" if detect_scheme(given) and given.words != ["O"] else "tags"
        self._check_tags(given, chosen)
        self.sentences, self.y, self.target = sentences, list(given), target
        self.model, self.seed, self._given = model, seed, given
        tokens, n_source = Corpus.from_sentences([*sentences, *target]).without_columns(), len(y)
        parts = (np.ones(len(tokens.ids)), tokens.ids, tokens.offsets)
        both = sparse.csr_matrix(parts, shape=(len(tokens), len(tokens.words)), copy=True)
        both.sum_duplicates()
        words = np.array(tokens.words, dtype=object)
        self.counts = WordCounts(words, both[:n_source], both[n_source:]).checked()
        self.tokens = tokens[np.arange(n_source, len(tokens))]

        self.plain = self.train(sentences, self.y, None, seed)
        plain = _in_iob2(self.plain.predict(target))
        judge = _simple_tagger(sentences, self.y, target, seed)
        self.tags = sorted({*given.words, *judge.classes_, *chosen.words, *plain.words}, key=str)
        places = index_of(self.tags)
        self.chosen, self.plain_chosen = (
            side.translate(look_up(side.words, places)) for side in (chosen, plain)
        )
        self.judged = np.zeros((len(self.chosen), len(self.tags)), dtype=np.float32)
        columns = look_up(list(judge.classes_), places)
        self.judged[:, columns] = call_inner(judge, "marginal_matrix", target)
        self.labels = list(map(str, self.tags))
        if self.task == "spans":
            self.labels = sorted({split_tag(tag)[1] for tag in self.tags if tag != "O"})

    def _check_tags(self, given: Corpus, chosen: Corpus) -> None:
        is_shared = (look_up(chosen.words, index_of(given.words)) >= 0)[chosen.ids]
        if self.task == "spans":  # where O would pass for agreement
            is_shared = is_shared[np.array([tag != "O" for tag in chosen.words])[chosen.ids]]
        # A model may know more types of span than the source, from labelled target text.
        least = 0 if self.task == "spans" else _SHARED_TAGS
        if len(is_shared) and is_shared.mean() <= least:
            raise ValueError(
                "The model predicts tags that these sentences lack. If it learned its tags from "
                "labelled target sentences, give those as the labelled ones."
            )

    def expected(self, judged: np.ndarray) -> Expected:
        """A span is taken to be as likely as the least likely of its tags and of its end."""
        if self.task == "tags":
            return super().expected(judged)
        chances, size = self.chances(judged), len(self.labels)
        spans = find_spans(Corpus(self.tags, self.chosen, self.tokens.offsets))
        kinds = look_up(spans.types, index_of(self.labels))[spans.kinds]
        opens, goes_on = (
            judged @ np.array([[split_tag(t) == (p, k) for k in self.labels] for t in self.tags])
            for p in "BI"
        )
        goes_on[sentence_starts(self.tokens.offsets)] = 0
        ends = 1 - np.pad(goes_on, [(0, 1), (0, 0)])[spans.ends, kinds]
        bounds = np.column_stack([spans.starts, spans.ends]).ravel()
        right = np.minimum(np.minimum.reduceat(np.append(chances, 0), bounds)[::2], ends)
        counts = np.bincount(kinds, right, size), np.bincount(kinds, None, size), opens.sum(axis=0)
        return Expected(float(chances.mean()), np.concatenate(counts))

    def class_mix(self) -> list[ClassShare]:
        counts, source = self._given.counts(), np.zeros(len(self.tags))
        source[look_up(self._given.words, index_of(self.tags))] = counts / counts.sum()
        target = self.judged.mean(axis=0, dtype=float)
        return list(
            map(ClassShare, map(str, self.tags), source.tolist(), target.tolist(), strict=True)
        )

    def source_scores(self) -> dict[str, Any]:
        cut = 2 * len(self.y) // 3  # not at random, since a document's sentences share its names
        tagger = _simple_tagger(self.sentences[:cut], self.y[:cut], None, self.seed)
        return evaluate(self.y[cut:], tagger.predict(self.sentences[cut:]), n_resamples=1)

    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words whose tag most often differs from the plain model's."""
        table = np.column_stack([self.tokens.ids, self.plain_chosen, self.chosen])
        changes = Counter(map(tuple, table[self.plain_chosen != self.chosen].tolist()))
        in_source, in_target = (column_totals(side).astype(int) for side in self.counts[1:])
        words, names = self.counts.words, list(map(str, self.tags))
        return [
            ChangedWord(words[at], names[old], names[new], int(in_source[at]), int(in_target[at]))
            for (at, old, new), _ in changes.most_common(n_shown)
        ]

    def describe(self, row: int) -> tuple[str, str, float]:
        """A target sentence, its most doubtful tag, and the chance that the tag is right."""
        own, words = np.arange(*self.tokens.offsets[row : row + 2]), self.tokens[row]
        chances = self.judged[own, self.chosen[own]]
        worst = int(chances.argmin())
        guess = f"{words[worst]}: {self.tags[self.chosen[own[worst]]]}"
        return join_tokens([words])[0][0], guess, float(chances[worst])

    def outcomes(self, rows: Any, truth: Any) -> tuple[Outcomes, Outcomes]:
        guesses = [self.model.predict(list(rows)), self.plain.predict(rows)]
        try:
            sides, _ = code_sides(encode_tags(truth, np.array(list(map(len, rows)))), guesses, True)
        except ValueError as error:
            raise SampleError(str(error)) from None
        found, tokens = list(map(str, sides[0].words)), label_outcomes(sides)
        if self.task == "spans" and found == ["O"]:
            raise SampleError("The sample has no spans, so there is nothing to score against.")
        if self.task == "spans" and detect_scheme(sides[0]):
            found = [split_tag(tag)[1] for tag in found if tag != "O"]
        self.check_sample_labels(found)
        return tokens, span_outcomes(sides) if self.task == "spans" else tokens
