"""What the encoder tagger and classifier share: parameters, and the order of their stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn import config_context
from sklearn.utils.validation import check_is_fitted
from torch import nn

from skda.corpus import sample_rows
from skda.neural.training.base import NeuralEstimator
from skda.neural.training.hardware import seeded, to_device
from skda.neural.training.loop import Settings, Stage, Task, Trainer
from skda.neural.transformer.checkpoint import load
from skda.neural.transformer.encoder import EncoderNetwork
from skda.neural.transformer.pretrained import Pretrained, without_pooler
from skda.pretrained import (
    ENGLISH,
    MULTILINGUAL,
    Checkpoint,
    FrozenEncoder,
    Pieces,
    reads_as_english,
)

_PRECISIONS = ("auto", "float32", "bfloat16")
HEAD_RATE = 20.0  # as a multiple of the encoder's
_LEAST_REPLAYED = 5000  # pieces
_WEIGHT_DECAY, _CLIP = 0.01, 1.0


class EncoderEstimator(NeuralEstimator):
    """A pretrained encoder under a small head."""

    _shape_parameters = ("frozen",)
    _tuning_rate: float
    pretrained_: Any  # a Pretrained; only its Checkpoint where ``frozen_`` holds the rest
    frozen_: Any

    def __init__(
        self,
        model: Any = "auto",
        *,
        revision: str | None = None,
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
        self.model = model
        self.revision = revision
        self.frozen = frozen
        self.masked_lm = masked_lm
        self.self_training = self_training
        self.raw_tokens = raw_tokens
        self.masked_tokens = masked_tokens
        self.labeled_tokens = labeled_tokens
        self.max_epochs = max_epochs
        self.max_length = max_length
        self.learning_rate = learning_rate
        self.batch_tokens = batch_tokens
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.precision = precision
        self.checkpoint_dir = checkpoint_dir
        self.device = device
        self.random_state = random_state

    @property
    def _rate(self) -> float:
        return self._tuning_rate if self.learning_rate == "auto" else self.learning_rate

    def _heads(self, width: int) -> nn.Module:
        raise NotImplementedError

    def _build(self, encoder: Any = None) -> EncoderNetwork:
        if self.frozen_ is not None:
            raise AttributeError("A frozen fit has no torch network. Its model is frozen_.")
        encoder = self.pretrained_.build() if encoder is None else encoder
        heads = self._heads(encoder.config.hidden_size)
        return EncoderNetwork(encoder, self.pretrained_, heads, self.precision, self._upper_half)

    @property
    def _upper_half(self) -> bool:
        """Frozen fits in files of formats 1 and 2 read the mean of the upper layers."""
        return self.frozen and self.pretrained_.pooling is None

    def _find(self, rows: Any, is_target: np.ndarray) -> Checkpoint:
        """The checkpoint for some texts or token lists."""
        model = self.model
        if model == "auto":
            # Without target text its language is unknown, so the multilingual model is safer.
            is_english = is_target.any() and reads_as_english(rows, None, is_target)
            model = ENGLISH if is_english else MULTILINGUAL
        return Checkpoint.find(model, self.revision)

    def _frozen_encoder(self, checkpoint: Checkpoint, **settings: Any) -> FrozenEncoder:
        precision = "float32" if self.precision == "float32" else "int8"
        settings |= {"revision": checkpoint.commit, "max_length": self.max_length}
        return FrozenEncoder(checkpoint.name, precision=precision, **settings)

    def _keep_frozen(
        self, model: Any, checkpoint: Checkpoint, X: Any, y: Any, weights: Any, domains: Any
    ) -> None:
        """Fit a pipeline over a frozen encoder, and keep it in place of a network."""
        with config_context(enable_metadata_routing=False):
            model.fit(X, y, domains, sample_weight=weights)
        self.frozen_, self.pretrained_, self.classes_ = model, checkpoint, model.classes_
        self.weights_, self.shape_, self.history_ = {}, {}, []

    def _exported_encoder(self) -> FrozenEncoder:
        check_is_fitted(self)
        if self.network_.upper_half:
            raise NotImplementedError("A frozen fit of an earlier skda needs torch. Fit it again.")
        return self.pretrained_.exported(self.weights_)

    def _load(self, checkpoint: Checkpoint) -> Callable[[], EncoderNetwork]:
        """Set ``pretrained_``, and return what builds the network."""
        self.frozen_ = None
        with seeded(0, torch.device("cpu")):
            masked, tokenizer, has_head = load(checkpoint)
        encoder = without_pooler(masked.base_model)
        self.pretrained_ = Pretrained(checkpoint, encoder, tokenizer, self.max_length)
        can_mask = has_head and self.pretrained_.mask is not None

        def build() -> EncoderNetwork:
            network = self._build(encoder)
            if can_mask and self.masked_lm:
                network.helpers["masked"] = masked
            return network

        return build

    @contextmanager
    def _adapting(
        self, build: Any, text: Pieces, raw: np.ndarray, seed: int, data: Any
    ) -> Iterator[Trainer]:
        """A trainer whose encoder has read the raw target rows."""
        settings = Settings(self.batch_tokens, self.patience, _WEIGHT_DECAY, _CLIP)
        fingerprint = [data, text.ids, self.pretrained_.checksum]
        with self._training(build, settings, seed, fingerprint) as trainer:
            network: Any = trainer.network
            if len(network.helpers) and len(raw):
                trainer.run(self._masked_stage(network, text, raw, seed))
            network.helpers = nn.ModuleDict()
            yield trainer

    def _masked_stage(self, network: Any, text: Pieces, raw: np.ndarray, seed: int) -> Stage:
        budget = self.masked_tokens or self.raw_tokens
        rows = sample_rows(raw, text.sizes, budget, np.random.default_rng(seed))
        task = Task(rows, text.sizes, partial(network.masked_loss, text), {"masked words": 1.0})
        passes = self._passes([task], (self.masked_tokens or 0) / self.labeled_tokens)
        return Stage("masked language model", [task], passes, self._rate)

    def _sample(self, rows: np.ndarray, text: Pieces, seed: int) -> np.ndarray:
        return sample_rows(rows, text.sizes, self.raw_tokens, np.random.default_rng(seed))

    def _labeled_stages(self, tasks: dict[int, Task], scorers: dict, one_head: bool) -> list[Stage]:
        """The source's labels, in one pass if the target's follow; then the target's."""
        stages = []
        for domain, task in tasks.items():
            # A head that both domains share would forget what a few target labels do not show.
            replayed = [tasks[d]._replace(share=0) for d in tasks if d < domain and one_head]
            share = (domain == max(tasks)) / (1 + len(replayed))
            passes = self._passes([task], share)
            name, rate = ("source", "target")[domain], self._rate
            stages.append(Stage(name, [task, *replayed], passes, rate, scorers[domain]))
        return stages

    def _self_training_stage(self, task: Task, own: np.ndarray, seed: int) -> Stage:
        """A pass over self-labelled rows, with some of the task's own lest they be forgotten."""
        n_tokens = max(task.lengths[own].sum() // 2, _LEAST_REPLAYED)
        replayed = sample_rows(task.rows, task.lengths, n_tokens, np.random.default_rng(seed))
        tasks = [task._replace(rows=np.concatenate([own, replayed]))]
        return Stage("self-training", tasks, 1, self._rate / 2)

    def _check_parameters(self) -> None:
        self._check_integers(1, "raw_tokens")
        if self.masked_tokens is not None:
            self._check_integers(1, "masked_tokens")
        self._check_integers(8, "max_length")
        if self.revision is not None and self.model == "auto":
            raise ValueError("revision belongs to one model. Name the model too.")
        if self.precision not in _PRECISIONS:
            raise ValueError(f"precision must be one of {_PRECISIONS}, not {self.precision!r}.")


@torch.no_grad()
def head_weights(network: EncoderNetwork, *head: int) -> np.ndarray:
    """The weights of a network's linear head, with its intercept as their last row."""
    probes = np.eye(network.width + 1, network.width, dtype=np.float32)
    scores = network.heads(to_device(network, probes), *head).cpu().numpy()
    return np.vstack([scores[:-1] - scores[-1], scores[-1]])
