"""Reads the cases that `train cases` writes."""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Case(NamedTuple):
    notes: Tensor  # notes, features
    pairs: Tensor  # features, notes * notes
    weight: Tensor  # notes
    truth: Tensor  # notes, stems: each stem's energy in each note
    unsorted: int  # the network is told the stems of the notes from here on

    @property
    def stems(self) -> int:
        return self.truth.shape[1]


def read(path: Path) -> Tensor:
    return torch.from_numpy(np.fromfile(path, np.int8))


def unpack(data: Tensor) -> Case:
    n, unsorted, stems, features, _ = data[:20].view(torch.int32).tolist()
    end = 20 + 4 * n * (features + 1 + stems)
    notes, weight, truth = data[20:end].view(torch.float32).split([n * features, n, n * stems])
    return Case(notes.view(n, -1), data[end:].view(-1, n * n).float().div_(127), weight, truth.view(n, -1), unsorted)


def endless(paths: list[Path]) -> Iterator[Case]:
    """Yield the cases again and again. They stay in memory, at about a megabyte each."""
    remembered = cache(read)
    while True:
        yield from (unpack(remembered(path)) for path in random.sample(paths, len(paths)))
