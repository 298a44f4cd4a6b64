"""``skda train classifier``."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.models import save_model
from skda.cli.reading import Reader
from skda.cli.training import fit, neural_model, neural_options, training_files
from skda.io import InputError, check_outputs, label_key, quoted


@click.command()
@training_files
@click.option(
    "--method",
    type=click.Choice(["default", "mcl", "encoder"]),
    default="default",
    help="mcl is Liu and Zhao's hybrid model with density-ratio weights; encoder adapts a "
    "pretrained encoder.",
)
@neural_options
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
    neural = neural_model(method, "EncoderClassifier", reading)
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
    model = fit(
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
