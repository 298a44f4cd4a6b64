import numpy as np

from skda.corpus.coded import cut_evenly, offsets_from, row_totals, rows_at

OFFSETS = offsets_from([2, 0, 5])


def test_an_empty_row_holds_no_position_and_sums_to_nothing():
    assert rows_at(OFFSETS, np.arange(7)).tolist() == [0, 0, 2, 2, 2, 2, 2]
    assert row_totals(OFFSETS, np.arange(7)).tolist() == [1, 0, 20]


def test_rows_are_cut_into_pieces_that_differ_by_one_at_most():
    offsets, rows = cut_evenly(OFFSETS, np.array([1, 0, 2]))
    assert (np.diff(offsets).tolist(), rows.tolist()) == ([2, 2, 3], [0, 2, 2])
