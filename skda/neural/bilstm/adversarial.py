"""TPANN, the target-preserved adversarial tagger of Gui et al. (2017)."""

from collections.abc import Sequence
from functools import partial
from math import tanh
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from skda._checks import check_finite
from skda.corpus import select_rows
from skda.neural.bilstm.lexicon import Spelled
from skda.neural.bilstm.recurrent import SOURCE_SHARE, BiLSTMNetwork, RecurrentTagger
from skda.neural.bilstm.word_prediction import LanguageModels, Targets, WordPredictor
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, TrainingData
from skda.neural.training.hardware import to_device
from skda.neural.training.loop import Stage, Task
from skda.neural.training.tagger import TAG_LOSSES, scorer, tag_loss, tag_task


def reverse_gradient(values: torch.Tensor, strength: float) -> torch.Tensor:
    """The same values, whose gradient is multiplied by ``-strength`` on its way back."""
    fixed = values.detach()
    return fixed - strength * (values - fixed)


class Discriminator(nn.Module):
    """Guesses each token's domain from its state, which learns to hide it."""

    def __init__(self, width: int, reversal: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1)
        )
        self.reversal, self.strength = reversal, 0.0

    def ramp(self, done: float) -> None:
        """Ganin and Lempitsky's schedule: 2 / (1 + exp(−10 done)) − 1 of the full reversal."""
        self.strength = self.reversal * tanh(5 * done)

    def forward(self, states: torch.Tensor, domain: int) -> torch.Tensor:
        """−Σ log p(domain | state)."""
        target_odds = self.layers(reverse_gradient(states, self.strength))
        return functional.softplus(-target_odds if domain == TARGET_INDEX else target_odds).sum()


class Decoder(nn.Module):
    """Spells a sentence out again from the last state of each direction, and nothing else."""

    def __init__(self, width: int, size: int, n_layers: int, predictor: WordPredictor) -> None:
        super().__init__()
        self.start = nn.Linear(width, n_layers * size)
        self.lstm = nn.LSTM(width, size, n_layers)
        self.predictor = predictor

    def forward(self, states: torch.Tensor, offsets: np.ndarray, words: np.ndarray) -> torch.Tensor:
        """−Σ log p(word | summary, position), by a sampled softmax."""
        lengths = np.diff(offsets)
        forwards, backwards = states.chunk(2, dim=1)
        ends = forwards[to_device(self, offsets[1:] - 1)], backwards[to_device(self, offsets[:-1])]
        summary = torch.cat(ends, dim=1)
        start = torch.stack(self.start(summary).tanh().chunk(self.lstm.num_layers, dim=1))
        outputs = self.lstm(summary.expand(lengths.max(), -1, -1), (start, start))[0]
        real = to_device(self, np.arange(lengths.max()) < lengths[:, None])
        return self.predictor.sampled_softmax_loss(outputs.transpose(0, 1)[real], words)


