"""``skda evaluate`` with a tagger or a recogniser."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from skda.cli.console import working_on
from skda.cli.evaluate.relabeling import Relabeling, type_of
from skda.cli.models import Loaded, marks_entities, tags_of
from skda.cli.reading import Reader
from skda.cli.tagger.documents import tag_documents
from skda.cli.tagger.labels import Labels
from skda.cli.tagger.predict import tag_tokens
from skda.io import InputError

Scored = tuple[dict, list[str], Iterator[list]]  # and the names and rows of a table of errors
_SPAN_COLUMNS = ["row", "error", "start", "end", "text", "label", "predicted_text", "prediction"]
_CONTEXT = 60  # characters on either side
_HINT = " Is --tag-column right?"


def score_tags(
    models: Sequence[Loaded], reader: Reader, path: str, relabeling: Relabeling, **settings: Any
) -> Scored:
    """Score documents on their own spans, and sentences on their tags."""
    labels = Labels(reader.open(path), reader, reader.tag_column)
    if labels.has_documents:
        return _score_documents(models, labels, relabeling, settings)
    if not marks_entities(models[0].model):
        return _score_tokens(models, labels, relabeling, settings)
    if not reader.tag_column:
        labels.prefer_spans()
    return _score_span_tags(models, labels, relabeling, settings)


def _model_tags(models: Sequence[Loaded]) -> set[str]:
    return {tag for _, model, _ in models for tag in tags_of(model)}


def _model_types(models: Sequence[Loaded]) -> set[str]:
    return set(map(type_of, _model_tags(models))) - {""}


def _score_documents(
    models: Sequence[Loaded], labels: Labels, relabeling: Relabeling, settings: dict
) -> Scored:
    from skda.report import evaluate

    given = zip(*labels.documents(), labels.file.names, strict=True)
    texts, truth, names = zip(*(row for row in given if row[1] is not None), strict=True)
    sides: list = [truth]
    for path, model, tokenizer in models:
        with working_on(path):
            sides.append(tag_documents(model, tokenizer, texts, 0).entities)
        if sides[-1] is None:
            raise InputError(path, "its tags mark no entities. Score it on a file in columns.")
    if not (found := {kind for row in truth for _, _, kind in row}):
        raise InputError(labels.path, "it has no spans, so there is nothing to score against.")
    relabeling.prepare(found, _model_types(models), "types")
    sides = [_relabeled(side, relabeling) for side in sides]
    return evaluate(*sides, **settings), *_span_errors(names, texts, *sides[:2])


def _score_span_tags(
    models: Sequence[Loaded], labels: Labels, relabeling: Relabeling, settings: dict
) -> Scored:
    from skda.corpus import character_spans, encode_tags
    from skda.report import entity_confidence, evaluate

    X, y = labels.sentences()
    found = set(chain.from_iterable(y)) - {None}
    kinds = {type_of(tag) or tag for tag in found - {"O"}}
    relabeling.prepare(kinds, _model_types(models), "labels", _HINT)
    with working_on(models[0].path):
        tagged = tag_tokens(models[0].model, X, 0)
    sides = [y, tagged.tag_lists(), *_predictions(models[1:], X)]
    sides = [[list(map(relabeling.tag, row)) for row in side] for side in sides]
    texts, tokens = tagged.documents[:2]
    truth, guessed = character_spans(tokens, encode_tags(sides[0])), []
    places = zip(*map(tokens.corpus.split, tokens[1:]), strict=True)
    for tags, (starts, ends), row in zip(
        y, places, _relabeled(tagged.entities, relabeling), strict=True
    ):
        unknown = [(a, b) for a, b, tag in zip(starts, ends, tags, strict=True) if tag is None]
        guessed.append([span for span in row if not any(_overlap(span, gap) for gap in unknown)])
    result = evaluate(*sides, **settings) | entity_confidence(
        truth, guessed, settings["precisions"]
    )
    return result, *_span_errors(range(1, len(X) + 1), texts, truth, guessed)


def _score_tokens(
    models: Sequence[Loaded], labels: Labels, relabeling: Relabeling, settings: dict
) -> Scored:
    from skda.report import evaluate

    X, y = labels.sentences()
    relabeling.prepare(set(chain.from_iterable(y)) - {None}, _model_tags(models), "labels", _HINT)
    sides = y, *_predictions(models, X)
    truth, *guesses = ([list(map(relabeling.name, row)) for row in side] for side in sides)
    errors = (
        [number, at + 1, words[at], tag, guess, " ".join(words[max(at - 8, 0) : at + 9])]
        for number, (words, *tags) in enumerate(zip(X, truth, guesses[0], strict=True), 1)
        for at, (tag, guess) in enumerate(zip(*tags, strict=True))
        if tag not in (None, guess)
    )
    header = ["row", "token", "text", "label", "prediction", "context"]
    return evaluate(truth, *guesses, **settings), header, errors


def _predictions(models: Sequence[Loaded], X: list) -> list:
    sides = []
    for path, model, _ in models:
        with working_on(path):
            sides.append(model.predict(X).tolist())
    return sides


def _relabeled(rows: Sequence, relabeling: Relabeling) -> list[list[tuple]]:
    def kept(span: tuple) -> Iterator[tuple]:
        if (kind := relabeling.name(span[2])) not in (None, "O"):
            yield span._replace(type=kind) if hasattr(span, "score") else (*span[:2], kind)  # type: ignore[attr-defined]

    return [list(chain.from_iterable(map(kept, row))) for row in rows]


def _overlap(span: tuple, other: tuple) -> bool:
    return span[0] < other[1] and other[0] < span[1]


def _span_errors(
    names: Sequence, texts: Sequence[str], truth: Sequence, guessed: Sequence
) -> tuple[list[str], Iterator[list]]:
    def rows() -> Iterator[list]:
        for name, text, *sides in zip(names, texts, truth, guessed, strict=True):
            for true, guess in _wrong_pairs(*sides):
                start, end = (true or guess)[:2]
                if true and guess:
                    error = "wrong type" if true[:2] == guess[:2] else "wrong bounds"
                else:
                    error = "missed" if true else "spurious"
                cells = [(text[s[0] : s[1]], s[2]) if s else (None, None) for s in (true, guess)]
                context = text[max(start - _CONTEXT, 0) : end + _CONTEXT]
                score = guess and round(guess.score, 4)
                yield [name, error, start, end, *cells[0], *cells[1], score, context]

    return [*_SPAN_COLUMNS, "confidence", "context"], rows()


def _wrong_pairs(truth: Sequence, guessed: Sequence) -> Iterator[tuple[Any, Any]]:
    """Each missed span beside a wrong guess that overlaps it, if any; and the other guesses."""
    right = set(truth) & {guess[:3] for guess in guessed}
    wrong = sorted((guess for guess in guessed if guess[:3] not in right), reverse=True)
    for true in sorted(set(truth) - right):
        while wrong and wrong[-1][1] <= true[0]:
            yield None, wrong.pop()
        yield true, wrong.pop() if wrong and _overlap(true, wrong[-1]) else None
    yield from ((None, guess) for guess in reversed(wrong))
