"""An encoder and a linear layer that were trained elsewhere, and only predict here."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from skda.pretrained.encoder import FrozenEncoder


class Exported(BaseEstimator):
    """Base of the models that ``skda.neural.without_torch`` returns."""

    encoder_: FrozenEncoder
    weights_: np.ndarray  # a column for each class; the last row is the intercept
    classes_: np.ndarray

    @classmethod
    def of(cls, encoder: FrozenEncoder, weights: np.ndarray, classes: np.ndarray) -> Self:
        """One of some fitted parts."""
        model = cls()
        model.encoder_, model.weights_, model.classes_ = encoder, weights, classes
        return model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Refuse: it holds nothing with which to train its encoder again."""
        raise ValueError(
            f"An {type(self).__name__} only predicts. Train a new model with skda.neural, or wrap "
            "this one in sklearn.frozen.FrozenEstimator to use it as it is."
        )

    def in_int8(self) -> Self:
        """The same in a quarter of the space, and quicker."""
        small, words = copy(self), self.encoder_.subwords_
        if self.encoder_.precision != "int8":
            small.encoder_ = copy(self.encoder_).set_params(precision="int8")
            small.encoder_.network_ = self.encoder_.network_.in_int8(words.before, words.after)
        return small

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array = False, False
        return tags
