"""Trains the grouping network.

usage: learn.py TRAIN VALID OUT STEPS [--start CHECKPOINT]

TRAIN and VALID are folders of cases. OUT gets the checkpoint.
"""

import argparse
import random
from multiprocessing import get_context
from pathlib import Path

import torch
from sorter_cases import Case, endless, read, unpack
from sorter_losses import gain, pair_losses, share_out
from sorter_network import Network
from torch import Tensor
from torch.nn.functional import cross_entropy

WORKERS, BATCH = 2, 10  # processes, and cases in a step
RATE = 3e-3
# How often a case of 1, 2, ... stems is shown without their number. This evens out how common each number is.
COUNTING = (1, 0.25, 0.22, 0.4, 0.9, 0.9)
SEPARATION = 0.015  # what a dB of gain is worth in the loss, in the second half of the training


def orthogonal(update: Tensor) -> Tensor:
    """Even out singular values by Newton-Schulz steps, as the Muon optimiser does."""
    x: Tensor = update / (update.norm() + 1e-9)
    for _ in range(5):
        square = x @ x.mT
        x = 3.4445 * x + (2.0315 * square @ square - 4.775 * square) @ x
    return x


class Optimiser:
    """Muon for the large matrices, and AdamW for the rest."""

    def __init__(self, network: Network) -> None:
        self.large = {p: torch.zeros_like(p) for p in network.parameters() if p.dim() == 2 and min(p.shape) >= 64}
        self.adam = torch.optim.AdamW([p for p in network.parameters() if p not in self.large], betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = 1.5 * rate
        self.adam.step()
        for weights, momentum in self.large.items():
            if weights.grad is not None:
                update = weights.grad.lerp(momentum.lerp_(weights.grad, 0.07), 0.93)
                update = orthogonal(update.mT).mT if len(update) > update.shape[1] else orthogonal(update)
                weights.mul_(1 - 0.08 * rate).sub_(update, alpha=0.2 * rate * max(update.shape) ** 0.5)


def loss_of(network: Network, case: Case, separation: float) -> Tensor:
    counting = case.unsorted == len(case.notes) and random.random() < COUNTING[case.stems - 1]
    told = 0 if counting else case.stems
    # Real instruments differ from sound fonts: blur the features, note by note and for a whole mix.
    blur = 0.15 * torch.randn_like(case.notes) + 0.15 * torch.randn_like(case.notes[0])
    opinions, count = network(case.notes + blur * network.spread, case.pairs, case.weight, told)
    *early, last = pair_losses(opinions, case)
    loss = last + 0.25 * sum(early)
    if not told:
        return loss + 0.25 * cross_entropy(count, torch.tensor(case.stems - 1))
    return loss - separation * gain(share_out(opinions[-1], case), case) if separation else loss


@torch.no_grad()
def validate(network: Network, folder: Path) -> str:
    rows = []
    for case in map(unpack, map(read, sorted(folder.glob("*.case")))):
        if case.stems > 1:
            opinions, _ = network(case.notes, case.pairs, case.weight, case.stems)
            rows.append([pair_losses(opinions[-1:], case)[0], gain(share_out(opinions[-1], case), case)])
    loss, decibels = torch.tensor(rows).mean(0)
    return f"validation loss {loss:.4f}, gain {decibels:.2f} dB"


def work(network: Network, args: argparse.Namespace, worker: int, done: Tensor) -> None:
    """Train on this worker's share of the cases. The workers update the same weights without waiting for each other."""
    torch.manual_seed(worker)
    random.seed(worker)
    cases, optimiser, mean = endless(sorted(args.train.glob("*.case"))[worker :: len(done)]), Optimiser(network), 0.0
    while (step := int(done.sum())) < args.steps:
        done[worker] += 1
        network.zero_grad()
        for _ in range(BATCH):
            loss = loss_of(network, next(cases), SEPARATION * (step > args.steps / 2))
            torch.autograd.backward(loss / BATCH)
            mean += (loss.item() - mean) / 1000
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step(RATE * min(int(done[worker]) / 60, 1, 0.02 + (1 - step / args.steps) / 0.7))
        if worker == 0 and done[0] % 800 == 0:
            print(f"step {step}: loss {mean:.4f}, {validate(network, args.valid)}", flush=True)
            torch.save(network.state_dict(), args.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "valid", "out", "--start"):
        parser.add_argument(name, type=Path)
    parser.add_argument("steps", type=int)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    some = [unpack(read(path)) for path in sorted(args.train.glob("*.case"))[:100]]
    network = Network(torch.cat([case.notes for case in some]), len(some[0].pairs)).share_memory()
    if args.start:
        network.load_state_dict(torch.load(args.start))
    done = torch.zeros(WORKERS, dtype=torch.long).share_memory_()
    workers = [get_context("fork").Process(target=work, args=(network, args, i, done)) for i in range(WORKERS)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise SystemExit("a worker failed")
    print(validate(network, args.valid))
    torch.save(network.state_dict(), args.out)


if __name__ == "__main__":
    main()
