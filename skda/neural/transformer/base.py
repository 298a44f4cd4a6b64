"""What the encoder tagger and classifier share: parameters, and the order of their stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from skda.corpus import sample_rows
from skda.neural.training.base import NeuralEstimator
from skda.neural.training.hardware import seeded
from skda.neural.training.loop import Settings, Stage, Task, Trainer
from skda.neural.transformer.checkpoint import load
from skda.neural.transformer.encoder import EncoderNetwork
from skda.neural.transformer.pretrained import Pretrained, without_pooler
from skda.pretrained import ENGLISH, MULTILINGUAL, Checkpoint, Pieces, is_english

_PRECISIONS = ("auto", "float32", "bfloat16")
_LEAST_REPLAYED = 5000  # pieces
_FROZEN_RATE = 5e-5
_WEIGHT_DECAY, _CLIP = 0.01, 1.0


class EncoderEstimator(NeuralEstimator):
    """A pretrained encoder under a small head."""

    _shape_parameters = ("frozen",)
    _tuning_rate: float
    pretrained_: Pretrained

    def __init__(
        self,
        model: Any = "auto",
        *,
        revision: str | None = None,
        frozen: bool = False,
        masked_lm: bool = True,
        self_training: bool = True,
        raw_tokens: int = 100_000,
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
        if self.learning_rate == "auto":
            return _FROZEN_RATE if self.frozen else self._tuning_rate
        return self.learning_rate

    def _heads(self, width: int, lr_scale: float) -> nn.Module:
        raise NotImplementedError

    def _build(self, encoder: Any = None) -> EncoderNetwork:
        encoder = self.pretrained_.build() if encoder is None else encoder
        heads = self._heads(encoder.config.hidden_size, lr_scale=60.0 if self.frozen else 20.0)
        return EncoderNetwork(encoder, self.pretrained_, heads, self.frozen, self.precision)

    def _load(self, samples: list[list[str]]) -> Callable[[], EncoderNetwork]:
        """Set ``pretrained_``, given some text of each domain; return what builds the network."""
        model = self.model
        if model == "auto":
            # Without target text its language is unknown, so the multilingual model is safer.
            model = (
                ENGLISH
                if samples[1] and all(map(is_english, filter(None, samples)))
                else MULTILINGUAL
            )
        checkpoint = Checkpoint.find(model, self.revision)
        with seeded(0, torch.device("cpu")):
            masked, tokenizer, has_head = load(checkpoint)
        encoder = without_pooler(masked.base_model)
        self.pretrained_ = Pretrained(checkpoint, encoder, tokenizer, self.max_length)
        can_mask = has_head and self.pretrained_.mask is not None

        def build() -> EncoderNetwork:
            network = self._build(encoder)
            if can_mask and self.masked_lm and not self.frozen:
                network.helpers["masked"] = masked
            return network

        return build

    @contextmanager
    def _adapting(
        self, build: Any, text: Pieces, raw: np.ndarray, used: list, seed: int, data: Any
    ) -> Iterator[Trainer]:
        """A trainer whose encoder has read the raw target rows or, if frozen, embedded the used."""
        settings = Settings(self.batch_tokens, self.patience, _WEIGHT_DECAY, _CLIP)
        fingerprint = [data, text.ids, self.pretrained_.checksum]
        with self._training(build, settings, seed, fingerprint) as trainer:
            network: Any = trainer.network
            if self.frozen:
                network.keep(text, np.unique(np.concatenate(used)))
            elif len(network.helpers) and len(raw):
                rows, losses = self._sample(raw, text, seed), partial(network.masked_loss, text)
                task = Task(rows, text.sizes, losses, {"masked words": 1.0})
                trainer.run(Stage("masked language model", [task], 1, self._rate))
            network.helpers = nn.ModuleDict()
            yield trainer
            network.finish()

    def _sample(self, rows: np.ndarray, text: Pieces, seed: int) -> np.ndarray:
        return sample_rows(rows, text.sizes, self.raw_tokens, np.random.default_rng(seed))

    def _labeled_stages(self, tasks: dict[int, Task], scorers: dict, one_head: bool) -> list[Stage]:
        """The source's labels, in one pass if the target's follow; then the target's."""
        stages = []
        for domain, task in tasks.items():
            # A head that both domains share would forget what a few target labels do not show.
            replayed = [tasks[d]._replace(share=0) for d in tasks if d < domain and one_head]
            share = (domain == max(tasks)) / (1 + len(replayed))
            passes = self.max_epochs if self.frozen else self._passes([task], share)
            name, rate = ("source", "target")[domain], self._rate
            stages.append(Stage(name, [task, *replayed], passes, rate, scorers[domain]))
        return stages

    def _self_training_stage(self, task: Task, own: np.ndarray, seed: int) -> Stage:
        """A pass over self-labelled rows, with some of the task's own lest they be forgotten."""
        n_tokens = max(task.lengths[own].sum() // 2, _LEAST_REPLAYED)
        replayed = sample_rows(task.rows, task.lengths, n_tokens, np.random.default_rng(seed))
        tasks = [task._replace(rows=np.concatenate([own, replayed]))]
        return Stage("self-training", tasks, 3 if self.frozen else 1, self._rate / 2)

    def _check_parameters(self) -> None:
        self._check_integers(1, "raw_tokens")
        self._check_integers(8, "max_length")
        if self.revision is not None and self.model == "auto":
            raise ValueError("revision belongs to one model. Name the model too.")
        if self.precision not in _PRECISIONS:
            raise ValueError(f"precision must be one of {_PRECISIONS}, not {self.precision!r}.")
