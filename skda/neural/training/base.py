"""What the neural estimators share: a network that is kept as plain arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import joblib
import torch
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar

from skda._caches import CachesMixin
from skda._checks import check_finite
from skda.neural.training.hardware import choose_device, seeded
from skda.neural.training.loop import Settings, Task, Trainer


class NeuralEstimator(CachesMixin, BaseEstimator):
    """Its fitted state is ``weights_``, from which the network is rebuilt on any device."""

    _shape_parameters: tuple[str, ...]  # those that a fitted network must keep
    labeled_tokens: int
    max_epochs: int
    learning_rate: float
    batch_tokens: int
    patience: int
    validation_fraction: float
    checkpoint_dir: Any
    device: str
    random_state: Any
    shape_: dict[str, Any]

    def set_params(self, **params: Any) -> Any:
        """Set parameters. Of a fitted model's, only ``device`` and ``precision`` act at once."""
        self._clear_caches()
        return super().set_params(**params)

    def __sklearn_is_fitted__(self) -> bool:
        return "weights_" in vars(self)

    @cached_property
    def network_(self) -> Any:
        """The fitted ``torch.nn.Module``."""
        weights = {name: torch.from_numpy(w.copy()) for name, w in self.weights_.items()}
        as_fitted = copy(self).set_params(**self.shape_)
        with seeded(0, torch.device("cpu")):
            network = as_fitted._build()
        network.load_state_dict(weights, assign=True)
        return network.to(choose_device(self.device, must_exist=False)).eval()

    @property
    def _rate(self) -> float:
        return self.learning_rate

    def _build(self) -> Any:
        """A network of the fitted shape, whatever its weights."""
        raise NotImplementedError

    def _start(self) -> int:
        """Forget any earlier fit, check the shared parameters, and draw this fit's seed."""
        self._clear_caches()
        self.__dict__.pop("weights_", None)
        self._check_integers(1, "labeled_tokens", "max_epochs", "batch_tokens", "patience")
        check_finite(self._rate, "learning_rate", positive=True)
        check_finite(self.validation_fraction, "validation_fraction", at_most=0.5)
        choose_device(self.device)
        if self.checkpoint_dir is not None:
            Path(self.checkpoint_dir).mkdir(parents=True, exist_ok=True)
        return int(check_random_state(self.random_state).randint(2**31))

    def _passes(self, tasks: list[Task], share: float = 1.0) -> int:
        """The epochs that come nearest to a share of ``labeled_tokens``."""
        an_epoch = max(task.share * task.lengths[task.rows].sum() for task in tasks)
        return min(self.max_epochs, max(1, round(share * self.labeled_tokens / an_epoch)))

    def _check_integers(self, least: int, *names: str) -> None:
        for name in names:
            check_scalar(getattr(self, name), name, Integral, min_val=least)

    @contextmanager
    def _training(self, build: Any, settings: Settings, seed: int, data: Any) -> Iterator[Trainer]:
        """A trainer of a new network, whose weights are kept if the block ends well."""
        device = choose_device(self.device)
        with seeded(seed, device):
            network = build().to(device).eval()
        trainer = Trainer(network, settings, seed, self._checkpoint(seed, data))
        with torch.enable_grad():
            yield trainer
        self.history_ = trainer.history
        self.shape_ = {name: getattr(self, name) for name in self._shape_parameters}
        self.weights_ = {name: w.cpu().numpy() for name, w in network.state_dict().items()}
        self.network_ = network.eval()
        trainer.discard_checkpoints()

    def _checkpoint(self, seed: int, data: Any) -> Path | None:
        """A name that only the same fit of the same data shares."""
        if self.checkpoint_dir is None:
            return None
        ignored = ("checkpoint_dir", "device", "random_state")
        settings = {k: repr(v) for k, v in self.get_params().items() if k not in ignored}
        name = joblib.hash([type(self).__name__, settings, seed, data])
        return Path(self.checkpoint_dir) / name
