"""Liu and Zhao's table 1 and beta curve, and what it takes to get their gain over MaxEnt."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import skda
from experiments.harness import RESULTS, cached, each, print_table
from experiments.reviews import PAIRS, pair_name, reviews, with_mean
from skda.classify import density_ratio

N_TRAIN = 1600
BETAS = [0.0, *(10.0 ** np.arange(-5, 5)).tolist()]
SHARED = BETAS.index(10)
METHODS = ["NB", "SVM", "MaxEnt", "EM-NB", "S-MCL", "Hybrid"]
PUBLISHED = {
    "D-B": [71.5, 73.25, 71.25, 69.25, 73.75, 75.75],
    "E-B": [66.75, 67.5, 68.0, 67.5, 67.5, 71.5],
    "K-B": [66.75, 67.25, 67.25, 63.0, 67.25, 70.75],
    "B-D": [74.0, 74.25, 73.25, 74.75, 73.5, 78.75],
    "E-D": [68.75, 69.75, 70.25, 70.0, 70.0, 70.75],
    "K-D": [69.75, 69.5, 69.5, 70.25, 69.0, 70.25],
    "B-K": [69.25, 71.5, 72.75, 56.0, 72.75, 76.0],
    "D-K": [67.25, 71.25, 72.25, 56.0, 71.25, 73.0],
    "E-K": [76.25, 82.0, 81.0, 77.25, 82.25, 84.25],
    "B-E": [62.75, 67.75, 67.0, 53.75, 67.75, 68.75],
    "D-E": [63.0, 73.0, 72.0, 53.75, 72.25, 74.0],
    "K-E": [74.25, 78.75, 78.25, 73.25, 78.25, 81.5],
}


class Setting(NamedTuple):
    """The choices that the paper leaves open."""

    features: str = "presence"
    sigma: float = 0.05
    ratio: str = "tempered"


TABLE = Setting()
S_MCL = Setting(ratio="none")
BEST_SIGMA = Setting(sigma=0.2)
ATTEMPTS = [
    TABLE,
    S_MCL,
    Setting(ratio="literal"),
    BEST_SIGMA,
    Setting("counts", 1.0),
    Setting("unit length", 2.0),
    Setting("with bigrams", 0.2),
]


def transductive(source: str, target: str, features: str) -> tuple[Any, np.ndarray, np.ndarray]:
    """1,600 source rows, then the 400 test rows without their labels, which come apart."""
    train, test = reviews(source).take(slice(N_TRAIN)), reviews(target).take(slice(N_TRAIN, None))
    texts, y, _ = skda.stack_domains(source=train, unlabeled=test.texts)
    longest = 2 if features == "with bigrams" else 1
    words = skda.TextVectorizer((1, longest), min_df=1 + longest, binary=features != "counts")
    return words.fit_transform(texts), y, test.labels


@cached
def beta_curve(source: str, target: str, setting: Setting, shuffled: bool = False) -> list[float]:
    X, y, truth = transductive(source, target, setting.features)
    if shuffled:
        np.random.default_rng(0).shuffle(y[:N_TRAIN])
    literal: dict = {"per_word": False, "min_effective_share": 0}
    ratio = density_ratio(
        X, np.arange(len(y)) >= N_TRAIN, **literal if setting.ratio == "literal" else {}
    )
    if setting.features == "unit length":
        X = normalize(X)
    models = (skda.MCLClassifier(1.0, beta, setting.sigma, tol=1e-5) for beta in BETAS)
    weights = {} if setting.ratio == "none" else {"density_ratio": ratio}
    return [100 * model.fit(X, y, **weights).score(X[N_TRAIN:], truth) for model in models]


@cached
def baselines(source: str, target: str) -> list[float]:
    """NB, SVM and EM-NB."""
    X, y, truth = transductive(source, target, TABLE.features)
    models = [
        skda.LabeledOnly(MultinomialNB()),
        skda.LabeledOnly(LinearSVC(loss="hinge", max_iter=100_000, random_state=0)),
        skda.EMNaiveBayes(),
    ]
    return [100 * model.fit(X, y).score(X[N_TRAIN:], truth) for model in models]


def print_table_1(curves: dict[Setting, np.ndarray]) -> None:
    nb, svm, em = np.array(each(baselines, PAIRS)).T
    hybrid = curves[TABLE]
    ours = [nb, svm, hybrid[:, 0], em, curves[S_MCL][:, SHARED], hybrid[:, SHARED], hybrid.max(1)]
    names = [pair_name(*pair) for pair in PAIRS]
    published = with_mean(names, [PUBLISHED[name] for name in names])
    rows = [
        [name, *(f"{a:.1f} ({b:.1f})" for a, b in zip(row, paper[1:], strict=True)), oracle]
        for (name, *row, oracle), paper in zip(
            with_mean(names, np.transpose(ours)), published, strict=True
        )
    ]
    title = f"Table 1, ours (published): word presence, sigma {TABLE.sigma}, beta 10"
    print_table(title, ["Pair", *METHODS, "Oracle beta"], rows)


def draw_curves(curves: dict[Setting, np.ndarray]) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for setting in (TABLE, S_MCL, BEST_SIGMA):
        label = f"{'S-MCL' if setting is S_MCL else 'Hybrid'}, σ = {setting.sigma}"
        axes.semilogx(BETAS[1:], curves[setting].mean(axis=0)[1:], marker="o", label=label)
    axes.set(xlabel="β", ylabel="Mean accuracy on 12 pairs (%)")
    axes.legend()
    RESULTS.mkdir(exist_ok=True)
    figure.savefig(RESULTS / "beta_curve.png", dpi=110)
    print(f"\nThe beta curve is in {RESULTS / 'beta_curve.png'}")


def check_for_leaks() -> None:
    """With shuffled source labels, only a leak of the test labels could beat chance."""
    accuracy = np.mean(each(partial(beta_curve, setting=TABLE, shuffled=True), PAIRS[::3]))
    print(f"\nWith shuffled source labels the hybrid model scores {accuracy:.1f}")
    if accuracy > 55:
        raise SystemExit("Target labels have leaked into training.")


def main() -> None:
    curves = {s: np.array(each(partial(beta_curve, setting=s), PAIRS)) for s in ATTEMPTS}
    print_table_1(curves)
    rows = []
    for (features, sigma, ratio), curve in curves.items():
        means = curve.mean(axis=0)
        best = means[1:].argmax() + 1
        best_shared = f"{means[best]:.2f} at {BETAS[best]:g}"
        rows.append(
            [features, sigma, ratio, means[0], means[SHARED], best_shared, curve.max(1).mean()]
        )
    header = [
        "Features",
        "Sigma",
        "Density ratio",
        "MaxEnt",
        "Beta 10",
        "Best shared beta",
        "Oracle beta",
    ]
    print_table("Mean accuracy under each choice that the paper leaves open", header, rows)
    draw_curves(curves)
    check_for_leaks()
