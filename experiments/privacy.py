"""What it costs the default tagger to keep the text of single rows out of its model file."""

import numpy as np

import skda
from experiments.harness import cached, each, launch, named, print_table
from experiments.tagger_pairs import AS_WRITTEN, SURFACES, WITH_LABELS, Pair, rows_of, score
from skda.corpus import Corpus, in_alphabetical_order

PAIRS = [
    "Wikipedia → news",
    "news → Wikipedia",
    "news → parliament",
    "GUM news → travel guides",
    "cancer genetics → pathways",
    "tweets → web, POS",
    "newspaper → chat, POS",
    "news → Wikipedia, as speech",
    "news → 500 of Wikipedia",
    "pathways → 200 of cancer genetics",
    "web → 200 tweets, POS",
]


@cached
def measure(pair: Pair, hide_rare: bool) -> float:
    X, y, domains = skda.stack_domains(**rows_of(pair))
    # Ties between words then break alike, which otherwise moves a score by more than this does.
    text = in_alphabetical_order(Corpus.from_sentences(X))
    model = skda.make_tagger().set_params(features__hide_rare=hide_rare)
    return score(model.fit(text, y, sample_domain=domains), pair)


def main() -> None:
    pairs = [(AS_WRITTEN | SURFACES | WITH_LABELS)[name].for_development() for name in PAIRS]
    calls = [(pair, hide_rare) for pair in pairs for hide_rare in (False, True)]
    scores = np.reshape(each(measure, calls), (-1, 2))
    scores = np.column_stack([scores, np.diff(scores)])
    rows = named([*PAIRS, "Mean"], np.vstack([scores, scores.mean(axis=0)]).tolist())
    print_table("Span F1 or accuracy", ["pair", "all text", "hide_rare", "change"], rows)


if __name__ == "__main__":
    launch(__spec__)
