"""Each mechanism of the default classifier, judged with one family of tasks left out at a time."""

from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import adapt
from experiments.tasks import SCORECARD, score, task

_ROUNDS = "skda.classify.self_training.rounds"
# Parameters of the recipe; or, with a dot, constants of the code.
VARIANTS: dict[str, dict[str, Any]] = {
    "No character n-grams": {"words__characters": 0},
    "No discount of source terms": {"classifier__estimator__overlap_power": 0},
    "No rounds": {"classifier__n_rounds": 0},
    "No lift for rare classes": {"classifier__rare_class_lift": 0},
    "The source's mix, not an estimate": {f"{_ROUNDS}.round_trip_mix": lambda source, *_: source},
    "No raw rows left out": {f"{_ROUNDS}._MOST_OUT_OF_SCOPE": 0},
    "No supervised model blended in": {f"{_ROUNDS}._SUPERVISED_SAY": 0},
}


@cached
def variant_score(variant: str | None, *pair: Any) -> float:
    source, raw, test = task(*pair)
    model = skda.make_classifier()
    with ExitStack() as patches:
        for name, value in VARIANTS[variant].items() if variant else ():
            if "." in name:
                patches.enter_context(patch(name, value))
            else:
                model.set_params(**{name: value})
        return score(test.labels, adapt(model, source, raw.texts).predict(test.texts))


def main() -> None:
    families = np.array([family.partition("_")[0] for family, _, _ in SCORECARD])
    default, rows = np.array(each(partial(variant_score, None), SCORECARD)), []
    for variant in VARIANTS:
        change = np.array(each(partial(variant_score, variant), SCORECARD)) - default
        without = [change[families != family].mean() for family in np.unique(families)]
        kept = f"{sum(mean < 0 for mean in without)} of {len(without)}"
        rows.append([variant, change.mean(), change.min(), change.max(), kept])
    header = ["Variant", "Mean change", "Least", "Most", "Default still wins, a family left out"]
    print_table("The scorecard's pairs, against the default", header, rows)


if __name__ == "__main__":
    launch(__spec__)
