"""A pretrained encoder that is not trained further."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags, check_scalar

from skda._checks import check_fitted
from skda._extras import import_extra
from skda.corpus import Corpus
from skda.domains import DomainAwareMixin, checked_texts
from skda.pretrained import choice
from skda.pretrained.architectures import Shape, Tensors
from skda.pretrained.checkpoint import POOLINGS, Checkpoint, explained
from skda.pretrained.network import Network
from skda.pretrained.pieces import Pieces
from skda.pretrained.reading import Reader
from skda.pretrained.subwords import Subwords

_PRECISIONS = ("int8", "float32")
_LETTERS_A_PIECE = 16  # more than any encoder's average


class TokenStates(NamedTuple):
    """A vector for each token; or for each distinct word, beside each token's word."""

    vectors: np.ndarray
    words: np.ndarray | None = None


class FrozenEncoder(DomainAwareMixin, TransformerMixin, BaseEstimator):
    """The states of a BERT-like encoder's lower layers, for texts or for tokens.

    It runs on onnxruntime, without torch. A saved one holds its weights and tokeniser, and needs
    no network. A process encodes a text once, however many fits read it; to share that between
    processes, name a file in the environment variable ``SKDA_STATES``.

    Parameters
    ----------
    model : str or path-like, default="auto"
        A name on the Hugging Face hub, or a folder, with ``model.safetensors``. "auto" is an
        English encoder where every domain's text is English, and a multilingual one otherwise.
    layers : int, default=None
        How many layers run; 0 is the table of embeddings alone. ``None`` is all of a sentence
        encoder's for texts, and otherwise two thirds: the last ones serve pretraining alone.
    revision : str, default=None
        A branch, tag or commit on the hub.
    prompt : str, default="auto"
        Stands before each text. "auto" is a sentence encoder's own, such as E5's ``"query: "``.
    pooling : {"auto", "mean", "cls", "max"} or None, default="auto"
        As in sentence-transformers; "auto" is the model's own. ``None``, and a model that has
        none, give the mean of the text's pieces.
    max_length : int, default=256
        The window in pieces, if the encoder's own is no smaller. A longer sentence is read in
        overlapping parts.
    whole_texts : bool, default=False
        Whether a longer text is too. Otherwise its start and its end fill one window.
    precision : {"int8", "float32"}, default="int8"
    n_jobs : int, default=None
        Threads; every core by default.

    Attributes
    ----------
    name_ : str
    commit_ : str or None
        On the hub; ``None`` for a folder.
    layers_ : int
    network_, subwords_
        The weights and the tokeniser.

    Examples
    --------
    >>> texts = ["a great story", "a dull story"]
    >>> FrozenEncoder("sentence-transformers/all-MiniLM-L6-v2").fit_transform(texts).shape
    (2, 384)
    """

    def __init__(
        self,
        model: Any = "auto",
        layers: int | None = None,
        *,
        revision: str | None = None,
        prompt: str = "auto",
        pooling: str | None = "auto",
        max_length: int = 256,
        whole_texts: bool = False,
        precision: str = "int8",
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.layers = layers
        self.revision = revision
        self.prompt = prompt
        self.pooling = pooling
        self.max_length = max_length
        self.whole_texts = whole_texts
        self.precision = precision
        self.n_jobs = n_jobs

    @classmethod
    def of(cls, encoder: Any, **settings: Any) -> FrozenEncoder:
        """An unfitted one from a name, a folder or another, with the settings that are not None."""
        frozen = clone(encoder) if isinstance(encoder, cls) else cls(encoder)
        return frozen.set_params(**{k: value for k, value in settings.items() if value is not None})

    def fit(self, X: Any, y: Any = None, sample_domain: Any = None) -> Self:
        """Choose and load the encoder for some texts, or for a ``Corpus`` of token lists."""
        self._check_parameters()
        for_texts = not isinstance(X, Corpus)
        rows, model = checked_texts(X) if for_texts else X.without_columns(), self.model
        if model == "auto":
            model = choice.DEFAULTS[for_texts, choice.reads_as_english(rows, y, sample_domain)]
        checkpoint = Checkpoint.find(model, self.revision)
        with explained(checkpoint.name):
            depth = Shape.of(checkpoint.settings("config.json")).n_layers
            pooling, pools_prompt = checkpoint.pooling()
        usual = depth if for_texts and pooling else max(2 * depth // 3, 1)
        layers = usual if self.layers is None else self.layers
        if layers > depth:
            raise ValueError(f"{checkpoint.name!r} has {depth} layers, so cannot run {layers}.")
        with explained(checkpoint.name):
            network, subwords = _load(checkpoint, layers, self.precision, checkpoint.changed())
        subwords = copy(subwords)
        subwords.window -= max(len(network.positions) - self.max_length, 0)
        if for_texts:
            prompt = checkpoint.prompt() if self.prompt == "auto" else self.prompt
            pooling = pooling if self.pooling == "auto" else self.pooling
            subwords.read_documents(prompt, pooling, pools_prompt)
        (self.name_, self.commit_), self.layers_ = checkpoint, layers
        self.network_, self.subwords_ = network, subwords
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A float32 vector for each text."""
        text = self._pieces(X)
        # In a mean of pooled windows, the pieces where they overlap would count twice.
        by_piece = (text.sizes > self.subwords_.window) & (self.subwords_.pooling is None)
        if not (self.layers_ and by_piece.any()):
            return self._vectors(text, pools=True)
        vectors = np.empty((len(by_piece), self.network_.width), dtype=np.float32)
        for rows, pools in ((by_piece, False), (~by_piece, True)):
            vectors[rows] = self._vectors(text.take(np.flatnonzero(rows)), pools)
        return vectors

    def sizes(self, X: Any) -> np.ndarray:
        """How many pieces of each text ``transform`` reads."""
        return self._pieces(X).sizes

    def token_states(self, text: Corpus, first_piece: bool = False) -> TokenStates:
        """The mean state of each token's pieces, or the state of its first."""
        check_fitted(self, "network_")
        text = text.compact().without_columns()
        if first_piece:
            pieces, firsts = self.subwords_.piece_by_piece(text)
            return TokenStates(self._vectors(pieces, pools=False)[firsts])
        if self.layers_:
            return TokenStates(self._vectors(self.subwords_.of_sentences(text), pools=False))
        words = Pieces.of(*self.subwords_.split_words(text.words), np.arange(len(text.words) + 1))
        return TokenStates(self._vectors(words, pools=False), text.ids)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _pieces(self, X: Any) -> Pieces:
        check_fitted(self, "network_")
        texts, window = checked_texts(X), self.subwords_.window
        if not self.layers_:
            return self.subwords_.of_spaced_texts(texts)
        if self.whole_texts:
            return self.subwords_.of_texts(texts)
        ends = _ends(texts, _LETTERS_A_PIECE * window // 2)
        return self.subwords_.of_texts(ends).shortened(window)

    def _vectors(self, text: Pieces, pools: bool) -> np.ndarray:
        words, network = self.subwords_, self.network_
        if max([text.ids.max(initial=0), *words.before, *words.after]) >= len(network.table):
            raise ValueError(f"The tokeniser of {self.name_!r} has more pieces than its weights.")
        if len(words.before) + words.window + len(words.after) > len(network.positions):
            raise ValueError(f"The window of {self.name_!r} has more pieces than its weights.")
        return Reader(network, words, pools, self.n_jobs).vectors(text)

    def _check_parameters(self) -> None:
        if self.layers is not None:
            check_scalar(self.layers, "layers", Integral, min_val=0)
        check_scalar(self.max_length, "max_length", Integral, min_val=8)
        if self.revision is not None and self.model == "auto":
            raise ValueError("revision belongs to one model. Name the model too.")
        if not isinstance(self.prompt, str):
            raise ValueError(f'prompt must be "auto" or a text, not {self.prompt!r}.')
        for name, choices in (("pooling", ("auto", *POOLINGS, None)), ("precision", _PRECISIONS)):
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {value!r}.")


@lru_cache(maxsize=1)  # a search fits many clones
def _load(
    checkpoint: Checkpoint, layers: int, precision: str, changed: float
) -> tuple[Network, Subwords]:
    if not (path := checkpoint.path("model.safetensors", needed=True)):
        if checkpoint.path("model.safetensors.index.json"):
            raise ValueError(
                "its weights are in several files. Save it as one, by giving transformers' "
                "save_pretrained a larger max_shard_size."
            )
        raise ValueError("it has no model.safetensors, which transformers' save_pretrained writes.")
    safetensors = import_extra("safetensors", "encoder", "An encoder")
    import_extra("ml_dtypes", "encoder", "An encoder")  # teaches numpy bfloat16
    try:
        with safetensors.safe_open(path, "numpy") as file:
            tensors = Tensors(file.keys(), file.get_tensor)
            network = Network.of(checkpoint.settings("config.json"), tensors, layers)
    except safetensors.SafetensorError as error:
        raise ValueError(f"its model.safetensors is damaged: {error}") from None
    subwords = Subwords.of(checkpoint, len(network.positions))
    if precision == "int8":
        network = network.in_int8(subwords.before, subwords.after)
    return network, subwords


def _ends(texts: Sequence[str], n_letters: int) -> list[str]:
    """Without the middle of a long text, which would be split into pieces for nothing."""
    return [t if len(t) <= 2 * n_letters else f"{t[:n_letters]} {t[-n_letters:]}" for t in texts]
