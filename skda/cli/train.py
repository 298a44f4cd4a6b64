"""``skda train``."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from math import inf
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.models import save_model, seeded
from skda.cli.reading import Reader
from skda.io import ConllFile, InputError, check_outputs, label_key, quoted

_training_files = options.together(
    click.argument("labeled", type=options.FILE),
    options.unlabeled,
    click.option("--target", type=options.FILE, metavar="FILE", help="Labelled target data."),
    click.option(
        "--source-unlabeled",
        type=options.FILE,
        multiple=True,
        metavar="FILE",
        help="Raw source text; may be repeated.",
    ),
)
_neural_options = options.together(
    click.option("--encoder", metavar="NAME", help="A name on the Hugging Face hub, or a folder."),
    click.option("--frozen", is_flag=True, help="Leave the encoder as it is: quicker, less exact."),
    click.option(
        "--device", metavar="NAME", help="cpu, cuda, mps...  [default: a CUDA GPU if any]"
    ),
    click.option(
        "--checkpoints",
        type=click.Path(file_okay=False),
        metavar="FOLDER",
        help="Save each epoch there; the same command then resumes.",
    ),
)
_RECURRENT = {"tpann": "AdversarialTagger", "pgn": "ParameterGenerationTagger"}


@click.group()
def train() -> None:
    """Train a classifier or a tagger for the target domain."""


def _fit(model: Any, path: str, seed: int, **parts: Any) -> Any:
    X, y, sample_domain = skda.stack_domains(**{key: part for key, part in parts.items() if part})
    note("Training")
    with working_on(path):
        return seeded(model, seed).fit(X, y, sample_domain=sample_domain)


def _neural_model(method: str, encoder_class: str, given: dict[str, Any]) -> Any:
    """The neural estimator that a method names, if any. Takes its options out of ``given``."""
    names = {"encoder": "model", "checkpoints": "checkpoint_dir"}
    values = {
        option: given.pop(option) for option in ("encoder", "frozen", "device", "checkpoints")
    }
    values = {option: value for option, value in values.items() if value}
    kind = encoder_class if method == "encoder" else _RECURRENT.get(method)
    for option in values:
        if kind is None or (method != "encoder" and option in ("encoder", "frozen")):
            raise click.UsageError(f"--{option} does not go with --method {method}.")
    settings = {names.get(option, option): value for option, value in values.items()}
    return kind and getattr(skda.neural, kind)(**settings)


@train.command()
@_training_files
@click.option(
    "--method",
    type=click.Choice(["default", "mcl", "encoder"]),
    default="default",
    help="mcl is Liu and Zhao's hybrid model with density-ratio weights; encoder adapts a "
    "pretrained encoder.",
)
@_neural_options
@click.option("--balanced", is_flag=True, help="Weigh every class alike, however rare.")
@click.option(
    "--class-mix",
    multiple=True,
    metavar="LABEL=SHARE",
    help="A class's share of the target, if you know it; repeat it for each class.",
)
@options.output("MODEL")
@options.label_column
@options.tables
@options.seed
@options.common
def classifier(
    labeled: str,
    unlabeled: Sequence[str],
    target: str | None,
    source_unlabeled: Sequence[str],
    method: str,
    balanced: bool,
    class_mix: Sequence[str],
    output: str,
    seed: int,
    **reading: Any,
) -> None:
    """Train a document classifier on LABELED.

    LABELED is CSV, TSV, .xlsx, JSON, JSON Lines, or a folder with a folder for each class. Its
    rows with an empty label count as raw target text.
    """
    check_outputs([output], [labeled, target, *unlabeled, *source_unlabeled])
    if method != "default" and (balanced or class_mix):
        raise click.UsageError("--balanced and --class-mix go with the default method only.")
    neural = _neural_model(method, "EncoderClassifier", reading)
    reader = Reader(**reading)
    raw: list[str] = []
    spelling: dict[str, str] = {}

    def with_labels(path: str) -> tuple[list, list]:
        rows = list(zip(*reader.labeled(reader.open(path)), strict=True))
        raw.extend(text for text, label in rows if label is None)
        return (
            [text for text, label in rows if label],
            [spelling.setdefault(label_key(label), label) for _, label in rows if label],
        )

    source, labeled_target = with_labels(labeled), target and with_labels(target)
    if len(spelling) < 2:
        problem = (
            f"every label is {source[1][0]!r}. A classifier needs rows of two classes or more."
        )
        raise InputError(labeled, problem)
    settings: dict = {"class_weight": "balanced"} if balanced else {}
    if class_mix:
        settings["target_prior"] = _shares(class_mix, spelling)
    model = _fit(
        neural or _classifier(method, settings),
        labeled,
        seed,
        source=source,
        target=labeled_target,
        unlabeled=raw + reader.all_texts(unlabeled),
        source_unlabeled=reader.all_texts(source_unlabeled),
    )
    save_model(model, output)


def _classifier(method: str, settings: dict) -> Any:
    if method == "mcl":
        return skda.make_paper_classifier()
    return skda.make_classifier(**settings)


def _shares(mix: Sequence[str], spelling: dict[str, str]) -> dict[str, float]:
    shares = {}
    for item in mix:
        label, _, share = item.rpartition("=")
        with suppress(KeyError, ValueError):
            shares[spelling[label_key(label)]] = float(share)
    if not len(shares) == len(mix) == len(spelling) or not all(
        0 < s < inf for s in shares.values()
    ):
        classes = ", ".join(map(quoted, list(spelling.values())[:10]))
        problem = f"give LABEL=SHARE, with a share above 0, once for each class ({classes})."
        raise click.BadParameter(problem, param_hint="--class-mix")
    return {label: share / sum(shares.values()) for label, share in shares.items()}


@train.command()
@_training_files
@click.option(
    "--method",
    type=click.Choice(["default", "crf", "tpann", "pgn", "encoder"]),
    default="default",
    help="crf is a plain CRF on the labelled sentences, as a baseline; tpann is the adversarial "
    "BiLSTM; pgn is the parameter-generation BiLSTM; encoder adapts a pretrained encoder.",
)
@_neural_options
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
    model = _neural_model(method, "EncoderTagger", reading)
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
    tokenizer = skda.Tokenizer().fit(sentences)
    known_tags = set(chain.from_iterable(tags))
    source_tokenizer = skda.Tokenizer().fit(source[0]) if source_unlabeled else None
    model = _fit(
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
