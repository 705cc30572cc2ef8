#!/usr/bin/env python3
"""Train a PyTorch model of your own on the games that Plymill plays with it, generation by generation.

Each generation exports the model as ONNX, has Plymill play games with it, and learns from the newest games.
At the end, the last model plays the first. The same command goes on from the last finished generation.

Examples:
  loop.py --work own
  loop.py --work own --games 20000 --generations 50 --server coordinator.example
"""

import argparse
import json
import os
import subprocess
from pathlib import Path

import onnxruntime
import torch
from torch import Tensor, nn
from train import learn

WINDOW = 3


class Gated(nn.Module):
    """Plymill has no such architecture. Any model will do that takes the planes and gives these two outputs."""

    def __init__(self, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        self.stem = nn.Linear(640, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GLU(), nn.Linear(width, width))
            for _ in range(depth)
        )
        self.policy = nn.Linear(width, 576)
        self.value = nn.Linear(width, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """From float planes [n, 10, 8, 8] to logits [n, 576] and values [n]."""
        trunk = self.stem(planes.flatten(1))
        for block in self.blocks:
            trunk = trunk + block(trunk)
        return self.policy(trunk), self.value(trunk).tanh().squeeze(1)


def export(model: nn.Module, path: Path) -> None:
    """As one file, for batches of any size."""
    batch = ({0: torch.export.Dim("batch")},)
    torch.onnx.export(
        model.eval(), (torch.zeros(2, 10, 8, 8),), path, dynamic_shapes=batch, external_data=False, verbose=False
    )
    model.train()


def runtime_library() -> Path:
    """The one that `pip install onnxruntime` brings."""
    folder = Path(onnxruntime.__file__).parent / "capi"
    return next(path for pattern in ("libonnxruntime.*", "onnxruntime.dll") for path in folder.glob(pattern))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the folder for the models and their games")
    parser.add_argument("--generations", type=int, default=6, help="default: 6")
    parser.add_argument("--games", type=int, default=500, help="in each generation (default: 500)")
    parser.add_argument("--plymill", default="plymill", help="the program (default: the one on the path)")
    parser.add_argument("--server", help="a coordinator, whose workers were given --onnx-runtime")
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    environment = {"PLYMILL_ONNX_RUNTIME": str(runtime_library())} | os.environ
    cluster = ["--server", arguments.server] if arguments.server else []

    def plymill(*words: object) -> str:
        command = [arguments.plymill, *map(str, words)]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.returncode)
        return done.stdout

    torch.manual_seed(0)
    model = Gated()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-3)
    checkpoint, first = work / "checkpoint.pt", 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    else:
        export(model, work / "model-0.onnx")

    for generation in range(first, arguments.generations):
        games, settings = work / f"games-{generation}", ["--preset", "recipe", "--seed", generation, *cluster]
        plymill(
            "selfplay",
            "--net",
            work / f"model-{generation}.onnx",
            "--games",
            arguments.games,
            "--out",
            games,
            *settings,
        )
        plymill("export", games, "--format", "npz", "--output", work / f"shards-{generation}")
        recent = range(generation + 1)[-WINDOW:]
        shards = [shard for each in recent for shard in sorted((work / f"shards-{each}").glob("*.npz"))]
        print(f"generation {generation + 1}: loss {learn(model, optimiser, shards, 256):.4f}", flush=True)
        export(model, work / f"model-{generation + 1}.onnx")
        torch.save((generation + 1, model.state_dict(), optimiser.state_dict()), work / "checkpoint.part")
        (work / "checkpoint.part").replace(checkpoint)

    sides = [work / f"model-{generation}.onnx" for generation in (arguments.generations, 0)]
    score = json.loads(plymill("match", *sides, "--games", 40, "--simulations", 16, "--json", *cluster))
    print(f"{sides[0]} scores {score['share']:.0%} against the first model")


if __name__ == "__main__":
    main()
