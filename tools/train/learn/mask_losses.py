"""How wrong masks are. Masks and shares are stems by cells."""

import torch
from torch import Tensor


def truth_of(powers: Tensor) -> tuple[Tensor, Tensor]:
    """From each stem's part of the mix's power, return that power with a sum of 1, and the masks of least error."""
    power = powers.sum(0).clamp(min=0) + 1e-20
    return power / power.sum(), powers / (power + 1e-6 * power.mean())


def decibels(wrong: Tensor) -> Tensor:
    """Return a share of the mix in dB, with a floor under which errors do not matter."""
    return 10 * torch.log10(wrong + 3e-3)


def entropy(masks: Tensor, power: Tensor, shares: Tensor) -> Tensor:
    """Return the cross-entropy, in which quiet cells count for more than their power: they are heard too."""
    weight = power**0.4
    return -((masks + 1e-5).log() * shares.clamp(0, 1)).sum(0) @ weight / weight.sum()
