"""Text classifiers and taggers for a domain or language that has no labels."""

from skda._lazy import on_first_use

__version__ = "0.1.0"

# Names resolve on first use, so that importing skda loads neither scikit-learn nor numba.
_NAMES_BY_PACKAGE = {
    "corpus": ["Tokenizer", "convert_tags"],
    "domains": [
        "DomainPipeline",
        "DomainSplit",
        "LabeledOnly",
        "importance_weighted_scorer",
        "out_of_fold_predict",
        "reverse_validation_scorer",
        "stack_domains",
    ],
    "metrics": [
        "span_f1",
        "span_f1_scorer",
        "span_report",
        "token_accuracy",
        "token_accuracy_scorer",
    ],
    "words": ["BrownClusters", "WordVectors"],
    "pretrained": ["FrozenEncoder"],
    "classify": [
        "DensityRatioWeighter",
        "EMNaiveBayes",
        "MCLClassifier",
        "NaiveBayesRidge",
        "NaiveBayesSVM",
        "PivotProjector",
        "SelfTrainer",
        "TextVectorizer",
        "explain",
    ],
    "tag": [
        "AdaptiveTagger",
        "CRFTagger",
        "NgramDenoiser",
        "TaughtTagger",
        "TokenFeatures",
        "TokenwiseTagger",
        "WordListTagger",
    ],
    "project": ["ClusterTransferTagger", "ProjectionTagger", "WordAligner", "project_tags"],
    "recipes": ["make_classifier", "make_paper_classifier", "make_tagger"],
    "entities": ["Entity", "EntityRecognizer", "FunctionTagger"],
    "labeling": ["select_for_labeling"],
    "bulk": ["on_dask", "predict_in_parallel"],
    "persistence": ["load", "save"],
}
_PACKAGE_OF = {name: package for package, names in _NAMES_BY_PACKAGE.items() for name in names}

__all__ = sorted(_PACKAGE_OF)
__getattr__ = on_first_use(__name__, _PACKAGE_OF | {n: n for n in ("io", "neural", "report")})


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
