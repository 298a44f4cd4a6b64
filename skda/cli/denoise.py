"""``skda denoise``."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.reading import Reader
from skda.io import Retagger, check_outputs, form_of_name, write_table, write_text

_CHANGE_COLUMNS = ("line", "sentence", "start", "end", "text", "old", "new", "votes", "neighbours")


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
    """Mend the tags of NOISY, a CoNLL or CoNLL-U file, by the votes of similar contexts.

    CLEAN is the same file but for its tags.
    """
    check_outputs([output, changes], [noisy, *unlabeled])
    reader = Reader(**reading)
    file = reader.conll(noisy)
    file.blocks = blocks = list(file.blocks)
    sentences, tags = reader.tagged(file)
    tokenizer = skda.Tokenizer().fit(sentences) if unlabeled else None
    raw = reader.sentences(unlabeled, tokenizer, set(chain.from_iterable(tags)))
    denoiser = skda.NgramDenoiser(**({"action": "unknown"} if mark_unknown else {}))
    if threshold is not None:
        denoiser.set_params(threshold=threshold)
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
        _write_changes(changes, denoiser.changes_, sentences, token_lines)


def _write_changes(path: str, changes: Sequence, sentences: list, token_lines: list[int]) -> None:
    from skda.corpus import offsets_from

    offsets = offsets_from(list(map(len, sentences)))
    rows = (
        [
            token_lines[offsets[change.sentence] + change.start],
            *map(int, (change.sentence, change.start, change.end)),
            *(change.text, change.old, change.new),
            {label: round(float(share), 3) for label, share in change.votes.items()},
            list(change.neighbours),
        ]
        for change in changes
    )
    write_table(path, form_of_name(path) or "tsv", _CHANGE_COLUMNS, rows)
