"""``skda train classifier``."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf, nan
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.models import save_model
from skda.cli.reading import Reader
from skda.cli.training import fit, frozen_encoder, joined, neural_model, neural_options, other_files
from skda.io import InputError, check_outputs, label_key, quoted


@click.command()
@click.argument("labeled", type=options.FILE, nargs=-1, required=True)
@other_files
@click.option("--multi-label", is_flag=True, help="A row may have several labels, or none.")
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
    labeled: Sequence[str],
    unlabeled: Sequence[str],
    targets: Sequence[str],
    source_unlabeled: Sequence[str],
    method: str,
    balanced: bool,
    class_mix: Sequence[str],
    output: str,
    seed: int,
    **reading: Any,
) -> None:
    """Train a document classifier on LABELED, where each file is a source domain.

    LABELED is CSV, TSV, .xlsx, Parquet, JSON, JSON Lines, or a folder with a folder for each
    class. Without --multi-label, its rows with an empty label count as raw target text.
    """
    check_outputs([output], [*labeled, *targets, *unlabeled, *source_unlabeled])
    if method != "default" and (balanced or class_mix or reading["multi_label"]):
        raise click.UsageError(
            "--balanced, --class-mix and --multi-label go with the default method only."
        )
    settings: dict = {"encoder": frozen_encoder(method, reading)}
    neural = neural_model(method, "EncoderClassifier", reading)
    files = _LabeledFiles(Reader(**reading))
    parts = [files.read(path) for path in (*labeled, *targets)]
    classes = sorted(files.spelling.values())
    if len(classes) < 2:
        problem = f"every label is {classes[0]!r}. A classifier needs rows of two classes or more."
        raise InputError(labeled[0], problem)
    if balanced:
        settings["class_weight"] = "balanced"
    if class_mix:
        settings["target_prior"] = files.shares(class_mix, classes)
    if files.multi_label:
        parts = [(texts, _indicators(labels, classes)) for texts, labels in parts]
    model = fit(
        neural or _classifier(method, settings),
        [*labeled, *targets][-1],
        seed,
        labeled,
        source=parts[: len(labeled)],
        target=targets and joined(parts[len(labeled) :]),
        unlabeled=files.raw + files.reader.all_texts(unlabeled),
        source_unlabeled=files.reader.all_texts(source_unlabeled),
    )
    if files.multi_label:
        model[-1].estimator_.name_labels(classes)
    save_model(model, output)


class _LabeledFiles:
    """Reads labelled files, spells their labels alike, and keeps their unlabelled rows."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.multi_label = reader, reader.layout.multi_label
        self.key: Any = str if reader.layout.exact_labels else label_key
        self.spelling: dict[str, str] = {}
        self.raw: list[str] = []

    def read(self, path: str) -> tuple[list[str], list]:
        rows = list(zip(*self.reader.labeled(self.reader.open(path)), strict=True))
        self.raw += [text for text, label in rows if label is None]
        texts = [text for text, label in rows if label is not None]
        labels = [label for _, label in rows if label is not None]
        if self.multi_label:
            return texts, [set(map(self._spell, several)) for several in labels]
        return texts, list(map(self._spell, labels))

    def shares(self, mix: Sequence[str], classes: list[str]) -> Any:
        shares, most = {}, 1 if self.multi_label else inf
        for item in mix:
            label, _, share = item.rpartition("=")
            with suppress(KeyError, ValueError):
                shares[self.spelling[self.key(label)]] = float(share)
        is_whole = len(shares) == len(mix) == len(classes)
        if not is_whole or not all(0 < share < most for share in shares.values()):
            bounds = "between 0 and 1" if self.multi_label else "above 0"
            shown = ", ".join(map(quoted, classes[:10]))
            problem = f"give LABEL=SHARE, with a share {bounds}, once for each class ({shown})."
            raise click.BadParameter(problem, param_hint="--class-mix")
        if self.multi_label:  # whose columns have no names yet
            return [shares[label] for label in classes]
        return {label: share / sum(shares.values()) for label, share in shares.items()}

    def _spell(self, label: str) -> str:
        return self.spelling.setdefault(self.key(label), label)


def _indicators(rows: list[set[str]], classes: list[str]) -> list[list[float]]:
    """A label that a file never has may not have been looked for there, so it is unknown."""
    used = set().union(*rows)
    return [[label in row if label in used else nan for label in classes] for row in rows]


def _classifier(method: str, settings: dict) -> Any:
    if method == "mcl":
        return skda.make_paper_classifier()
    return skda.make_classifier(**settings)
