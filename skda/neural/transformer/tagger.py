"""A tagger over a pretrained encoder."""

import warnings
from typing import Any

from torch import nn

from skda.corpus import Corpus, select_rows
from skda.neural.training.data import SOURCE_INDEX, TARGET_INDEX, TrainingData
from skda.neural.training.heads import TagHeads
from skda.neural.training.tagger import NeuralTagger, decode, scorer, tag_task
from skda.neural.transformer.base import EncoderEstimator
from skda.pretrained import Pieces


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
        Whether to leave the encoder as it is, embed the text once, and train only the head.
    masked_lm : bool, default=True
        Left out if the encoder is frozen, or its checkpoint has no language-model head.
    self_training : bool, default=True
        Only where the target has no labels.
    raw_tokens : int, default=100_000
        How many word pieces of the target's text each of those two stages samples.
    labeled_tokens : int, default=450_000
        The last labels get as many passes as come nearest to this many pieces, and at least one.
    max_epochs : int, default=20
        The most passes over them; a frozen encoder's head gets them all.
    max_length : int, default=256
        The window in pieces, if the encoder's own is no smaller.
    learning_rate : float or "auto", default="auto"
        The encoder's peak; the head's is higher. "auto" is 5e-5.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        "auto" is bfloat16 where the hardware has it. The weights are always float32.
    batch_tokens, validation_fraction, patience, checkpoint_dir, device, random_state
        As for :class:`AdversarialTagger`, except that nothing is held out by default.

    Attributes
    ----------
    classes_, history_, network_, weights_
        As for :class:`AdversarialTagger`.
    pretrained_ : Pretrained
        The encoder's ``name``, shape and tokeniser, so that a saved model needs no network.

    Examples
    --------
    >>> X, y = [["Ada", "left", "Oslo"]], [["B-PER", "O", "B-LOC"]]
    >>> tagger = EncoderTagger("sentence-transformers/all-MiniLM-L6-v2", frozen=True)
    >>> tagger.fit(X, y).predict(X)[0]
    ['B-PER', 'O', 'B-LOC']
    """

    _tuning_rate = 5e-5

    def _heads(self, width: int, lr_scale: float) -> nn.Module:
        return TagHeads(width, self.tag_sets_, transitions=True, lr_scale=lr_scale)

    def _prepare(self, text: Corpus) -> Pieces:
        return self.pretrained_.of_sentences(text.without_columns())

    def _learn(self, train_data: TrainingData, seed: int) -> None:
        words = train_data.text.without_columns()
        spread = (rows[:: len(rows) // 1000 + 1] for rows in train_data.raw)
        build = self._load([list(map(" ".join, words[rows])) for rows in spread])
        if "ForTokenClassification" in self.pretrained_.config_json:
            warnings.warn(
                f"{self.pretrained_.name!r} is a tagger already, and a new head is trained in "
                "place of its own. To use its tags, give it to PretrainedTagger, or --teacher.",
                stacklevel=3,
            )
        text, labeled = self._prepare(train_data.text), train_data.labeled
        own = train_data.unlabeled[:0]
        if self.self_training and TARGET_INDEX not in labeled:
            own = self._sample(train_data.unlabeled, text, seed + 1)
        used = [*labeled.values(), *(check.rows for check in train_data.checks.values()), own]
        data = train_data.fingerprint()
        with self._adapting(build, text, train_data.raw[TARGET_INDEX], used, seed, data) as trainer:
            network: Any = trainer.network
            tasks = {domain: tag_task(network, text, train_data, domain) for domain in labeled}
            scorers = {domain: scorer(network, text, train_data, domain) for domain in labeled}
            for stage in self._labeled_stages(tasks, scorers, len(train_data.tag_sets) == 1):
                trainer.run(stage)
            if len(own):
                tags = decode(network, text, own, TARGET_INDEX)
                train_data.labels[select_rows(train_data.text.offsets, own)[0]] = tags
                trainer.run(self._self_training_stage(tasks[SOURCE_INDEX], own, seed))
