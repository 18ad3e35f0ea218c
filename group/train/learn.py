"""Trains the grouping network.

usage: learn.py TRAIN VALID OUT STEPS [--start CHECKPOINT]

TRAIN and VALID are folders of cases. OUT gets the weights as the product embeds
them, and OUT.pt a checkpoint.
"""

import argparse
import random
import time
from pathlib import Path

import torch
from cases import Case, endless, load
from losses import gain, pair_losses, share_out
from network import Network
from torch import Tensor
from torch.nn.functional import cross_entropy

BATCH = 10  # cases in a step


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
    told = case.stems if case.unsorted < len(case.notes) or (case.stems > 1 and random.random() < 0.75) else 0
    # Real instruments differ from sound fonts: blur the features, note by note and for a whole mix.
    blur = 0.15 * torch.randn_like(case.notes) + 0.15 * torch.randn_like(case.notes[0])
    opinions, count = network(case.notes + blur * network.spread, case.pairs, case.weight, told)
    *early, last = pair_losses(opinions, case)
    loss = last + 0.25 * sum(early)
    if not told:
        return loss + 0.12 * cross_entropy(count, torch.tensor(case.stems - 1))
    return loss - separation * gain(share_out(opinions[-1], case), case) if separation else loss


@torch.no_grad()
def validate(network: Network, folder: Path) -> str:
    rows = []
    for case in map(load, sorted(folder.glob("*.case"))):
        if case.stems > 1:
            opinions, _ = network(case.notes, case.pairs, case.weight, case.stems)
            rows.append([pair_losses(opinions[-1:], case)[0], gain(share_out(opinions[-1], case), case)])
    loss, decibels = torch.tensor(rows).mean(0)
    return f"validation loss {loss:.4f}, gain {decibels:.2f} dB"


def export(network: Network, path: Path) -> None:
    """Write each layer as its outputs and inputs (uint16), then weights by input and biases (float16)."""
    with path.open("wb") as file:
        for layer in network.for_raw_features().modules():
            if isinstance(layer, torch.nn.Linear):
                file.write(torch.tensor(layer.weight.shape, dtype=torch.int16).numpy().tobytes())
                file.write(torch.cat([layer.weight.mT.flatten(), layer.bias]).detach().half().numpy().tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "valid", "out", "--start"):
        parser.add_argument(name, type=Path)
    parser.add_argument("steps", type=int)
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--separation", type=float, default=0, help="the weight of the gain in dB in the loss")
    args = parser.parse_args()
    torch.manual_seed(args.steps)
    torch.set_flush_denormal(True)
    random.seed(args.steps)
    cases = endless(args.train, random.Random(args.steps))
    network = Network(torch.cat([next(cases).notes for _ in range(100)]), len(next(cases).pairs))
    if args.start:
        network.load_state_dict(torch.load(args.start))
    optimiser, mean, began = Optimiser(network), 0.0, time.process_time()
    for step in range(1, args.steps + 1):
        network.zero_grad()
        for _ in range(BATCH):
            loss = loss_of(network, next(cases), args.separation)
            torch.autograd.backward(loss / BATCH)
            mean += (loss.item() - mean) / min(BATCH * step, 2000)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step(args.rate * min(step / 60, 1, 0.02 + (1 - step / args.steps) / 0.6))
        if step % 500 == 0 or step == args.steps:
            print(f"step {step}, {time.process_time() - began:.0f} s: loss {mean:.4f}, {validate(network, args.valid)}", flush=True)
            torch.save(network.state_dict(), f"{args.out}.pt")
            export(network, args.out)


if __name__ == "__main__":
    main()