class AdversarialTagger(RecurrentTagger):
    """A BiLSTM tagger whose states hide the domain, yet keep enough to rebuild target text.

    It first learns the source's tags, while a discriminator behind a gradient reversal reads both
    domains, and an autoencoder and a language model read the target. Then it is fine-tuned on any
    target labels, whose tag set may differ. A part that lacks its data is left out.

    Parameters
    ----------
    vectors : WordVectors, "auto" or None, default="auto"
        Cloned and fitted on all rows, unless frozen. "auto" is 100 dimensions by SVD.
    clusters : BrownClusters, "auto" or None, default="auto"
        Likewise; "auto" is 1,000. Each cluster adds a learnt vector to its words'.
    spelling : bool, default=True
        Whether a word's affixes, shape, usual case and vector clusters do so too.
    plain_inputs : bool, default=False
        Whether to read only what the paper's model does, a word's vector and its letters.
        ``clusters`` and ``spelling`` are then ignored, and the source is not rewritten to look
        like the target.
    hidden_size : int, default=100
        Units in each direction.
    char_size, char_widths, char_filters : int, sequence of int, int, default=25, (2, 3, 4), 16
        The size of a letter's vector, and the filters for each width; 0 filters is no CNN.
    dropout : float, default=0.5
        Before and after the BiLSTM.
    word_dropout : float, default=0.3
        The chance of hiding each learnt vector of a word, and of hiding a word seen just once.
    crf : bool, default=False
        Whether to learn transitions between tags. Predicted spans are well formed either way.
    margin : float, default=0.0
        How far training wants the right tag's score to lead.
    adversarial_weight : float, default=1.0
        Of the discriminator's loss; 0 leaves it out.
    reversal : float, default=0.2
        The strength of the reversed gradient, which rises to this from zero.
    reconstruction_weight : float, default=0.1
        Of the autoencoder's loss; 0 leaves it out.
    decoder_size, decoder_layers : int, default=100, 1
    lm_weight : float, default=1.0
        Of predicting each target token's neighbours from its state; 0 leaves it out, as the
        paper does.
    vocabulary_size, n_negatives : int, default=5000, 100
        Those two predict this many words, and the shape of the rest, against sampled ones.
    fine_tune : bool, default=True
        If false, the target's labels are learnt beside the source's, in one stage.
    fine_tune_rate : float, default=0.4
        Fine-tuning's share of ``learning_rate``. The autoencoder and the language model go on
        learning beside it.
    labeled_tokens : int, default=1_600_000
        A stage makes as many passes over its labels as come nearest to this many tokens, and at
        least one. The stage before fine-tuning gets half as many.
    raw_tokens : int, default=1_600_000
        How much target text is read in the whole fit, however many labels there are.
        No step reads over a twenty-fifth of that text.
    max_epochs : int, default=30
        The most passes in a stage.
    learning_rate : float, default=0.008
        The peak, after a warm-up and before a linear fall.
    optimizer : {"adamw", "adagrad", "sgd"}, default="adamw"
    l2 : float, default=0.01
        The optimiser's weight decay.
    averaging : float, default=2.0
        The weights that are scored and kept are a running mean over this many epochs; 0 for none.
    batch_tokens : int, default=500
        Less where that would leave an epoch under 25 steps.
    validation_fraction : float, default=0.1
        Of each domain's labelled sentences, up to 1,000, to choose the best epoch on. If that is
        under ten sentences, none are held out and the last epoch is kept.
    patience : int, default=10
        Epochs without a better score before a stage stops.
    checkpoint_dir : str or path-like, default=None
        Each epoch is saved there, and the same fit of the same data resumes from it. The files
        are deleted when the fit ends.
    device : str, default="auto"
        "auto" is a CUDA or Apple GPU if there is one. Prediction falls back on the CPU.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_tags,)
        The target's tags, or the source's where the target has no labels.
    history_ : list of dict
        For each epoch: ``stage``, ``epoch``, each loss a token, any ``score``, and ``seconds``.
    network_ : torch.nn.Module
    weights_ : dict of str to ndarray

    References
    ----------
    Gui, Zhang, Huang, Peng and Huang (2017). "Part-of-Speech Tagging for Twitter with Adversarial
    Neural Networks". EMNLP.

    Examples
    --------
    >>> X = [["Ada", "left", "Oslo"], ["Oslo", "left", "Ada"], ["ada", "left", "oslo"]]
    >>> y = [["PER", "VERB", "LOC"], ["LOC", "VERB", "PER"], None]
    >>> AdversarialTagger().fit(X, y).predict([["Ada", "left", "Oslo"]])[0]
    ['PER', 'VERB', 'LOC']
    """

    def __init__(
        self,
        vectors: Any = "auto",
        clusters: Any = "auto",
        *,
        spelling: bool = True,
        plain_inputs: bool = False,
        hidden_size: int = 100,
        char_size: int = 25,
        char_widths: Sequence[int] = (2, 3, 4),
        char_filters: int = 16,
        dropout: float = 0.5,
        word_dropout: float = 0.3,
        crf: bool = False,
        margin: float = 0.0,
        adversarial_weight: float = 1.0,
        reversal: float = 0.2,
        reconstruction_weight: float = 0.1,
        decoder_size: int = 100,
        decoder_layers: int = 1,
        lm_weight: float = 1.0,
        vocabulary_size: int = 5000,
        n_negatives: int = 100,
        fine_tune: bool = True,
        fine_tune_rate: float = 0.4,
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
        self.adversarial_weight = adversarial_weight
        self.reversal = reversal
        self.reconstruction_weight = reconstruction_weight
        self.decoder_size = decoder_size
        self.decoder_layers = decoder_layers
        self.lm_weight = lm_weight
        self.vocabulary_size = vocabulary_size
        self.n_negatives = n_negatives
        self.fine_tune = fine_tune
        self.fine_tune_rate = fine_tune_rate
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
        # Where words have vectors already, raw text only carries off what the tags taught.
        return self._predicts_words and self.vectors is None

    @property
    def _predicts_words(self) -> bool:
        return bool(self.reconstruction_weight or self.lm_weight)

    def _stages(
        self, network: BiLSTMNetwork, text: Spelled, train_data: TrainingData
    ) -> list[Stage]:
        def stage(name: str, tasks: list[Task], domain: int, share: float = 1.0) -> Stage:
            validate = scorer(network, text, train_data, domain)
            return Stage(name, tasks, self._passes(tasks, share), self.learning_rate, validate)

        if SOURCE_INDEX not in train_data.labeled:
            tasks = [tag_task(network, text, train_data, TARGET_INDEX)]
            return [stage("target", tasks, TARGET_INDEX)]
        source, *raw = self._adaptation(network, text, train_data)
        adversary = getattr(network.helpers, "discriminator", None)
        ramp = None if adversary is None else adversary.ramp
        if TARGET_INDEX not in train_data.labeled:
            return [stage("adaptation", [source, *raw], SOURCE_INDEX)._replace(before_step=ramp)]
        target = tag_task(network, text, train_data, TARGET_INDEX)
        if not self.fine_tune:
            tasks = [target, source._replace(share=SOURCE_SHARE), *raw]
            return [stage("adaptation", tasks, TARGET_INDEX)._replace(before_step=ramp)]
        tasks = [target]
        if len(train_data.tag_sets) == 1:
            # Too few labels for a head of their own would make it forget the source's other tags.
            tasks.append(tag_task(network, text, train_data, SOURCE_INDEX)._replace(share=0))
        if raw and self._predicts_words:
            # The words' losses go on, but the adversary would have no source to compare with.
            raw = [raw[0]._replace(budget=self.raw_tokens / 2)]
            losses: Any = raw[0].losses
            tasks.append(raw[0]._replace(losses=partial(losses, adversarial=False)))
        return [
            stage("adaptation", [source, *raw], SOURCE_INDEX, 0.5)._replace(before_step=ramp),
            stage("fine-tuning", tasks, TARGET_INDEX)._replace(
                learning_rate=self.learning_rate * self.fine_tune_rate
            ),
        ]

    def _adaptation(
        self, network: BiLSTMNetwork, text: Spelled, train_data: TrainingData
    ) -> list[Task]:
        """L_tags and the weighted L_domain, L_reconstruction and L_words, a task a domain."""
        helpers, width, raw = network.helpers, 2 * self.hidden_size, train_data.raw[TARGET_INDEX]
        if self.adversarial_weight and len(raw):
            helpers["discriminator"] = Discriminator(width, self.reversal)
        if self._predicts_words and len(raw):
            targets = Targets.of(text.corpus, raw, self.vocabulary_size)
        if self.lm_weight and len(raw):
            helpers["language models"] = LanguageModels(self.hidden_size, targets, self.n_negatives)
        if self.reconstruction_weight and len(raw):
            predictor = WordPredictor(self.decoder_size, targets.noise, self.n_negatives)
            helpers["decoder"] = Decoder(width, self.decoder_size, self.decoder_layers, predictor)

        def losses(domain: int, rows: np.ndarray, adversarial: bool = True) -> dict:
            fixed_words = domain == TARGET_INDEX and not self._learns_raw_words
            states = network(text, rows, domain, fixed_words=fixed_words)
            found = (
                tag_loss(network, train_data, states, rows, domain)
                if domain == SOURCE_INDEX
                else {}
            )
            if adversarial and "discriminator" in helpers:
                # Halved, so that the two domains' sum is log 2 at chance.
                found["domain"] = helpers["discriminator"](states, domain) / 2
            if domain == SOURCE_INDEX:
                return found
            tokens, offsets = select_rows(text.corpus.offsets, rows)
            if "language models" in helpers:
                found["target words"] = helpers["language models"](states, tokens, offsets)
            if "decoder" in helpers:
                found["reconstruction"] = helpers["decoder"](states, offsets, targets.ids[tokens])
            return found

        weights = {
            TAG_LOSSES[SOURCE_INDEX]: 1.0,
            "domain": self.adversarial_weight,
            "reconstruction": self.reconstruction_weight,
            "target words": self.lm_weight,
        }
        tasks = [
            Task(
                train_data.labeled[SOURCE_INDEX], text.sizes, partial(losses, SOURCE_INDEX), weights
            )
        ]
        if len(helpers):
            task = Task(raw, text.sizes, partial(losses, TARGET_INDEX), weights)
            tasks.append(task._replace(share=0, budget=self.raw_tokens))
        return tasks

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_integers(1, "decoder_size", "decoder_layers", "raw_tokens")
        check_finite(self.fine_tune_rate, "fine_tune_rate", positive=True)
        for name in ("adversarial_weight", "reversal", "reconstruction_weight", "lm_weight"):
            check_finite(getattr(self, name), name)
