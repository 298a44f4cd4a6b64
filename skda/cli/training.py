"""What ``skda train classifier`` and ``skda train tagger`` share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note, working_on
from skda.cli.models import seeded
from skda.io import InputError

other_files = options.together(
    options.unlabeled,
    click.option(
        "--target",
        "targets",
        type=options.FILE,
        multiple=True,
        metavar="FILE",
        help="Labelled target data; may be repeated.",
    ),
    click.option(
        "--source-unlabeled",
        type=options.FILE,
        multiple=True,
        metavar="FILE",
        help="Raw source text; may be repeated.",
    ),
)
neural_options = options.together(
    options.encoder,
    click.option("--revision", metavar="COMMIT", help="The encoder's branch, tag or commit."),
    click.option("--frozen", is_flag=True, help="Leave the encoder as it is: quicker, less exact."),
    click.option("--device", metavar="NAME", help="cpu, cuda, mps...  [default: a GPU if any]"),
    click.option(
        "--checkpoints",
        type=click.Path(file_okay=False),
        metavar="FOLDER",
        help="Save each epoch there; the same command then resumes.",
    ),
)
_FOR_ENCODERS = ("encoder", "revision", "frozen")
_MANY_WORDS = 50_000
_RECURRENT = {"tpann": "AdversarialTagger", "pgn": "ParameterGenerationTagger"}


def fit(model: Any, path: str, seed: int, sources: Sequence[str] = (), **parts: Any) -> Any:
    """Fit a model. An error names ``path``, or the one of the ``sources`` that is at fault."""
    from skda.domains import DomainError

    X, y, sample_domain = skda.stack_domains(**{key: part for key, part in parts.items() if part})
    _quicken_teachers(model, parts.get("unlabeled") or [])
    note("Training")
    with working_on(path):
        try:
            model = seeded(model, seed).fit(X, y, sample_domain=sample_domain)
        except DomainError as error:
            at_fault = dict(enumerate(sources, 1)).get(error.domain, path)
            raise InputError(at_fault, str(error)) from None
    is_encoder = any(name.endswith("masked_lm") for name in model.get_params())
    return without_torch(model, parts.get("unlabeled")) if is_encoder else model


def joined(parts: Iterable[tuple]) -> tuple[list, list]:
    """Several files' rows and labels, as one pair."""
    pairs = [pair for part in parts for pair in zip(*part, strict=True)]
    return [row for row, _ in pairs], [label for _, label in pairs]


def _quicken_teachers(model: Any, raw: list) -> None:
    from sklearn.frozen import FrozenEstimator

    if teachers := getattr(model, "teachers", None):
        model.set_params(teachers=[quickened(teacher, raw) for teacher in teachers])
    elif isinstance(teacher := getattr(model, "teacher", None), FrozenEstimator):
        model.set_params(teacher=FrozenEstimator(quickened(teacher.estimator, raw)))


def quickened(tagger: Any, text: Any) -> Any:
    """A checkpoint in int8, where that does no harm and there is enough text to repay the trial."""
    if type(tagger).__name__ != "PretrainedTagger" or tagger.device_ != "cpu":
        return tagger
    if sum(len(row.split() if isinstance(row, str) else row) for row in text) >= _MANY_WORDS:
        with suppress(NotImplementedError, ImportError):
            exported = skda.neural.without_torch(tagger, text)
            return exported if exported.encoder_.precision == "int8" else tagger
    return tagger


def without_torch(model: Any, raw: Any) -> Any:
    """The model as onnxruntime runs it, if that can be. Raw text shows whether int8 will do."""
    try:
        return skda.neural.without_torch(model, raw)
    except (NotImplementedError, ImportError, ValueError) as error:  # an hour's fit is not lost
        note(f"The model will run on torch. {error}")
        return model


def frozen_encoder(method: str, given: dict[str, Any]) -> Any:
    """The encoder that the default method is to read, if any. Takes its options from ``given``."""
    layers = given.pop("encoder_layers")
    if method != "default" or given["encoder"] is None:
        if layers is not None:
            raise click.UsageError("--encoder-layers needs --encoder, and the default method.")
        return None
    name, revision = given["encoder"], given["revision"]
    given.update(encoder=None, revision=None)
    return skda.FrozenEncoder(name, layers, revision=revision)


def neural_model(method: str, encoder_class: str, given: dict[str, Any]) -> Any:
    """The neural estimator that a method names, if any. Takes its options out of ``given``."""
    names = {"encoder": "model", "checkpoints": "checkpoint_dir"}
    values = {option: given.pop(option) for option in (*_FOR_ENCODERS, "device", "checkpoints")}
    values = {option: value for option, value in values.items() if value}
    kind = encoder_class if method == "encoder" else _RECURRENT.get(method)
    for option in values:
        if kind is None or (method != "encoder" and option in _FOR_ENCODERS):
            raise click.UsageError(f"--{option} does not go with --method {method}.")
    settings = {names.get(option, option): value for option, value in values.items()}
    return kind and getattr(skda.neural, kind)(**settings)
