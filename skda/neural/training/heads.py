"""From a network's state at each token to tags, in each domain's tag set."""

import numpy as np
import torch
from torch import nn

from skda.corpus import allowed_transitions, index_of, look_up
from skda.neural.training import crf
from skda.neural.training.data import TagSet
from skda.neural.training.hardware import to_device
from skda.tag import Chain


class TagHeads(nn.Module):
    """A linear layer and transition weights for each tag set, the source's first.

    A target tag's score is added to that of its namesake in the source, so a few target labels
    need only teach the difference. Without transitions, the loss is the softmax's.
    """

    def __init__(
        self,
        width: int,
        tag_sets: list[TagSet],
        transitions: bool,
        margin: float = 0.0,
        lr_scale: float = 1.0,
    ) -> None:
        super().__init__()
        self.tag_sets, self.margin = tag_sets, margin
        sizes = [len(tag_set.tags) for tag_set in tag_sets]
        self.layers = nn.ModuleList(nn.Linear(width, size) for size in sizes)
        self.transitions = nn.ParameterList(
            nn.Parameter(torch.zeros(size, size), requires_grad=transitions) for size in sizes
        )
        for weight in self.layers[1:].parameters():
            nn.init.zeros_(weight)
        for module in self.modules():
            vars(module)["lr_scale"] = lr_scale
        namesakes = look_up(tag_sets[-1].tags, index_of(tag_sets[0].tags))
        self._namesakes = (np.arange(sizes[0])[:, None] == namesakes).astype(np.float32)

    def of_domain(self, domain: int) -> int:
        """The head that tags a domain: its own, or else the only one."""
        return min(domain, len(self.layers) - 1)

    def forward(self, states: torch.Tensor, head: int) -> torch.Tensor:
        scores = self.layers[head](states)
        if head and self._namesakes.any():
            scores = scores + self.layers[0](states) @ to_device(self, self._namesakes)
        return scores

    def loss(
        self,
        states: torch.Tensor,
        head: int,
        offsets: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
    ) -> torch.Tensor:
        """−Σ weight × log p(known tags), with the margin taken off each known tag's score."""
        scores = self(states, head)
        if self.margin:
            known = labels[:, None] == np.arange(scores.shape[1])
            scores = scores - self.margin * to_device(self, known)
        return crf.negative_log_likelihood(scores, self.transitions[head], offsets, labels, weights)

    def chain(self, head: int) -> Chain:
        """The transitions for decoding, which forbid ill-formed spans."""
        tag_set = self.tag_sets[head]
        allowed = allowed_transitions(tag_set.tags, tag_set.learned_scheme)
        return crf.chain_of(self.transitions[head], allowed)
