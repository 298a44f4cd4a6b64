"""The classifiers' speed beside scikit-learn and skada, and their growth with the data."""

import warnings
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import skda
from experiments.harness import in_fresh_process, peak_megabytes, print_table, timed
from experiments.reviews import Labeled, adapt, pool, reviews, spliced
from skda.classify.base import read_rows
from skda.classify.linear.mcl import MCLObjective
from skda.io.datasets import AMAZON_DOMAINS, load_smp2020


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
    beside_skada()
    header = ["Matrix", "Loss and gradient, ms", "Its two products, ms", "Ratio"]
    print_table("MCL", header, [gradient(1), gradient(2)])
    growth()
