"""Checks of parameters, weights and fitted state that several packages share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted


def check_fitted(estimator: Any, attribute: str) -> None:
    """``check_is_fitted``, without the time that would show when predicting one row."""
    if not hasattr(estimator, attribute):
        check_is_fitted(estimator, attribute)


def row_weights(values: Any, n_rows: int, name: str) -> np.ndarray:
    """One finite, non-negative float a row; ones where none are given."""
    if values is None:
        return np.ones(n_rows)
    weights = check_array(
        values, ensure_2d=False, dtype=np.float64, order="C", ensure_min_samples=0, input_name=name
    )
    if weights.shape != (n_rows,):
        raise ValueError(
            f"{name} must have one number for each of the {n_rows} rows, "
            f"but its shape is {weights.shape}."
        )
    if (weights < 0).any():
        raise ValueError(f"{name} must be finite and not negative.")
    return weights


def check_finite(value: Any, name: str, *, positive: bool = False, at_most: float = 1e300) -> None:
    """Refuse a parameter that is not a finite number of 0 or more."""
    if not isinstance(value, Real) or not 0 <= float(value) <= at_most or (positive and value == 0):
        lower = "above 0" if positive else "of 0 or more"
        upper = f" and at most {at_most:g}" if at_most < 1e300 else ""
        raise ValueError(f"{name} must be a finite number {lower}{upper}, not {value!r}.")


def check_sizes(values: Any, name: str) -> None:
    """Refuse a parameter that is not a sequence of whole numbers of 1 or more."""
    if np.ndim(values) != 1 or not all(isinstance(n, Integral) and int(n) > 0 for n in values):
        raise ValueError(f"{name} must be a sequence of whole numbers above 0, not {values!r}.")
