"""``skda train tagger``."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.models import save_model
from skda.cli.reading import Reader
from skda.cli.training import fit, neural_model, neural_options, training_files
from skda.io import ConllFile, check_outputs


@click.command()
@training_files
@click.option(
    "--method",
    type=click.Choice(["default", "crf", "tpann", "pgn", "encoder"]),
    default="default",
    help="crf is a plain CRF on the labelled sentences, as a baseline; tpann is the adversarial "
    "BiLSTM; pgn is the parameter-generation BiLSTM; encoder adapts a pretrained encoder.",
)
@neural_options
@click.option(
    "--teach",
    is_flag=True,
    help="Have the neural tagger tag the raw text, and save the quick default tagger that learns "
    "from it.",
)
@click.option("--denoise", is_flag=True, help="Mend noisy labels first.")
@options.output("MODEL")
@options.tag_column
@click.option(
    "--target-tag-column",
    metavar="N",
    help="For --target.  [default: --tag-column, if the files have as many columns]",
)
@options.tokenized
@options.tables
@options.seed
@options.common
def tagger(
    labeled: str,
    unlabeled: Sequence[str],
    target: str | None,
    source_unlabeled: Sequence[str],
    method: str,
    teach: bool,
    denoise: bool,
    output: str,
    target_tag_column: str | None,
    seed: int,
    **reading: Any,
) -> None:
    """Train a tagger on LABELED, which is CoNLL columns or CoNLL-U.

    Raw text has a sentence a line, and is split the way that the labelled text is.
    """
    check_outputs([output], [labeled, target, *unlabeled, *source_unlabeled])
    model = neural_model(method, "EncoderTagger", reading)
    if teach and not (model and unlabeled):
        raise click.UsageError("--teach needs --unlabeled, and --method tpann, pgn or encoder.")
    model = skda.TaughtTagger(skda.make_tagger(), model) if teach else model or _tagger(method)
    reader = Reader(**reading)
    source_file = reader.conll(labeled)
    source, labeled_target = reader.tagged(source_file), None
    if target is not None:
        file = ConllFile(reader.open(target), target_tag_column)
        is_alike = (file.width, file.token_at) == (source_file.width, source_file.token_at)
        if target_tag_column is None and is_alike and reader.tag_column:
            file.tag_at = source_file.tag_at
        labeled_target = reader.tagged(file)
    sentences, tags = labeled_target or source
    tokenizer = skda.Tokenizer("spaces" if reader.tokenized else "auto").fit(sentences)
    known_tags = set(chain.from_iterable(tags))
    source_tokenizer = skda.Tokenizer().fit(source[0]) if source_unlabeled else None
    model = fit(
        skda.NgramDenoiser(model) if denoise else model,
        labeled,
        seed,
        source=source,
        target=labeled_target,
        unlabeled=reader.sentences(unlabeled, tokenizer, known_tags),
        source_unlabeled=reader.sentences(source_unlabeled, source_tokenizer, known_tags),
    )
    save_model(model, output, tokenizer)


def _tagger(method: str) -> Any:
    if method == "default":
        return skda.make_tagger()
    return skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])
