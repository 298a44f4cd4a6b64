"""Cross-validation that keeps unlabelled rows for training."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from skda.corpus import encode
from skda.domains.rows import check_same_length, is_tag_list, label_array, row_roles


class DomainSplit(BaseCrossValidator):
    """K folds over the labelled rows; unlabelled rows are in every training fold.

    Rows are shuffled, and class labels are spread evenly over the folds.

    Parameters
    ----------
    n_splits : int, default=5
    test_on : {"labeled", "target"}, default="labeled"
        With ``"target"``, only labelled target rows are tested on. Pass ``sample_domain`` as
        ``groups`` too, since a splitter sees nothing else.
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> folds = DomainSplit(2).split(["a", "b", "c"], ["x", "y", None])
    >>> [(train.tolist(), test.tolist()) for train, test in folds]
    [([1, 2], [0]), ([0, 2], [1])]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, n_splits: int = 5, test_on: str = "labeled", random_state: Any = 0) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise ValueError(f"n_splits must be an integer of 2 or more, not {n_splits!r}.")
        if test_on not in ("labeled", "target"):
            raise ValueError(f"test_on must be 'labeled' or 'target', not {test_on!r}.")
        self.n_splits = n_splits
        self.test_on = test_on
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each fold's training and test rows."""
        labels = label_array(y)
        check_same_length(X, labels)
        rows = check_random_state(self.random_state).permutation(self._testable(labels, groups))
        if not is_tag_list(labels[rows[0]]):
            classes = np.zeros(len(labels), dtype=int)
            classes[np.sort(rows)] = encode(labels[np.sort(rows)].tolist())[1]
            rows = rows[np.argsort(classes[rows], kind="stable")]
        fold_of = np.full(len(labels), -1)
        fold_of[rows] = np.arange(len(rows)) % self.n_splits
        for fold in range(self.n_splits):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)

    def _testable(self, labels: np.ndarray, groups: Any) -> np.ndarray:
        if self.test_on == "labeled":
            testable, kind = row_roles(labels).labeled, "labelled"
        elif groups is None:
            raise ValueError("test_on='target' needs the domains: pass groups=sample_domain.")
        else:
            testable, kind = np.logical_and(*row_roles(labels, groups)), "labelled target"
        if testable.sum() < self.n_splits:
            raise ValueError(
                f"{self.n_splits} folds need as many {kind} rows, but there are {testable.sum()}."
            )
        return np.flatnonzero(testable)
