"""A fine-tuned encoder's classifier that needs no torch."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from skda.classify.base import accuracy
from skda.domains import DomainAwareMixin
from skda.pretrained import Exported


class ExportedClassifier(DomainAwareMixin, ClassifierMixin, Exported):
    """A softmax over a ``FrozenEncoder``'s vector for a text, from ``neural.without_torch``.

    Attributes
    ----------
    encoder_ : FrozenEncoder
    weights_ : ndarray of shape (width + 1, n_classes)
        The last row is the intercept.
    classes_ : ndarray of shape (n_classes,)
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``."""
        scores = self.encoder_.transform(X) @ self.weights_[:-1] + self.weights_[-1]
        return softmax(scores.astype(float), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each text."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags
