"""How common each class is in the target."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# How far a change of domain alone moves the estimate, as a share of the rows.
_DOMAIN_NOISE = 0.07
# Classifiers err, so predictions follow only part of a change of mix.
_GAIN = 1.5
_HALF_TRUSTED_ROWS = 300
# The round trip can overshoot, and a class that is starved of pseudo-labels does not recover.
_FORWARD_SAY, _EVENING = 0.3, 0.9
# A rare class's topic can fill a target without the class doing so, and raw text cannot tell.
_MOST_GROWTH, _ANY_GROWTH = 2.5, 0.05
# The round trip's typical error in one class's share.
_PRIOR_SD = 0.1


def round_trip_mix(
    source_mix: np.ndarray, forward: np.ndarray, backward: np.ndarray, n_rows: int
) -> np.ndarray:
    """Estimate the target's mix from a classifier of each domain run on the other.

    A change of domain tends to cost the same class in both directions, whereas a change of mix
    moves the two apart. So their difference is the change of mix.

    Parameters
    ----------
    source_mix
        The labels' own mix.
    forward
        The mix that a source classifier predicts for the target.
    backward
        The mix that is predicted for the source by a classifier of the target rows, which were
        labelled on the assumption that the mix is unchanged.
    n_rows
        How many target rows that classifier had. With few, ``forward`` is the better guess.
    """
    change = forward - backward
    size = np.abs(change).sum() / 2
    change *= _GAIN * size**2 / (size**2 + _DOMAIN_NOISE**2)
    # An error does harm as far as it goes past the forward prediction, so that is limited.
    reach = 2.5 * (forward - source_mix)
    mix = source_mix + np.clip(change, np.minimum(reach, 0), np.maximum(reach, 0))
    mix += (forward - mix) / (1 + (n_rows / _HALF_TRUSTED_ROWS) ** 2)
    mix = _on_simplex(mix, np.minimum(forward / 1.75, source_mix))
    mix = (_FORWARD_SAY * forward + (1 - _FORWARD_SAY) * mix) ** _EVENING
    return _capped(mix / mix.sum(), _MOST_GROWTH * source_mix + _ANY_GROWTH)


def refine_mix(
    mix: np.ndarray, pool: np.ndarray, labeled: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """Correct an estimate with labelled target rows, which need not be a random sample.

    ``pool`` and ``labeled`` are held-out class probabilities. The pool's mean must be the mix of
    the classes' means; that is solved by least squares, with ``mix`` as the prior.
    """
    n_classes = len(mix)
    sizes = np.bincount(codes, minlength=n_classes)
    if (sizes[mix > 0.1] < 3).any():
        return mix
    overall = pool.mean(axis=0)
    means = np.array(
        [labeled[codes == c].mean(axis=0) if sizes[c] else overall for c in range(n_classes)]
    )
    within = ((labeled - means[codes]) ** 2).mean() + 0.01
    noise = within * (mix**2 / np.maximum(sizes, 1)).sum() + within / len(pool)
    contrasts = means - means.mean(axis=0)
    normal = contrasts @ contrasts.T + noise / _PRIOR_SD**2 * np.eye(n_classes)
    return _on_simplex(mix + np.linalg.solve(normal, contrasts @ (overall - mix @ means)), mix / 4)


def _on_simplex(mix: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The shares raised to their floors, at the cost of those above theirs."""
    floor = np.maximum(floor, 1e-9)
    mix = np.maximum(mix, floor)
    spare = mix - floor
    return floor + spare * (1 - floor.sum()) / max(spare.sum(), 1e-12)


def _capped(mix: np.ndarray, caps: np.ndarray) -> np.ndarray:
    """The shares lowered to their caps, to the gain of the others in proportion."""
    while (over := mix > caps).any():
        mix = np.where(over, caps, mix)
        is_free = mix < caps
        mix[is_free] *= (1 - mix[~is_free].sum()) / mix[is_free].sum()
    return mix


def per_class(values: Any, classes: np.ndarray, name: str, default: float | None) -> np.ndarray:
    """One non-negative number a class, from a mapping by label or a sequence in class order."""
    labels = classes.tolist()
    if hasattr(values, "keys"):
        given: Mapping = dict(values)
        if unknown := [label for label in given if label not in labels]:
            raise ValueError(f"{name} names {unknown}, but the classes are {labels}.")
        values = [given.get(label, default) for label in labels]
    try:
        numbers = np.array(values, dtype=float)
    except TypeError, ValueError:
        numbers = np.empty(0)
    if numbers.shape != classes.shape or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise ValueError(f"{name} needs a number of 0 or more for each class of {labels}.")
    if not numbers.any():
        raise ValueError(f"{name} cannot be 0 for every class.")
    return numbers
