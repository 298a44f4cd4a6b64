"""The one training loop: stages of tasks, with early stopping, averaging and checkpoints."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from skda._progress import progress
from skda.io import write_bytes
from skda.neural.training import batches
from skda.neural.training.hardware import seeded

OPTIMIZERS = {"adamw": torch.optim.AdamW, "adagrad": torch.optim.Adagrad, "sgd": torch.optim.SGD}
_FEWEST_STEPS = 25  # an epoch; little data gets small batches
_WARM_UP = 0.06  # of the steps
_AVERAGE_EVERY = 4  # steps
_LARGEST_BATCH = 4  # times batch_tokens; a step reads more than that in several batches


class Task(NamedTuple):
    """Rows to learn from, and what they teach."""

    rows: np.ndarray
    lengths: np.ndarray  # of every row of the text
    losses: Callable[[np.ndarray], dict[str, torch.Tensor]]  # each summed over a batch
    weights: dict[str, float]  # of each loss
    per_row: bool = False  # whether the losses have a term a row, not a term a token
    share: float = 1.0  # how much of its rows an epoch covers at least
    budget: float = 0.0  # if any, the tokens to read in a whole stage, spread over its steps


class Stage(NamedTuple):
    """Each step takes a batch of every task, until each has had its share."""

    name: str
    tasks: list[Task]
    max_epochs: int
    learning_rate: float
    validate: Callable[[], float] | None = None
    before_step: Callable[[float], None] | None = None  # is told what share of the stage is done


class Settings(NamedTuple):
    """What all stages of a fit have in common."""

    batch_tokens: int
    patience: int
    weight_decay: float
    clip: float
    optimizer: str = "adamw"
    averaging: float = 0.0  # the horizon, in epochs


class Trainer:
    """Trains a network stage by stage, and records each epoch in ``history``.

    Every epoch has its own seed, so a fit that resumes from a checkpoint ends as an unbroken one.
    """

    def __init__(
        self, network: nn.Module, settings: Settings, seed: int, checkpoint: Path | None
    ) -> None:
        self.network, self.settings, self.seed = network, settings, seed
        self.checkpoint = checkpoint
        self.history: list[dict[str, Any]] = []
        self._files: list[Path] = []
        self._n_stages = 0

    def run(self, stage: Stage) -> None:
        """Train until the score stops rising, then restore the best epoch's weights."""
        self._n_stages += 1
        run = _Run(self.network, stage, self.settings)
        file = self.checkpoint and self.checkpoint.with_suffix(f".{self._n_stages}.pt")
        if file:
            self._files.append(file)
            if file.exists():
                run.restore(torch.load(file, map_location="cpu", weights_only=True))
        while not run.is_over():
            rng = np.random.default_rng([self.seed, self._n_stages, len(run.history)])
            with seeded(int(rng.integers(2**31)), run.weights[0].device):
                run.epoch(rng)
            if file:
                with write_bytes(file) as stream:
                    torch.save(run.state(), stream)
        _assign(run.weights, run.best or run.average)
        self.network.zero_grad()
        self.history += run.history

    def discard_checkpoints(self) -> None:
        for file in self._files:
            file.unlink(missing_ok=True)


