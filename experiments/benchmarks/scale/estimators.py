"""Each public estimator's job, and its fastest peer's way to do the same."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import SelfTrainingClassifier

import skda
from experiments.benchmarks.crf import feature_dicts
from experiments.benchmarks.scale.inputs import SIZES, Inputs
from experiments.harness import peak_megabytes, timed, write_lines
from skda.corpus import index_of

# A job is the fit, which returns what to call for the prediction.
Job = Callable[[], Callable[[], Any]]


class Case(NamedTuple):
    """Functions from the inputs to a job; reading them is not timed."""

    ours: Callable[[Inputs], Job]
    peers: Mapping[str, Callable[[Inputs], Job]] = {}


def fitting(model: Any, part: str, method: str = "predict") -> Callable[[Inputs], Job]:
    """Fit on one part of the inputs, then apply a method to the same rows."""

    def prepare(inputs: Inputs) -> Job:
        X, y = getattr(inputs, part)
        return lambda: partial(getattr(model.fit(X, y), method), X)

    return prepare


def self_training(part: str, *steps: Any, n_rounds: int = 0) -> Callable[[Inputs], Job]:
    """scikit-learn's, which labels the rows that it is sure of or, given rounds, all of them.

    On TF-IDF it is sure of none, so without ``n_rounds`` it only fits the labelled rows.
    """

    def prepare(inputs: Inputs) -> Job:
        X, y = getattr(inputs, part)
        codes = np.select([y == "positive", y == "negative"], [1, 0], -1)
        trainer = SelfTrainingClassifier(LogisticRegression(max_iter=1000))
        if n_rounds:
            trainer.set_params(criterion="k_best", k_best=int(np.sum(codes < 0)) // n_rounds)
        model = make_pipeline(*steps, trainer) if steps else trainer
        return lambda: partial(model.fit(X, codes).predict, X)

    return prepare


def with_features(tagger: Any) -> Any:
    return skda.DomainPipeline([("features", skda.TokenFeatures()), ("tagger", tagger)])


def fasttext_vectors(inputs: Inputs, cluster_sizes: tuple[int, ...] = ()) -> Job:
    """fastText's CBOW without n-grams, which is word2vec, in floret. It learns only from a file."""
    import floret

    X = inputs.tagged[0]
    min_count = 1 if sum(map(len, X)) < 10_000 else 2  # as "auto" is
    settings = {"dim": 50, "ws": 2, "minCount": min_count, "t": 0.001, "maxn": 0, "bucket": 0}

    def fit() -> Callable:
        with TemporaryDirectory() as folder:
            text = write_lines(Path(folder, "text"), (" ".join(row).lower() for row in X))
            model = floret.train_unsupervised(str(text), "cbow", thread=1, verbose=0, **settings)
        vectors, known = model.get_input_matrix(), index_of(model.words)
        for size in cluster_sizes:
            means = MiniBatchKMeans(size, init="random", n_init=1, max_iter=10, random_state=0)
            means.fit(normalize(vectors))
        return lambda: [vectors[[known.get(w.lower(), 0) for w in s]] for s in X]

    return fit


def crfsuite(inputs: Inputs) -> Job:
    from sklearn_crfsuite import CRF

    X, y = inputs.tagged

    def fit() -> Callable:
        model = CRF(c2=0.1, max_iterations=100).fit(map(feature_dicts, X), y)
        return lambda: model.predict(list(map(feature_dicts, X)))

    return fit


def dict_classifier(inputs: Inputs) -> Job:
    X, y = inputs.tagged

    def tokens() -> Any:
        return chain.from_iterable(map(feature_dicts, X))

    def fit() -> Callable:
        model = make_pipeline(DictVectorizer(), MultinomialNB())
        model.fit(tokens(), list(chain.from_iterable(y)))
        return lambda: model.predict(tokens())

    return fit


def denoising(inputs: Inputs) -> Job:
    X, y = inputs.tagged
    return lambda: partial(getattr, skda.NgramDenoiser().fit(X, y), "changes_")


def projecting(inputs: Inputs) -> Job:
    pairs, X = inputs.pairs[0], inputs.tagged[0]
    english = FrozenEstimator(skda.load(inputs.folder.parent / "english.skda"))
    return lambda: partial(skda.ProjectionTagger(english).fit(pairs).predict, X)


