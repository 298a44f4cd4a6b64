"""Neural taggers and classifiers: the only package that imports torch or transformers."""

from importlib import import_module
from typing import Any

from skda._extras import import_extra

_MODULE_AND_EXTRA = {
    "AdversarialTagger": ("bilstm.adversarial", "neural"),
    "EncoderClassifier": ("transformer.classifier", "pretrained"),
    "EncoderTagger": ("transformer.tagger", "pretrained"),
    "Lexicon": ("bilstm.lexicon", "neural"),
    "ParameterGenerationTagger": ("bilstm.generation", "neural"),
    "Pretrained": ("transformer.pretrained", "pretrained"),
    "PretrainedTagger": ("transformer.token_classifier", "pretrained"),
    "TagSet": ("training.data", "neural"),
    "without_torch": ("transformer.export", "encoder"),
}
_LIBRARIES = {"encoder": [], "neural": ["torch"], "pretrained": ["torch", "transformers"]}

__all__ = sorted(_MODULE_AND_EXTRA)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_AND_EXTRA:
        raise AttributeError(f"module 'skda.neural' has no attribute {name!r}")
    module, extra = _MODULE_AND_EXTRA[name]
    for library in _LIBRARIES[extra]:
        import_extra(library, extra, name)
    return getattr(import_module(f"skda.neural.{module}"), name)


def __dir__() -> list[str]:
    return __all__
