"""An existing token-classification checkpoint as a tagger."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from torch import nn

from skda._caches import CachesMixin
from skda._progress import progress
from skda.corpus import Corpus, are_span_tags, object_array, select_rows
from skda.neural.training import batches
from skda.neural.training.hardware import choose_device, seeded
from skda.neural.transformer.checkpoint import load
from skda.neural.transformer.encoder import EncoderNetwork
from skda.neural.transformer.pretrained import Pretrained
from skda.pretrained import Checkpoint
from skda.tag import ExportedTokenClassifier, TokenClassifierMixin

_PIECES_AT_ONCE, _WINDOW = 2048, 512


class _Classifier(EncoderNetwork):
    """A unit's vector is the checkpoint's own scores for it."""

    def __init__(self, model: Any, pretrained: Any) -> None:
        super().__init__(model, pretrained, nn.Identity(), precision="auto")
        self.width = model.config.num_labels

    def _states(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        with self._autocast():
            return self.encoder(**inputs).logits


class PretrainedTagger(TokenClassifierMixin, CachesMixin, BaseEstimator):
    """A Hugging Face token-classification checkpoint, head and all, as a fitted tagger.

    It serves as a teacher or as a projection's source. A word gets the tag of its first piece,
    and a sentence longer than the window is read in overlapping parts. A saved one holds just
    the name. Code that comes with a model is never run.

    Parameters
    ----------
    name : str or path-like
        A name on the hub, such as ``"dslim/bert-base-NER"``, or a folder.
    revision : str, default=None
        A branch, tag or commit on the hub.
    device : str, default="auto"

    Examples
    --------
    >>> tagger = PretrainedTagger("dslim/bert-base-NER")
    >>> tagger.predict([["Ada", "left", "Oslo"]])[0]  # doctest: +SKIP
    ['B-PER', 'O', 'B-LOC']
    """

    def __init__(self, name: Any, *, revision: str | None = None, device: str = "auto") -> None:
        self.name = name
        self.revision = revision
        self.device = device

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Load the checkpoint; nothing is learnt."""
        self._network  # noqa: B018
        return self

    def set_params(self, **params: Any) -> PretrainedTagger:
        self._clear_caches()
        return super().set_params(**params)

    @cached_property
    def _network(self) -> _Classifier:
        checkpoint = Checkpoint.find(self.name, self.revision)
        with seeded(0, torch.device("cpu")):
            model, tokenizer, has_head = load(checkpoint, "AutoModelForTokenClassification")
        # A classifier of whole texts has a head of the same name and shape.
        if not has_head or "ForSequenceClassification" in str(model.config.architectures):
            raise ValueError(
                f"{checkpoint.name!r} has no head that tags tokens. To train one, use "
                "EncoderTagger, or --method encoder."
            )
        pretrained = Pretrained(checkpoint, model, tokenizer, _WINDOW)
        if model.config.id2label[0] == "LABEL_0":
            raise ValueError(
                f"The tags of {checkpoint.name!r} have no names. Give them as id2label in "
                "its config.json."
            )
        return _Classifier(model, pretrained).to(choose_device(self.device)).eval()

    @property
    def classes_(self) -> np.ndarray:  # type: ignore[override]
        """The checkpoint's tags. Bare types beside ``O`` become ``I-`` tags."""
        tags = [str(tag) for _, tag in sorted(self._network.encoder.config.id2label.items())]
        if "O" in tags and not are_span_tags(tags):
            tags = [tag if tag == "O" or tag[:2] in ("B-", "I-") else f"I-{tag}" for tag in tags]
        return object_array(tags)

    @property
    def device_(self) -> str:
        """The kind of device that it runs on, such as "cpu"."""
        return self._network.encoder.device.type

    def marginal_matrix(self, X: Any) -> np.ndarray:
        """Each tag's probability at each token, in one array of shape (n_tokens, n_tags)."""
        text, network = Corpus.from_sentences(X).without_columns(), self._network
        each, firsts = network.pretrained.piece_by_piece(text)
        chances = np.empty((len(each.ids), len(self.classes_)), dtype=np.float32)
        plan = batches.by_length(np.flatnonzero(each.sizes), each.sizes, _PIECES_AT_ONCE)
        with torch.no_grad():
            for batch in progress("Tagging", plan):
                found = network(each, batch).softmax(dim=1).cpu().numpy()
                chances[select_rows(each.row_offsets, batch)[0]] = found
        return chances[firsts]

    def _exported(self) -> ExportedTokenClassifier:
        state = {name: w.cpu().numpy() for name, w in self._network.encoder.state_dict().items()}
        encoder = self._network.pretrained.exported(state)
        weights = np.vstack([state["classifier.weight"].T, state["classifier.bias"]])
        return ExportedTokenClassifier.of(encoder, weights, self.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
