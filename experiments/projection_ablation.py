"""ProjectionTagger on the development sets, without each of its parts in turn."""

from collections.abc import Callable
from contextlib import nullcontext
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np

from experiments.harness import cached, each, launch, named, print_table
from experiments.parallel import LANGUAGES, entity_f1, pos_accuracies
from experiments.projection import FEW_PAIRS, english_tagger, language_named
from skda.project import ProjectionTagger
from skda.tag import TokenFeatures

N_PAIRS = {"NER": 20_000, "POS": FEW_PAIRS}
MAX_TOKENS = 150_000
# Parts that have no parameter are switched off by replacing a function of skda.project.
REPLACED: dict[str, tuple[str, Callable]] = {
    "the source's doubts": ("source_tags._crf_of", lambda tagger: None),
    "vectors and longer compounds": (
        "projection._features_for",
        lambda bitext, clusters, rng: TokenFeatures(clusters, usual_case=True),
    ),
    "the rule for unlinked words": ("projection.with_function_words", lambda *given: given[-1]),
}
OPTIONS: dict[str, dict[str, Any]] = {
    "the denoiser": {"denoiser": None},
    "tags for raw text": {"self_training": False},
}
PARTS = {
    "NER": [
        "the denoiser",
        "the source's doubts",
        "vectors and longer compounds",
        "tags for raw text",
    ],
    "POS": ["the denoiser", "the rule for unlinked words"],
}


@cached
def score(task: str, part: str, code: str) -> float:
    language = language_named(code, N_PAIRS[task])
    tagger = ProjectionTagger(
        english_tagger(task),
        clusters=language.clusters,
        max_tokens=MAX_TOKENS,
        **OPTIONS.get(part, {}),
    )
    name, function = REPLACED.get(part, ("", None))
    with patch(f"skda.project.{name}", function) if name else nullcontext():
        tagger.fit(language.pairs, links=language.links, unlabeled=language.raw)
    if task == "NER":
        return entity_f1(tagger, code, "dev")
    return pos_accuracies(tagger, code, "dev")[0]


def main() -> None:
    for task, parts in PARTS.items():
        rows = ["nothing", *parts]
        cells = np.reshape(each(score, product([task], rows, LANGUAGES)), (len(rows), -1))
        title = f"{task} on the dev sets, {N_PAIRS[task]:,} pairs"
        print_table(title, ["Without", *LANGUAGES.values()], named(rows, cells))


if __name__ == "__main__":
    launch(__spec__)
