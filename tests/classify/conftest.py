import numpy as np
import pytest
from sklearn import config_context


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with config_context(enable_metadata_routing=request.param):
        yield request.param


@pytest.fixture(scope="session")
def reviews():
    """Draw texts in which a class shows weakly in shared words and strongly in its domain's."""

    def draw(domain, n_texts, mix=(0.5, 0.5), seed=0):
        random = np.random.default_rng([seed, *domain.encode()])
        labels = random.choice(len(mix), n_texts, p=mix)
        texts = []
        for label in labels:
            hints = np.where(random.random(7) < 0.6, label, random.integers(len(mix), size=7))
            words = [f"s{hint}x{random.integers(5)}" for hint in hints[:2]]
            words += [f"{hint}{domain}{random.integers(8)}" for hint in hints[2:]]
            words += [f"n{word}" for word in random.integers(60, size=5)]
            texts.append(" ".join(random.permutation(words)))
        return texts, labels

    return draw
