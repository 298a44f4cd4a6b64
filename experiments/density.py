"""What the density ratio adds to S-MCL, on the rows as in Liu and Zhao, and on the words.

The settings are chosen on development pairs, and then scored on other pairs and on Amazon. Each
seed draws the source's rows, the raw ones and the test rows, which every method then shares.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

import skda
from experiments import reviews, tasks
from experiments.gains import SEEDS, Curve, draw_gains, print_gains, spread
from experiments.harness import cached, each, launch, print_table
from skda.classify import density_ratio
from skda.domains import word_log_ratios
from skda.io.datasets import AMAZON_DOMAINS

N_SOURCE, N_TEST, N_LABELED = 1600, 1000, 100
RAW_ROWS = (100, 400, 1600)
PAPERS_RAW = 400
SHARES = (0.5, 0.7, 0.9)
# These have dozens of classes or very long texts, and would take most of the time.
_SLOW = ("hint3_curekart", "hint3_powerplay11", "banking77", "nyt_topics", "xsid", "newsgroups")
DEVELOPMENT = [pair for pair in tasks.OTHER_PAIRS if pair[0] not in _SLOW]
TESTS = {
    "Amazon": [("amazon", *pair) for pair in reviews.PAIRS],
    "tasks": [pair for pair in tasks.SCORECARD if pair[0] not in _SLOW],
}
_DOMAINS = {"amazon": AMAZON_DOMAINS, "vader": ("amazon", "movies", "nyt", "tweets")}
MIXED = {
    f"{family}, three sources": [
        (family, "+".join(name for name in names if name != target), target) for target in names
    ]
    for family, names in _DOMAINS.items()
}


class Method(NamedTuple):
    """S-MCL, unless the rows' effective share is under 1, or the words' ratio has a power."""

    beta: float
    sigma: float
    effective_share: float = 1.0
    ratio_power: float = 0.0
    weighs: str = "density_ratio"  # the generative term; "sample_weight" is both terms


class Draw(NamedTuple):
    pair: tuple[str, str, str]
    seed: int
    n_raw: int = PAPERS_RAW
    n_labeled: int = 0


def _matrices(draw: Draw) -> tuple:
    (family, source_names, target_name), rng = draw.pair, np.random.default_rng(draw.seed)
    parts = (
        reviews.reviews(name) if family == "amazon" else tasks.domain(family, name)
        for name in [*source_names.split("+"), target_name]
    )
    *sources, target = (rows.take(rng.permutation(len(rows.texts))) for rows in parts)
    # As in the paper, the raw text may be test text. Labelled rows are never either.
    labeled, target = target.take(slice(draw.n_labeled)), target.take(slice(N_LABELED, None))
    texts, y, domains = skda.stack_domains(
        source=[source.take(slice(N_SOURCE)) for source in sources],
        target=labeled if draw.n_labeled else None,
        unlabeled=target.texts[: draw.n_raw],
    )
    words, test = skda.TextVectorizer(binary=True), target.take(slice(N_TEST))
    return words.fit_transform(texts), y, domains, words.transform(test.texts), test.labels


@cached
def scores(draw: Draw, methods: list[Method]) -> list[float]:
    X, y, domains, X_test, y_test = _matrices(draw)
    # 2 p(w | target) / (p(w | target) + p(w | source)), which stays between 0 and 2.
    relative_ratio = 2 * special.expit(word_log_ratios(X, domains < 0))
    found = []
    for beta, sigma, share, power, weighs in methods:
        # A word that is scaled by s has, in effect, a prior of variance s² σ².
        scale = sparse.diags(relative_ratio ** (power / 2))
        model = skda.MCLClassifier(1.0, beta, sigma, tol=1e-5)
        ratio = density_ratio(X, domains < 0, min_effective_share=share) if share < 1 else None
        model.fit(X @ scale, y, sample_domain=domains, **{weighs: ratio})
        found.append(tasks.score(y_test, model.predict(X_test @ scale)))
    return found


def grid(pairs: list, methods: list[Method], **draw: Any) -> np.ndarray:
    """Scores of shape (n_seeds, n_pairs, n_methods)."""
    calls = [(Draw(pair, seed, **draw), methods) for seed, pair in product(SEEDS, pairs)]
    return np.reshape(each(scores, calls), (len(SEEDS), len(pairs), -1))


def best(title: str, methods: list[Method]) -> Method:
    means = grid(DEVELOPMENT, methods).mean(axis=(0, 1))
    rows = [[*method, mean] for method, mean in zip(methods, means, strict=True)]
    print_table(f"Development: {title}", [*Method._fields, "score"], rows)
    return methods[means.argmax()]


def print_mixed(base: Method) -> None:
    """Row weights where some of the source's domains are nearer the target than others."""
    ways = product(("density_ratio", "sample_weight"), SHARES[::2])
    methods = [base._replace(effective_share=share, weighs=weighs) for weighs, share in ways]
    table = {name: grid(pairs, [base, *methods]).mean(axis=1).T for name, pairs in MIXED.items()}
    header = ["", "S-MCL", *(f"{m.weighs}, {m.effective_share}" for m in methods)]
    print_gains("The gain from the ratio with a mixed source", header, table)


def main() -> None:
    base = best("S-MCL", [Method(*both) for both in product((0.1, 1.0, 10.0), (0.2, 0.5, 1.0))])
    methods = {
        "S-MCL": base,
        "rows": best("rows", [base._replace(effective_share=x) for x in SHARES]),
        "both terms": best(
            "rows, in both terms",
            [base._replace(effective_share=x, weighs="sample_weight") for x in SHARES],
        ),
        "words": best("words", [base._replace(ratio_power=x) for x in (0.5, 1.0, 2.0)]),
    }
    rows, curves = [], []
    for name, pairs in TESTS.items():
        draws = [{"n_raw": n} for n in RAW_ROWS] + [{"n_raw": PAPERS_RAW, "n_labeled": N_LABELED}]
        found = np.array([grid(pairs, list(methods.values()), **draw) for draw in draws])
        gains = found[..., 1:] - found[..., :1]  # (draw, seed, pair, method)
        for draw, own, gain in zip(draws, found, gains, strict=True):
            cells = [spread(seeds, signed=True) for seeds in gain.mean(axis=1).T]
            sizes = [len(pairs), draw["n_raw"], draw.get("n_labeled", 0)]
            rows.append([name, *sizes, own[..., 0].mean(), *cells])
        for i, method in enumerate(list(methods)[1:]):
            curves.append(Curve(f"{name}, {method}", RAW_ROWS, gains[:-1, ..., i].mean(axis=2)))
    header = ["", "pairs", "raw rows", "target labels", *methods]
    print_table("S-MCL's score, and the gain from the ratio", header, rows)
    print_mixed(base)
    draw_gains("density_gain.png", "Raw target documents", curves)


if __name__ == "__main__":
    launch(__spec__)