class _Run:
    """One stage in progress."""

    def __init__(self, network: nn.Module, stage: Stage, settings: Settings) -> None:
        self.network, self.stage, self.settings = network, stage, settings
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        for weight in self.weights:
            # Kept dense and reused, so an embedding's sparse gradient touches only its own rows.
            weight.grad = torch.zeros_like(weight)
        # A module or weight may ask for a multiple of the rate, as an encoder's new head does.
        lr_scales = {
            id(weight): getattr(weight, "lr_scale", getattr(module, "lr_scale", 1.0))
            for module in network.modules()
            for weight in module.parameters(recurse=False)
        }
        groups: dict[float, list] = {}
        for weight in self.weights:
            groups.setdefault(lr_scales[id(weight)], []).append(weight)
        self.optimizer = OPTIMIZERS[settings.optimizer](
            [{"params": weights, "lr_scale": lr_scale} for lr_scale, weights in groups.items()],
            lr=stage.learning_rate,
            weight_decay=settings.weight_decay,
            fused=settings.optimizer == "adamw",
        )
        self.average = _copy(self.weights) if settings.averaging else list(self.weights)
        self.best: list[torch.Tensor] = []
        self.history: list[dict[str, Any]] = []

    def is_over(self) -> bool:
        return len(self.history) >= self.stage.max_epochs or (
            self._epochs_since_best() >= self.settings.patience
        )

    def epoch(self, rng: np.random.Generator) -> None:
        start, stage = time.perf_counter(), self.stage
        n_steps, plans = self._plan(rng)
        # A batch counts by what it holds, beside the average step of its task.
        sizes = [_size(task, plan) / n_steps for task, plan in zip(stage.tasks, plans, strict=True)]
        totals: Counter = Counter()
        self.network.train()
        for step in progress(f"{stage.name}, epoch {len(self.history) + 1}", range(n_steps)):
            if stage.before_step is not None:
                stage.before_step((len(self.history) + step / n_steps) / stage.max_epochs)
            for task, plan, size in zip(stage.tasks, plans, sizes, strict=True):
                for batch in plan[step::n_steps]:
                    losses = task.losses(batch)
                    total: Any = sum(task.weights[name] * loss for name, loss in losses.items())
                    (total / size).backward()
                    totals.update({name: loss.detach() / size for name, loss in losses.items()})
            self._update(len(self.history) * n_steps + step, n_steps)
        self._check_finite(nn.utils.get_total_norm(self.weights))
        self.network.eval()
        pairs = zip(stage.tasks, plans, strict=True)
        n_tokens = sum(int(task.lengths[np.concatenate(plan)].sum()) for task, plan in pairs)
        record = {"stage": stage.name, "epoch": len(self.history) + 1, "tokens": n_tokens}
        self.history.append(record | {name: float(x) / n_steps for name, x in totals.items()})
        if stage.validate is not None:
            with self._averaged():
                self.history[-1]["score"] = float(stage.validate())
            if self._epochs_since_best() == 0:
                self.best = _copy(self.average)
        self.history[-1]["seconds"] = time.perf_counter() - start

    def state(self) -> dict[str, Any]:
        if self.is_over():
            return {"history": self.history, "best": _copy(self.best or self.average)}
        return {
            "history": self.history,
            "best": self.best,
            "weights": [weight.detach() for weight in self.weights],
            "average": [weight.detach() for weight in self.average],
            "optimizer": self.optimizer.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.history, self.best = state["history"], state["best"]
        if not self.is_over():
            _assign(self.weights, state["weights"])
            _assign(self.average, state["average"])
            self.optimizer.load_state_dict(state["optimizer"])

    def _plan(self, rng: np.random.Generator) -> tuple[int, list[list[np.ndarray]]]:
        """An epoch's steps, and each task's batches: the same number for every step."""
        tasks = self.stage.tasks
        totals = [int(task.lengths[task.rows].sum()) for task in tasks]
        sizes = [min(self.settings.batch_tokens, n // _FEWEST_STEPS + 1) for n in totals]
        n_steps = max(
            ceil(task.share * len(batches.by_length(task.rows, task.lengths, size)))
            for task, size in zip(tasks, sizes, strict=True)
            if task.share
        )
        plans = []
        for task, size, total in zip(tasks, sizes, totals, strict=True):
            n_batches = 1
            if task.budget:
                a_step = min(task.budget / self.stage.max_epochs / n_steps, total / _FEWEST_STEPS)
                n_batches = ceil(a_step / (_LARGEST_BATCH * self.settings.batch_tokens))
                size = ceil(a_step / n_batches)
            plans.append(batches.drawn(task.rows, task.lengths, size, n_batches * n_steps, rng))
        return n_steps, plans

    def _update(self, step: int, n_steps: int) -> None:
        self._check_finite(nn.utils.clip_grad_norm_(self.weights, self.settings.clip))
        done = (step + 0.5) / (n_steps * self.stage.max_epochs)
        rate = self.stage.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["lr_scale"]
        self.optimizer.step()
        self.optimizer.zero_grad(set_to_none=False)
        if self.settings.averaging and step % _AVERAGE_EVERY == 0:
            # Early on the horizon is shorter, so that the first weights are soon forgotten.
            horizon = min(self.settings.averaging * n_steps, step / 4)
            for average, weight in zip(self.average, self.weights, strict=True):
                average.lerp_(weight.detach(), _AVERAGE_EVERY / max(horizon, _AVERAGE_EVERY))

    def _check_finite(self, norm: torch.Tensor) -> None:
        if not norm.isfinite():
            raise ValueError(
                f"Training diverged in epoch {len(self.history) + 1} of the stage "
                f"{self.stage.name!r}: the loss is no longer finite. Lower learning_rate."
            )

    def _epochs_since_best(self) -> int:
        """Of equal scores the last is the best, so a score that is slow to start stops nothing."""
        scores = [record.get("score", 0.0) for record in reversed(self.history)]
        return int(np.argmax(scores)) if scores else 0

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        current = _copy(self.weights) if self.settings.averaging else self.weights
        _assign(self.weights, self.average)
        yield
        _assign(self.weights, current)


def _size(task: Task, plan: list[np.ndarray]) -> float:
    rows = np.concatenate(plan)
    return float(len(rows) if task.per_row else task.lengths[rows].sum())


def _copy(weights: Any) -> list[torch.Tensor]:
    return [weight.detach().clone() for weight in weights]


@torch.no_grad()
def _assign(weights: Any, values: Any) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
