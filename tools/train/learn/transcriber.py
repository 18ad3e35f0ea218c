"""Trains the transcriber, which says where each key of a stem starts and sounds. internal/transcriber runs it."""

import math
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from fit import DEVICE, HALF, Loss, arguments, fit
from torch import Tensor, nn
from torch.nn import functional

ROWS, KEYS, WIDTH = 300, 88, 32  # the rows are those under one window
FRAMES, CLIPS = 80, 6  # of one step
FLOOR, LOG_SCALE = 5e-4, 4  # a magnitude of FLOOR times the loudest is about the least that is heard
# The rows that a key hears under each window, from its own. Each comes with the rows on either side.
PARTIALS = ((-57, -36, -21, -3, 0, 3, 21, 36, 57, 72, 84, 93, 101, 108), (-36, 0, 36, 57, 72, 84, 93))
# How far each layer reaches to either side, in frames or in keys.
REACHES = ((1, 0), (0, 1), (0, 12), (2, 0), (0, 19), (4, 0), (0, 2), (8, 0), (0, 1), (1, 0))
BLUR = 2  # the frames to either side over which the masks of the long window are made
SUMMARY = 4  # the layer before which each key learns what the others hold


def conv(inputs: int, outputs: int, frames: int, keys: int, gain: float) -> nn.Conv2d:
    size, dilation = (3 if frames else 1, 3 if keys else 1), (max(frames, 1), max(keys, 1))
    layer = nn.Conv2d(inputs, outputs, size, padding=(frames, keys), dilation=dilation)
    nn.init.normal_(layer.weight, std=gain / layer.weight[0].numel() ** 0.5)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


def partials(magnitudes: Tensor) -> Tensor:
    """Take batch, frames, rows, and return batch, frames, keys, and the levels of each key's partials with its place."""
    offsets = torch.tensor([o + side for window in PARTIALS for o in window for side in (-1, 0, 1)])
    windows = torch.tensor([w for w, window in enumerate(PARTIALS) for _ in range(3 * len(window))])
    rows = 3 * torch.arange(KEYS)[:, None] + 1 + offsets
    rows = torch.where((rows >= 0) & (rows < ROWS), rows + ROWS * windows, 2 * ROWS)
    rows = torch.cat([rows, 2 * ROWS + 1 + torch.arange(KEYS)[:, None]], 1)
    constants = torch.cat([torch.zeros(1), torch.arange(KEYS) / (KEYS / 2) - 1]).expand(*magnitudes.shape[:2], -1)
    levels = torch.cat([torch.log1p(magnitudes / FLOOR) / LOG_SCALE, constants], -1)
    return levels.flatten(0, 1).index_select(1, rows.flatten()).view(*levels.shape[:2], KEYS, -1)


class Transcriber(nn.Module):
    """The same few layers for every key."""

    def __init__(self) -> None:
        super().__init__()
        self.first = conv(3 * sum(map(len, PARTIALS)) + 1, WIDTH, 1, 0, 1.4)
        self.layers = nn.ModuleList(conv(WIDTH, WIDTH, *reach, 0.4) for reach in REACHES)
        self.summary, self.out = conv(WIDTH, WIDTH, 0, 0, 0.2), conv(WIDTH, 16, 0, 0, 0.2)
        self.out.get_parameter("bias").data[:2] = -4
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, magnitudes: Tensor) -> Tensor:
        """Return batch, frames, keys, and the logits of a start, of a sound and of speech."""
        with torch.autocast(DEVICE, enabled=HALF and torch.is_grad_enabled()):
            x = self.first(partials(magnitudes).permute(0, 3, 1, 2)).relu_()
            for i, layer in enumerate(self.layers):
                if i == SUMMARY:
                    x = x + self.summary(functional.max_pool2d(x, (1, KEYS)))
                x = layer(x).add_(x).relu_()
            logits: Tensor = self.out(x).permute(0, 2, 3, 1)[..., :3].float()
            return logits


