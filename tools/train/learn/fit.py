"""The training loop of every network."""

import argparse
import copy
import itertools
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import torch
import weights
from torch import Tensor, nn

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# bfloat16 nearly doubles the speed, where it is native.
HALF = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
REPORT = 250  # steps from one checkpoint to the next
MEMORY = 300  # steps that the average of the weights looks back over

Network = TypeVar("Network", bound=nn.Module)
Loss = Callable[[], Tensor]  # runs the network on one example


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="the folder of the music, the cases and the checkpoints")
    parser.add_argument("steps", type=int)
    parser.add_argument("--start", type=Path, help="weights to go on from, unless there is a checkpoint")
    parser.add_argument("--stay", type=float, default=0, help="the share of the start that is mixed back in at the end")
    parser.add_argument("--earlier", type=Path, help="weights to mix in, in place of the start")
    parser.add_argument("--seed", type=int, default=0, help="of what the network is shown")
    parser.add_argument("--rate", type=float, default=2.5e-3)
    return parser


def orthogonal(update: Tensor) -> Tensor:
    """Even out singular values by Newton-Schulz steps, as the Muon optimiser does."""
    if len(update) > update.shape[1]:
        return orthogonal(update.mT).mT
    x: Tensor = (update / (update.norm() + 1e-9)).to(torch.bfloat16 if HALF else torch.float32)
    for _ in range(4):
        square = x @ x.mT
        x = torch.addmm(x, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Optimiser:
    """Muon for the matrices, and AdamW for the rest."""

    def __init__(self, network: nn.Module) -> None:
        self.matrices = [p for p in network.parameters() if p.dim() > 1 and len(p) >= 16]
        self.momenta = [torch.zeros_like(p) for p in self.matrices]
        others = [p for p in network.parameters() if p.dim() == 1 or len(p) < 16]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98))

    def step(self, rate: float, cores: Executor) -> None:
        @torch.no_grad()
        def muon(matrix: Tensor, momentum: Tensor) -> None:
            if matrix.grad is not None:
                update = orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.07), 0.93).reshape(len(matrix), -1))
                size = 0.2 * rate * max(update.shape) ** 0.5
                matrix.mul_(1 - 0.05 * rate).sub_(update.reshape(matrix.shape), alpha=size)

        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        list(cores.map(muon, self.matrices, self.momenta))


def set_up_thread() -> None:
    torch.set_flush_denormal(True)
    if DEVICE != "cpu":  # this slows every call a little
        torch.set_default_device(DEVICE)


def fit(
    name: str,
    network: Network,
    args: argparse.Namespace,
    losses: Callable[[Network, int], Iterator[Loss]],
    batch: int,
    validate: Callable[[Network], str],
) -> None:
    """Train on the losses, which begin anew from a seed. WORK/NAME.bin gets the running average of the weights."""
    checkpoint, step = args.work / f"{name}.pt", 0
    start = copy.deepcopy(network)
    if args.start:
        weights.load(network, args.start)
        weights.load(start, args.earlier or args.start)
    network.to(DEVICE)
    start.to(DEVICE)
    set_up_thread()
    cores = ThreadPoolExecutor(os.cpu_count(), initializer=set_up_thread)  # each takes an example of the batch
    average, optimiser = copy.deepcopy(network), Optimiser(network)
    if checkpoint.exists():
        step, *states = torch.load(checkpoint, DEVICE)
        for part, state in zip((network, average, optimiser.adam), states, strict=True):
            part.load_state_dict(state)

    def learn(loss: Loss) -> float:
        share = loss() / batch
        torch.autograd.backward(share)
        return share.item()

    stream, total, began = losses(network, args.seed + step + 1), 0.0, time.monotonic()
    while step < args.steps:
        step += 1
        network.zero_grad()
        total += sum(cores.map(learn, itertools.islice(stream, batch)))
        nn.utils.clip_grad_norm_(network.parameters(), 5, error_if_nonfinite=True)
        optimiser.step(args.rate * min(step / 100, 1, 0.02 + (1 - step / args.steps) / 0.7), cores)
        for mean, now in zip(average.parameters(), network.parameters(), strict=True):
            mean.data.lerp_(now.data, max(1 / MEMORY, 10 / (step + 9)))
        if step % REPORT == 0 or step == args.steps:
            draft = args.work / f"{name}.draft"
            torch.save([step, network.state_dict(), average.state_dict(), optimiser.adam.state_dict()], draft)
            draft.replace(checkpoint)
            weights.save(average, draft)
            draft.replace(args.work / f"{name}.bin")
            with torch.no_grad():
                verdict = validate(average) if step % (4 * REPORT) == 0 or step == args.steps else ""
            mean_loss = total / ((step - 1) % REPORT + 1)
            print(f"{name} {step}, {time.monotonic() - began:.0f} s: loss {mean_loss:.3f} {verdict}", flush=True)
            total = 0.0
    if args.start and args.stay:  # a short training forgets some of what a long one had taught
        for mean, old in zip(average.parameters(), start.parameters(), strict=True):
            mean.data.lerp_(old.data, args.stay)
        weights.save(average, args.work / f"{name}.bin")
        with torch.no_grad():
            print(f"{name}, with {args.stay} of its start: {validate(average)}")
