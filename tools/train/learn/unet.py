"""The U-Net over cells that the namer and the refiner share. internal/nn runs the same steps in Go.

Tensors are batch, channels, frames, rows, with the channels innermost in memory.
"""

import random

import torch
from fit import DEVICE, HALF
from torch import Tensor, nn

ROWS, FEATURES, HEAD = 320, 16, 16
DILATIONS = (1, 2, 4, 8)


def conv(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int] = (1, 1), gain: float = 1
) -> nn.Conv2d:
    padding = (size[0] - stride[0]) // 2, (size[1] - stride[1]) // 2
    layer = nn.Conv2d(inputs, outputs, size, stride, padding)
    nn.init.normal_(layer.weight, std=gain * (1.5 / layer.weight[0].numel()) ** 0.5)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


def unfold(x: Tensor, rows: int) -> Tensor:
    """Deal each row's channels out to several rows."""
    return x.permute(0, 2, 3, 1).reshape(len(x), x.shape[2], rows, -1).permute(0, 3, 1, 2)


def twice(x: Tensor, skip: Tensor) -> Tensor:
    """Add each frame of x to two of skip."""
    pairs = skip.permute(0, 2, 3, 1).unflatten(1, (-1, 2)) + x.permute(0, 2, 3, 1)[:, :, None]
    return pairs.flatten(1, 2).permute(0, 3, 1, 2)


def mirrored(features: Tensor) -> Tensor:
    """Swap left and right, half of the time."""
    return features * features.new_tensor([1.0] * 13 + [-1, 1, -1]) if random.random() < 0.5 else features


class Block(nn.Module):
    """A convolution, and then two dense layers across the rows, which can relate a note's partials."""

    def __init__(self, width: int, rows: int) -> None:
        super().__init__()
        self.conv = conv(width, width, (3, 3), gain=0.5)
        self.gather, self.scatter = nn.Linear(rows, 32, bias=False), nn.Linear(32, rows, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.conv(x).relu_()
        across: Tensor = self.scatter(self.gather(x.permute(0, 2, 1, 3).contiguous()).relu_())
        return x + across.permute(0, 2, 1, 3)


class Recurrence(nn.Module):
    """An LSTM in each direction of time. It follows each row by itself, and adds to its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.merge = nn.Linear(width, width)
        nn.init.normal_(self.merge.weight, std=0.1 / width**0.5)
        nn.init.zeros_(self.merge.bias)
        for name, bias in self.lstm.named_parameters():
            if name.startswith("bias_ih"):  # the forget gates start with memories from short to long
                bias.data[width // 2 : width] = torch.linspace(0, 3, width // 2)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.permute(0, 3, 2, 1).flatten(0, 1)
        heard: Tensor = self.merge(self.lstm(nn.functional.layer_norm(rows, rows.shape[-1:]))[0])
        return x + heard.unflatten(0, (len(x), -1)).permute(0, 3, 2, 1)


class UNet(nn.Module):
    """Halves the rows three times and the frames twice, listens along time, and comes back.

    Its convolutions reach about a second either way. A recurrent one hears all of its input.
    """

    def __init__(self, widths: tuple[int, int, int], summary: int, outputs: int, recurrent: bool) -> None:
        super().__init__()
        a, b, c = widths
        self.down1 = conv(FEATURES, a, (1, 4), (1, 2))
        self.down2, self.left2 = conv(a, b, (4, 2), (2, 2)), Block(b, ROWS // 4)
        self.down3, self.left3 = conv(b, c, (4, 4), (2, 2)), Block(c, ROWS // 8)
        self.narrow, self.squeeze = conv(c, c // 2, (1, 2), (1, 2)), conv(c // 2 * ROWS // 16, summary, (1, 1))
        self.times = nn.ModuleList(conv(summary, summary, (3, 1), gain=0.5) for _ in DILATIONS)
        for layer, dilation in zip(self.times.children(), DILATIONS, strict=True):
            layer.dilation, layer.padding = (dilation, 1), (dilation, 0)  # type: ignore[assignment]
        self.spread, self.widen = (
            conv(summary, c // 2 * ROWS // 16, (1, 1), gain=0.7),
            conv(c // 2, 2 * c, (1, 1), gain=0.5),
        )
        self.right3, self.again3, self.up3 = Block(c, ROWS // 8), Block(c, ROWS // 8), conv(c, 2 * b, (1, 1), gain=0.4)
        self.right2, self.up2 = Block(b, ROWS // 4), conv(b, 2 * a, (1, 1), gain=0.4)
        self.right1, self.up1 = conv(a, a, (3, 1), gain=0.7), conv(a, 2 * HEAD, (1, 1), gain=0.7)
        self.fine, self.out = conv(FEATURES, HEAD, (1, 1), gain=0.7), conv(HEAD, outputs, (1, 1), gain=0.05)
        self.before, self.amid, self.after = (Recurrence(w) if recurrent else nn.Identity() for w in (c, summary, c))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, x: Tensor, every: int = 1) -> Tensor:
        """Take batch, frames, rows, features, and return the same with the outputs, for every so-manyth frame."""
        half = HALF and torch.is_grad_enabled()
        with torch.autocast(DEVICE, torch.bfloat16, enabled=half):
            return self.layers(x.to(DEVICE, torch.bfloat16 if half else torch.float32), every).float()

    def layers(self, x: Tensor, every: int) -> Tensor:
        kept = x[:, ::every].contiguous().permute(0, 3, 1, 2)
        x = x.permute(0, 3, 1, 2)
        x1 = self.down1(x).relu_()
        x2 = self.left2(self.down2(x1).relu_())
        x3 = self.before(self.left3(self.down3(x2).relu_()))
        y = self.squeeze(unfold(self.narrow(x3).relu_(), 1)).relu_()
        for layer in self.times:
            y = y + layer(y).relu_()
        y = x3 + unfold(self.widen(unfold(self.spread(self.amid(y)).relu_(), ROWS // 16)), ROWS // 8)
        y = twice(unfold(self.up3(self.again3(self.after(self.right3(y)))), ROWS // 4), x2)
        y = twice(unfold(self.up2(self.right2(y)), ROWS // 2), x1)
        y = nn.functional.conv2d(y, self.right1.weight, self.right1.bias, (every, 1), (1, 0)).relu_()
        y = (self.fine(kept) + unfold(self.up1(y), ROWS)).relu_()
        out: Tensor = self.out(y).permute(0, 2, 3, 1)
        return out
