"""A bidirectional LSTM whose weights are one flat vector a direction, learnt or generated."""

import numpy as np
import torch
from torch import nn

_APART = 0.5  # how far the second domain's or task's vector starts from the first's
_HELD_LR_SCALE = 0.01


def initial_weights(n_inputs: int, n_units: int) -> torch.Tensor:
    """Both directions' weights, in the order of ``nn.LSTM``'s parameters."""
    directions = [nn.LSTM(n_inputs, n_units).parameters() for _ in range(2)]
    return torch.stack([nn.utils.parameters_to_vector(part) for part in directions]).detach()


def run_lstm(weights: torch.Tensor, inputs: torch.Tensor, n_units: int) -> torch.Tensor:
    """One direction over (time, sentence, input), through torch's fused kernel."""
    gates, n_inputs = 4 * n_units, inputs.shape[2]
    # cuDNN reads the four parts in place only if they begin a storage of their own.
    parts = weights.clone().split([gates * n_inputs, gates * n_units, gates, gates])
    shaped = [parts[0].view(gates, n_inputs), parts[1].view(gates, n_units), *parts[2:]]
    start = inputs.new_zeros(1, inputs.shape[1], n_units)
    training = torch.is_grad_enabled()
    return torch.lstm(inputs, (start, start), shaped, True, 1, 0.0, training, False, False)[0]


def run_bilstm(
    weights: torch.Tensor, tokens: torch.Tensor, offsets: np.ndarray, n_units: int
) -> torch.Tensor:
    """Each token's forward and backward states; tokens come sentence after sentence.

    The backward LSTM reads each sentence reversed, so that padding always follows the last token
    and can change nothing. That is as exact as packing, and keeps the CPU's fused kernel.
    """
    lengths = np.diff(offsets)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    forwards = np.arange(offsets[-1]) - offsets[sentence]
    states = []
    for own, times in zip(weights, (forwards, lengths[sentence] - 1 - forwards), strict=True):
        places = torch.from_numpy(times * len(lengths) + sentence).to(
            tokens.device, non_blocking=tokens.is_cuda
        )
        padded = tokens.new_zeros(lengths.max() * len(lengths), tokens.shape[1])
        padded = padded.index_copy(0, places, tokens).view(-1, len(lengths), tokens.shape[1])
        states.append(run_lstm(own, padded, n_units).flatten(0, 1).index_select(0, places))
    return torch.cat(states, dim=1)


class SharedWeights(nn.Module):
    """The same weights for every domain and task."""

    def __init__(self, n_inputs: int, n_units: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(initial_weights(n_inputs, n_units))

    def forward(self, domain: int, task: int) -> torch.Tensor:
        return self.weights


class GeneratedWeights(nn.Module):
    """θ(d, t) = W ⊗ I_d ⊗ I_t: a tensor contracted with a domain's and a task's vector.

    All four combinations start as one LSTM, so one that is never trained starts sensible too.
    """

    def __init__(self, n_inputs: int, n_units: int, domain_size: int, task_size: int) -> None:
        super().__init__()
        first = initial_weights(n_inputs, n_units)
        self.tensor = nn.Parameter(first.new_zeros(domain_size, task_size, *first.shape))
        self.tensor.data[0, 0] = first
        self.domains, self.tasks = _two_vectors(domain_size), _two_vectors(task_size)
        self.vector_of = nn.Buffer(torch.eye(2))

    def tie_domains(self) -> None:
        """Give the target the source's vector, as nothing will train its own."""
        self.vector_of[1] = self.vector_of[0]

    def keep_domains_near(self, distance: float) -> None:
        """For a target without labels: left free, its language model would wreck its tagger."""
        self.domains.data[1, 1:] *= distance / _APART
        for vectors in (self.domains, self.tasks):
            vars(vectors)["lr_scale"] = _HELD_LR_SCALE

    def forward(self, domain: int, task: int) -> torch.Tensor:
        mix = torch.outer(self.vector_of[domain] @ self.domains, self.tasks[task]).view(1, -1)
        return (mix @ self.tensor.view(mix.shape[1], -1)).view(2, -1)


def _two_vectors(size: int) -> nn.Parameter:
    vectors = torch.zeros(2, size)
    vectors[:, 0] = 1
    vectors[1, 1:] = _APART * nn.functional.normalize(torch.randn(size - 1), dim=0)
    return nn.Parameter(vectors)
