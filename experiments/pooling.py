"""A frozen sentence encoder with and without its own prompt and pooling, on development tasks."""

import gzip

import numpy as np

from experiments.harness import cached, each, launch, named, print_table
from skda.io.datasets import corpus_file
from skda.neural import EncoderClassifier

E5, MINI_LM = "intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"
TASKS = {
    "Sentiment, films to products": ("vader/movies", "vader/amazon"),
    "Sentiment, products to tweets": ("vader/amazon", "vader/tweets"),
    "Spam, SMS to YouTube": ("spam/sms", "spam/youtube"),
    "Crisis, floods to fire": ("crisis/alberta_floods", "crisis/colorado_wildfires"),
    "Headline topics, later years": ("nyt_topics/1996_2000", "nyt_topics/2002_2006"),
    "Bank intents, no shift": ("banking77/train", "banking77/test"),
}
FORMS = {
    "E5, no prompt, upper layers": (E5, "", None),
    "E5, upper layers": (E5, "auto", None),
    "E5, last layer": (E5, "auto", "mean"),
    "MiniLM, upper layers": (MINI_LM, "auto", None),
    "MiniLM, last layer": (MINI_LM, "auto", "mean"),
}
_ROWS = 600


def rows(name: str) -> tuple[list[str], list[str]]:
    with gzip.open(corpus_file(f"tasks/{name}.tsv"), "rt", encoding="utf-8") as file:
        cells = [line.rstrip("\n").split("\t") for line in file][:_ROWS]
    return [text for _, text in cells], [label for label, _ in cells]


@cached
def accuracy(source: str, target: str, model: str, prompt: str, pooling: str | None) -> float:
    classifier = EncoderClassifier(model, prompt=prompt, pooling=pooling, frozen=True)
    return 100 * classifier.fit(*rows(source)).score(*rows(target))


def main() -> None:
    calls = [(*task, *form) for task in TASKS.values() for form in FORMS.values()]
    scores = np.reshape(each(accuracy, calls), (len(TASKS), -1))
    table = named([*TASKS, "Mean"], np.vstack([scores, scores.mean(axis=0)]).tolist())
    print_table("Accuracy", ["task", *FORMS], table)


if __name__ == "__main__":
    launch(__spec__)
