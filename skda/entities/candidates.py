"""The spans that a tagger finds at all likely, and the probability of each."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skda._kernels import kernel
from skda.corpus import Corpus, Spans, are_span_tags, encode_tags, index_of, look_up, split_tag
from skda.domains import call_inner
from skda.entities.segmented import joined_spans

LEAST_CHANCE = 1e-3
_BATCH_TOKENS = 2**18


def split_pipeline(tagger: Any) -> tuple[list, Any]:
    """The steps that describe tokens, and the one that tags them."""
    if isinstance(tagger, FrozenEstimator):
        return split_pipeline(tagger.estimator)
    if not isinstance(tagger, Pipeline):
        return [], tagger
    steps, last = split_pipeline(tagger.steps[-1][1])
    return [s for _, s in tagger.steps[:-1] if s not in (None, "passthrough")] + steps, last


def as_input(estimator: Any, sentences: Corpus) -> Any:
    """Coded sentences for skda's own estimators, and lists for any other."""
    steps, last = split_pipeline(estimator)
    is_own = type([*steps, last][0]).__module__.startswith("skda.")
    return sentences if is_own else list(sentences)


def described(tagger: Any, sentences: Corpus) -> tuple[Any, Any]:
    """A tagger's last step, and the sentences as that takes them."""
    steps, last = split_pipeline(tagger)
    X = as_input(tagger, sentences)
    for step in steps:
        X = call_inner(step, "transform", X)
    return last, X


def tag_marginals(tagger: Any, X: Any) -> tuple[np.ndarray, list]:
    """Each token's probability of each tag, and the tags. A tagger that gives none is sure."""
    if hasattr(tagger, "marginal_matrix"):
        return tagger.marginal_matrix(X), list(tagger.classes_)
    if hasattr(tagger, "predict_marginals"):
        tokens = list(chain.from_iterable(tagger.predict_marginals(X)))
        tags = list(tokens[0])
        return np.array([[token[tag] for tag in tags] for token in tokens]), tags
    best = encode_tags(tagger.predict(X))
    return best.ids[:, None] == np.arange(len(best.words)), best.words


def span_types(tags: Sequence) -> list[str]:
    """The types in a tag set, which must mark spans."""
    tags = list(tags)
    if set(tags) - {"O"} and not are_span_tags(tags):
        shown = ", ".join(map(str, tags[:5]))
        raise ValueError(f"The tagger's tags ({shown}) mark no entities, as B-PER and I-PER do.")
    return sorted({split_tag(tag)[1] for tag in tags if tag != "O"})


def likely_spans(tagger: Any, X: Any, offsets: np.ndarray) -> tuple[Spans, np.ndarray]:
    """Every span whose probability reaches ``LEAST_CHANCE``, in order, and that probability."""
    marginals, tags = tag_marginals(tagger, X)
    types = span_types(tags)
    prefixes, names = zip(*map(split_tag, tags), strict=True)
    kinds = np.where(np.array(tags) == "O", -1, look_up(names, index_of(types)))
    is_of = (kinds[:, None] == np.arange(len(types))).astype(np.float32)
    marginals = np.asarray(marginals, dtype=np.float32)
    inside, carrying_on, open_ended = (
        marginals @ (is_of * np.isin(prefixes, list(letters))[:, None])
        for letters in ("BIMELSU", "IMEL", "BIM")
    )
    starts, ends, kinds, chances = _enumerate(inside, carrying_on, open_ended, offsets)
    return Spans(starts, ends, kinds, types), chances


def likely_spans_in(tagger: Any, sentences: Corpus) -> tuple[Spans, np.ndarray]:
    """The same for any number of sentences, in bounded memory."""
    marks = np.arange(0, len(sentences.ids), _BATCH_TOKENS)
    cuts = np.unique([*np.searchsorted(sentences.offsets, marks), len(sentences)])
    nothing = np.zeros(0, dtype=np.int64)
    parts, chances = [Spans(nothing, nothing, nothing, [])], [np.zeros(0)]
    for first, last in pairwise(cuts.tolist()):
        batch = sentences if len(cuts) == 2 else sentences[first:last].compact()
        (starts, ends, kinds, types), found = likely_spans(*described(tagger, batch), batch.offsets)
        shift = sentences.offsets[first]
        parts.append(Spans(starts + shift, ends + shift, kinds, types))
        chances.append(found)
    return joined_spans(parts), np.concatenate(chances)


@kernel
def _enumerate(
    inside: np.ndarray, carrying_on: np.ndarray, open_ended: np.ndarray, offsets: np.ndarray
) -> tuple:
    """With link(t) = p(t − 1 and t are in one span), and the tags taken as a Markov chain,

    p(s..e) = (inside(s) − link(s)) × Π link(t) / inside(t − 1) × (1 − link(e) / inside(e − 1)).
    """
    starts, ends, kinds, chances = [0][:0], [0][:0], [0][:0], [0.0][:0]
    for row in range(len(offsets) - 1):
        first, last = offsets[row], offsets[row + 1]
        for start in range(first, last):
            for kind in range(inside.shape[1]):
                reach = float(inside[start, kind])
                if start > first:
                    reach -= min(carrying_on[start, kind], open_ended[start - 1, kind])
                end = start + 1
                while reach >= LEAST_CHANCE:
                    goes_on = 0.0
                    if end < last:
                        link = min(carrying_on[end, kind], open_ended[end - 1, kind])
                        goes_on = link / inside[end - 1, kind]
                    if reach * (1 - goes_on) >= LEAST_CHANCE:
                        starts.append(start)
                        ends.append(end)
                        kinds.append(kind)
                        chances.append(min(reach * (1 - goes_on), 1.0))
                    reach *= goes_on
                    end += 1
    return np.array(starts), np.array(ends), np.array(kinds), np.array(chances)
