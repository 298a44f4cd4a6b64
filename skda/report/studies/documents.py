"""What the studies of whole documents share, with one label a row or several."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import numpy as np

from skda._progress import progress
from skda.classify import TextVectorizer
from skda.io import label_key
from skda.recipes import make_classifier
from skda.report.distance import WordCounts
from skda.report.findings import ClassShare
from skda.report.studies.study import Study

# The plain model errs otherwise than those that taught themselves, so it tempers them.
_PLAIN_SAY = 1 / 3


class DocumentStudy(Study):
    """Its judge is the default classifier, adapted to the half of the target that a text is not in.

    A model is far too sure of the texts that it taught itself on, and of their copies.
    """

    most_rows = 20_000
    recipe = make_classifier
    source_mix: np.ndarray

    def __init__(self, texts: Any, y: Any, target: Any, model: Any, seed: int) -> None:
        self.texts, self.y, self.target, self.model, self.seed = texts, y, target, model, seed
        vectorizer = TextVectorizer()
        both, n_source = vectorizer.fit_transform([*texts, *target]), len(texts)
        words = vectorizer.get_feature_names_out()
        self.counts = WordCounts(words, both[:n_source], both[n_source:]).checked()
        self.plain = self.train(texts, y, None, seed)
        self.chosen = self.coded(model, target)
        self.plain_chosen = self.coded(self.plain, target)
        halves = self._halves(target)
        self._judges = [
            self.train(texts, y, target[halves != half], seed)
            for half in progress("Judging", range(2))
        ]
        self.judged = self.judge(target)

    def name_labels(self, source: Sequence, model: Iterable) -> None:
        """Set ``labels`` to the source's, and then any that only the model has."""
        self.labels = list(map(str, source))
        # Classes such as IT and it were kept apart on purpose.
        self._key: Any = label_key if len(set(map(label_key, source))) == len(source) else str
        self._spellings = {self._key(name): name for name in self.labels}
        own = list(dict.fromkeys(map(self.spell, model)))
        if not set(own) & set(self.labels):
            raise ValueError("The model has none of these classes. Give the data that it learned.")
        self.labels += sorted(set(own) - set(self.labels))

    def spell(self, label: Any) -> str:
        """A label as the source writes it: a model's class may be 1.0 where a file says 1."""
        return self._spellings.setdefault(self._key(label), str(label))

    def judge(self, texts: Any) -> np.ndarray:
        """Each text's probabilities, with a column for each of ``labels``."""
        halves, plain = self._halves(texts), self.probabilities(self.plain, texts)
        judged = _PLAIN_SAY * plain
        for half, judge in enumerate(self._judges):
            if (own := halves == half).any():
                judged[own] += (1 - _PLAIN_SAY) * self.probabilities(judge, texts[own])
        return np.pad(judged, [(0, 0), (0, len(self.labels) - judged.shape[1])])

    def class_mix(self) -> list[ClassShare]:
        source = np.pad(self.source_mix, (0, len(self.labels) - len(self.source_mix)))
        return list(
            map(ClassShare, self.labels, source.tolist(), self.judged.mean(0).tolist(), strict=True)
        )

    def _halves(self, texts: Any) -> np.ndarray:
        sums = [crc32(f"{self.seed} {text}".encode(errors="replace")) for text in texts]
        return (np.array(sums) % 1009) % 2  # a checksum's own last bit is linear in the text

    @abstractmethod
    def coded(self, model: Any, texts: Any) -> np.ndarray:
        """A model's predictions, in terms of ``labels``."""

    @abstractmethod
    def probabilities(self, default: Any, texts: Any) -> np.ndarray:
        """A default model's, without the lift that it gives to rare classes."""
