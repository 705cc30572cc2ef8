#!/usr/bin/env python3
"""Train a Plymill network in PyTorch, on an npz export in the mover's view.

Example:
  plymill selfplay --games 1000 --out run
  plymill export run --format npz --output shards
  plymill net new --arch residual --output new.safetensors
  train.py new.safetensors shards --output trained.safetensors
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

FORMAT = {"format": "plymill-network", "version": "1"}


class Flat(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.architecture = f"flat {hidden}"
        self.hidden = nn.Linear(416, hidden)
        self.policy = nn.Linear(hidden, 576)
        self.value = nn.Linear(hidden, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """From float planes [n, 10, 8, 8] to logits [n, 576] and values [n]."""
        inputs = torch.cat([planes[:, :6].flatten(1), planes[:, 6:, 0].flatten(1)], dim=1)
        hidden = self.hidden(inputs).clamp(0, 8)
        return self.policy(hidden), self.value(hidden).tanh().squeeze(1)


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, side: int = 3) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, boards: Tensor) -> Tensor:
        normalised: Tensor = self.norm(self.conv(boards))
        return normalised


class Block(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = Layer(channels, channels)
        self.second = Layer(channels, channels)

    def forward(self, trunk: Tensor) -> Tensor:
        return torch.relu(trunk + self.second(self.first(trunk).relu()))


class Residual(nn.Module):
    def __init__(self, blocks: int, channels: int) -> None:
        super().__init__()
        self.architecture = f"residual {blocks}x{channels}"
        self.stem = Layer(10, channels)
        self.blocks = nn.Sequential(*(Block(channels) for _ in range(blocks)))
        self.policy = nn.Conv2d(channels, 9, 3, padding=1)
        self.value_planes = Layer(channels, 8, side=1)
        self.value_hidden = nn.Linear(512, 32)
        self.value = nn.Linear(32, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """From float planes [n, 10, 8, 8] to logits [n, 576] and values [n]."""
        trunk = self.blocks(self.stem(planes).relu())
        hidden = self.value_hidden(self.value_planes(trunk).relu().flatten(1)).relu()
        return self.policy(trunk).flatten(1), self.value(hidden).tanh().squeeze(1)


def load(path: Path) -> Flat | Residual:
    try:
        metadata = safe_open(path, "pt").metadata() or {}  # type: ignore[no-untyped-call]
    except (OSError, SafetensorError) as error:
        raise SystemExit(f"{path}: {error}") from None
    if not FORMAT.items() <= metadata.items():
        raise SystemExit(f"{path}: not a Plymill network of version {FORMAT['version']}")
    family, size = metadata["architecture"].split()
    if family not in ("flat", "residual"):
        raise SystemExit(f"{path}: this example trains flat and residual networks, not a {family} one")
    model = Flat(int(size)) if family == "flat" else Residual(*map(int, size.split("x")))
    model.load_state_dict(load_file(path))
    return model


def save(model: Flat | Residual, path: Path) -> None:
    save_file(model.state_dict(), path, FORMAT | {"architecture": model.architecture})


def batches(shards: list[Path], size: int) -> Iterator[list[Tensor]]:
    """One pass, with one shard in memory at a time."""
    for number in torch.randperm(len(shards)).tolist():
        with np.load(shards[number]) as shard:
            arrays = [torch.from_numpy(shard[name]) for name in ("planes", "legal", "policy", "value")]
        for rows in torch.split(torch.randperm(len(arrays[0])), size):
            yield [array[rows] for array in arrays]


def learn(model: nn.Module, optimiser: torch.optim.Optimizer, shards: list[Path], batch: int) -> float:
    """One pass over the shards. Gives the mean loss."""
    losses = []
    for planes, legal, policy, value in batches(shards, batch):
        logits, estimate = model(planes.float())
        loss = nn.functional.cross_entropy(logits.masked_fill(~legal, -1e9), policy)
        loss = loss + nn.functional.mse_loss(estimate, value)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        losses.append(loss.item())
    return float(np.mean(losses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("network", type=Path, help="the network to start from, flat or residual")
    parser.add_argument("export", type=Path, help="the folder of shards")
    parser.add_argument("--output", type=Path, required=True, help="the trained network's file")
    parser.add_argument("--epochs", type=int, default=1, help="passes over the export (default: 1)")
    parser.add_argument("--batch", type=int, default=128, help="positions in a step (default: 128)")
    parser.add_argument("--rate", type=float, default=1e-3, help="AdamW's learning rate (default: 0.001)")
    parser.add_argument("--seed", type=int, default=0, help="decides the order of the positions (default: 0)")
    arguments = parser.parse_args()
    shards = sorted(arguments.export.glob("*.npz"))
    if not shards:
        parser.error(f"{arguments.export} holds no .npz shard")

    torch.manual_seed(arguments.seed)
    model = load(arguments.network)
    optimiser = torch.optim.AdamW(model.parameters(), lr=arguments.rate)
    for epoch in range(1, arguments.epochs + 1):
        print(f"epoch {epoch}: loss {learn(model, optimiser, shards, arguments.batch):.4f}")
    save(model, arguments.output)


if __name__ == "__main__":
    main()
