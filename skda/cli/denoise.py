"""``skda denoise``."""

import os
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.reading import Reader
from skda.cli.tagger.documents import denoise_documents
from skda.cli.tagger.labels import Labels
from skda.io import (
    ConllFile,
    Retagger,
    check_output_name,
    check_outputs,
    form_of_name,
    write_table,
    write_text,
)

_CHANGE_COLUMNS = ("text", "old", "new", "votes", "neighbours")


@click.command()
@click.argument("noisy", type=options.FILE)
@options.unlabeled
@click.option(
    "--changes",
    type=options.FILE,
    callback=options.writable_as(options.TABLE_FORMATS),
    metavar="FILE",
    help="List each change with its votes: as TSV, or as the file's name says.",
)
@click.option("--mark-unknown", is_flag=True, help="Write _ for a doubtful tag; do not replace it.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The share of votes that a change needs.  [default: chosen from the data]",
)
@options.output("CLEAN", required=False)
@options.tag_column
@options.tokenized
@options.tables
@options.common
def denoise(
    noisy: str,
    unlabeled: Sequence[str],
    changes: str | None,
    mark_unknown: bool,
    threshold: float | None,
    output: str,
    **reading: Any,
) -> None:
    """Mend the tags of NOISY by the votes of similar contexts.

    For CoNLL and CoNLL-U, CLEAN is the same file but for its tags. For an annotation tool's
    export it is doccano's JSON Lines, or a folder if NOISY is one of brat's.
    """
    check_outputs([None if os.path.isdir(noisy) else output, changes], [noisy, *unlabeled])
    reader = Reader(**reading)
    denoiser = skda.NgramDenoiser(**({"action": "unknown"} if mark_unknown else {}))
    if threshold is not None:
        denoiser.set_params(threshold=threshold)
    labels = Labels(reader.open(noisy), reader, reader.tag_column)
    if not isinstance(file := labels.file, ConllFile):
        if mark_unknown:
            raise click.UsageError("--mark-unknown needs CoNLL: an export has no unknown tags.")
        places = denoise_documents(labels, reader.documents(unlabeled), denoiser, output)
        _write_changes(changes, ("document", "start", "end"), places, denoiser.changes_)
        return
    check_output_name(output, ())
    file.blocks = blocks = list(file.blocks)
    sentences, tags = reader.tagged(file)
    tokenizer = skda.Tokenizer().fit(sentences) if unlabeled else None
    raw = reader.sentences(unlabeled, tokenizer, set(chain.from_iterable(tags)))
    with working_on(noisy):
        denoiser.fit(sentences + raw, tags + [None] * len(raw))
    mended = chain.from_iterable(denoiser.labels_[: len(sentences)])
    retagger = Retagger(file, file.tag_at)
    token_lines: list[int] = []
    with write_text(output) as out:
        for block in blocks:
            entries = file.entries(block)
            out.write(retagger.block(block, entries, mended))
            if changes is not None:
                token_lines += [line for line, entry in enumerate(entries, block.start) if entry]
    note(f"{len(denoiser.changes_):,} changes")
    if changes is not None:
        firsts = list(accumulate(map(len, sentences), initial=0))
        places = [
            [token_lines[firsts[change.sentence] + change.start], *map(int, change[:3])]
            for change in denoiser.changes_
        ]
        _write_changes(changes, ("line", "sentence", "start", "end"), places, denoiser.changes_)


def _write_changes(path: str | None, names: Sequence[str], places: list, changes: list) -> None:
    rows = (
        [
            *(*place, change.text, change.old, change.new),
            {label: round(float(share), 3) for label, share in change.votes.items()},
            list(change.neighbours),
        ]
        for place, change in zip(places, changes, strict=True)
    )
    if path is not None:
        write_table(path, form_of_name(path) or "tsv", [*names, *_CHANGE_COLUMNS], rows)
