"""Prediction with a frozen encoder, beside transformers' pipeline for the whole of that encoder.

The pipeline's head is untrained, which does not change its speed. It runs one text at a time, as
it does by default, and in batches. Every text is new to the model. Leave SKDA_STATES unset.
"""

from typing import Any

import transformers

import skda
from experiments.harness import print_table, quickest, timed
from experiments.reviews import reviews
from experiments.tasks import domain
from skda.io.datasets import load_tagged

_BATCH_SIZES = (1, 16)
_WINDOW = {"truncation": True, "max_length": 256}


def beside_pipeline(model: Any, rows: list, task: str, **options: Any) -> list:
    texts = [row if isinstance(row, str) else " ".join(row) for row in rows]
    peer = transformers.pipeline(task, model[0].encoder_.name_, device="cpu")
    peer(texts[:2], **options)
    own = timed(lambda: model.predict(rows))[0]
    others = [timed(lambda n=n: peer(texts, batch_size=n, **options))[0] for n in _BATCH_SIZES]  # type: ignore[misc]
    n_words = sum(len(text.split()) for text in texts)
    return [round(n_words / own), *(seconds / own for seconds in others)]


def without_layers(make: Any, train: Any, rows: Any) -> list:
    models = [make().fit(*train), make(encoder="auto", encoder_layers=0).fit(*train)]
    plain, own = (quickest(lambda m=model: m.predict(rows)) for model in models)  # type: ignore[misc]
    return [1000 * plain, 1000 * own, plain / own]


def main() -> None:
    transformers.logging.set_verbosity_error()
    tagged, test = (load_tagged("conll2003", split) for split in ("train", "test"))
    tweets, books = domain("vader", "tweets"), reviews("books")
    tagger = skda.make_tagger(encoder="auto").fit(*(part[:50] for part in tagged))
    classifier = skda.make_classifier(encoder="auto").fit(*tweets.take(slice(50)))
    sentences = [row for row in test[0][::10] if row not in tagged[0][:50]]
    rows = [
        ["Tag news", *beside_pipeline(tagger, sentences, "ner")],
        *(
            [name, *beside_pipeline(classifier, list(texts), "text-classification", **_WINDOW)]
            for name, texts in (
                ("Classify tweets", tweets.texts[50:550]),
                ("Classify reviews", books.texts[:80]),
            )
        ),
    ]
    header = ["Job", "Words a second", *(f"Over batches of {n}" for n in _BATCH_SIZES)]
    print_table("Speed, and its ratio to the pipeline's", header, rows)
    rows = [
        ["Tag news", *without_layers(skda.make_tagger, [p[:3000] for p in tagged], test[0])],
        ["Classify reviews", *without_layers(skda.make_classifier, books, reviews("dvd").texts)],
    ]
    print_table("encoder_layers=0", ["Job", "Default, ms", "0 layers, ms", "Speed ratio"], rows)
