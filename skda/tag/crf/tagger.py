"""The linear-chain conditional random field."""

from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._caches import CachesMixin
from skda._checks import check_finite
from skda.corpus import (
    Corpus,
    allowed_transitions,
    detect_scheme,
    encode_tags,
    index_of,
    look_up,
    object_array,
    without_stray_tags,
)
from skda.tag.base import Examples, MarginalsMixin
from skda.tag.crf.crfsuite import ALGORITHMS, train_with_crfsuite
from skda.tag.crf.decoder import Decoder, Potentials
from skda.tag.crf.dense import DenseFeatures, token_scores
from skda.tag.crf.training import Problem, Weights
from skda.tag.features.attribute_matrix import AttributeMatrix
from skda.tag.features.attributes import AttributeIndex
from skda.tag.features.container import SentenceFeatures

_COUNT_FOR_EVERY_TAG = {False: np.inf, "frequent": 10, True: 0}
_STATE_LENGTH, _EMBEDDING_LENGTH = 10.0, 6.0


class CRFTagger(MarginalsMixin, CachesMixin, BaseEstimator):
    """A first-order CRF over TokenFeatures' output or sklearn-crfsuite's feature dicts.

    It minimises CRFsuite's objective, −Σ weight × log p(tags | sentence) + c1 ‖w‖₁ + c2 ‖w‖².
    An unknown tag (``None``) is summed over. Where the tags mark spans, only well-formed spans
    are predicted. The result does not depend on the number of threads.

    Parameters
    ----------
    c1, c2 : float, default=0.0 and 0.1
        The L1 and L2 penalties.
    algorithm : {"lbfgs", "l2sgd", "ap", "pa", "arow"}, default="lbfgs"
        All but the first are CRFsuite's own, at its speed. They need complete tags and take
        no weights, ``c1``, margin or warm start; only ``"l2sgd"`` uses ``c2``.
    max_iter : int, default=100
    tol : float, default=None
        L-BFGS stops when five iterations together gain less than this share of the objective.
        By default it is 0.05 from 200,000 tokens up, and shrinks with the square of their number
        below that: small problems are cheap to solve exactly.
    margin : float, default=0.0
        Softmax-margin training (Gimpel and Smith 2010): the true path must win by this much for
        each token that another path gets wrong. Marginals become more extreme.
    all_possible_states : bool or "frequent", default=False
        Whether attributes get a weight for tags that they were never seen with;
        ``"frequent"`` gives them to attributes that occur ten times or more.
    all_possible_transitions : bool, default=True
        Likewise for pairs of tags.
    state_length : float or "auto", default="auto"
        Where the features have an encoder, its states are standardised and scaled to this
        length. The longer they are, the less their weights are penalised. ``"auto"`` is 10, or 6
        for a table of embeddings alone.
    warm_start : bool, default=False
        Whether ``fit`` starts from the weights of the last one, matched by name.
    algorithm_params : dict, default=None
        Further arguments for ``sklearn_crfsuite.CRF``, for its algorithms.
    n_jobs : int, default=None
        Threads. ``None`` is all cores or, inside a joblib worker, that worker's share.

    Attributes
    ----------
    classes_ : ndarray of shape (n_tags,)
    scheme_ : {"IO", "IOB1", "IOB2", "BIOES", "BILOU", "BMES"} or None
    attributes_ : AttributeIndex
        Its ``names()`` label the rows of ``coef_``.
    coef_ : sparse array of shape (n_attributes, n_tags)
    transitions_ : ndarray of shape (n_tags, n_tags)
        From the row's tag to the column's.
    state_coef_ : ndarray of shape (n_channels + 1, n_tags) or None
        The weights of an encoder's states, and then their intercept.
    objective_, n_iter_, converged_ : float, int and bool
        How L-BFGS ended; ``None`` for the other algorithms.
    losses_ : ndarray, optional
        With L-BFGS, the loss of each sentence that it learnt from. Not saved.

    References
    ----------
    Lafferty, McCallum and Pereira (2001). "Conditional Random Fields: Probabilistic Models for
    Segmenting and Labeling Sequence Data". ICML.

    Examples
    --------
    >>> X = [[{"word": "Rome"}, {"word": "fell"}], [{"word": "in"}, {"word": "Rome"}]]
    >>> tagger = CRFTagger().fit(X, [["B-LOC", "O"], [None, "B-LOC"]])
    >>> tagger.predict([[{"word": "Rome"}, {"word": "fell"}]])[0]
    ['B-LOC', 'O']
    """

    def __init__(
        self,
        c1: float = 0.0,
        c2: float = 0.1,
        algorithm: str = "lbfgs",
        max_iter: int = 100,
        *,
        tol: float | None = None,
        margin: float = 0.0,
        all_possible_states: bool | str = False,
        all_possible_transitions: bool = True,
        state_length: float | str = "auto",
        warm_start: bool = False,
        algorithm_params: dict | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.c1 = c1
        self.c2 = c2
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.tol = tol
        self.margin = margin
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.state_length = state_length
        self.warm_start = warm_start
        self.algorithm_params = algorithm_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the sentences that have at least one known tag.

        Parameters
        ----------
        X : TokenFeatures' output, or a list of feature dicts for each sentence
        y : sequence of tag lists
            ``None`` for an unknown tag, or for a sentence without tags.
        sample_weight : array-like of shape (n_sentences,), default=None
        """
        self._check_parameters()
        examples = Examples.checked(X, y, sample_weight)
        features, tags, weights = examples.take(examples.usable())
        scheme = detect_scheme(tags)
        return self.fit_coded(Examples(features, without_stray_tags(tags, scheme), weights), scheme)

    def fit_coded(
        self, examples: Examples, scheme: str | None, prior: Potentials | None = None
    ) -> Self:
        """As ``fit``, for checked sentences; every tag of their vocabulary becomes a class.

        Given another model's potentials for them, learn only what to add to that model.
        """
        (features, tags, weights), attributes = examples, AttributeIndex()
        matrix = attributes.learn(features)
        if self.algorithm == "lbfgs":
            start = self._earlier_weights(attributes, tags) if self.warm_start else None
            every_tag_from = _COUNT_FOR_EVERY_TAG[self.all_possible_states]
            rules = every_tag_from, self.all_possible_transitions
            prior, dense = prior and prior.over(tags.words), self._dense_features(features)
            fitted = self._fit_lbfgs(Problem(matrix, tags, weights, *rules, prior, dense), start)
        elif prior is not None:
            raise ValueError(
                'To add to another model, as self-training does, use algorithm="lbfgs".'
            )
        elif features.encoder is not None:
            raise ValueError('For an encoder, use algorithm="lbfgs".')
        else:
            fitted = self._fit_crfsuite(matrix, tags, weights)
        self.coef_, self.transitions_, self.state_coef_ = fitted
        self.attributes_, self.classes_ = attributes, object_array(tags.words)
        self.scheme_ = scheme
        self._clear_caches()
        return self

    def predict(self, X: Any, fixed_tags: Any = None) -> np.ndarray:
        """The best tag list for each sentence, in a 1-D object array.

        ``fixed_tags`` has the form of ``y``: each tag that it gives is kept, and the rest are
        chosen to suit.
        """
        tags = self.predict_coded(X, fixed_tags)
        return tags.split(self.classes_[tags.ids])

    def predict_coded(self, X: Any, fixed_tags: Any = None) -> Corpus:
        """As ``predict``, but integer-coded, which suits very large corpora."""
        features = SentenceFeatures.of(X)
        ids = self._decode(Decoder.best_tags, features, fixed_tags)
        return Corpus(self.classes_.tolist(), ids, features.corpus.offsets)

    def marginal_matrix(self, X: Any, fixed_tags: Any = None) -> np.ndarray:
        """Each tag's probability at each token, in one array of shape (n_tokens, n_tags)."""
        return self._decode(Decoder.marginals, SentenceFeatures.of(X), fixed_tags)

    def potentials(self, features: SentenceFeatures) -> Potentials:
        """The scores of each token's tags, and of each pair of tags."""
        states = self._decoder.scores(self._matrix(features), self.n_jobs)
        return Potentials(
            self.classes_.tolist(), features.corpus.offsets, states, self.transitions_
        )

    def add(self, other: CRFTagger, factor: float = 1.0) -> Self:
        """Add a multiple of the weights that a CRF of the same features has for this one's tags."""
        self.attributes_, theirs, own = other.attributes_.united(self.attributes_)
        columns = _matching(self.classes_.tolist(), other.classes_.tolist())
        added = _moved(other.coef_ @ columns.T * factor, theirs, len(self.attributes_))
        self.coef_ = _moved(self.coef_, own, len(self.attributes_)) + added
        self.transitions_ = self.transitions_ + columns @ other.transitions_ @ columns.T * factor
        if other.state_coef_ is not None:
            added = other.state_coef_ @ columns.T * factor
            self.state_coef_ = added if self.state_coef_ is None else self.state_coef_ + added
        self._clear_caches()
        return self

    def scale(self, factor: float) -> Self:
        """Multiply every weight."""
        self.coef_, self.transitions_ = self.coef_ * factor, self.transitions_ * factor
        if self.state_coef_ is not None:
            self.state_coef_ = self.state_coef_ * factor
        self._clear_caches()
        return self

    def top_features(self, n: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each tag, the attributes with the greatest weights."""
        check_is_fitted(self, "coef_")
        names, top = self.attributes_.names(), {}
        for tag, row in zip(self.classes_, sparse.csr_array(self.coef_.T), strict=True):
            best = np.argsort(-row.data, kind="stable")[:n]
            top[tag] = [(names[row.indices[i]], float(row.data[i])) for i in best]
        return top

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each (attribute, tag), as in sklearn-crfsuite."""
        return self._by_name(self.coef_, self.attributes_.names())

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each (tag, next tag), as in sklearn-crfsuite."""
        return self._by_name(self.transitions_, self.classes_.tolist())

    def _saved_state(self) -> dict[str, Any]:
        """For a model file: attributes come in the order of the text, which would show it."""
        state = {name: own for name, own in self.__getstate__().items() if name != "losses_"}
        if {"attributes_", "coef_"} <= state.keys():
            state["attributes_"], places = self.attributes_.for_file()
            state["coef_"] = self.coef_[places]
        return state

    def _by_name(self, weights: Any, row_names: list) -> dict[tuple[str, str], float]:
        cells = sparse.coo_array(weights)
        keys = zip(object_array(row_names)[cells.row], self.classes_[cells.col], strict=True)
        return dict(zip(keys, cells.data.tolist(), strict=True))

    def _check_parameters(self) -> None:
        numbers: dict = {"c1": self.c1, "c2": self.c2, "margin": self.margin, "tol": self.tol or 0}
        if self.state_length != "auto":
            numbers["state_length"] = self.state_length
        for name, value in numbers.items():
            check_finite(value, name)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        if self.algorithm not in (known := ("lbfgs", *ALGORITHMS)):
            raise ValueError(f"algorithm must be one of {known}, not {self.algorithm!r}.")
        if self.all_possible_states not in _COUNT_FOR_EVERY_TAG:
            raise ValueError('all_possible_states must be True, False or "frequent".')
        if self.algorithm == "lbfgs" and self.algorithm_params:
            raise ValueError(f"algorithm_params is for the algorithms {ALGORITHMS}.")

    def _dense_features(self, features: SentenceFeatures) -> DenseFeatures | None:
        if features.encoder is None or not self.state_length:
            return None
        usual = _STATE_LENGTH if features.encoder.layers_ else _EMBEDDING_LENGTH
        length = usual if isinstance(self.state_length, str) else self.state_length
        return DenseFeatures(features.encoder.token_states(features.corpus), length)

    def _matrix(self, features: SentenceFeatures) -> AttributeMatrix:
        matrix, text = self.attributes_.matrix(features), features.corpus
        if self.state_coef_ is None or not len(text):
            return matrix
        if features.encoder is None:
            raise ValueError("The CRF needs an encoder's states, which these features lack.")
        return matrix._replace(dense_scores=token_scores(features.encoder, text, self.state_coef_))

    def _fit_lbfgs(self, problem: Problem, start: Weights | None) -> Weights:
        tol = 0.05 * min(len(problem.tags.ids) / 200_000, 1) ** 2 if self.tol is None else self.tol
        options = {"l1": self.c1, "l2": self.c2, "max_iter": self.max_iter, "tol": tol}
        weights, minimum, self.losses_ = problem.solve(start, self.margin, self.n_jobs, **options)
        _, self.objective_, self.n_iter_, self.converged_ = minimum
        return weights

    def _fit_crfsuite(self, matrix: AttributeMatrix, tags: Corpus, weights: np.ndarray) -> Weights:
        unsupported = {
            "unknown tags": (tags.ids < 0).any(),
            "sample_weight": (weights != 1).any(),
            "c1": self.c1,
            "margin": self.margin,
            "warm_start": self.warm_start,
            'all_possible_states="frequent"': self.all_possible_states == "frequent",
        }
        if used := [name for name, is_used in unsupported.items() if is_used]:
            raise ValueError(f'For {" and ".join(used)}, use algorithm="lbfgs".')
        options = {
            "algorithm": self.algorithm,
            "c2": self.c2 if self.algorithm == "l2sgd" else None,
            "max_iterations": self.max_iter,
            "all_possible_states": self.all_possible_states,
            "all_possible_transitions": self.all_possible_transitions,
        }
        self.__dict__.update(objective_=None, n_iter_=None, converged_=None)
        return train_with_crfsuite(matrix, tags, **options | (self.algorithm_params or {}))

    def _earlier_weights(self, attributes: AttributeIndex, tags: Corpus) -> Weights | None:
        if not hasattr(self, "coef_"):
            return None
        rows = _matching(attributes.names(), self.attributes_.names())
        columns = _matching(tags.words, self.classes_.tolist())
        transitions = columns @ self.transitions_ @ columns.T
        dense = None if self.state_coef_ is None else self.state_coef_ @ columns.T
        return Weights(rows @ self.coef_ @ columns.T, transitions, dense)

    @cached_property
    def _decoder(self) -> Decoder:
        check_is_fitted(self, "coef_")
        allowed = allowed_transitions(self.classes_.tolist(), self.scheme_)
        return Decoder(self.coef_, self.transitions_, allowed)

    def _decode(self, method: Any, features: SentenceFeatures, fixed_tags: Any) -> np.ndarray:
        decoder = self._decoder
        fixed = np.full(len(features.corpus.ids), -1, dtype=np.int32)
        if fixed_tags is not None:
            given = encode_tags(fixed_tags, features.corpus.lengths)
            if unseen := [tag for tag in given.words if tag not in self.classes_]:
                raise ValueError(f"fixed_tags has tags that the CRF never saw: {unseen}.")
            fixed = given.translate(look_up(given.words, index_of(self.classes_)))
        return method(decoder, self._matrix(features), fixed, self.n_jobs)


def _matching(new: list, old: list) -> sparse.csr_array:
    """A new × old matrix with a one where the names are equal."""
    places = look_up(new, index_of(old))
    found = np.flatnonzero(places >= 0)
    ones = np.ones(len(found), dtype=np.float32)
    return sparse.csr_array((ones, (found, places[found])), (len(new), len(old)))


def _moved(weights: sparse.csr_array, rows: np.ndarray, n_rows: int) -> sparse.csr_array:
    cells = weights.tocoo()
    places = rows.astype(np.int32)[cells.row], cells.col.astype(np.int32)
    return sparse.csr_array((cells.data, places), shape=(n_rows, weights.shape[1]))
