"""L-BFGS with L1 and L2 penalties (OWL-QN; Andrew and Gao 2007), for long float32 vectors.

scipy's has no L1 and no preconditioner, and its own steps would cost more than the CRF's gradient.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skda._kernels import vector_kernel
from skda._progress import progress

_MEMORY = 6
_PERIOD = 5  # iterations over which progress is judged
_MOST_HALVINGS = 16
_BLOCK = 1024


class Minimum(NamedTuple):
    point: np.ndarray
    value: float
    n_iter: int
    converged: bool


@vector_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for start in range(0, len(a), _BLOCK):
        part = np.float32(0)
        for i in range(np.uint64(start), np.uint64(min(start + _BLOCK, len(a)))):
            part += a[i] * b[i]
        total += float(part)
    return total


@vector_kernel
def _add_multiple(out: np.ndarray, factor: np.float32, vector: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] += factor * vector[i]


@vector_kernel
def _steepest(point: np.ndarray, gradient: np.ndarray, l1: np.float32) -> np.ndarray:
    """The subgradient nearest zero, once the L1 term is added."""
    slope = np.empty_like(gradient)
    for i in range(len(point)):
        upward = gradient[i] + (l1 if point[i] >= 0 else -l1)
        downward = gradient[i] + (l1 if point[i] > 0 else -l1)
        slope[i] = min(upward, np.float32(0)) + max(downward, np.float32(0))
        if point[i] != 0:
            slope[i] = upward
    return slope


@vector_kernel
def _keep_to_orthant(trial: np.ndarray, point: np.ndarray, slope: np.ndarray) -> None:
    """Stop at zero each coordinate that would cross it, or leave it uphill."""
    for i in range(len(point)):
        side = point[i] if point[i] != 0 else -slope[i]
        trial[i] = trial[i] if trial[i] * side > 0 else np.float32(0)


def _descent(slope: np.ndarray, history: deque, scales: np.ndarray) -> np.ndarray:
    """The two-loop recursion, starting from a multiple of the diagonal ``scales``."""
    direction, shares = -slope, []
    for step, change, bend in reversed(history):
        shares.append(_dot(step, direction) / bend)
        _add_multiple(direction, np.float32(-shares[-1]), change)
    direction *= scales
    if history:
        _, change, bend = history[-1]
        direction *= bend / _dot(change, change * scales)
    else:
        direction /= max(1.0, np.abs(direction).max())
    for step, change, bend in history:
        share = shares.pop() - _dot(change, direction) / bend
        _add_multiple(direction, np.float32(share), step)
    return direction


class _Position(NamedTuple):
    point: np.ndarray
    value: float
    gradient: np.ndarray


def _line_search(
    evaluate: Callable[[np.ndarray], _Position],
    here: _Position,
    slope: np.ndarray,
    direction: np.ndarray,
    keeps_signs: bool,
) -> tuple[_Position, np.ndarray] | None:
    """Halve the direction until the value falls enough; give that position and the step to it."""
    for _ in range(_MOST_HALVINGS):
        trial = here.point + direction
        if keeps_signs:
            _keep_to_orthant(trial, here.point, slope)
        there, step = evaluate(trial), trial - here.point
        if there.value < here.value + 1e-4 * min(_dot(step, slope), 0):
            return there, step
        del there, step, trial  # or the next try would hold three more vectors
        direction *= 0.5
    return None


def minimize(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    log_scales: np.ndarray,
    *,
    l1: float,
    l2: float,
    max_iter: int,
    tol: float,
) -> Minimum:
    """Minimise loss(x) + l1 |x|₁ + l2 |x|².

    ``log_scales`` is −log of a guess at the Hessian's diagonal at the start; −inf holds its
    coordinate still. As the data come to be fitted the even L2 term takes over, so the guess is
    flattened step by step.
    The search ends when five iterations together gain less than ``tol`` of the value.
    """

    def evaluate(point: np.ndarray) -> _Position:
        value, gradient = loss(point)
        _add_multiple(gradient, np.float32(2 * l2), point)
        if l1:
            value += l1 * np.abs(point).sum(dtype=np.float64)
        return _Position(point, value + l2 * _dot(point, point), gradient)

    here, history = evaluate(start), deque[tuple](maxlen=_MEMORY)
    values = [here.value]
    for iteration in progress("Training the CRF", range(max_iter)):
        slope = _steepest(here.point, here.gradient, np.float32(l1)) if l1 else here.gradient
        direction = _descent(slope, history, np.exp(log_scales / (1 + iteration / 20)))
        found = _line_search(evaluate, here, slope, direction, keeps_signs=l1 > 0)
        del direction
        if found is None:
            if not history:  # float32 resolves no further descent
                return Minimum(here.point, here.value, iteration, converged=True)
            history.clear()
            continue
        there, step = found
        change = np.subtract(there.gradient, here.gradient, out=here.gradient)
        if l1:
            change *= step != 0  # weights held at zero say nothing of the others' curvature
        # Unknown tags make the loss non-convex, so curvature can be negative.
        if (bend := _dot(step, change)) > 0:
            history.append((step, change, bend))
        here = there
        values.append(here.value)
        if len(values) > _PERIOD and values[-1 - _PERIOD] - here.value < tol * here.value:
            return Minimum(here.point, here.value, iteration + 1, converged=True)
    return Minimum(here.point, here.value, max_iter, converged=False)
