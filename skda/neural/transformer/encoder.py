"""A pretrained encoder as a network that gives a vector for each word or document."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from skda.neural.bilstm.tokens import dropout
from skda.neural.training import batches
from skda.neural.training.hardware import has_bfloat16, to_device
from skda.neural.transformer.checkpoint import try_out
from skda.neural.transformer.pretrained import Pretrained
from skda.pretrained import Pieces, Windows

_PIECES_AT_ONCE = 2048
_DROPOUT = 0.1
_MASKED_SHARE = 0.15


class EncoderNetwork(nn.Module):
    """A unit's vector is the mean of its pieces' states, unless the encoder has its own pooling."""

    def __init__(
        self,
        encoder: Any,
        pretrained: Pretrained,
        heads: nn.Module,
        precision: str,
        upper_half: bool = False,
    ) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads
        self.pretrained, self.precision, self.upper_half = pretrained, precision, upper_half
        # Most rows of this table never occur in the labels, and must stay in step with the rest.
        encoder.get_input_embeddings().requires_grad_(False)
        self.width = encoder.config.hidden_size
        self.helpers = nn.ModuleDict()

    def forward(self, text: Pieces, rows: np.ndarray, domain: int = 0) -> torch.Tensor:
        return dropout(self._embed(text.take(rows)), _DROPOUT, self.training)

    def masked_loss(self, text: Pieces, rows: np.ndarray) -> dict[str, torch.Tensor]:
        """BERT's loss on 15% of the pieces, scaled as if it were summed over them all."""
        model: Any = self.helpers["masked"]
        own = text.take(rows)
        chances = torch.rand(len(own.ids)).numpy() / _MASKED_SHARE
        chances[chances.argmin()] = 0
        swaps = torch.randint(self.pretrained.n_pieces, chances.shape).numpy()
        shown = np.select([chances < 0.8, chances < 0.9], [self.pretrained.mask, swaps], own.ids)
        windows = Windows.over(own.sizes, self.pretrained.window)
        inputs, places, pieces = self._padded(shown, windows)
        hidden = chances[pieces] < 1
        # The vocabulary is scored only where a piece is hidden, which saves most of its cost.
        chosen = to_device(self, places[hidden])
        select = model.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0].flatten(0, 1)[chosen]
        )
        with select, self._autocast():
            scores = model(**inputs).logits
        if scores.dim() == 3:  # a head that does not call its output layer
            scores = scores.flatten(0, 1)[chosen]
        truth = to_device(self, own.ids[pieces[hidden]].astype(np.int64))
        return {"masked words": nn.functional.cross_entropy(scores.float(), truth) * len(own.ids)}

    def _embed(self, text: Pieces) -> torch.Tensor:
        windows, counts = (
            Windows.over(text.sizes, self.pretrained.window),
            np.diff(text.unit_offsets),
        )
        units = np.repeat(np.arange(len(counts)), counts)
        sums = torch.zeros(len(counts), self.width, device=self.encoder.device)
        sizes = windows.ends - windows.starts
        for batch in batches.by_length(np.arange(len(sizes)), sizes, _PIECES_AT_ONCE):
            own = Windows(*(x[batch] for x in windows))
            inputs, places, pieces = self._padded(text.ids, own)
            states = self._states(inputs).float()
            if self.pretrained.pooling is None:
                states = states.flatten(0, 1).index_select(0, to_device(self, places))
            else:  # each window of a document counts by its core
                pieces, cores = own.core_starts, to_device(self, own.core_ends - own.core_starts)
                states = self._pooled(states, inputs["attention_mask"]) * cores[:, None]
            sums.index_add_(0, to_device(self, units[pieces]), states)
        return sums / to_device(self, counts)[:, None]

    def _pooled(self, states: torch.Tensor, seen: torch.Tensor) -> torch.Tensor:
        """Each window's vector, as sentence-transformers makes it."""
        if self.pretrained.pooling == "cls":
            return states[:, 0]
        first = self.pretrained.n_unpooled
        states, seen = states[:, first:], seen[:, first:, None]
        if self.pretrained.pooling == "max":
            return states.masked_fill(seen == 0, -torch.inf).amax(dim=1)
        return (states * seen).sum(dim=1) / seen.sum(dim=1)

    def _states(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        with self._autocast():
            if not self.upper_half:
                return self.encoder(**inputs).last_hidden_state
            layers = self.encoder(**inputs, output_hidden_states=True).hidden_states
            length = inputs["input_ids"].shape[1]  # some encoders pad to whole blocks
            return torch.stack([x[:, :length] for x in layers[len(layers) // 2 :]]).mean(dim=0)

    def _padded(self, ids: np.ndarray, windows: Windows) -> tuple[dict, np.ndarray, np.ndarray]:
        """The encoder's inputs; where the cores' pieces stand in them, and in ``ids``."""
        before, after = self.pretrained.before, self.pretrained.after
        sizes = windows.ends - windows.starts
        columns = np.arange(-len(before), sizes.max() + len(after))
        pieces = windows.starts[:, None] + columns
        seen = columns < sizes[:, None] + len(after)
        padded = np.where(seen, ids.take(pieces, mode="clip"), self.pretrained.padding)
        padded[:, : len(before)] = before
        ends = len(before) + sizes[:, None] + np.arange(len(after))
        padded[np.arange(len(sizes))[:, None], ends] = after
        core = (pieces >= windows.core_starts[:, None]) & (pieces < windows.core_ends[:, None])
        inputs = {"input_ids": padded, "attention_mask": seen}
        inputs = {name: to_device(self, values.astype(np.int64)) for name, values in inputs.items()}
        return inputs, np.flatnonzero(core), pieces[core]

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.encoder.device.type, torch.bfloat16, enabled=self._uses_bfloat16)

    @cached_property
    def _uses_bfloat16(self) -> bool:
        device = self.encoder.device
        if self.precision == "float32" or (self.precision == "auto" and not has_bfloat16(device)):
            return False
        try:
            with torch.autocast(device.type, torch.bfloat16, cache_enabled=False):
                try_out(self.encoder)
        except RuntimeError:  # as in DeBERTa v1, whose mask is float32's least number
            if self.precision == "bfloat16":
                warnings.warn("This encoder cannot run in bfloat16, so uses float32.", stacklevel=1)
            return False
        return True
