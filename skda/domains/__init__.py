"""One convention for source and target rows, and the tools that follow it."""

from skda._lazy import on_first_use
from skda.domains.pipeline import DomainPipeline
from skda.domains.routing import DomainAwareMixin, call_inner, fit_inner, takes_unlabeled
from skda.domains.rows import Roles, row_roles, take_rows
from skda.domains.stacking import stack_domains
from skda.domains.wrapper import LabeledOnly, labeled_rows

__all__ = [
    "DomainAwareMixin",
    "DomainPipeline",
    "DomainSplit",
    "LabeledOnly",
    "Roles",
    "call_inner",
    "fit_inner",
    "importance_weighted_scorer",
    "labeled_rows",
    "out_of_fold_predict",
    "reverse_validation_scorer",
    "row_roles",
    "stack_domains",
    "take_rows",
    "takes_unlabeled",
]

# These import much of scikit-learn that predicting does not need.
__getattr__ = on_first_use(
    __name__,
    {"DomainSplit": "split", "out_of_fold_predict": "out_of_fold"}
    | dict.fromkeys(("importance_weighted_scorer", "reverse_validation_scorer"), "scorers"),
)
