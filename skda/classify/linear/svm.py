"""A fast linear support vector machine for sparse text.

For each class against the rest, with y = ±1, row weights c and unit rows z, it minimises

    Σ_i c_i max(0, 1 − y_i (w·z_i + b))²  +  α |w|²  +  α (b − b₀)² / B²

by coordinate descent on the dual (Hsieh et al. 2008), in which w = Σ_i a_i z_i.
"""

from typing import Any

import numpy as np
from scipy import sparse

from skda._kernels import vector_kernel
from skda.classify.base import Rows
from skda.classify.linear.products import ChosenRows, add_row_times, dot_row
from skda.classify.linear.scaled import ScaledClassifier

# B². A free intercept would make one class the answer to every text of unknown words.
_INTERCEPT_VARIANCE = 0.1
_CLASSES_AT_ONCE = 32
_LIGHT_ROW = 0.25  # a sample weight
# With more classes than this, the weights are kept as a sparse matrix, without the smallest.
_MOST_DENSE_CLASSES, _SMALLEST_WEIGHT = 128, 0.02


class NaiveBayesSVM(ScaledClassifier):
    """A linear SVM on terms that are scaled by how well they tell the classes apart.

    Terms are scaled as in ``NaiveBayesRidge``. The squared hinge loss is the more accurate where
    there are many classes. The probabilities are rough; ``SelfTrainer`` calibrates them.

    Parameters
    ----------
    alpha : float or "auto", default="auto"
        Weight of the squared-norm penalty. ``"auto"`` is 2 / √n_classes, since each class has
        fewer rows where there are many.
    idf_power : float, default=1.0
    contrast_power : float or "auto", default="auto"
        ``"auto"`` is 1 / √n_classes, since the contrast slights the terms of a small class.
    overlap_power : float, default=0.6
        See ``NaiveBayesRidge``.
    max_iter : int, default=5
        Most passes over the rows.
    tol : float, default=0.05
        A row is set aside once no dual variable of it moves by more than this.
    vector_weight : float, default=1.0
        Where the vectoriser has an encoder, a logistic regression on its vectors counts for this
        much beside the terms.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The scores of a row x are ``coef_ @ x / norm(scale_ * x) + intercept_``. For more than
        128 classes it is a sparse array.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
    scale_ : ndarray of shape (n_features,)
    vector_coef_ : ndarray of shape (n_channels + 1, n_scores) or None
        What an encoder's vector adds to the scores; the last row is a constant.
    n_iter_ : int

    See Also
    --------
    NaiveBayesRidge : The same with least squares.

    References
    ----------
    Wang and Manning (2012). Baselines and bigrams: simple, good sentiment and topic classification.

    Hsieh et al. (2008). A dual coordinate descent method for large-scale linear SVM.

    Examples
    --------
    >>> NaiveBayesSVM().fit([[1, 0, 1], [0, 1, 1]], ["good", "bad"]).predict([[1, 0, 0]]).tolist()
    ['good']
    """

    def __init__(
        self,
        alpha: float | str = "auto",
        *,
        idf_power: float = 1.0,
        contrast_power: float | str = "auto",
        overlap_power: float = 0.6,
        max_iter: int = 5,
        tol: float = 0.05,
        vector_weight: float = 1.0,
    ) -> None:
        self.alpha = alpha
        self.idf_power = idf_power
        self.contrast_power = contrast_power
        self.overlap_power = overlap_power
        self.max_iter = max_iter
        self.tol = tol
        self.vector_weight = vector_weight

    def _setting(self, name: str, n_classes: int) -> float:
        value, numerators = getattr(self, name), {"alpha": 2, "contrast_power": 1}
        is_auto = name in numerators and isinstance(value, str) and value == "auto"
        return numerators[name] / n_classes**0.5 if is_auto else value

    def _solve(self, X: ChosenRows, rows: Rows) -> tuple[Any, np.ndarray]:
        X = X.take(np.flatnonzero(rows.labeled & (rows.weights > 0)))
        n_classes, codes = len(rows.classes), rows.codes[X.rows]
        slack = self._setting("alpha", n_classes) / rows.weights[X.rows]
        row_terms = (X.rows, codes, X.inverse_lengths(self.scale_)[:, 0], slack)
        intercepts = np.full(n_classes, 2 / n_classes - 1, dtype=X.values.dtype)  # b₀
        # Light rows have small duals, which must not all pass for having converged.
        unit = min(float(rows.weights[X.rows].max()) / _LIGHT_ROW, 1.0)
        first_class, blocks, self.n_iter_ = int(n_classes == 2), [], 0
        for first in range(first_class, n_classes, _CLASSES_AT_ONCE):
            own = intercepts[first : first + _CLASSES_AT_ONCE]
            block = self._descend(X, row_terms, first, own, self.tol * unit)
            if n_classes > _MOST_DENSE_CLASSES:
                block *= np.abs(block) > _SMALLEST_WEIGHT * unit * self.scale_[:, None]
                block = sparse.csr_array(block)
            blocks.append(block)
        weights = sparse.hstack(blocks, "csr") if sparse.issparse(block) else np.hstack(blocks)
        return weights, intercepts[first_class:]

    def _descend(
        self, X: ChosenRows, row_terms: tuple, first: int, intercepts: np.ndarray, tol: float
    ) -> np.ndarray:
        """The weights of the classes from ``first``. Their intercepts are changed in place."""
        weights = np.zeros((X.n_columns, len(intercepts)), dtype=X.values.dtype)
        duals = np.zeros((len(X.rows), len(intercepts)), dtype=weights.dtype)
        random, moves = np.random.default_rng(0), np.empty(len(X.rows))
        matrix, model = (X.bounds, X.columns, X.values), (weights, intercepts, self.scale_**2)
        for epoch in range(self.max_iter):
            order = random.permutation(len(X.rows))
            visits_all = epoch < 2 or epoch % 10 == 0
            order = order if visits_all else order[moves[order] > tol]
            _descend_once(matrix, row_terms, order, first, tol / 4, model, duals, moves)
            self.n_iter_ = max(self.n_iter_, epoch + 1)
            if visits_all and moves.max() <= tol:
                break
        return weights


@vector_kernel
def _descend_once(
    matrix: tuple,
    row_terms: tuple,
    order: np.ndarray,
    first_class: int,
    least_move: float,
    model: tuple,
    duals: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Set each row's duals to their best values, given the others'."""
    rows, codes, inverse_lengths, slack = row_terms
    weights, intercepts, squared_scale = model
    products, steps = np.empty_like(intercepts), np.empty_like(intercepts)
    for i in order:
        dot_row(matrix, rows[i], weights, products)
        rate, largest = 1 / (1 + _INTERCEPT_VARIANCE + slack[i]), 0.0
        for c in range(len(intercepts)):
            sign = 1.0 if codes[i] == first_class + c else -1.0
            score = products[c] * inverse_lengths[i] + intercepts[c]
            best = duals[i, c] + rate * (sign - score - slack[i] * duals[i, c])
            steps[c] = sign * max(sign * best, 0.0) - duals[i, c]
            largest = max(largest, abs(steps[c]))
        moves[i] = largest
        if largest > least_move:
            for c in range(len(intercepts)):
                duals[i, c] += steps[c]
                intercepts[c] += _INTERCEPT_VARIANCE * steps[c]
                steps[c] *= inverse_lengths[i]
            add_row_times(matrix, rows[i], squared_scale, steps, weights)
