"""The sorter: a transformer over notes whose attention is steered by their pairs.

internal/sorter runs the same steps in Go, and its test holds it to this file.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

FEATURES, PAIR_FEATURES = 147, 23  # as internal/notes gives them
WIDTH, HEADS, HIDDEN, PAIR_WIDTH = 64, 4, 192, 24
ROUNDS, BLOCKS = 3, 2  # each round of blocks ends in an opinion that the next one hears
MOST_STEMS = 6  # more are told to the network as this many; 0 stands for an unknown number


def norm(x: Tensor) -> Tensor:
    return layer_norm(x, (WIDTH,))


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    with torch.no_grad():
        layer.weight.mul_(gain)
        layer.bias.zero_()
    return layer


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend, self.merge = linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH, 0.5)
        self.up, self.down = linear(WIDTH, HIDDEN), linear(HIDDEN, WIDTH, 0.5)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """x is notes, WIDTH; bias is HEADS, notes, notes."""
        query, key, value = self.attend(norm(x)).view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3).unbind()
        attention = torch.baddbmm(bias, query / 4, key.mT).softmax(-1)
        x = x + self.merge(torch.bmm(attention, value).transpose(0, 1).flatten(1))
        out: Tensor = x + self.down(self.up(norm(x)).relu_())
        return out


class Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.compare = linear(WIDTH, WIDTH)
        self.recall = linear(2 * WIDTH + 1, WIDTH, 0.5)

    def forward(self, x: Tensor, bias: Tensor, direct: Tensor, share: Tensor) -> tuple[Tensor, Tensor]:
        """Return the notes, and for each pair the log odds that one instrument plays both."""
        bias = bias + share.log()
        for block in self.blocks:
            x = block(x, bias)
        normal = norm(x)
        left, right = self.compare(normal).chunk(2, -1)
        odds = torch.addmm(direct, left / 4, right.mT)
        odds = (odds + odds.mT) / 2
        # Each note hears the mean of its likely fellows, the mean of all, and how many the fellows are.
        fellows = odds.sigmoid() * share
        size = fellows.sum(1, keepdim=True)
        heard = [fellows @ normal / (size + 1e-3), (share @ normal).expand_as(x), 4 * size]
        return x + self.recall(torch.cat(heard, -1)), odds


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pair = linear(PAIR_FEATURES, PAIR_WIDTH, 3)
        self.steer = linear(PAIR_WIDTH, ROUNDS * (HEADS + 1), 2)  # each head's bias, and a part of each opinion
        self.up = linear(FEATURES + PAIR_FEATURES + MOST_STEMS + 1, HIDDEN)
        self.down = linear(HIDDEN, WIDTH, 2)
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.count_up, self.count_down = linear(WIDTH, WIDTH), linear(WIDTH, MOST_STEMS)

    def forward(self, notes: Tensor, pairs: Tensor, weight: Tensor, stems: int) -> tuple[list[Tensor], Tensor]:
        """Return each round's odds, and the log odds of 1 to MOST_STEMS instruments."""
        n, share = len(notes), weight / weight.sum()
        hidden = torch.addmm(self.pair.bias[:, None], self.pair.weight, pairs).relu_()
        steers = (
            torch.addmm(self.steer.bias[:, None], self.steer.weight, hidden).view(-1, n, n).split([HEADS, 1] * ROUNDS)
        )
        around = (pairs.view(-1, n) @ share).view(-1, n).mT
        told = torch.eye(MOST_STEMS + 1)[stems].expand(n, -1)
        x = self.down(self.up(torch.cat([notes, 8 * around, told], -1)).relu_())
        opinions = []
        for one, bias, direct in zip(self.rounds, steers[::2], steers[1::2], strict=True):
            x, odds = one(x, bias, direct.squeeze(0), share)
            opinions.append(odds)
        return opinions, self.count_down(share @ self.count_up(norm(x)).relu())
