"""What the network is trained for, and how well it separates."""

import torch
from scipy.optimize import linear_sum_assignment
from sorter_cases import Case
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def pair_losses(opinions: list[Tensor], case: Case) -> list[Tensor]:
    """Return each opinion's cross-entropy. A quiet stem counts as much as a loud one."""
    shares, energy = case.truth / (case.truth.sum(1, keepdim=True) + 1e-20), case.truth[: case.unsorted]
    worth = (energy / (energy.sum(0) + 0.02 * energy.sum() + 1e-20)).sum(1) ** 0.6 + 1e-9
    known = case.weight[case.unsorted :] * 2 * worth.sum() / case.weight.sum()
    weight, target = worth[:, None] * torch.cat([worth, known]), shares[: case.unsorted] @ shares.mT
    weight /= weight.sum()
    return [
        binary_cross_entropy_with_logits(odds[: case.unsorted], target, weight, reduction="sum") for odds in opinions
    ]


def share_out(odds: Tensor, case: Case) -> Tensor:
    """Share each note among the stems by a symmetric NMF of the opinions, as the product does.

    Only the last steps carry gradients.
    """
    same, weight = odds.sigmoid(), case.weight[:, None]

    def update(shares: Tensor) -> Tensor:
        weighted = shares * weight
        shares = (shares * (same @ weighted) / (shares @ (shares.mT @ weighted) + 1e-9)).clamp(min=1e-6)
        return shares / shares.sum(1, keepdim=True)

    with torch.no_grad():
        shares = torch.zeros_like(case.truth)
        for stem in range(case.stems):  # start each stem from the largest company not yet taken
            free = ((1 - shares.sum(1)).clamp(min=0) ** 2 + 1e-4) * case.weight
            shares[:, stem] = same[(free * (same @ free)).argmax()]
        shares += 0.02
        for _ in range(14):
            shares = update(shares)
    for _ in range(6):
        shares = update(shares)
    return shares


def gain(shares: Tensor, case: Case) -> Tensor:
    """Return the gain over the mix in dB, were the stems within a note uncorrelated noises."""
    own, shares = case.truth[: case.unsorted], shares[: case.unsorted]
    others, energy = own.sum(1, keepdim=True) - own, own.sum(0)
    error = ((1 - shares) ** 2).mT @ own + (shares**2).mT @ others + 0.003 * energy
    table = 10 * torch.log10((others.sum(0) + 0.003 * energy + 1e-9) / (error + 1e-9))[:, energy >= 0.01 * energy.max()]
    rows, columns = linear_sum_assignment(table.detach().cpu(), maximize=True)
    return table[rows, columns].mean()
