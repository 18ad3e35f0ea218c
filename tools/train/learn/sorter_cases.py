"""Reads the cases that `train cases` writes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from fit import DEVICE
from torch import Tensor


class Case(NamedTuple):
    notes: Tensor  # notes, features
    pairs: Tensor  # features, notes * notes
    weight: Tensor  # notes
    truth: Tensor  # notes, stems: each stem's energy in each note
    unsorted: int  # the network is told the stems of the notes from here on
    single: bool  # each stem is one instrument, so their number can be heard

    @property
    def stems(self) -> int:
        return self.truth.shape[1]


def read(path: Path) -> Case:
    data = torch.from_numpy(np.fromfile(path, np.int8))
    n, unsorted, stems, features, single = data[:20].view(torch.int32).tolist()
    data = data.to(DEVICE)
    end = 20 + 4 * n * (features + 1 + stems)
    notes, weight, truth = data[20:end].view(torch.float32).split([n * features, n, n * stems])
    pairs = data[end:].view(-1, n * n).float().div_(127)
    return Case(notes.view(n, -1), pairs, weight, truth.view(n, -1), unsorted, bool(single))
