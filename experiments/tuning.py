"""How much accuracy each way to tune without target labels leaves behind."""

from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, ParameterGrid

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import PAIRS, pool, reviews
from skda.classify import NaiveBayesRidge

POOL_SIZE = 2000
SEARCHES = {
    "Hybrid model: sigma, beta": (
        skda.DensityRatioWeighter(skda.MCLClassifier(tol=1e-4)),
        {"estimator__sigma": [0.05, 0.2, 1], "estimator__beta": [0.01, 1, 100]},
    ),
    "Self-trainer: rounds, alpha": (
        skda.SelfTrainer(NaiveBayesRidge(), n_folds=2),
        {"n_rounds": [0, 1, 4], "estimator__alpha": [0.3, 5]},
    ),
}
WAYS = ["Source cross-validation", "Importance-weighted", "Reverse validation"]


@cached
def regrets(search: str, source: str, target: str) -> list[float]:
    """Each way's distance from the best grid point on the target, then a random choice's."""
    model, grid = SEARCHES[search]
    raw, test = pool(target)[:POOL_SIZE], reviews(target)
    texts, y, _ = skda.stack_domains(source=reviews(source), unlabeled=raw)
    words = skda.TextVectorizer((1, 2), min_df=10, binary=True)
    X = words.fit_transform(texts)
    X_target, X_test = X[-POOL_SIZE:], words.transform(test.texts)
    scorers = [
        "accuracy",
        skda.importance_weighted_scorer(X_target),
        skda.reverse_validation_scorer(X_target),
    ]
    scoring = dict(zip(WAYS, scorers, strict=True))
    results = (
        GridSearchCV(
            model, grid, scoring=scoring, cv=skda.DomainSplit(3), refit=False, error_score="raise"
        )
        .fit(X, y)
        .cv_results_
    )
    fitted = (clone(model).set_params(**point).fit(X, y) for point in ParameterGrid(grid))
    accuracies = np.array([100 * candidate.score(X_test, test.labels) for candidate in fitted])
    chosen = [accuracies[results[f"mean_test_{way}"].argmax()] for way in WAYS]
    return (accuracies.max() - np.array([*chosen, accuracies.mean()])).tolist()


def main() -> None:
    rows = []
    for search in SEARCHES:
        results = np.array(each(partial(regrets, search), PAIRS))
        rows.append([search, *(f"{way.mean():.2f} ({way.max():.1f})" for way in results.T)])
    title = "Regret in accuracy points over 12 Amazon pairs: mean (worst)"
    print_table(title, ["Grid", *WAYS, "Random choice"], rows)


if __name__ == "__main__":
    launch(__spec__)
