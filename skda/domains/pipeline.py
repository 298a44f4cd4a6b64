"""A pipeline that tells every step which rows are the target's."""

from collections.abc import Callable
from typing import Any

from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from skda.domains.routing import DomainAwareMixin, addressed, call_inner


def _last_step_has(method: str) -> Callable[[Any], bool]:
    return lambda pipeline: hasattr(pipeline.steps[-1][1], method)


class DomainPipeline(DomainAwareMixin, Pipeline):
    """A ``Pipeline`` that hands ``sample_domain`` to each step that takes it.

    It does so with metadata routing on or off. With routing off, a plain ``sample_weight``
    goes to the last step.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from skda import LabeledOnly
    >>> steps = [("words", CountVectorizer()), ("model", LabeledOnly(MultinomialNB()))]
    >>> model = DomainPipeline(steps).fit(["dull", "fun", "sharp"], [0, 1, None], [1, 1, -1])
    >>> model.predict(["fun"]).tolist()
    [1]
    """

    def fit(self, X: Any, y: Any = None, sample_domain: Any = None, **params: Any) -> Any:
        """Fit each step in turn."""
        return self._fit_with(super().fit, X, y, sample_domain, params)

    @available_if(_last_step_has("transform"))
    def fit_transform(self, X: Any, y: Any = None, sample_domain: Any = None, **params: Any) -> Any:
        """Fit each step in turn, and return the last one's output."""
        return self._fit_with(super().fit_transform, X, y, sample_domain, params)

    def _fit_with(self, fit: Callable, X: Any, y: Any, sample_domain: Any, params: dict) -> Any:
        if params and get_config()["enable_metadata_routing"]:
            if sample_domain is not None and addressed(self, "sample_domain"):
                params["sample_domain"] = sample_domain
            return fit(X, y, **params)
        for key, value in params.items():
            if sample_domain is None and key.endswith("__sample_domain"):
                sample_domain = value
        if sample_domain is not None:
            params = dict.fromkeys(addressed(self, "sample_domain"), sample_domain) | params
        if "sample_weight" in params and (keys := addressed(self, "sample_weight")):
            params |= dict.fromkeys(keys, params.pop("sample_weight"))
        if not params:
            return fit(X, y)
        with config_context(enable_metadata_routing=False):
            return fit(X, y, **params)

    def _call(self, method: str, X: Any, sample_domain: Any, params: dict) -> Any:
        if params and get_config()["enable_metadata_routing"]:
            if sample_domain is not None:
                params["sample_domain"] = sample_domain
            return getattr(super(), method)(X, **params)
        return call_inner(self, method, X, sample_domain, **params)

    @available_if(_last_step_has("predict"))
    def predict(self, X: Any, sample_domain: Any = None, **params: Any) -> Any:
        """Predict; rows are target rows unless ``sample_domain`` says otherwise."""
        return self._call("predict", X, sample_domain, params)

    @available_if(_last_step_has("predict_proba"))
    def predict_proba(self, X: Any, sample_domain: Any = None, **params: Any) -> Any:
        """Each class's probability."""
        return self._call("predict_proba", X, sample_domain, params)

    @available_if(_last_step_has("predict_log_proba"))
    def predict_log_proba(self, X: Any, sample_domain: Any = None, **params: Any) -> Any:
        """Each class's log probability."""
        return self._call("predict_log_proba", X, sample_domain, params)

    @available_if(_last_step_has("decision_function"))
    def decision_function(self, X: Any, sample_domain: Any = None, **params: Any) -> Any:
        """The last step's scores."""
        return self._call("decision_function", X, sample_domain, params)

    @available_if(_last_step_has("predict_marginals"))
    def predict_marginals(self, X: Any, sample_domain: Any = None, **params: Any) -> Any:
        """For each sentence, a list of each token's ``{tag: probability}``."""
        return call_inner(self, "predict_marginals", X, sample_domain, **params)

    @available_if(_last_step_has("score"))
    def score(
        self, X: Any, y: Any = None, sample_weight: Any = None, sample_domain: Any = None
    ) -> float:
        """The last step's score."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return call_inner(self, "score", X, sample_domain, y=y, **weights)

    def get_metadata_routing(self) -> Any:
        """Accept ``sample_domain`` even where no step needs it."""
        return super().get_metadata_routing().add_self_request(self)
