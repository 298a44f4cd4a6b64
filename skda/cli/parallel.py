"""``skda align`` and ``skda project``."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.models import load_model, save_model, tags_of
from skda.cli.reading import Reader
from skda.io import (
    InputError,
    check_outputs,
    read_links,
    read_parallel,
    tokenize_lines,
    write_conll,
    write_links,
)

_source_text = click.argument("source_text", type=options.FILE)
_target_text = click.argument("target_text", type=options.FILE)


def _read_pairs(paths: Sequence[str], tokenizers: Sequence, encoding: str | None) -> Any:
    from skda.corpus import Corpus
    from skda.project import Pairs

    sides = zip(read_parallel(*paths, encoding=encoding), tokenizers, paths, strict=True)
    source, target = (Corpus.from_sentences(tokenize_lines(*side)) for side in sides)
    note(f"{len(source):,} sentence pairs")
    return Pairs(source, target)


@contextmanager
def _naming_lines(path: str) -> Iterator[None]:
    """Report a fault of one sentence pair as that of a line of this file."""
    from skda.project import LinkError

    try:
        yield
    except LinkError as error:
        raise InputError(path, error.cause, error.row + 1) from None


@click.command()
@_source_text
@_target_text
@options.output("LINKS", required=False)
@click.option(
    "--symmetrization",
    metavar="NAME",
    help="one-to-one, union, grow-diag, grow-diag-final, grow-diag-final-and, forward or reverse.",
)
@options.seed
@options.common
def align(
    source_text: str,
    target_text: str,
    output: str,
    symmetrization: str | None,
    seed: int,
    encoding: str | None,
) -> None:
    """Link the words of parallel text, which is split on spaces.

    Each line of LINKS has a sentence pair's i-j links, counted from 0, source first.
    """
    check_outputs([output], [source_text, target_text])
    from skda.project import SYMMETRIZATIONS

    aligner = skda.WordAligner(random_state=seed)
    if symmetrization is not None:
        if symmetrization not in SYMMETRIZATIONS:
            choices = f"choose one of {', '.join(SYMMETRIZATIONS)}."
            raise click.BadParameter(choices, param_hint="--symmetrization")
        aligner.set_params(symmetrization=symmetrization)
    pairs = _read_pairs([source_text, target_text], [None, None], encoding)
    with working_on(source_text), _naming_lines(target_text):
        write_links(output, aligner.fit(pairs).align(pairs))


@click.command()
@click.argument("model", type=options.FILE)
@_source_text
@_target_text
@click.option(
    "--links",
    type=options.FILE,
    metavar="FILE",
    help="i-j links from any aligner; the parallel text is then split on spaces.",
)
@click.option(
    "--labeled",
    type=options.FILE,
    metavar="FILE",
    help="The tagged sentences that MODEL learned from, which can make the result better.",
)
@options.unlabeled
@click.option(
    "--tagged-output", type=options.FILE, metavar="FILE", help="Also write the tagged target side."
)
@options.output("MODEL")
@options.tag_column
@options.tokenized
@options.tables
@options.seed
@options.common
def project(
    model: str,
    source_text: str,
    target_text: str,
    links: str | None,
    labeled: str | None,
    unlabeled: Sequence[str],
    tagged_output: str | None,
    output: str,
    seed: int,
    **reading: Any,
) -> None:
    """Make a tagger for TARGET_TEXT's language from MODEL, which tags SOURCE_TEXT's.

    Line n of TARGET_TEXT translates line n of SOURCE_TEXT.
    """
    inputs = [model, source_text, target_text, links, labeled, *unlabeled]
    check_outputs([output, tagged_output], inputs)
    from sklearn.frozen import FrozenEstimator

    reader = Reader(**reading)
    source_tagger, source_tokenizer = load_model(model)
    if source_tokenizer is None:
        raise InputError(model, "it is a classifier. Give a tagger, from skda train tagger.")
    is_split = reader.tokenized or links is not None
    tokenizer = _tokenizer_without_examples()
    tokenizers = [None, None] if is_split else [source_tokenizer, tokenizer]
    pairs = _read_pairs([source_text, target_text], tokenizers, reader.encoding)
    if reader.tokenized:
        tokenizer.fit(pairs.target)
    given = links and read_links(links, len(pairs.source), encoding=reader.encoding)
    raw = reader.sentences(unlabeled, tokenizer, tags_of(source_tagger))
    examples = None if labeled is None else reader.tagged(reader.conll(labeled))
    tagger = skda.ProjectionTagger(FrozenEstimator(source_tagger), random_state=seed)
    note("Projecting")
    with working_on(target_text), _naming_lines(links or target_text):
        tagger.fit(pairs, links=given, unlabeled=raw or None, labeled=examples)
    save_model(tagger, output, tokenizer)
    if tagged_output is not None:
        write_conll(tagged_output, pairs.target, tagger.labels_)


def _tokenizer_without_examples() -> Any:
    """With no tokenised target text to follow, English's rule for n't and 's is not assumed."""
    tokenizer = skda.Tokenizer().fit([])
    tokenizer.splits_clitics_ = False
    return tokenizer
