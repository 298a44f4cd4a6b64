"""Where a network runs, in what precision, and with which random numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np
import torch
from torch import nn

# torch's generators belong to the process, so threads that seed them must take turns.
_GENERATORS = RLock()


def choose_device(name: str, must_exist: bool = True) -> torch.device:
    """The named device. ``"auto"`` is a CUDA or Apple GPU where there is one, else the CPU."""
    present = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        name = present.type if present is not None and present.type in ("cuda", "mps") else "cpu"
    try:
        device = torch.device(name)
    except RuntimeError, TypeError:
        raise ValueError(
            f'device must be "auto", "cpu", "cuda" or the like, not {name!r}.'
        ) from None
    if device.type == "cpu" or (
        present is not None
        and present.type == device.type
        and (device.index or 0) < torch.accelerator.device_count()
    ):
        return device
    if must_exist:
        raise ValueError(f'This machine has no device {name!r}. Use device="auto".')
    return torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself; emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch inside the block, and leave the caller's random numbers as they were."""
    on_gpu = device.type != "cpu"
    kind = device.type if on_gpu else "cuda"
    with _GENERATORS, torch.random.fork_rng([device] if on_gpu else [], device_type=kind):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            state = torch.Generator(device).manual_seed(seed).get_state()
            torch.get_device_module(device).set_rng_state(state, device)
        yield


def to_device(module: nn.Module, values: np.ndarray) -> torch.Tensor:
    """An array as a tensor on the module's device."""
    device = next(module.parameters()).device
    # Only CUDA is sure to have read the array by the time that the call returns.
    return torch.from_numpy(values).to(device, non_blocking=device.type == "cuda")
