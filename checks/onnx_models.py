#!/usr/bin/env python3
"""Run ONNX models through ONNX Runtime: beside Plymill's own inference, in a cluster, and in the PyTorch loop."""

import argparse
import json
import logging
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import torch
from torch import Tensor, nn

from networks import FENS
from processes import Plymill, require

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples" / "pytorch"))
import loop
import train

RUNTIME = ["--onnx-runtime", loop.runtime_library()]
logging.getLogger("torch.onnx").setLevel(logging.ERROR)


class Faulty(nn.Module):
    """Its value passes 1 once a pawn has left its first square, which no trial of the start shows."""

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        return planes[:, :9].flatten(1), 2 * (8 - planes[:, 2, 1].sum(1))


def agrees_with_plymill(plymill: Plymill) -> Path:
    own, model, fixed, outside = (plymill.folder / name for name in ("own", "model.onnx", "fixed.onnx", "outside.onnx"))
    plymill.run("net", "new", "--arch", "residual", "--output", own)
    network = train.load(own)
    loop.export(network, model)
    for path, external_data in ((fixed, False), (outside, True)):
        torch.onnx.export(network.eval(), (torch.zeros(3, 10, 8, 8),), path, external_data=external_data, verbose=False)
    errors = []
    for fen in FENS:
        ours = plymill.ask("net", "eval", own, "--fen", fen)
        logits = {move["uci"]: move["logit"] for move in ours["moves"]}
        for path in (model, fixed):
            theirs = plymill.ask("net", "eval", path, "--fen", fen, *RUNTIME)
            errors += [
                ours["value"] - theirs["value"],
                *(logits[move["uci"]] - move["logit"] for move in theirs["moves"]),
            ]
    worst = max(map(abs, errors))
    require(worst <= 1e-4, f"ONNX Runtime and Plymill differ by {worst}")
    require("another file" in plymill.run("net", "eval", outside, *RUNTIME, status=2), "external data was taken")
    require("no CUDA" in plymill.run("net", "eval", model, "--device", "gpu", *RUNTIME, status=2), "a GPU was claimed")
    print(f"ok: a residual 4x32 as ONNX is within {worst:.1e} of Plymill's own inference")
    return model


def works_in_every_command(plymill: Plymill, model: Path) -> None:
    require(plymill.ask("net", "test", model, "--positions", 50, *RUNTIME)["positions"] == 50, "net test")
    require(plymill.ask("net", "bench", model, "--time", 0.1, *RUNTIME)["kernel"] == "onnx", "net bench")
    uci = [str(word) for word in (plymill.program, "uci", "--net", model, *RUNTIME)]
    require(re.search(r"bestmove [a-h]", subprocess.check_output(uci, input="go nodes 20\n", text=True)), "uci")

    faulty = plymill.folder / "faulty.onnx"
    loop.export(Faulty(), faulty)
    said = plymill.run("match", faulty, "--games", 2, *RUNTIME, status=3)
    require("not from -1 to 1" in said, f"a model that fails in a game: {said}")
    print("ok: net, uci, and a model that fails in a game")


def only_equipped_workers_play(plymill: Plymill, model: Path) -> None:
    _, port = plymill.coordinator(plymill.folder / "store")
    server = ["--server", f"127.0.0.1:{port}"]
    plain = plymill.worker(server[1])
    # Their batches differ, and so may their games. A recheck must not take that for a fault.
    for batch in (1, 16):
        plymill.start("worker", *server, "--threads", 1, "--onnx-batch", batch, *RUNTIME).announced("registered")
    run = plymill.folder / "run"
    for games in (6, 8):
        said = plymill.run(
            "selfplay", "--net", model, "--games", games, "--simulations", 4, "--recheck", 1, "--out", run, *server
        )
        require("contradicted" not in said, said)
    games_played = plymill.folder / "games.jsonl"
    plymill.run("export", run, "--output", games_played)
    kernels = [json.loads(line)["kernel"] for line in games_played.read_text().splitlines()]
    require(kernels == ["onnx"] * 8, f"the kernels are {kernels}")
    require("fetched" not in plain.said(), "a worker without the runtime was given the model")
    print("ok: only workers with the runtime play, and rechecks spare them")


def the_loop_learns(plymill: Plymill) -> None:
    flags = ["--plymill", plymill.program, "--work", plymill.folder / "loop", "--generations", 2, "--games", 150]
    said = subprocess.check_output(
        [sys.executable, loop.__file__, *map(str, flags)], text=True, stderr=subprocess.DEVNULL
    )
    require(int(re.findall(r"scores (\d+)%", said)[0]) > 60, said)
    print(f"ok: {said.splitlines()[-1].rpartition('/')[2]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", type=Path, help="the binary to check")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        plymill = Plymill(parser.parse_args().plymill, Path(folder), cleanup)
        model = agrees_with_plymill(plymill)
        works_in_every_command(plymill, model)
        only_equipped_workers_play(plymill, model)
        the_loop_learns(plymill)


if __name__ == "__main__":
    main()
