"""The hybrid generative and discriminative model of Liu and Zhao."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from skda._blas import one_blas_thread
from skda._checks import check_finite, row_weights
from skda._progress import progress
from skda.classify.base import DecisionMixin, Rows, SoftmaxClassifier, read_matrix, read_rows


class MCLObjective:
    """The negated objective of multi-conditional learning, with its gradient.

    With scores s(x, y) = θ_y·x + b_y, the objective is

        α Σ_labelled log p(y|x) + β Σ_rows λ(x) log p(x, y | D) − |θ|² / 2σ²

    where D is the row's domain, λ is 1 in the target, and a missing y is summed out. Since

        log p(x, y | D) = log p(y|x) + log p(x | D),   p(x | D) ∝ Σ_y exp s(x, y) over D's rows,

    one softmax over classes and one over each domain's rows give every term. A row of weight 2
    counts as two rows, in the normaliser too.

    Parameters are flat: θ with shape (n_features, n_classes), then b.
    """

    def __init__(
        self, X: Any, rows: Rows, density_ratio: np.ndarray, alpha: float, beta: float, sigma: float
    ) -> None:
        self.X, self.X_transposed = X, X.T
        self.n_classes = len(rows.classes)
        self.generative = beta * rows.weights * np.where(rows.target, 1, density_ratio)
        self.conditional = (alpha * rows.weights + self.generative) * rows.labeled
        # Class-major, so that sums over a few classes run along whole rows.
        self.weighted_labels = np.ascontiguousarray(rows.one_hot().T * self.conditional)
        self.precision = sigma**-2.0
        members = (np.flatnonzero((rows.target == t) & (rows.weights > 0)) for t in (False, True))
        self.domains = [
            (domain, rows.weights[domain], total)
            for domain in members
            if (total := self.generative[domain].sum()) > 0
        ]

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        theta, bias = parameters[: -self.n_classes], parameters[-self.n_classes :]
        scores = np.ascontiguousarray((self.X @ theta.reshape(-1, self.n_classes)).T)
        scores += bias[:, None]
        top = scores.max(axis=0)
        posterior = np.exp(scores - top)
        totals = posterior.sum(axis=0)
        log_mass = top + np.log(totals)

        # ``slope`` is the loss's derivative with respect to each row's log_mass.
        slope = self.conditional - self.generative
        loss = slope @ log_mass - np.vdot(self.weighted_labels, scores)
        for domain, weights, total in self.domains:
            peak = log_mass[domain].max()
            mass = weights * np.exp(log_mass[domain] - peak)
            loss += total * (peak + np.log(mass.sum()))
            slope[domain] += total / mass.sum() * mass
        residuals = posterior * (slope / totals) - self.weighted_labels

        gradient = np.empty_like(parameters)
        shrinkage = np.multiply(self.precision, theta, out=gradient[: -self.n_classes])
        loss += theta @ shrinkage / 2
        shrinkage += (self.X_transposed @ np.ascontiguousarray(residuals.T)).ravel()
        gradient[-self.n_classes :] = residuals.sum(axis=1)
        return loss, gradient


class MCLClassifier(DecisionMixin, SoftmaxClassifier):
    """A log-linear classifier trained on a conditional and a generative likelihood at once.

    The generative term covers unlabelled rows too, and weights source rows by
    ``density_ratio``. Wrap the classifier in ``DensityRatioWeighter`` for the paper's method;
    alone it is the semi-supervised baseline S-MCL, and with ``beta=0`` logistic regression.

    Parameters
    ----------
    alpha : float, default=1.0
        Weight of log p(y|x).
    beta : float, default=0.1
        Weight of log p(x, y) and, for unlabelled rows, log p(x).
    sigma : float, default=1.0
        Standard deviation of the Gaussian prior on each weight; intercepts have none.
        ``LogisticRegression``'s ``C`` is ``alpha * sigma**2``, twice that for two classes.
    max_iter : int, default=1000
        Most L-BFGS iterations.
    tol : float, default=1e-7
        Stop once an iteration lowers the loss by less than this share of it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
    n_iter_ : int

    References
    ----------
    Kang Liu and Jun Zhao. "Domain Adaptation in NLP based on Hybrid Generative and Discriminative
    Model".

    Examples
    --------
    >>> X = [[2, 0, 0], [0, 2, 0], [1, 0, 1], [0, 1, 1]]
    >>> MCLClassifier().fit(X, ["good", "bad", None, None]).predict(X[2:]).tolist()
    ['good', 'bad']
    """

    def __init__(
        self,
        alpha: float = 1.0,
        beta: float = 0.1,
        sigma: float = 1.0,
        *,
        max_iter: int = 1000,
        tol: float = 1e-7,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.sigma = sigma
        self.max_iter = max_iter
        self.tol = tol

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        sample_domain: Any = None,
        density_ratio: Any = None,
    ) -> Self:
        """Fit on labelled and unlabelled rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            ``None`` or NaN where a row has no label.
        sample_weight, sample_domain : array-like of shape (n_rows,), optional
        density_ratio : array-like of shape (n_rows,), optional
            λ(x), which weights a source row in the generative term alone.
        """
        self._check_parameters()
        X = read_matrix(self, X, reset=True).astype(np.float64, copy=False)
        rows = read_rows(X, y, sample_weight, sample_domain)
        ratio = row_weights(density_ratio, X.shape[0], "density_ratio")
        self.classes_ = rows.classes
        objective = MCLObjective(X, rows, ratio, self.alpha, self.beta, self.sigma)
        parameters = self._minimize(objective).reshape(-1, len(rows.classes))
        self._keep_weights(parameters[:-1], parameters[-1])
        return self

    def _check_parameters(self) -> None:
        check_finite(self.alpha, "alpha")
        check_finite(self.beta, "beta")
        check_finite(self.sigma, "sigma", positive=True)
        check_finite(self.tol, "tol")
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        if self.alpha + self.beta == 0:
            raise ValueError("alpha and beta cannot both be 0.")

    @one_blas_thread()
    def _minimize(self, objective: MCLObjective) -> np.ndarray:
        # Solving for parameters in units of their curvature cuts the iterations several times,
        # and makes the tolerance mean the same at every beta.
        X, weights = objective.X, np.maximum(objective.conditional, objective.generative)
        squares = X.power(2) if sparse.issparse(X) else X**2
        curvature = np.append(squares.T @ weights / 10 + self.sigma**-2.0, weights.sum() / 10)
        step = np.repeat(np.maximum(curvature, 1e-300) ** -0.5, objective.n_classes)

        def rescaled(point: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(point * step)
            return loss, gradient * step

        with progress("L-BFGS", unit=" iterations") as bar:
            result = optimize.minimize(
                rescaled,
                np.zeros(len(step)),
                jac=True,
                method="L-BFGS-B",
                callback=lambda _: bar.update(),
                options={"maxiter": self.max_iter, "ftol": self.tol, "gtol": 0, "maxls": 50},
            )
        self.n_iter_ = int(result.nit)
        if result.status == 1:
            warnings.warn(
                f"L-BFGS did not converge in {self.max_iter} iterations. Raise max_iter, "
                "lower sigma, or scale each row to unit length.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return result.x * step
