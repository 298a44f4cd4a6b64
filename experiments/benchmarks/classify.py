"""The classifiers' speed beside scikit-learn and skada, and their growth with the data."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import skda
from experiments.harness import in_fresh_process, peak_megabytes, print_table, timed
from experiments.reviews import Labeled, adapt, pool, reviews, spliced
from experiments.tasks import baseline, task, task_name
from skda.classify.base import read_rows
from skda.classify.linear.mcl import MCLObjective
from skda.io.datasets import AMAZON_DOMAINS, load_smp2020

_TIMED_PAIRS = [
    ("hint3_curekart", "train", "live"),
    ("banking77", "train", "test"),
    ("spam", "youtube", "sms"),
    ("vader", "amazon", "tweets"),
    ("crisis", "colorado_wildfires", "australia_bushfire"),
    ("zh_reviews", "hotel", "computer"),
]


def peer(analyzer: str = "word") -> Any:
    words = TfidfVectorizer(analyzer=analyzer, ngram_range=(1, 2), min_df=2)
    return make_pipeline(words, LogisticRegression())


def compare(name: str, ours: Any, theirs: Any, repeats: int = 3) -> list:
    our_time, their_time = (1000 * timed(function, repeats)[0] for function in (ours, theirs))
    return [name, our_time, their_time, their_time / our_time]


def prediction(name: str, ours: Any, theirs: Any, texts: Any, repeats: int = 3) -> list:
    texts = list(texts)
    return compare(name, lambda: ours.predict(texts), lambda: theirs.predict(texts), repeats)


def from_raw_text() -> None:
    source, raw = reviews("books"), pool("dvd")
    adapt(skda.make_classifier(), source.take(slice(50)), raw[:50]).predict(raw[:1])
    seconds, ours = timed(lambda: adapt(skda.make_classifier(), source, raw), 2)
    print(f"\nFit from raw text, books to DVD (the longest reviews): {seconds:.1f} s")
    theirs = peer().fit(*source)
    posts = Labeled.of(*load_smp2020("usual", "dev"))
    weibo = load_smp2020("virus", "train")[0]
    chinese = adapt(skda.make_classifier(), posts, weibo[:2000]), peer("char").fit(*posts)
    rows = [
        prediction("Predict 2,000 reviews", ours, theirs, reviews("dvd").texts),
        prediction("Predict 5,374 titles", ours, theirs, (text.split(".")[0] for text in raw)),
        prediction("Predict one short text", ours, theirs, ["A dull film, far too long."], 200),
        prediction("Predict 8,606 Chinese posts", *chinese, weibo),
        compare(
            "Fit with no raw text",
            lambda: skda.make_classifier().fit(*source),
            lambda: peer().fit(*source),
            2,
        ),
    ]
    header = ["", "skda, ms", "scikit-learn, ms", "Ratio"]
    print_table(
        "The default beside TfidfVectorizer (1-2 grams) and LogisticRegression", header, rows
    )


def beside_the_baseline() -> None:
    rows = []
    for pair in _TIMED_PAIRS:
        source, raw, test = task(*pair)
        adapt(skda.make_classifier(), source.take(slice(99)), raw.texts[:99]).predict(["warm"])
        their_fit, theirs = timed(partial(baseline().fit, *source))
        our_fit, ours = timed(partial(adapt, skda.make_classifier(), source, raw.texts), 2)
        speed = prediction("", ours, theirs, test.texts, 2)[-1]
        rows.append([task_name(pair), our_fit, their_fit, our_fit / their_fit, speed])
    header = ["Pair", "Fit with raw text, s", "Baseline's fit, s", "Ratio", "Predicts faster by"]
    print_table("The default beside the word and character SVM", header, rows)


def with_many_classes(n_classes: int) -> list:
    """Each class has three words of its own, and each short row two of them among six others."""
    random = np.random.default_rng(0)
    words = np.array(sorted({word for text in pool("books") for word in text.lower().split()}))
    words = random.permutation(words[np.char.isalpha(words)])
    labels = np.arange(21 * n_classes) % n_classes
    own = 3 * labels[:, None] + random.integers(3, size=(len(labels), 2))
    others = 3 * n_classes + random.zipf(1.3, size=(len(labels), 6)) % 5000
    texts = [" ".join(row) for row in words[random.permuted(np.hstack([own, others]), axis=1)]]
    rows, n = Labeled(np.array(texts, dtype=object), labels), 10 * n_classes
    seconds, model = timed(
        lambda: adapt(skda.make_classifier(), rows.take(slice(n)), texts[n : 2 * n])
    )
    with TemporaryDirectory() as folder:
        skda.save(model, path := Path(folder, "model"))
        size = path.stat().st_size / 2**20
    accuracy = 100 * model.score(*rows.take(slice(2 * n, None)))
    return [f"{n_classes:,}", seconds, peak_megabytes() / 1024, size, accuracy]


def many_classes() -> None:
    rows = [in_fresh_process(with_many_classes, n_classes) for n_classes in (150, 1500)]
    header = ["Classes", "Fit, s", "Peak GB", "File, MB", "Accuracy"]
    print_table("Ten labelled and ten raw rows a class, of planted text", header, rows)


def beside_skada() -> None:
    try:
        # Importing skada turns metadata routing on.
        with config_context():
            from skada import DiscriminatorReweight
    except ImportError:
        print("\nskada is not installed, so it is left out.")
        return
    texts, y, domains = skda.stack_domains(source=reviews("books"), unlabeled=pool("kitchen"))
    X = skda.TextVectorizer(max_features=5000, binary=True).fit_transform(texts)
    dense, codes = X.toarray(), np.where(domains < 0, -1, y == "positive")

    def theirs() -> None:
        with config_context(enable_metadata_routing=True), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            DiscriminatorReweight().fit(dense, codes.copy(), sample_domain=domains)

    ours = skda.DensityRatioWeighter(LogisticRegression())
    row = compare("Weighted logistic regression, 5,000 words", lambda: ours.fit(X, y), theirs, 2)
    print_table(
        "Beside skada, which needs a dense matrix", ["", "skda, ms", "skada, ms", "Ratio"], [row]
    )


def gradient(longest: int) -> list:
    texts, y, _ = skda.stack_domains(source=reviews("books"), unlabeled=pool("kitchen"))
    X = skda.TextVectorizer((1, longest), min_df=longest).fit_transform(texts).astype(float)
    objective = MCLObjective(X, read_rows(X, y, None, None), np.ones(len(y)), 1.0, 10.0, 1.0)
    point = np.random.default_rng(0).normal(scale=0.01, size=2 * X.shape[1] + 2)
    theta, X_transposed = point[:-2].reshape(-1, 2), X.T
    name = f"{X.shape[0]:,} x {X.shape[1]:,}"
    _, whole, products, _ = compare(
        name, lambda: objective(point), lambda: X_transposed @ (X @ theta), 100
    )
    return [name, whole, products, whole / products]


def at_scale(n_texts: int) -> list:
    source = reviews("books")
    raw = spliced([text for domain in AMAZON_DOMAINS for text in pool(domain)], n_texts - 2000)
    fit_seconds, model = timed(lambda: adapt(skda.make_classifier(), source, raw))
    predict_seconds, _ = timed(lambda: model.predict(raw))
    return [f"{n_texts:,}", fit_seconds, predict_seconds, peak_megabytes() / 1024]


def growth() -> None:
    rows = [in_fresh_process(at_scale, n_texts) for n_texts in (50_000, 500_000)]
    print_table("The default on many reviews", ["Texts", "Fit, s", "Predict, s", "Peak GB"], rows)


def main() -> None:
    from_raw_text()
    beside_the_baseline()
    many_classes()
    beside_skada()
    header = ["Matrix", "Loss and gradient, ms", "Its two products, ms", "Ratio"]
    print_table("MCL", header, [gradient(1), gradient(2)])
    growth()
