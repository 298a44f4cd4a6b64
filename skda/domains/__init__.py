"""One convention for source and target rows, and the tools that follow it."""

from skda._lazy import on_first_use
from skda.domains.density import effective_sample_size, weights_from_logs, word_log_ratios
from skda.domains.pipeline import DomainPipeline
from skda.domains.routing import (
    DomainAwareMixin,
    call_inner,
    fit_inner,
    takes_parameter,
    takes_unlabeled,
)
from skda.domains.rows import (
    TARGET,
    DomainError,
    Roles,
    check_same_length,
    checked_texts,
    class_labels,
    count_rows,
    domain_signs,
    has_label,
    in_target,
    is_tag_list,
    label_array,
    label_matrix,
    plain_column,
    row_roles,
    take_rows,
)
from skda.domains.stacking import concatenate_rows, is_numeric_matrix, stack_domains
from skda.domains.wrapper import LabeledOnly, Wrapper, inner_has, labeled_rows

__all__ = [
    "TARGET",
    "DomainAwareMixin",
    "DomainError",
    "DomainPipeline",
    "DomainSplit",
    "LabeledOnly",
    "Roles",
    "Wrapper",
    "call_inner",
    "check_same_length",
    "checked_texts",
    "class_labels",
    "concatenate_rows",
    "count_rows",
    "domain_signs",
    "effective_sample_size",
    "fit_inner",
    "has_label",
    "importance_weighted_scorer",
    "in_target",
    "inner_has",
    "is_numeric_matrix",
    "is_tag_list",
    "label_array",
    "label_matrix",
    "labeled_rows",
    "out_of_fold_predict",
    "plain_column",
    "reverse_validation_scorer",
    "row_roles",
    "stack_domains",
    "take_rows",
    "takes_parameter",
    "takes_unlabeled",
    "weights_from_logs",
    "word_log_ratios",
]

# These import much of scikit-learn that predicting does not need.
__getattr__ = on_first_use(
    __name__,
    {"DomainSplit": "split", "out_of_fold_predict": "out_of_fold"}
    | dict.fromkeys(("importance_weighted_scorer", "reverse_validation_scorer"), "scorers"),
)
