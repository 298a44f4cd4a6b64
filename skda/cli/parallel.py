"""``skda align`` and ``skda project``."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.models import load_tagger, save_model, tags_of
from skda.cli.reading import Reader
from skda.cli.training import quickened
from skda.io import (
    InputError,
    ParallelText,
    check_outputs,
    read_links,
    read_parallel_text,
    tokenize_lines,
    write_conll,
    write_links,
)

_parallel_text = options.together(
    click.argument("source_text", type=options.FILE, metavar="PARALLEL_FILE"),
    click.argument("target_text", type=options.FILE, required=False),
    click.option(
        "--sides",
        nargs=2,
        metavar="SOURCE TARGET",
        help="In one file: two languages of a TMX, or two columns by name or by number from 1.",
    ),
)
_FORMS = """PARALLEL_FILE is TMX, two columns, or source ||| target lines. Or it is the source
text alone, and line n of TARGET_TEXT translates its line n."""


def _split(text: ParallelText, paths: Sequence[str], tokenizers: Sequence) -> Any:
    from skda.corpus import Corpus
    from skda.project import Pairs

    sides = zip(text[:2], tokenizers, paths, strict=True)
    source, target = (Corpus.from_sentences(tokenize_lines(*side)) for side in sides)
    note(f"{len(source):,} sentence pairs")
    return Pairs(source, target)


@contextmanager
def _naming_lines(path: str, lines: Sequence[int] | None) -> Iterator[None]:
    """Report a fault of one sentence pair as that of a line of this file."""
    from skda.project import LinkError

    try:
        yield
    except LinkError as error:
        line = error.row + 1 if lines is None else lines[error.row]
        raise InputError(path, error.cause, line) from None


@click.command(epilog=_FORMS)
@_parallel_text
@options.output("LINKS", required=False)
@click.option(
    "--symmetrization",
    metavar="NAME",
    help="one-to-one, union, grow-diag, grow-diag-final, grow-diag-final-and, forward or reverse.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of an .xlsx file.")
@options.seed
@options.common
def align(
    source_text: str,
    target_text: str | None,
    sides: tuple[str, str] | None,
    output: str,
    symmetrization: str | None,
    sheet: str | None,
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
    text = read_parallel_text(source_text, target_text, sides, encoding, sheet)
    target_text = target_text or source_text
    pairs = _split(text, [source_text, target_text], [None, None])
    with working_on(source_text), _naming_lines(target_text, text.lines):
        write_links(output, aligner.fit(pairs).align(pairs))


@click.command(epilog=_FORMS)
@click.argument("model", type=options.FILE)
@_parallel_text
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
@options.encoder
@click.option(
    "--tagged-output",
    type=options.FILE,
    callback=options.writable_as(),
    metavar="FILE",
    help="Also write the tagged target side.",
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
    target_text: str | None,
    sides: tuple[str, str] | None,
    links: str | None,
    labeled: str | None,
    unlabeled: Sequence[str],
    encoder: str | None,
    encoder_layers: int | None,
    tagged_output: str | None,
    output: str,
    seed: int,
    **reading: Any,
) -> None:
    """Make a tagger for a new language from parallel text and MODEL, which tags its source."""
    inputs = [model, source_text, target_text, links, labeled, *unlabeled]
    check_outputs([output, tagged_output], inputs)
    from sklearn.frozen import FrozenEstimator

    if encoder is None and encoder_layers is not None:
        raise click.UsageError("--encoder-layers needs --encoder.")
    reader = Reader(**reading)
    source_tagger, source_tokenizer = load_tagger(model)
    is_split = reader.tokenized or links is not None
    text = read_parallel_text(source_text, target_text, sides, reader.encoding, reader.sheet)
    tokenizer = _tokenizer_without_examples(text.target)
    tokenizers = [None, None] if is_split else [source_tokenizer, tokenizer]
    target_text, lines = target_text or source_text, None if links else text.lines
    pairs = _split(text, [source_text, target_text], tokenizers)
    del text
    if reader.tokenized:
        tokenizer.fit(pairs.target)
    given = links and read_links(links, len(pairs.source), encoding=reader.encoding)
    raw = reader.sentences(unlabeled, tokenizer, tags_of(source_tagger))
    examples = None if labeled is None else reader.tagged(reader.conll(labeled))
    tagger = skda.ProjectionTagger(
        FrozenEstimator(quickened(source_tagger, pairs.source)), random_state=seed
    )
    if encoder is not None:
        tagger.set_params(encoder=skda.FrozenEncoder(encoder, encoder_layers))
    note("Projecting")
    with working_on(target_text), _naming_lines(links or target_text, lines):
        tagger.fit(pairs, links=given, unlabeled=raw or None, labeled=examples)
    save_model(tagger, output, tokenizer)
    if tagged_output is not None:
        write_conll(tagged_output, pairs.target, tagger.labels_)


def _tokenizer_without_examples(lines: list[str]) -> Any:
    """With no tokenised target text to follow, English's rule for n't and 's is not assumed."""
    tokenizer = skda.Tokenizer().fit(lines)
    tokenizer.splits_clitics_ = False
    return tokenizer
