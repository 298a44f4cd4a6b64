"""Letter case: languages differ in what they capitalise, and so in what counts as a name."""

import numpy as np

from skda.corpus import UNKNOWN, Corpus, Spans, encode_tags, index_of, look_up, span_positions
from skda.project.tag_projection import Ends
from skda.tag import MARK, ODD_CAPITAL, over_spans, token_shapes, trim

_USUALLY = 0.8
_SOMETIMES = 0.3
_HEADLINE_SHARE = 0.04


def in_lower_case(corpus: Corpus) -> np.ndarray:
    """Whether each token is in lower case; one in a script without case is not."""
    return np.array([word.islower() for word in corpus.words], dtype=bool)[corpus.ids]


def capitalised_kinds(kinds: np.ndarray, lower: np.ndarray, n_kinds: int) -> np.ndarray:
    """For each tag or type, whether its items are seldom in lower case."""
    known = kinds != UNKNOWN
    return np.bincount(kinds[known], 1 - _USUALLY - lower[known], n_kinds) > 0


def names_only(
    source: Corpus, source_spans: Spans, target: Corpus, spans: Spans, ends: Ends
) -> Spans:
    """Drop spans wholly in lower case, of a type that the source capitalises, and trim the rest.

    So English "French", a name, does not make one of Spanish "francés". A lower-case word stays
    at an edge if it translates a capital, as in "Unione europea", or is copied, as in "de Gaulle".
    """
    in_source = in_lower_case(source)[source_spans.starts]
    is_name = capitalised_kinds(source_spans.kinds, in_source, len(spans.types))[spans.kinds]
    lower, inside = in_lower_case(target), span_positions(spans)
    is_mark = token_shapes(target) == MARK
    wholly_lower = over_spans(np.logical_and, spans, (lower | is_mark)[inside])
    if wholly_lower[is_name].sum() >= _USUALLY * is_name.sum():
        return spans  # the text has been lower-cased
    belongs = np.zeros(len(lower), dtype=bool)
    belongs[ends.target[~in_lower_case(source)[ends.source] | copied(source, target, ends)]] = True
    belongs[inside] &= ~np.repeat(wholly_lower, spans.ends - spans.starts)
    weak = (lower & ~belongs) | is_mark
    weak[inside] &= np.repeat(is_name, spans.ends - spans.starts)
    return trim(spans, weak)


def copied(source: Corpus, target: Corpus, ends: Ends) -> np.ndarray:
    """Whether each link joins two tokens that are spelled the same."""
    same_word = look_up(source.words, index_of(target.words))
    return same_word[source.ids[ends.source]] == target.ids[ends.target]


def unmatched_capitals(source: Corpus, target: Corpus, ends: Ends) -> np.ndarray:
    """Capitalised target tokens that translate lower-case ones, and may be names all the same.

    There are none in a language that, like German, capitalises many common words.
    """
    unmatched, share = _unmatched(source, target, ends)
    mask = np.zeros(len(target.ids), dtype=bool)
    mask[unmatched] = share < _SOMETIMES
    return mask


def capitalises_nouns(source: Corpus, target: Corpus, ends: Ends) -> bool:
    """Whether many of the target's capitals translate lower-case words, as German's do."""
    return _unmatched(source, target, ends)[1] >= _SOMETIMES


def _unmatched(source: Corpus, target: Corpus, ends: Ends) -> tuple[np.ndarray, float]:
    capital = token_shapes(target)[ends.target] >= ODD_CAPITAL
    unmatched = ends.target[capital & in_lower_case(source)[ends.source]]
    return unmatched, len(unmatched) / max(int(capital.sum()), 1)


def without_false_names(
    source: Corpus, source_tags: Corpus, target: Corpus, tags: Corpus
) -> Corpus:
    """Make a tag such as PROPN unknown on lower-case words, unless the text is lower-cased."""
    is_name = capitalised_kinds(source_tags.ids, in_lower_case(source), len(source_tags.words))
    names = {
        tag for tag, capitalised in zip(source_tags.words, is_name, strict=True) if capitalised
    }
    lower = in_lower_case(target)
    false = lower & (tags.translate(np.array([tag in names for tag in tags.words])) == 1)
    if not any(word[:1].isupper() for word in target.words):
        return tags
    return encode_tags(Corpus(tags.words, np.where(false, UNKNOWN, tags.ids), tags.offsets))


def with_headlines(text: Corpus, tags: Corpus, rng: np.random.RandomState) -> tuple[Corpus, Corpus]:
    """Add a few sentences again in capitals, so that a headline is not taken for one long name."""
    rows = np.flatnonzero(rng.random_sample(len(text)) < _HEADLINE_SHARE)
    sample = text[rows].compact()
    loud = sample.rename(map(str.upper, sample.words))
    return Corpus.concatenate([text, loud]), encode_tags(Corpus.concatenate([tags, tags[rows]]))
