"""Hands a trained network to the product.

usage: export.py CHECKPOINT FOLDER

FOLDER gets weights.bin, and testdata/reference.json with PyTorch's answers for the Go tests.
"""

import json
import sys
from pathlib import Path

import torch
from sorter_network import Network
from torch import Tensor

NOTES = 9


def wave(rows: int, columns: int, step: float) -> Tensor:
    i = torch.arange(rows * columns, dtype=torch.float64)
    return (0.5 * torch.sin(step * i * (i % 7 + 1))).float().view(rows, columns)


@torch.no_grad()
def main(checkpoint: Path, folder: Path) -> None:
    state = torch.load(checkpoint)
    features, pair_features = len(state["centre"]), state["pair.weight"].shape[1]
    network = Network(torch.rand(2, features), pair_features)
    network.load_state_dict(state)
    # The first layer takes over the standardising, and the weights are rounded as they are stored.
    network.up.bias.sub_(network.up.weight[:, :features].div_(network.spread) @ network.centre)
    network.centre.zero_()
    network.spread.fill_(1)
    network.half().float()

    # Each layer is its outputs and inputs (uint16), then weights by input and biases (float16).
    with (folder / "weights.bin").open("wb") as file:
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear):
                file.write(torch.tensor(layer.weight.shape, dtype=torch.int16).numpy().tobytes())
                file.write(torch.cat([layer.weight.mT.flatten(), layer.bias]).half().numpy().tobytes())

    weight = torch.linspace(0.2, 1.8, NOTES)
    opinions, count = network(
        wave(NOTES, features, 0.37), wave(NOTES**2, pair_features, 0.11).mT.contiguous(), weight, 3
    )
    answers = {"weight": weight, "same": opinions[-1].sigmoid().flatten(), "count": count}
    (folder / "testdata").mkdir(exist_ok=True)
    (folder / "testdata/reference.json").write_text(
        json.dumps({name: [round(x, 5) for x in values.tolist()] for name, values in answers.items()}) + "\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
