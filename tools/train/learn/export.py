"""Hands trained networks to the product.

usage: export.py WORK INTERNAL NAME...

INTERNAL/NAME gets weights.bin, and testdata/reference.json with PyTorch's answers for its Go test.
"""

import json
import shutil
import sys
from pathlib import Path

import namer
import refiner
import sorter_network
import torch
import transcriber
import weights
from torch import Tensor
from unet import FEATURES, ROWS

NOTES, FRAMES, EVERY = 9, 24, 97  # the size of the questions, and which cells' answers are kept


def wave(*shape: int, step: float) -> Tensor:
    """Return what nntest.Wave does."""
    i = torch.arange(torch.Size(shape).numel(), dtype=torch.float64)
    return (0.5 * torch.sin(step * i * (i % 7 + 1))).float().view(shape)


def ask_namer(path: Path) -> dict[str, Tensor]:
    weights.load(network := namer.namer(), path)
    return {"voice": network(wave(1, FRAMES, ROWS, FEATURES, step=0.37)).softmax(-1)[..., 0].flatten()[::EVERY].log()}


def ask_refiner(path: Path) -> dict[str, Tensor]:
    weights.load(network := refiner.refiner(), path)
    return {"logits": refiner.logits_of(network, wave(1, FRAMES, ROWS, FEATURES, step=0.37)).flatten()[::EVERY]}


def ask_sorter(path: Path) -> dict[str, Tensor]:
    weights.load(network := sorter_network.Network(), path)
    pairs = wave(NOTES**2, sorter_network.PAIR_FEATURES, step=0.11).mT.contiguous()
    weight = torch.linspace(0.2, 1.8, NOTES)
    opinions, count = network(wave(NOTES, sorter_network.FEATURES, step=0.37), pairs, weight, 3)
    return {"weight": weight, "same": opinions[-1].sigmoid().flatten(), "count": count}


def ask_transcriber(path: Path) -> dict[str, Tensor]:
    weights.load(network := transcriber.Transcriber(), path)
    start, sound, speech = network(wave(1, 2 * FRAMES, 2 * transcriber.ROWS, step=0.37) ** 8).unbind(-1)
    logits = {"starts": start.flatten()[::EVERY], "sounds": sound.flatten()[::EVERY], "spoken": speech[0].mean(-1)}
    return {name: values.sigmoid().log() for name, values in logits.items()}


@torch.no_grad()
def main(work: Path, internal: Path, names: list[str]) -> None:
    for name in names:
        path = Path(shutil.copy(work / f"{name}.bin", internal / name / "weights.bin"))
        questions = {"namer": ask_namer, "refiner": ask_refiner, "sorter": ask_sorter, "transcriber": ask_transcriber}
        answers = questions[name](path)
        (internal / name / "testdata").mkdir(exist_ok=True)
        (internal / name / "testdata/reference.json").write_text(
            json.dumps({key: [round(x, 5) for x in values.tolist()] for key, values in answers.items()}) + "\n"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
