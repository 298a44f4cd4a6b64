"""Cross-domain tagging through language modelling, after Jia, Liang and Zhang (2019)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from skda._checks import check_finite
from skda.corpus import select_rows
from skda.neural.bilstm.lexicon import Spelled
from skda.neural.bilstm.lstm import GeneratedWeights
from skda.neural.bilstm.recurrent import (
    LANGUAGE_MODEL,
    SOURCE_SHARE,
    TAGGING,
    BiLSTMNetwork,
    RecurrentTagger,
)
from skda.neural.bilstm.word_prediction import LanguageModels, Targets
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, TrainingData
from skda.neural.training.loop import Stage, Task
from skda.neural.training.tagger import scorer, tag_task

_WORD_LOSSES = ("source words", "target words")
_MOST_RAW_PASSES = 3  # more would learn a small text by heart


class ParameterGenerationTagger(RecurrentTagger):
    """A BiLSTM-CRF whose LSTM is generated for each domain and task, one being language modelling.

    The loss is Σ_d λ_d (L_tags^d + λ_t L_words^d) over the two domains. Where the target has no
    labels, its tagging LSTM is generated all the same, and the source's CRF decodes it. By default
    the target's language model is learnt before the tags, which gains more than beside them.

    Parameters
    ----------
    vectors, clusters, spelling, plain_inputs, hidden_size, dropout, word_dropout, crf, margin
        As for :class:`AdversarialTagger`.
    char_size, char_widths, char_filters : int, sequence of int, int, default=30, (3,), 50
    generate : bool, default=True
        If false, all domains and tasks share one LSTM.
    domain_size, task_size : int, default=2, 2
        Of the vectors that generate the weights. Two can already give each of the four
        combinations any LSTM; the paper's 8 take 16 times the parameters.
    domain_distance : float, default=0.1
        Without target labels, how far the target's vector is held from the source's. It scales
        what the target's language model does to the target's tagging LSTM.
    source_weight, target_weight : float, default=1.0, 2.0
        λ_d.
    lm_weight : float, default=0.0
        λ_t, of the language models that are learnt beside the tags, as in the paper; try 0.2.
    vocabulary_size, n_negatives : int, default=5000, 50
        A domain's language models predict this many words, and the shape of the rest.
    labeled_tokens, max_epochs : int, default=1_600_000, 30
        As for :class:`AdversarialTagger`.
        An epoch covers the target's labels and a fifth of the source's or, without the former,
        all of the source's. Each step takes a batch of every task.
    raw_tokens : int, default=1_600_000
        How much target text the language model reads first, in at most three passes; 0 leaves
        that stage out, as the paper does.
    learning_rate, optimizer, l2, averaging, batch_tokens, validation_fraction, patience
        As for :class:`AdversarialTagger`.
    checkpoint_dir, device, random_state
        Likewise.

    Attributes
    ----------
    classes_, history_, network_, weights_
        As for :class:`AdversarialTagger`.

    References
    ----------
    Jia, Liang and Zhang (2019). "Cross-Domain NER using Cross-Domain Language Modeling". ACL.

    Examples
    --------
    >>> X = [["Ada", "left", "Oslo"], ["p53", "binds", "DNA"]]
    >>> y = [["B-PER", "O", "B-LOC"], ["B-GENE", "O", "O"]]
    >>> tagger = ParameterGenerationTagger().fit(X, y, sample_domain=[1, -1])
    >>> tagger.predict(X, sample_domain=[1, -1]).tolist() == y
    True
    """

    _shape_parameters = (*RecurrentTagger._shape_parameters, "generate", "domain_size", "task_size")

    def __init__(
        self,
        vectors: Any = "auto",
        clusters: Any = "auto",
        *,
        spelling: bool = True,
        plain_inputs: bool = False,
        hidden_size: int = 100,
        char_size: int = 30,
        char_widths: Sequence[int] = (3,),
        char_filters: int = 50,
        dropout: float = 0.5,
        word_dropout: float = 0.3,
        crf: bool = True,
        margin: float = 0.0,
        generate: bool = True,
        domain_size: int = 2,
        task_size: int = 2,
        domain_distance: float = 0.1,
        source_weight: float = 1.0,
        target_weight: float = 2.0,
        lm_weight: float = 0.0,
        vocabulary_size: int = 5000,
        n_negatives: int = 50,
        labeled_tokens: int = 1_600_000,
        raw_tokens: int = 1_600_000,
        max_epochs: int = 30,
        learning_rate: float = 0.008,
        optimizer: str = "adamw",
        l2: float = 0.01,
        averaging: float = 2.0,
        batch_tokens: int = 500,
        validation_fraction: float = 0.1,
        patience: int = 10,
        checkpoint_dir: Any = None,
        device: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.vectors = vectors
        self.clusters = clusters
        self.spelling = spelling
        self.plain_inputs = plain_inputs
        self.hidden_size = hidden_size
        self.char_size = char_size
        self.char_widths = char_widths
        self.char_filters = char_filters
        self.dropout = dropout
        self.word_dropout = word_dropout
        self.crf = crf
        self.margin = margin
        self.generate = generate
        self.domain_size = domain_size
        self.task_size = task_size
        self.domain_distance = domain_distance
        self.source_weight = source_weight
        self.target_weight = target_weight
        self.lm_weight = lm_weight
        self.vocabulary_size = vocabulary_size
        self.n_negatives = n_negatives
        self.labeled_tokens = labeled_tokens
        self.raw_tokens = raw_tokens
        self.max_epochs = max_epochs
        self.learning_rate = learning_rate
        self.optimizer = optimizer
        self.l2 = l2
        self.averaging = averaging
        self.batch_tokens = batch_tokens
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.checkpoint_dir = checkpoint_dir
        self.device = device
        self.random_state = random_state

    @property
    def _learns_raw_words(self) -> bool:
        return bool(self.lm_weight or self.raw_tokens)

    def _lstm(self, n_inputs: int) -> nn.Module:
        if not self.generate:
            return super()._lstm(n_inputs)
        return GeneratedWeights(n_inputs, self.hidden_size, self.domain_size, self.task_size)

    def _stages(
        self, network: BiLSTMNetwork, text: Spelled, train_data: TrainingData
    ) -> list[Stage]:
        weights = {SOURCE_INDEX: self.source_weight, TARGET_INDEX: self.target_weight}
        labeled = sorted(train_data.labeled, reverse=True)
        tasks = [tag_task(network, text, train_data, domain, weights[domain]) for domain in labeled]
        tasks[1:] = [task._replace(share=SOURCE_SHARE) for task in tasks[1:]]
        for domain, rows in enumerate(train_data.raw):
            if self.lm_weight and len(rows):
                task = self._word_task(network, text, rows, domain, (domain, LANGUAGE_MODEL))
                weight = {_WORD_LOSSES[domain]: weights[domain] * self.lm_weight}
                tasks.append(task._replace(weights=weight, share=0))
        raw = train_data.raw[TARGET_INDEX]
        if isinstance(network.lstm, GeneratedWeights) and TARGET_INDEX not in labeled:
            if self.lm_weight and len(raw):
                network.lstm.keep_domains_near(self.domain_distance)
            else:
                network.lstm.tie_domains()
        validate = scorer(network, text, train_data, labeled[0])
        stages = [Stage("multi-task", tasks, self._passes(tasks), self.learning_rate, validate)]
        if self.raw_tokens and len(raw):
            # The source's tagging LSTM is the part that all four have in common.
            task = self._word_task(network, text, raw, TARGET_INDEX, (SOURCE_INDEX, TAGGING))
            passes = round(self.raw_tokens / text.lengths[raw].sum())
            passes = max(1, min(passes, self.max_epochs, _MOST_RAW_PASSES))
            stages.insert(0, Stage("pretraining", [task], passes, self.learning_rate))
        return stages

    def _word_task(
        self, network: BiLSTMNetwork, text: Spelled, rows: np.ndarray, domain: int, lstm: tuple
    ) -> Task:
        """Predicting a domain's words with the LSTM of some ``(domain, task)``."""
        name = _WORD_LOSSES[domain]
        if name not in network.helpers:
            targets = Targets.of(text.corpus, rows, self.vocabulary_size)
            network.helpers[name] = LanguageModels(self.hidden_size, targets, self.n_negatives)

        def losses(batch: np.ndarray) -> dict[str, torch.Tensor]:
            places = select_rows(text.corpus.offsets, batch)
            return {name: network.helpers[name](network(text, batch, *lstm), *places)}

        return Task(rows, text.sizes, losses, {name: 1.0})

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_integers(1, "domain_size", "task_size")
        for name in ("lm_weight", "domain_distance"):
            check_finite(getattr(self, name), name)
        for name in ("source_weight", "target_weight"):
            check_finite(getattr(self, name), name, positive=True)