def transferring(inputs: Inputs) -> Job:
    pairs, X = inputs.pairs[0], inputs.tagged[0]
    labeled = [part[: len(X) // 4] for part in inputs.english]
    return lambda: partial(skda.ClusterTransferTagger().fit(pairs, labeled=labeled).predict, X)


def aligning(inputs: Inputs) -> Job:
    pairs = inputs.pairs[0]
    return lambda: partial(skda.WordAligner().fit(pairs).transform, pairs)


def carrying(inputs: Inputs) -> Job:
    pairs = inputs.pairs[0]
    diagonal = [[(i, i) for i in range(min(map(len, pair)))] for pair in pairs]
    return lambda: partial(skda.project_tags, pairs, inputs.english[1], diagonal)


def scoring(metric: Callable) -> Callable[[Inputs], Job]:
    def prepare(inputs: Inputs) -> Job:
        y = inputs.tagged[1]
        guesses = [["O", *tags[1:]] for tags in y]
        return lambda: partial(metric, y, guesses)

    return prepare


def one_epoch(kind: str) -> Callable[[Inputs], Job]:
    """A neural tagger, made only when its turn comes, lest torch count in the others' memory."""

    def prepare(inputs: Inputs) -> Job:
        model = getattr(skda.neural, kind)(max_epochs=1, device="cpu")
        return fitting(model, "partly_tagged")(inputs)

    return prepare


def cases() -> dict[str, Case]:
    from seqeval.metrics import f1_score

    logistic = partial(LogisticRegression, max_iter=1000)
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2)
    word2vec: dict[str, Callable[[Inputs], Job]] = {
        "floret's CBOW": fasttext_vectors,
        "the same, and MiniBatchKMeans": partial(fasttext_vectors, cluster_sizes=(50, 200, 800)),
    }
    return {
        "make_classifier": Case(
            fitting(skda.make_classifier(), "reviews"),
            {
                "TF-IDF, SelfTrainingClassifier": self_training("reviews", tfidf),
                "the same, in 8 rounds": self_training("reviews", tfidf, n_rounds=8),
            },
        ),
        "make_paper_classifier": Case(fitting(skda.make_paper_classifier(), "reviews")),
        "TextVectorizer": Case(
            fitting(skda.TextVectorizer(), "reviews", "transform"),
            {"CountVectorizer": fitting(CountVectorizer(), "reviews", "transform")},
        ),
        "NaiveBayesRidge": Case(
            fitting(skda.NaiveBayesRidge(), "counts"),
            {"RidgeClassifier": fitting(skda.LabeledOnly(RidgeClassifier()), "counts")},
        ),
        "SelfTrainer": Case(
            fitting(skda.SelfTrainer(skda.NaiveBayesRidge()), "counts"),
            {"SelfTrainingClassifier": self_training("counts")},
        ),
        "MCLClassifier": Case(fitting(skda.MCLClassifier(), "counts")),
        "DensityRatioWeighter": Case(fitting(skda.DensityRatioWeighter(logistic()), "counts")),
        "PivotProjector": Case(fitting(skda.PivotProjector(logistic()), "counts")),
        "EMNaiveBayes": Case(fitting(skda.EMNaiveBayes(), "counts")),
        "LabeledOnly": Case(fitting(skda.LabeledOnly(MultinomialNB()), "counts")),
        "Tokenizer": Case(fitting(skda.Tokenizer(), "lines", "transform")),
        "BrownClusters": Case(fitting(skda.BrownClusters(), "tagged", "transform")),
        "WordVectors": Case(fitting(skda.WordVectors(), "tagged", "transform"), word2vec),
        'WordVectors("svd")': Case(
            fitting(skda.WordVectors("svd"), "tagged", "transform"), word2vec
        ),
        "make_tagger": Case(fitting(skda.make_tagger(), "partly_tagged")),
        "TokenFeatures, CRFTagger": Case(
            fitting(with_features(skda.CRFTagger()), "tagged"), {"sklearn-crfsuite": crfsuite}
        ),
        "AdaptiveTagger": Case(fitting(with_features(skda.AdaptiveTagger()), "partly_tagged")),
        "TokenwiseTagger": Case(
            fitting(with_features(skda.TokenwiseTagger(MultinomialNB())), "tagged"),
            {"DictVectorizer": dict_classifier},
        ),
        "NgramDenoiser": Case(denoising),
        "span_f1": Case(scoring(skda.span_f1), {"seqeval": scoring(f1_score)}),
        "WordAligner": Case(aligning),
        "project_tags": Case(carrying),
        "ProjectionTagger": Case(projecting),
        "ClusterTransferTagger": Case(transferring),
        "AdversarialTagger": Case(one_epoch("AdversarialTagger")),
        "ParameterGenerationTagger": Case(one_epoch("ParameterGenerationTagger")),
    }


def _seconds(job: Job) -> tuple[float, float]:
    """The fit's and the prediction's times; a short job gets the best of three."""
    runs = []
    for _ in range(3):
        fit, predict = timed(job)
        runs.append((fit, timed(predict)[0]))
        if sum(runs[-1]) > 0.5:
            break
    return tuple(np.min(runs, axis=0).tolist())


def measure(name: str, root: Path) -> tuple[list, dict[str, list], list[float]]:
    """Our (fit, predict) seconds at each size, each peer's at all but the last, and peak MB."""
    case, ours, peaks = cases()[name], [], []
    case.ours(Inputs(root / str(SIZES[0])))()()  # loads the kernels
    for size in SIZES:
        ours.append(_seconds(case.ours(Inputs(root / str(size)))))
        peaks.append(peak_megabytes())
    theirs = {
        peer: [_seconds(prepare(Inputs(root / str(size)))) for size in SIZES[:-1]]
        for peer, prepare in case.peers.items()
    }
    return ours, theirs, peaks
