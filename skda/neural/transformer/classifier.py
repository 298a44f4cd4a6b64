"""A document classifier over a pretrained encoder."""

from typing import Any, Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from torch import nn

from skda.classify import (
    ExportedClassifier,
    NaiveBayesSVM,
    SelfTrainer,
    TextVectorizer,
    accuracy,
    read_rows,
)
from skda.corpus import object_array, sample_rows
from skda.domains import DomainAwareMixin, DomainPipeline, checked_texts
from skda.neural.training import batches
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, hold_out
from skda.neural.training.hardware import to_device
from skda.neural.training.loop import Task
from skda.neural.transformer.base import HEAD_RATE, EncoderEstimator, head_weights
from skda.pretrained import POOLINGS, Checkpoint, Pieces

_PIECES_AT_ONCE = 2000
_LETTERS_A_PIECE = 16  # more than any encoder's average, so a sample by letters is large enough
_SURE_SHARE = 0.8


def _scores(network: Any, text: Pieces, rows: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), network.heads.out_features))
    for batch in batches.by_length(np.arange(len(rows)), text.sizes[rows], _PIECES_AT_ONCE):
        with torch.no_grad():
            out[batch] = network.heads(network(text, rows[batch])).cpu().numpy()
    return out


def _surest(chances: np.ndarray) -> np.ndarray:
    """The surer rows of each predicted class, which leaves the predicted mix as it is."""
    codes, best = chances.argmax(axis=1), chances.max(axis=1)
    sure = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes):
        own = codes == code
        sure[own] = best[own] >= np.quantile(best[own], 1 - _SURE_SHARE)
    return sure


