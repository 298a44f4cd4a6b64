import numpy as np

from skda.tag.crf.decoder import Potentials
from skda.tag.self_training import with_span_count


def test_more_spans_are_found_in_doubtful_words_and_not_by_cutting_names():
    tags = ["O", "B-PER", "I-PER"]
    states = np.float32([[0, 9, 0], [0, 8.5, 9], [9, 0, 0], [2, 0, 0]])
    potentials = Potentials(tags, np.array([0, 4]), states, np.zeros((3, 3), np.float32))
    assert list(potentials.best_tags("IOB2")) == [["B-PER", "I-PER", "O", "O"]]
    best = with_span_count(potentials, "IOB2", 2.5).best_tags("IOB2")
    assert list(best) == [["B-PER", "I-PER", "O", "B-PER"]]
