"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from skda.cli.console import be_quiet
from skda.io import OUTPUT_FORMS, check_output_name

FILE = click.Path(allow_dash=True, readable=False)
TABLE_FORMATS = (*OUTPUT_FORMS, "ndjson", "pq")
# What each kind of output but a table can be written as, besides its own format.
_FORMATS = {
    "MODEL": (),
    "PATHS": (),
    "LINKS": (),
    "CLEAN": ("jsonl",),
    "REPORT": ("html", "htm", "json"),
}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}


def _delimiter(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    value = _DELIMITERS.get(value or "", value)
    if value is not None and (len(value) != 1 or value in '"\r\n '):
        raise click.BadParameter("give one character, or the word tab.")
    return value


def _prepared(command: Callable) -> Callable:
    @wraps(command)
    def run(*, quiet: bool, **options: Any) -> None:
        if quiet:
            be_quiet()
        command(**options)

    return run


def together(*options: Callable) -> Callable:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def writable_as(formats: Sequence[str] = ()) -> Callable:
    """An option's callback that refuses the name of any other format."""

    def check(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
        check_output_name(path or "", formats)
        return path

    return check


def output(metavar: str, required: bool = True) -> Callable:
    """``-o``, which is standard output where it may be left out."""
    default: dict = {"required": True} if required else {"default": "-"}
    check = writable_as(_FORMATS.get(metavar.partition(".")[0], TABLE_FORMATS))
    return click.option(
        "-o",
        "--output",
        type=FILE,
        metavar=metavar,
        callback=check,
        help="The file to write.",
        **default,
    )


common = together(
    click.option("--encoding", metavar="NAME", help="Of every input file; detected if not given."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
    _prepared,
)
tables = together(
    click.option(
        "--text-column",
        "text_columns",
        multiple=True,
        metavar="NAME",
        help="By name, or by number from 1. Repeat it to join columns, or where files differ.",
    ),
    click.option("--delimiter", callback=_delimiter, help="Of tables; detected if not given."),
    click.option("--header/--no-header", default=None, help="Whether tables name their columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of an .xlsx file."),
    click.option(
        "--input-format",
        "form",
        type=click.Choice(["lines", "csv", "json", "conll"]),
        help="Of unlabelled text; detected if not given.",
    ),
)
label_column = together(
    click.option(
        "--label-column",
        "label_columns",
        multiple=True,
        metavar="NAME",
        help="By name, or by number from 1. Repeat it where files differ, or for 0/1 columns.",
    ),
    click.option(
        "--exact-labels/--merge-labels",
        default=None,
        help="Whether labels such as IT and it, or 250 and 250.0, are distinct.",
    ),
)
tag_column = together(
    click.option(
        "--tag-column",
        metavar="N",
        help="By number from 1, or by name such as xpos.  [default: the last; in CoNLL-U, upos]",
    ),
    click.option(
        "--tag-names",
        metavar="O,B-PER,...",
        help="Of the tags 0, 1... in JSON.  [default: from a label.json beside the file]",
    ),
)
tokenized = click.option("--tokenized", is_flag=True, help="Split raw text on spaces alone.")
unlabeled = click.option(
    "--unlabeled",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="Raw target text; may be repeated.",
)
encoder = together(
    click.option(
        "--encoder",
        metavar="NAME",
        help="auto, a name on the Hugging Face hub, or a folder. Its states are features too: "
        "more accurate, and slower.",
    ),
    click.option(
        "--encoder-layers",
        type=click.IntRange(0),
        metavar="N",
        help="How many of its layers run; 0 is the quickest.",
    ),
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="Random seed."
)