class EncoderClassifier(DomainAwareMixin, ClassifierMixin, EncoderEstimator):
    """A softmax over a pretrained encoder's vector for a text, adapted to the target.

    It takes raw text, and has :class:`EncoderTagger`'s stages. Of a text longer than the window,
    fine-tuning reads the start and the end; all else reads the whole.

    Parameters
    ----------
    model : str or path-like, default="auto"
        A name on the Hugging Face hub, or a folder. "auto" is RoBERTa base where both domains'
        text is English, and XLM-RoBERTa base otherwise, or if there is no target text. Code that
        comes with a model is never run.
    revision : str, default=None
        A branch, tag or commit on the hub. ``pretrained_.commit`` records what was read.
    prompt : str, default="auto"
        Stands before each text. "auto" is a sentence encoder's own, such as E5's ``"query: "``.
    pooling : {"auto", "mean", "cls", "max"} or None, default="auto"
        Over the last layer, as in sentence-transformers. "auto" is the model's own if it has one.
        ``None`` is the mean of the text's pieces.
    frozen : bool, default=False
        Whether to leave the encoder as it is, and give its vectors to a ``SelfTrainer``, as
        ``make_classifier(encoder=...)`` does. That runs on the CPU, and has no epochs.
    masked_lm : bool, default=True
        Whether to go on pretraining on the target's text. Left out if the encoder is frozen, or
        its checkpoint has no language-model head.
    self_training : bool, default=True
        Whether to learn from its own pseudo-labels, where the target has no labels.
    raw_tokens : int, default=100_000
        How many word pieces of the target's text each of those two stages samples.
    masked_tokens : int, default=None
        A budget of its own for the masked language model, which passes over a short text up to
        ``max_epochs`` times to spend it. None is one pass over ``raw_tokens``.
    labeled_tokens : int, default=450_000
        The last labels get as many passes as come nearest to this many pieces, and at least one.
    max_epochs : int, default=20
        The most passes over them.
    max_length : int, default=256
        The window in pieces, if the encoder's own is no smaller.
    learning_rate : float or "auto", default="auto"
        The encoder's peak; the head's is higher. "auto" is 2e-5.
    batch_tokens : int, default=500
        About how many pieces a batch holds.
    validation_fraction : float, default=0.0
        The share of the labelled rows that is held out to choose the best epoch.
    patience : int, default=10
        Training stops after this many epochs with no better score on those rows.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        "auto" is bfloat16 where the hardware has it, and int8 if the encoder is frozen.
    checkpoint_dir : path-like, default=None
        Each epoch is saved there, and the same fit resumes from it.
    device : str, default="auto"
        "auto" is a CUDA or Apple GPU if there is one.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    history_, network_, weights_, pretrained_
        As for :class:`EncoderTagger`.
    frozen_ : DomainPipeline or None
        The model of a frozen fit, which has no network.

    Examples
    --------
    >>> model = EncoderClassifier("sentence-transformers/all-MiniLM-L6-v2", frozen=True)
    >>> model = model.fit(["a great story", "a dull story"], ["good", "bad"])
    >>> model.predict(["a great film"]).tolist()
    ['good']
    """

    _tuning_rate = 2e-5  # a batch holds only a few labels, so a tagger's rate is too noisy

    def __init__(
        self,
        model: Any = "auto",
        *,
        revision: str | None = None,
        prompt: str = "auto",
        pooling: str | None = "auto",
        frozen: bool = False,
        masked_lm: bool = True,
        self_training: bool = True,
        raw_tokens: int = 100_000,
        masked_tokens: int | None = None,
        labeled_tokens: int = 450_000,
        max_epochs: int = 20,
        max_length: int = 256,
        learning_rate: Any = "auto",
        batch_tokens: int = 500,
        validation_fraction: float = 0.0,
        patience: int = 10,
        precision: str = "auto",
        checkpoint_dir: Any = None,
        device: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            model=model,
            revision=revision,
            frozen=frozen,
            masked_lm=masked_lm,
            self_training=self_training,
            raw_tokens=raw_tokens,
            masked_tokens=masked_tokens,
            labeled_tokens=labeled_tokens,
            max_epochs=max_epochs,
            max_length=max_length,
            learning_rate=learning_rate,
            batch_tokens=batch_tokens,
            validation_fraction=validation_fraction,
            patience=patience,
            precision=precision,
            checkpoint_dir=checkpoint_dir,
            device=device,
            random_state=random_state,
        )
        self.prompt = prompt
        self.pooling = pooling

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Learn from texts; a label of ``None`` marks a raw one."""
        seed = self._start()
        self._check_parameters()
        texts = object_array(checked_texts(X))
        given = read_rows(texts, y, sample_weight, sample_domain)
        if self.frozen:
            return self._fit_frozen(texts, y, sample_weight, sample_domain, given.target)
        self.classes_ = given.classes
        rng, counts = np.random.default_rng(seed), given.weights > 0
        letters = np.fromiter(map(len, texts), dtype=int, count=len(texts))
        raw = np.flatnonzero(counts & ~given.labeled & given.target)
        most_read = max(self.raw_tokens, self.masked_tokens or 0)
        raw = sample_rows(raw, letters, 2 * _LETTERS_A_PIECE * most_read, rng)
        kept = np.concatenate([np.flatnonzero(counts & given.labeled), raw])
        texts, codes, target, weights = (x[kept] for x in (texts, *given[1:]))

        if (codes < 0).any():
            weights[codes < 0] *= weights[codes >= 0].mean() / weights[codes < 0].mean()
        checkpoint = self._find(texts, target)
        build = self._load(checkpoint)
        self._follow_sentence_encoder(checkpoint)
        text = self.pretrained_.of_texts(texts.tolist()).shortened(self.pretrained_.window)
        labeled = {
            domain: hold_out(rows, self.validation_fraction, rng)
            for domain, side in ((SOURCE_INDEX, ~target), (TARGET_INDEX, target))
            if len(rows := np.flatnonzero(side & (codes >= 0)))
        }
        own = np.flatnonzero((codes < 0) & self.self_training & (TARGET_INDEX not in labeled))
        own = self._sample(own, text, seed + 1)
        data = [codes, target, weights, text.sizes]
        with self._adapting(build, text, np.flatnonzero(target), seed, data) as trainer:
            network = trainer.network
            tasks, scorers = {}, {}
            for domain, (rows, held) in labeled.items():
                tasks[domain] = self._task(network, text, rows, codes, weights)
                scorers[domain] = self._scorer(network, text, held, codes)
            for stage in self._labeled_stages(tasks, scorers, one_head=True):
                trainer.run(stage)
            if len(own):
                chances = softmax(_scores(network, text, own), axis=1)
                codes[own] = chances.argmax(axis=1)
                trainer.run(
                    self._self_training_stage(tasks[SOURCE_INDEX], own[_surest(chances)], seed)
                )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``."""
        check_is_fitted(self)
        if self.frozen_ is not None:
            return self.frozen_.predict_proba(X)
        text = self.pretrained_.of_texts(checked_texts(X))
        return softmax(_scores(self.network_, text, np.arange(len(text.sizes))), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each text."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not isinstance(self.prompt, str):
            raise ValueError(f'prompt must be "auto" or a text, not {self.prompt!r}.')
        if self.pooling not in (choices := ("auto", *POOLINGS, None)):
            raise ValueError(f"pooling must be one of {choices}, not {self.pooling!r}.")

    def _fit_frozen(
        self, texts: np.ndarray, y: Any, sample_weight: Any, sample_domain: Any, target: np.ndarray
    ) -> Self:
        checkpoint = self._find(texts, target)
        settings = {"prompt": self.prompt, "pooling": self.pooling, "whole_texts": True}
        encoder = self._frozen_encoder(checkpoint, **settings)
        words = TextVectorizer(binary=True, hide_rare=True, encoder=encoder)
        head = SelfTrainer(
            NaiveBayesSVM(), max_raw_pieces=self.raw_tokens, random_state=self.random_state
        )
        head = head if self.self_training else head.set_params(n_rounds=0)
        model = DomainPipeline([("words", words), ("classifier", head)])
        self._keep_frozen(model, checkpoint, texts, y, sample_weight, sample_domain)
        return self

    def _exported(self) -> ExportedClassifier:
        encoder = self._exported_encoder()
        return ExportedClassifier.of(encoder, head_weights(self.network_), self.classes_)

    def _follow_sentence_encoder(self, checkpoint: Checkpoint) -> None:
        pooling, pools_prompt = checkpoint.pooling()
        self.pretrained_.read_documents(
            checkpoint.prompt() if self.prompt == "auto" else self.prompt,
            pooling if self.pooling == "auto" else self.pooling,
            pools_prompt,
        )

    def _heads(self, width: int) -> nn.Module:
        layer = nn.Linear(width, len(self.classes_))
        nn.init.zeros_(layer.weight)
        vars(layer)["lr_scale"] = HEAD_RATE
        return layer

    @staticmethod
    def _task(
        network: Any, text: Pieces, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray
    ) -> Task:
        relative = (weights / weights[rows].mean()).astype(np.float32)

        def losses(batch: np.ndarray) -> dict[str, torch.Tensor]:
            scores, truth = network.heads(network(text, batch)), to_device(network, codes[batch])
            each = nn.functional.cross_entropy(scores, truth, reduction="none")
            return {"classes": each @ to_device(network, relative[batch])}

        return Task(rows, text.sizes, losses, {"classes": 1.0}, per_row=True)

    @staticmethod
    def _scorer(network: Any, text: Pieces, rows: np.ndarray, codes: np.ndarray) -> Any:
        if not len(rows):
            return None
        return lambda: np.mean(_scores(network, text, rows).argmax(axis=1) == codes[rows])
