"""A tagger over a pretrained encoder."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
from torch import nn

from skda.corpus import Corpus, encode_tags, select_rows
from skda.domains import DomainPipeline, row_roles
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, TrainingData
from skda.neural.training.heads import TagHeads
from skda.neural.training.tagger import NeuralTagger, decode, scorer, tag_task
from skda.neural.transformer.base import HEAD_RATE, EncoderEstimator, head_weights
from skda.pretrained import Checkpoint, Pieces, explained
from skda.tag import AdaptiveTagger, CRFTagger, ExportedTagger, TokenFeatures


class EncoderTagger(EncoderEstimator, NeuralTagger):
    """A CRF over a pretrained encoder, adapted to the target.

    The encoder first goes on with its masked language model on the target's text. It then learns
    the source's labels, and last the target's or, failing those, its own tags for raw target text.
    A sentence longer than the encoder's window is read in overlapping parts.

    Parameters
    ----------
    model : str or path-like, default="auto"
        A name on the Hugging Face hub, or a folder. "auto" is RoBERTa base where both domains'
        text is English, and XLM-RoBERTa base otherwise, or if there is no target text. Code that
        comes with a model is never run.
    revision : str, default=None
        A branch, tag or commit on the hub. ``pretrained_.commit`` records what was read.
    frozen : bool, default=False
        Whether to leave the encoder as it is, and give its states to an ``AdaptiveTagger``, as
        ``make_tagger(encoder=...)`` does. That runs on the CPU, and has no epochs.
    masked_lm : bool, default=True
        Left out if the encoder is frozen, or its checkpoint has no language-model head.
    self_training : bool, default=True
        Only where the target has no labels.
    raw_tokens : int, default=100_000
        How many word pieces of the target's text each of those two stages samples.
    masked_tokens : int, default=None
        A budget of its own for the masked language model, which passes over a short text up to
        ``max_epochs`` times to spend it. None is one pass over ``raw_tokens``.
    labeled_tokens : int, default=450_000
        The last labels get as many passes as come nearest to this many pieces, and at least one.
    max_epochs : int, default=20
        The most passes over them.
    max_length : int, default=256
        The window in pieces, if the encoder's own is no smaller.
    learning_rate : float or "auto", default="auto"
        The encoder's peak; the head's is higher. "auto" is 5e-5.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        "auto" is bfloat16 where the hardware has it, and int8 if the encoder is frozen.
    batch_tokens, validation_fraction, patience, checkpoint_dir, device, random_state
        As for :class:`AdversarialTagger`, except that nothing is held out by default.

    Attributes
    ----------
    classes_, history_, network_, weights_
        As for :class:`AdversarialTagger`.
    pretrained_ : Pretrained
        The encoder's ``name``, shape and tokeniser, so that a saved model needs no network.
    frozen_ : DomainPipeline or None
        The model of a frozen fit, which has no network.

    Examples
    --------
    >>> X, y = [["Ada", "left", "Oslo"]], [["B-PER", "O", "B-LOC"]]
    >>> tagger = EncoderTagger("sentence-transformers/all-MiniLM-L6-v2", frozen=True)
    >>> tagger.fit(X, y).predict(X)[0]
    ['B-PER', 'O', 'B-LOC']
    """

    _tuning_rate = 5e-5

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        sample_domain: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
    ) -> Self:
        """Learn from labelled and raw sentences of both domains, as ``AdversarialTagger`` does."""
        if not self.frozen:
            return super().fit(X, y, sample_weight, sample_domain, X_val=X_val, y_val=y_val)
        seed = self._start()
        self._check_parameters()
        text = Corpus.from_sentences(X)
        encode_tags(y, text.lengths)
        checkpoint = self._find(text.without_columns(), row_roles(y, sample_domain).target)
        features = TokenFeatures(encoder=self._frozen_encoder(checkpoint), hide_rare=True)
        crf = CRFTagger(c2=0.5, tol=0.02, all_possible_states="frequent")
        n_raw = self.raw_tokens * bool(self.self_training)
        tagger = AdaptiveTagger(crf, max_raw_tokens=n_raw, random_state=seed)
        model = DomainPipeline([("features", features), ("tagger", tagger)])
        self._keep_frozen(model, checkpoint, text, y, sample_weight, sample_domain)
        self.tag_sets_, self.surface_ = [], tagger.surface_
        return self

    def score(  # type: ignore[override]
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> float:
        """Span F1 for span tags, else token accuracy, over the tokens whose tag is known."""
        check_is_fitted(self)
        model: Any = super() if self.frozen_ is None else self.frozen_
        return model.score(X, y, sample_weight, sample_domain)

    def _by_domain(
        self, X: Any, sample_domain: Any, spell: Callable, probabilities: bool
    ) -> np.ndarray:
        check_is_fitted(self)
        if self.frozen_ is None:
            return super()._by_domain(X, sample_domain, spell, probabilities)
        return self.frozen_.predict_marginals(X) if probabilities else self.frozen_.predict(X)

    def _exported(self) -> ExportedTagger:
        encoder, heads = self._exported_encoder(), self.network_.heads
        head = heads.of_domain(TARGET_INDEX)
        weights = head_weights(self.network_, head)
        transitions = heads.transitions[head].detach().cpu().numpy()
        return ExportedTagger.of_crf(encoder, weights, transitions, self.tag_sets_[head])

    def _find(self, rows: Any, is_target: np.ndarray) -> Checkpoint:
        checkpoint = super()._find(rows, is_target)
        with explained(checkpoint.name):
            is_tagger = "ForTokenClassification" in str(checkpoint.settings("config.json"))
        if is_tagger:
            warnings.warn(
                f"{checkpoint.name!r} is a tagger already, and a new head is trained in "
                "place of its own. To use its tags, give it to PretrainedTagger, or --teacher.",
                stacklevel=3,
            )
        return checkpoint

    def _heads(self, width: int) -> nn.Module:
        return TagHeads(width, self.tag_sets_, transitions=True, lr_scale=HEAD_RATE)

    def _prepare(self, text: Corpus) -> Pieces:
        return self.pretrained_.of_sentences(text.without_columns())

    def _learn(self, train_data: TrainingData, seed: int) -> None:
        rows = np.concatenate(train_data.raw)
        words = train_data.text[rows].without_columns()
        build = self._load(self._find(words, np.isin(rows, train_data.raw[TARGET_INDEX])))
        text, labeled = self._prepare(train_data.text), train_data.labeled
        own = train_data.unlabeled[:0]
        if self.self_training and TARGET_INDEX not in labeled:
            own = self._sample(train_data.unlabeled, text, seed + 1)
        data = train_data.fingerprint()
        with self._adapting(build, text, train_data.raw[TARGET_INDEX], seed, data) as trainer:
            network: Any = trainer.network
            tasks = {domain: tag_task(network, text, train_data, domain) for domain in labeled}
            scorers = {domain: scorer(network, text, train_data, domain) for domain in labeled}
            for stage in self._labeled_stages(tasks, scorers, len(train_data.tag_sets) == 1):
                trainer.run(stage)
            if len(own):
                tags = decode(network, text, own, TARGET_INDEX)
                train_data.labels[select_rows(train_data.text.offsets, own)[0]] = tags
                trainer.run(self._self_training_stage(tasks[SOURCE_INDEX], own, seed))
