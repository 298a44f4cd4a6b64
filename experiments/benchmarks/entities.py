"""From raw documents to entities, beside spaCy's CPU recogniser trained on the same export.

Both run on one thread. spaCy's model is its default ``ner`` in a blank English pipeline, with no
pretrained vectors, after a fixed number of epochs. Both models are kept under results/.
"""

import random
import warnings
from functools import partial
from typing import Any

import spacy
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch
from threadpoolctl import threadpool_limits

import skda
from experiments.documents import drugs, ncbi
from experiments.harness import RESULTS, print_table, quickest, timed
from skda.report import evaluate

EPOCHS = 10
CORPORA = {
    "Drugs": lambda: (drugs("training"), drugs("eval")),
    "NCBI": lambda: (ncbi("train"), ncbi("test")),
}


def train_spacy(texts: list[str], spans: list) -> Any:
    fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("ner")
    for text, row in zip(texts, spans, strict=True):
        gold = nlp.make_doc(text)
        found = (gold.char_span(a, b, kind, alignment_mode="expand") for a, b, kind in row)
        gold.ents = filter_spans(filter(None, found))
        examples.append(Example(nlp.make_doc(text), gold))
    optimizer, shuffle = nlp.initialize(lambda: examples), random.Random(0).shuffle
    for _ in range(EPOCHS):
        shuffle(examples)
        for batch in minibatch(examples, 8):
            nlp.update(batch, sgd=optimizer, drop=0.1)
    return nlp


def models(name: str) -> tuple[Any, Any]:
    RESULTS.mkdir(exist_ok=True)
    own, peer = RESULTS / f"entities-{name}.skda", RESULTS / f"entities-{name}-spacy"
    if not own.exists():
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = skda.EntityRecognizer(skda.make_tagger(n_jobs=1)).fit(*CORPORA[name]()[0])
        skda.save(model, own)
    if not peer.exists():
        train_spacy(*CORPORA[name]()[0]).to_disk(peer)
    return skda.load(own), spacy.load(peer)


def spacy_entities(nlp: Any, texts: list[str]) -> list[list]:
    return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in nlp.pipe(texts)]


def compare(name: str) -> list[list]:
    (own, peer), (train, test), rows = models(name), CORPORA[name](), []
    sides = own.predict, partial(spacy_entities, peer)
    scores = [100 * evaluate(test[1], predict(test[0]))["f1"] for predict in sides]
    for label, texts in (("test set", test[0]), ("all documents", train[0] + test[0])):
        n_words = sum(len(text.split()) for text in texts)
        speeds = [n_words / quickest(partial(predict, texts)) for predict in sides]
        rows.append(
            [f"{name}, {label}", n_words, *scores, *map(round, speeds), speeds[0] / speeds[1]]
        )
    return rows


def one_document() -> list[list]:
    model, text = models("NCBI")[0], "\n".join(ncbi("train")[0]) * 14
    sizes = (1, 3, 10)
    return [[size, timed(partial(model.predict, [text[: size * 10**6]]))[0]] for size in sizes]


def main() -> None:
    with threadpool_limits(1):
        print_table(
            "From raw documents to entities",
            ["text", "words", "F1", "spaCy's F1", "words a second", "spaCy's", "ratio"],
            [row for name in CORPORA for row in compare(name)],
        )
        print_table("One document", ["MB", "seconds"], one_document())
