"""The default classifier on the 12 Amazon pairs, then the paper's model under its protocol."""

from sklearn.linear_model import LogisticRegression

import skda
from experiments import hybrid_model
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import (
    PAIRS,
    adapt,
    baseline_accuracies,
    calibration_error,
    pair_name,
    pool,
    reviews,
    with_mean,
)


@cached
def evaluate(source_name: str, target_name: str) -> list[float]:
    source, raw, test = reviews(source_name), pool(target_name), reviews(target_name)
    if not set(test.texts).isdisjoint(raw):
        raise SystemExit(f"Test reviews of {target_name} are in its pool.")
    default = adapt(skda.make_classifier(), source, raw)
    pivots = skda.PivotProjector(LogisticRegression(max_iter=1000))
    words = skda.TextVectorizer((1, 2), min_df=3)
    models = [
        adapt(skda.make_classifier(), source, []),
        adapt(skda.DomainPipeline([("words", words), ("pivots", pivots)]), source, raw),
        default,
        adapt(skda.make_classifier(target_prior=[0.5, 0.5]), source, raw),
    ]
    return [
        *baseline_accuracies(source, test),
        *(100 * model.score(*test) for model in models),
        calibration_error(default, test),
    ]


def main() -> None:
    header = ["Pair", "TF-IDF, C=1", "TF-IDF, C=10", "No pool", "Pivots", "Default", "Known mix"]
    rows = with_mean([pair_name(*pair) for pair in PAIRS], each(evaluate, PAIRS))
    title = "Accuracy on 2,000 target reviews, from 2,000 source labels and the target's pool"
    print_table(title, [*header, "Default's calibration error"], rows)
    hybrid_model.main()


if __name__ == "__main__":
    launch(__spec__)
