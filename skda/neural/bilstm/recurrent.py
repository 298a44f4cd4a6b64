"""What the two BiLSTM taggers share: their inputs, their network and their settings."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import torch
from sklearn.utils import check_scalar
from torch import nn

from skda._checks import check_finite
from skda.corpus import Corpus, sample_rows, select_rows
from skda.neural.bilstm.lexicon import Lexicon, Spelled
from skda.neural.bilstm.lstm import SharedWeights, run_bilstm
from skda.neural.bilstm.tokens import CharacterCNN, TokenEncoder, dropout
from skda.neural.training.data import TARGET_INDEX, TrainingData
from skda.neural.training.heads import TagHeads
from skda.neural.training.loop import OPTIMIZERS, Settings, Stage, Trainer
from skda.neural.training.tagger import NeuralTagger
from skda.tag import TokenFeatures
from skda.words import BrownClusters, WordVectors

TAGGING, LANGUAGE_MODEL = 0, 1
SOURCE_SHARE = 0.2  # of the source's labels in an epoch, however few the target has
_CLIP = 5.0


class BiLSTMNetwork(nn.Module):
    """Tokens to states. ``helpers`` holds what only training needs."""

    def __init__(
        self, tokens: TokenEncoder, lstm: nn.Module, heads: TagHeads, n_units: int
    ) -> None:
        super().__init__()
        self.tokens, self.lstm, self.heads, self.n_units = tokens, lstm, heads, n_units
        self.helpers = nn.ModuleDict()

    def forward(
        self,
        text: Spelled,
        rows: np.ndarray,
        domain: int,
        task: int = TAGGING,
        fixed_words: bool = False,
    ) -> torch.Tensor:
        places, offsets = select_rows(text.corpus.offsets, rows)
        inputs = self.tokens(text, text.corpus.ids[places], fixed_words)
        states = run_bilstm(self.lstm(domain, task), inputs, offsets, self.n_units)
        return dropout(states, self.tokens.dropout, self.training)


class RecurrentTagger(NeuralTagger):
    """Word vectors and a character CNN under a BiLSTM."""

    _shape_parameters: tuple[str, ...] = ("hidden_size", "char_size", "char_widths", "char_filters")
    lexicon_: Lexicon
    vectors: Any
    clusters: Any
    spelling: bool
    hidden_size: int
    char_size: int
    char_widths: Sequence[int]
    char_filters: int
    dropout: float
    word_dropout: float
    crf: bool
    margin: float
    optimizer: str
    l2: float
    averaging: float
    n_negatives: int
    vocabulary_size: int
    raw_tokens: int

    @property
    def _learns_raw_words(self) -> bool:
        """Whether words that only raw text shows get a vector to train."""
        raise NotImplementedError

    def _stages(
        self, network: BiLSTMNetwork, text: Spelled, train_data: TrainingData
    ) -> list[Stage]:
        """The stages to run; this adds their ``helpers`` to the network."""
        raise NotImplementedError

    def _lstm(self, n_inputs: int) -> nn.Module:
        return SharedWeights(n_inputs, self.hidden_size)

    def _build(self) -> BiLSTMNetwork:
        characters = None
        if self.char_filters:
            sizes = (self.char_size, self.char_widths, self.char_filters)
            characters = CharacterCNN(self.lexicon_.n_letters, *sizes)
        tokens = TokenEncoder(self.lexicon_, characters, self.dropout, self.word_dropout)
        heads = TagHeads(2 * self.hidden_size, self.tag_sets_, self.crf, self.margin)
        return BiLSTMNetwork(tokens, self._lstm(tokens.width), heads, self.hidden_size)

    def _prepare(self, text: Corpus) -> Spelled:
        return self.lexicon_.spell(text)

    def _learn(self, train_data: TrainingData, seed: int) -> None:
        if self.raw_tokens:  # what is read decides which words get a vector
            raw, lengths = train_data.raw[TARGET_INDEX], train_data.text.lengths
            rng = np.random.default_rng(seed)
            train_data.raw[TARGET_INDEX] = np.sort(sample_rows(raw, lengths, self.raw_tokens, rng))
        self.lexicon_ = self._fit_lexicon(train_data, seed)
        text = self._prepare(train_data.text)
        stages: list[Stage] = []

        def build() -> BiLSTMNetwork:
            network = self._build()
            stages.extend(self._stages(network, text, train_data))
            return network

        settings = Settings(
            self.batch_tokens, self.patience, self.l2, _CLIP, self.optimizer, self.averaging
        )
        data = [train_data.fingerprint(), text.vectors, text.attributes]
        trainer: Trainer
        with self._training(build, settings, seed, data) as trainer:
            for stage in stages:
                trainer.run(stage)
            trainer.network.helpers = nn.ModuleDict()

    def _fit_lexicon(self, train_data: TrainingData, seed: int) -> Lexicon:
        clusters, vectors = None if self.plain_inputs else self.clusters, self.vectors
        spelling = self.spelling and not self.plain_inputs
        if clusters == "auto":
            clusters = BrownClusters(1000, min_count="auto", normalize="spelling")
        if vectors == "auto":
            vectors = WordVectors("svd", vector_size=100, normalize="spelling", random_state=seed)
        features = TokenFeatures(
            clusters,
            vectors,
            affix_length=3,
            path_lengths=(6, 10),
            usual_case=spelling,
            hide_rare=True,
        )
        features.fit(train_data.given, np.where(train_data.has_tags, 0.0, np.nan))
        labeled = train_data.text[np.concatenate(list(train_data.labeled.values()))].compact()
        raw = train_data.raw[TARGET_INDEX][: None if self._learns_raw_words else 0]
        return Lexicon(features, labeled, train_data.text[raw].compact(), spelling)

    def _check_parameters(self) -> None:
        self._check_integers(1, "hidden_size", "char_size", "n_negatives", "vocabulary_size")
        self._check_integers(0, "char_filters", "raw_tokens")
        for width in self.char_widths or [None]:  # type: ignore[list-item]
            check_scalar(width, "each of char_widths", Integral, min_val=1)
        for name in ("margin", "l2", "averaging"):
            check_finite(getattr(self, name), name)
        for name in ("dropout", "word_dropout"):
            check_finite(getattr(self, name), name, at_most=0.95)
        for name in ("vectors", "clusters"):
            if isinstance(value := getattr(self, name), str) and value != "auto":
                raise ValueError(f'{name} must be "auto", None or an estimator, not {value!r}.')
        if self.optimizer not in OPTIMIZERS:
            raise ValueError(
                f"optimizer must be one of {list(OPTIMIZERS)}, not {self.optimizer!r}."
            )
