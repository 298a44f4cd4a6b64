"""NgramDenoiser on five million tokens of projected Spanish tags, and beside cleanlab."""

from functools import partial

import numpy as np
from sklearn.frozen import FrozenEstimator

from experiments.harness import print_table, timed
from experiments.noisy import cleanlab_flags, tagger
from experiments.parallel import parallel_text
from skda.io.datasets import load_tagged
from skda.project import WordAligner, project_tags
from skda.tag import NgramDenoiser
from skda.words import BrownClusters

N_TOKENS = 5_000_000


def large_rows() -> list[list]:
    pairs = parallel_text("es")
    pairs = pairs[np.flatnonzero(pairs.target.offsets[:-1] < N_TOKENS)]
    links, X = WordAligner("one-to-one").fit(pairs).align(pairs), list(pairs.target)
    clustering, clusters = timed(partial(BrownClusters().fit, X))
    rows = []
    for name, corpus in {"Entities": "conll2003", "Parts of speech": "ewt"}.items():
        english = tagger().set_params(crftagger__max_iter=30).fit(*load_tagged(corpus, "train"))
        y = project_tags(pairs, english.predict(pairs.source), links)
        denoiser = NgramDenoiser(clusters=FrozenEstimator(clusters))
        seconds, _ = timed(lambda: denoiser.fit(X, y).labels_)  # noqa: B023
        listing, changes = timed(partial(getattr, denoiser, "changes_"))
        rows.append([name, len(pairs.target.ids), seconds, len(changes), listing, clustering])
    return rows


def main() -> None:
    X, y = load_tagged("noisy", "train", "distant")
    ours, _ = timed(lambda: NgramDenoiser().fit(X, y).changes_, repeats=2)
    theirs, _ = timed(partial(cleanlab_flags, X, y, None), repeats=2)
    header = ["NgramDenoiser with its clustering, s", "cleanlab with five skda CRFs, s", "Ratio"]
    print_table("Finding WikiGold's wrong distant labels", header, [[ours, theirs, theirs / ours]])
    header = ["Tags", "Tokens", "Lists to labels_, s", "Changes", "changes_, s", "Clustering, s"]
    print_table("Denoising projected tags", header, large_rows())
