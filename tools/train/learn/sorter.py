"""Trains the sorter, which says of each pair of notes whether one instrument plays both."""

import random
from collections.abc import Iterator
from functools import partial

import torch
from fit import Loss, arguments, fit
from sorter_cases import Case, read
from sorter_losses import gain, pair_losses, share_out
from sorter_network import Network
from torch import Tensor
from torch.nn.functional import cross_entropy

# How often a case of 1, 2, ... instruments is shown without their number. This evens out how common each number is.
COUNTING = (0.5, 0.25, 0.22, 0.4, 0.9, 0.9)
SEPARATION = 0.015  # what a dB of gain is worth in the loss


def loss_of(network: Network, case: Case, spread: Tensor) -> Tensor:
    counting = case.single and case.unsorted == len(case.notes) and random.random() < COUNTING[case.stems - 1]
    # One instrument is not to be split, however many stems are asked for.
    told = 0 if counting else case.stems if case.stems > 1 else random.randint(2, 4)
    # Other people's recordings differ from ours: blur the features, note by note and for a whole mix.
    blur = 0.15 * torch.randn_like(case.notes) + 0.15 * torch.randn_like(case.notes[0])
    opinions, count = network(case.notes + blur * spread, case.pairs, case.weight, told)
    *early, last = pair_losses(opinions, case)
    loss = last + 0.25 * sum(early)
    if not told:
        return loss + 0.25 * cross_entropy(count, torch.tensor(case.stems - 1))
    return loss - SEPARATION * gain(share_out(opinions[-1], case), case) if case.stems > 1 else loss


def main() -> None:
    args = arguments(__doc__).parse_args()
    some = [read(path) for path in sorted(args.work.glob("cases/train/*.notes"))[:100]]
    spread = torch.cat([case.notes for case in some]).std(0).clamp(min=0.15)

    def losses(network: Network, seed: int) -> Iterator[Loss]:
        random.seed(seed)
        while True:
            paths = sorted(args.work.glob("cases/train/*.notes"))
            for path in random.sample(paths, min(len(paths), 1000)):
                yield partial(loss_of, network, read(path), spread)

    def validate(network: Network) -> str:
        rows = []
        for case in map(read, sorted(args.work.glob("cases/valid/*.notes"))):
            if case.stems > 1:
                opinions, _ = network(case.notes, case.pairs, case.weight, case.stems)
                rows.append([pair_losses(opinions[-1:], case)[0], gain(share_out(opinions[-1], case), case)])
        loss, decibels = torch.tensor(rows).mean(0)
        return f"validation loss {loss:.4f}, gain {decibels:.2f} dB"

    torch.manual_seed(0)
    fit("sorter", Network(), args, losses, 8, validate)


if __name__ == "__main__":
    main()
