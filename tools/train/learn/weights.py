"""The product's file of weights.

Each layer is its outputs and inputs (uint16), then its weights input by input and its biases
(float16). A convolution's inputs go by frame, row and channel. An LSTM is a layer for its input
and one for its state, forwards and then backwards.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn


def layers(network: nn.Module) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield each layer's weights, with the outputs last, and its biases."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d):
            weights = layer.weight.data.permute(2, 3, 1, 0) if isinstance(layer, nn.Conv2d) else layer.weight.data.mT
            yield weights, torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias.data
        elif isinstance(layer, nn.LSTM):
            for of_input, of_state, input_bias, state_bias in layer.all_weights:
                yield of_input.data.mT, input_bias.data
                yield of_state.data.mT, state_bias.data


def save(network: nn.Module, path: Path) -> None:
    with path.open("wb") as file:
        for weights, bias in layers(network):
            file.write(np.array([len(bias), weights.numel() // len(bias)], "<u2").tobytes())
            file.write(torch.cat([weights.flatten(), bias]).half().cpu().numpy().tobytes())


def load(network: nn.Module, path: Path) -> None:
    """Read weights. The file may lack the last layers, which lets a network grow from an earlier one."""
    values, at = torch.from_numpy(np.fromfile(path, "<f2")), 0
    for weights, bias in layers(network):
        if at == len(values):
            return
        at += 2
        for part in (weights, bias):
            part.copy_(values[at : at + part.numel()].view(part.shape))
            at += part.numel()
    if at != len(values):
        raise ValueError(f"{path} holds another network")