def bumps(frames: int, rows: int, decibels: float) -> Tensor:
    """Return a smooth gain for each frame and row, through so many random points."""
    points = torch.randn(1, 1, frames, rows) * decibels * math.log(10) / 20
    return functional.interpolate(points, (FRAMES, ROWS), mode="bilinear", align_corners=True)[0, 0].exp()


def excerpt(path: Path) -> Tensor:
    case = np.load(path, mmap_mode="r")
    at = random.randrange(len(case) - FRAMES)
    return torch.from_numpy(np.array(case[at : at + FRAMES])).to(DEVICE, torch.float32)


def separated(own: Tensor, other: Tensor) -> Tensor:
    """Mix two stems, each frames, windows, rows, and take the first out as the product does: by a mask that errs,
    and whose window lies between the two."""
    estimates = torch.stack([own.prod(1), other.prod(1)]).sqrt_().add_(1e-5)
    estimates[1] *= bumps(random.randint(1, 12), random.randint(4, 100), random.uniform(1, 6))
    blurred = functional.avg_pool2d(estimates, (2 * BLUR + 1, 1), 1, (BLUR, 0))
    odds = torch.stack([blurred[1] / blurred[0], estimates[1] / estimates[0]], 1)
    return torch.hypot(own, other) / (1 + odds ** random.choice((1, 2)))


def clip(path: Path, others: list[Path]) -> Tensor:
    """Return some frames of a case, through another microphone, with noise, and often out of a mix."""
    lines = excerpt(path)
    rows = lines[:, : 2 * ROWS].view(FRAMES, 2, ROWS)
    if random.random() < 0.55:
        other = excerpt(random.choice(others))[:, : 2 * ROWS].view(FRAMES, 2, ROWS)
        rows.copy_(separated(rows, other * 10 ** random.uniform(-0.8, 0.25)))
    gain = bumps(1, 4, 5) * bumps(1, random.randint(10, 60), 3) * 10 ** random.uniform(-0.4, 0.2)
    if random.random() < 0.15:
        gain[:, random.randint(250, ROWS) :] = 0
    noise = torch.rand(FRAMES, 2, ROWS) * (bumps(1, 5, 8) * 10 ** random.uniform(-4.5, -2.5))[:, None]
    rows.copy_(torch.hypot(rows * gain[:, None], noise))
    return lines


def entropy(logits: Tensor, truth: Tensor, emphasis: float = 1) -> Tensor:
    """Return the cross-entropy for each frame, where the truth is known."""
    weight = (truth >= 0) * (1 + (emphasis - 1) * truth)
    total = functional.binary_cross_entropy_with_logits(logits, truth.clamp(min=0), weight, reduction="sum")
    return total / truth.shape[:2].numel()


def loss(network: Transcriber, lines: Tensor) -> Tensor:
    rows, starts, sounds, spoken = lines.split([2 * ROWS, KEYS, KEYS, 1], -1)
    start, sound, speech = network(rows).unbind(-1)
    return entropy(start, starts, 2) + 0.35 * entropy(sound, sounds) + 0.3 * entropy(speech.mean(-1, True), spoken)


def main() -> None:
    args = arguments(__doc__).parse_args()

    def losses(network: Transcriber, seed: int) -> Iterator[Loss]:
        random.seed(seed)
        while True:
            paths = sorted(args.work.glob("transcribed/train/*.npy"))
            others = paths + 25 * [path for path in paths if "drums" in path.name]
            for _ in range(500):
                yield partial(loss, network, torch.stack([clip(path, others) for path in random.sample(paths, CLIPS)]))

    def validate(network: Transcriber) -> str:
        paths = sorted(args.work.glob("transcribed/valid/*.npy"))
        cases = (torch.from_numpy(np.load(path)[None, :400]).to(DEVICE, torch.float32) for path in paths)
        return f"held out {np.mean([float(loss(network, case)) for case in cases]):.3f}"

    torch.manual_seed(0)
    fit("transcriber", Transcriber(), args, losses, 1, validate)


if __name__ == "__main__":
    main()
