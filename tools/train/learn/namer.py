"""Trains the namer, which gives each cell to the classes of sound."""

import itertools
import random
import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from fit import DEVICE, Loss, arguments, fit
from mask_losses import decibels, entropy, truth_of
from torch import Tensor
from unet import FEATURES, ROWS, UNet, mirrored

CLASSES, FRAMES = 12, 448
EVERY = 3  # neighbouring frames are much alike, so only some are judged
JUDGED = len(range(0, FRAMES, EVERY))
ASKED = {"voice": 0x001, "drums": 0x00E, "bass": 0x010, "rest": 0xFE0}  # sets of classes, a bit for each
WORTH = {ASKED["voice"]: 2.0}
POOL, USES = 200, 4  # mixing a clip costs nearly as much as learning from it, so each is used a few times
BATCH, HELD_OUT = 4, 100  # clips


class Clip(NamedTuple):
    sets: list[int]  # each stem's classes
    features: Tensor  # frames, rows, features
    power: Tensor  # judged cells; it adds up to 1
    shares: Tensor  # stems, cells: the masks that would give the least error


def namer() -> UNet:
    return UNet((32, 48, 96), 256, CLASSES, recurrent=True)


def clips(work: Path, music: str, seed: int) -> Iterator[Clip]:
    """Yield what `train clips` writes."""
    command: list[str | Path] = [work / "train", "clips", work / "music" / music, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as mixer:

        def read(*shape: int) -> Tensor:
            assert mixer.stdout
            values = np.frombuffer(mixer.stdout.read(4 * int(np.prod(shape))), np.float32)
            return torch.from_numpy(values.reshape(shape).copy()).to(DEVICE)

        def read_clip() -> Clip:
            sets = [int(s) for s in read(CLASSES) if s]
            return Clip(sets, read(FRAMES, ROWS, FEATURES).half(), *truth_of(read(len(sets), JUDGED * ROWS)))

        with ThreadPoolExecutor(1) as reader:  # so that the mixer works while the network learns
            ahead = deque(reader.submit(read_clip) for _ in range(BATCH * 2))
            while True:
                ahead.append(reader.submit(read_clip))
                yield ahead.popleft().result()


def asked_of(sets: list[int]) -> list[int]:
    """Return the stems that can be asked for, joined where a true stem holds several of them."""
    asked = list(ASKED.values())
    for own in sets:
        asked = [a for a in asked if not a & own] + [sum(a for a in asked if a & own)]
    return asked


def members(sets: list[int], parts: list[int]) -> Tensor:
    return torch.tensor([[float(bool(s & part)) for part in parts] for s in sets])


def errors(logits: Tensor, clip: Clip) -> tuple[Tensor, dict[int, Tensor], Tensor]:
    """Return the share of the mix that is wrong in each true and each asked stem, and the cross-entropy."""
    asked = asked_of(clip.sets)
    odds = logits.reshape(-1, CLASSES).mT.contiguous().softmax(0)
    masks = members(clip.sets + asked, [1 << c for c in range(CLASSES)]) @ odds
    wrong = (masks - torch.cat([clip.shares, members(asked, clip.sets) @ clip.shares])).square() @ clip.power
    n = len(clip.sets)
    return wrong[:n], dict(zip(asked, wrong[n:], strict=True)), entropy(masks[:n], clip.power, clip.shares)


def loss_of(network: UNet, features: Tensor, clip: Clip) -> Tensor:
    own, asked, surprise = errors(network(features[None], EVERY), clip)
    named = sum(WORTH.get(s, 1) * decibels(wrong) for s, wrong in asked.items()) / 5
    return named + 0.7 * decibels(own).mean() + 3 * surprise


def main() -> None:
    args = arguments(__doc__).parse_args()
    held_out = list(itertools.islice(clips(args.work, "valid", 0), min(HELD_OUT, 4 * args.steps)))

    def losses(network: UNet, seed: int) -> Iterator[Loss]:
        random.seed(seed)
        fresh, pool = clips(args.work, "train", seed), list[Clip]()
        while True:
            while len(pool) < min(POOL, args.steps) * USES:
                pool += USES * [next(fresh)]
            clip = pool.pop(random.randrange(len(pool)))
            yield partial(loss_of, network, mirrored(clip.features), clip)

    def validate(network: UNet) -> str:
        gains: dict[int, list[float]] = {s: [] for s in ASKED.values()}
        for clip in held_out:
            for stem, wrong in errors(network(clip.features[None], EVERY), clip)[1].items():
                others = (1 - members([stem], clip.sets) @ clip.shares).square() @ clip.power
                if stem in gains and 0.1 < others < 0.98:
                    gains[stem].append(float(decibels(others) - decibels(wrong)))
        return " ".join(f"{name} {np.mean(gains[s]):.2f} dB" for name, s in ASKED.items())

    torch.manual_seed(0)
    fit("namer", namer(), args, losses, BATCH, validate)


if __name__ == "__main__":
    main()
