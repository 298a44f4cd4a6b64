"""The tagging metrics as scikit-learn scorers; kept apart, as sklearn.metrics is slow to import."""

from sklearn.metrics import make_scorer

from skda.metrics.tagging import span_f1, token_accuracy

span_f1_scorer = make_scorer(span_f1)
token_accuracy_scorer = make_scorer(token_accuracy)
span_f1_scorer.__doc__ = ":func:`~skda.span_f1`, for a search's ``scoring``."
token_accuracy_scorer.__doc__ = ":func:`~skda.token_accuracy`, for a search's ``scoring``."
