"""``skda train tagger``."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.console import note
from skda.cli.models import load_tagger, marks_entities, save_model
from skda.cli.reading import Reader
from skda.cli.tagger.labels import Labels
from skda.cli.training import fit, frozen_encoder, joined, neural_model, neural_options, other_files
from skda.io import ConllFile, InputError, check_outputs, display_name, read_word_list

_NO_SOURCE: dict = {"source": ([], [])}


@click.command()
@click.argument("labeled", type=options.FILE, required=False)
@other_files
@click.option(
    "--word-list",
    "word_lists",
    multiple=True,
    metavar="TYPE=FILE",
    help="Names of one type, a name a line: labels for the raw text, and a feature. May be "
    "repeated.",
)
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    metavar="MODEL",
    help="Labels the raw text: a skda model, a name on the Hugging Face hub, or a folder. May be "
    "repeated.",
)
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
    help="Have the encoder or neural tagger tag the raw text, and save the quick default tagger "
    "that learns from it.",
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
    labeled: str | None,
    unlabeled: Sequence[str],
    targets: Sequence[str],
    source_unlabeled: Sequence[str],
    word_lists: Sequence[str],
    teachers: Sequence[str],
    method: str,
    teach: bool,
    denoise: bool,
    output: str,
    target_tag_column: str | None,
    seed: int,
    **reading: Any,
) -> None:
    """Train a tagger on LABELED, on word lists or on a teacher's tags.

    LABELED is CoNLL columns, CoNLL-U, or an export of Label Studio, doccano, Prodigy, spaCy, brat
    or Hugging Face. Raw text is split the way that the labelled text is.
    """
    from sklearn.frozen import FrozenEstimator

    lists = [_type_and_file(value) for value in word_lists]
    files = [labeled, *targets, *unlabeled, *source_unlabeled, *teachers]
    check_outputs([output], [*files, *(file for _, file in lists)])
    if not (labeled or targets or lists or teachers):
        raise click.UsageError("Give LABELED, --word-list or --teacher: something to learn from.")
    if teachers and not unlabeled:
        raise click.UsageError("--teacher needs --unlabeled: raw text for it to tag.")
    encoder = frozen_encoder(method, reading)
    neural = neural_model(method, "EncoderTagger", reading)
    if teach and not ((neural or encoder) and unlabeled):
        raise click.UsageError("--teach needs --unlabeled, and --encoder or a neural --method.")
    model = neural or _tagger(method, encoder)
    model = skda.TaughtTagger(skda.make_tagger(), model) if teach else model
    model = skda.NgramDenoiser(model) if denoise else model
    reader = Reader(**reading)
    labels = _open_labels(reader, labeled, targets, target_tag_column)
    sources = [load_tagger(name) for name in teachers]
    listed = _word_list_tagger(lists, reader)
    raw = {"unlabeled": unlabeled, "source_unlabeled": source_unlabeled}
    named = labeled or [*targets, *unlabeled, *(file for _, file in lists)][0]

    is_taught = bool(sources or (listed and (unlabeled or not labels)))
    if any(not marks_entities(teacher) for teacher, _ in sources):
        if len(sources) > 1 or listed:
            raise InputError(named, "only entities can have several teachers. Give just one.")
        model = skda.TaughtTagger(model, FrozenEstimator(sources[0][0]))
    elif is_taught or any(file.has_documents for file in chain(*labels.values())):
        own = [getattr(teacher, "recognizer", teacher) for teacher, _ in sources]
        if listed and not (labels or unlabeled):
            note("With no raw text to learn from, the model only looks the names up")
            model, listed = listed, None
        recognizer = skda.EntityRecognizer(
            model,
            teachers=[*own, *filter(None, [listed])],
            tokenizer=skda.Tokenizer("spaces") if reader.tokenized else None,
            cv=0 if neural else 3,  # a network is too slow to train three more times
        )
        save_model(_fit_documents(recognizer, labels, raw, reader, named, seed), output)
        return
    elif listed:
        features = [name for name in model.get_params() if name.endswith("word_lists")]
        if not features:
            raise click.UsageError(f"With --method {method}, --word-list needs --unlabeled.")
        model.set_params(**dict.fromkeys(features, listed))
    model, tokenizer = _fit_sentences(model, labels, raw, reader, named, seed)
    save_model(model, output, tokenizer)


def _type_and_file(value: str) -> tuple[str, str]:
    kind, _, file = value.partition("=")
    if not (kind.strip() and file):
        raise click.BadParameter("give TYPE=FILE, as in DRUG=drugs.txt.", param_hint="--word-list")
    return kind.strip(), file


def _word_list_tagger(lists: list[tuple[str, str]], reader: Reader) -> Any:
    names: dict[str, list[str]] = {}
    for kind, file in lists:
        found = read_word_list(file, kind, encoding=reader.encoding)
        note(f"{display_name(file)}: {len(found):,} names of the type {kind}")
        names.setdefault(kind, []).extend(found)
    return skda.WordListTagger(names) if names else None


def _open_labels(
    reader: Reader, labeled: str | None, targets: Sequence[str], target_tag_column: str | None
) -> dict[str, list[Labels]]:
    source = [Labels(reader.open(labeled), reader, reader.tag_column)] if labeled else []
    target = [Labels(reader.open(path), reader, target_tag_column) for path in targets]
    if source and target_tag_column is None and reader.tag_column:
        for first, second in ((source[0].file, own.file) for own in target):
            if not (isinstance(first, ConllFile) and isinstance(second, ConllFile)):
                continue
            if (first.width, first.token_at) == (second.width, second.token_at):
                second.tag_at = first.tag_at
    return {side: files for side, files in (("source", source), ("target", target)) if files}


def _fit_documents(
    model: Any, labels: dict[str, list[Labels]], raw: dict, reader: Reader, named: str, seed: int
) -> Any:
    parts: dict = {role: reader.documents(paths) for role, paths in raw.items()}
    for side, files in labels.items():
        pairs = list(zip(*joined(map(Labels.documents, files)), strict=True))
        parts[side] = tuple(map(list, zip(*(p for p in pairs if p[1] is not None), strict=True)))
        parts["unlabeled"] += [text for text, spans in pairs if spans is None]
    if not any(parts.values()):
        return model.fit([])
    model = fit(model, named, seed, **_NO_SOURCE | parts)
    if n_taught := model.span_counts_["taught"]:
        note(f"It learned from {n_taught:,} spans that word lists and teachers gave")
    return model


def _fit_sentences(
    model: Any, labels: dict[str, list[Labels]], raw: dict, reader: Reader, named: str, seed: int
) -> tuple[Any, Any]:
    parts: dict = {side: joined(map(Labels.sentences, own)) for side, own in labels.items()}
    sentences, tags = parts.get("target") or parts.get("source") or ([], [])
    known_tags = set(chain.from_iterable(tags))
    tokenizer = skda.Tokenizer("spaces" if reader.tokenized else "auto").fit(sentences)
    parts["unlabeled"] = reader.sentences(raw["unlabeled"], tokenizer, known_tags)
    if paths := raw["source_unlabeled"]:
        like_source = skda.Tokenizer().fit(parts.get("source", [[]])[0])
        parts["source_unlabeled"] = reader.sentences(paths, like_source, known_tags)
    return fit(model, named, seed, **_NO_SOURCE | parts), tokenizer


def _tagger(method: str, encoder: Any) -> Any:
    if method == "default":
        return skda.make_tagger(encoder=encoder)
    features = skda.TokenFeatures(hide_rare=True)
    return skda.DomainPipeline([("features", features), ("crf", skda.CRFTagger())])
