"""Trains the refiner, which corrects each stem's mask."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from fit import DEVICE, Loss, arguments, fit
from mask_losses import decibels, entropy, truth_of
from torch import Tensor
from unet import FEATURES, ROWS, UNet

FRAMES = 128  # of each case that are learned from at a time
LOG_SCALE, UNIT = 3, 32  # as in internal/refiner, and what a stored input of 1 is


class Case(NamedTuple):
    inputs: Tensor  # stems, frames, rows, features
    power: Tensor  # cells; it adds up to 1
    shares: Tensor  # stems, cells: the masks that would give the least error


def refiner() -> UNet:
    return UNet((16, 16, 32), 96, 3, recurrent=False)


def read(path: Path, most: int) -> Case:
    """Read up to so many frames of what `train cases` wrote."""
    stems, frames = map(int, np.fromfile(path, np.int32, 2))
    frame = np.dtype([("inputs", "i1", (stems, ROWS, FEATURES)), ("powers", "f4", (stems, ROWS))])
    count = min(most, frames)
    data = np.fromfile(path, frame, count, offset=8 + frame.itemsize * random.randint(0, frames - count))
    inputs = torch.from_numpy(data["inputs"].swapaxes(0, 1).astype(np.float32, order="C")).to(DEVICE).div_(UNIT)
    return Case(inputs, *truth_of(torch.from_numpy(data["powers"].swapaxes(0, 1).reshape(stems, -1)).to(DEVICE)))


def logits_of(network: UNet, inputs: Tensor) -> Tensor:
    bias, mask, opinion = network(inputs).unbind(-1)
    logits: Tensor = bias + LOG_SCALE * ((0.6 + mask) * inputs[..., 0] + (0.4 + opinion) * inputs[..., 1])
    return logits


def masks_of(network: UNet, inputs: Tensor) -> Tensor:
    return logits_of(network, inputs).flatten(1).softmax(0)


def error(masks: Tensor, case: Case) -> Tensor:
    return decibels((masks - case.shares).square() @ case.power).mean()


def loss_of(network: UNet, case: Case) -> Tensor:
    masks = masks_of(network, case.inputs)
    return error(masks, case) + 1.5 * entropy(masks, case.power, case.shares)


def main() -> None:
    args = arguments(__doc__).parse_args()

    def losses(network: UNet, seed: int) -> Iterator[Loss]:
        random.seed(seed)
        while True:
            paths = sorted(args.work.glob("cases/train/*.cells"))
            for path in random.sample(paths, min(len(paths), 1000)):
                case = read(path, FRAMES)
                # The namer does better on its own music than on other people's: at times, blunt its opinion.
                case.inputs[..., 1] *= random.choice((1, 1, random.random()))
                yield partial(loss_of, network, case)

    def validate(network: UNet) -> str:
        gains = []
        for path in sorted(args.work.glob("cases/valid/*.cells"))[:60]:
            case = read(path, 10**6)
            before = (case.inputs[..., 3].flatten(1) + 1) / 2
            gains.append(float(error(before, case) - error(masks_of(network, case.inputs), case)))
        return f"gain {np.mean(gains):.2f} dB"

    torch.manual_seed(0)
    fit("refiner", refiner(), args, losses, 3, validate)


if __name__ == "__main__":
    main()
