"""Choosing 100 rows from a pool, beside predicting that pool, on one thread."""

import warnings
from functools import partial

from threadpoolctl import threadpool_limits

import skda
from experiments.documents import drugs
from experiments.harness import print_table, quickest
from experiments.reviews import adapt, spliced
from experiments.tasks import task
from skda.io.datasets import load_tagged


def main() -> None:
    source, raw, _ = task("vader", "amazon", "tweets")
    classifier = adapt(skda.make_classifier(n_jobs=1), source, raw.texts)
    sentences, tags = load_tagged("conll2003", "train")
    tagger = skda.make_tagger(n_jobs=1).fit(sentences[:2000], tags[:2000])
    posts, spans = drugs("training")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        recognizer = skda.EntityRecognizer(skda.make_tagger(n_jobs=1), cv=0)
        recognizer.fit(posts[:300], spans[:300])
    rows = []
    for name, model, pool in [
        ("Classifier, tweets", classifier, spliced(raw.texts, 100_000)),
        ("Tagger, sentences", tagger, spliced(sentences, 100_000)),
        ("Recogniser, posts", recognizer, spliced(posts, 100_000)),
    ]:
        for part in (pool[:2000], pool):
            choose = partial(skda.select_for_labeling, model, part, 100)
            with threadpool_limits(1):
                ours, predicting = map(quickest, (choose, partial(model.predict, part)))
            rows.append([name, len(part), ours, predicting, ours / predicting])
    print_table("Seconds", ["Model and pool", "Rows", "Choosing", "Predicting", "Ratio"], rows)
