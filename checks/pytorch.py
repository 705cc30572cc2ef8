#!/usr/bin/env python3
"""Train both architectures with examples/pytorch/train.py, and hold `plymill net eval` to PyTorch on the result."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from networks import FENS, net

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples" / "pytorch"))
import train

# The flat network's inference is quantised.
CASES = [([], 0.05), (["--arch", "residual", "--blocks", "2", "--channels", "12"], 5e-4)]


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def check(plymill: str, folder: Path, size: list[str], tolerance: float) -> None:
    new, trained = folder / f"new{len(size)}.safetensors", folder / f"trained{len(size)}.safetensors"
    run(plymill, "net", "new", *size, "--output", new)
    report = run(sys.executable, train.__file__, new, folder / "shards", "--epochs", "3", "--output", trained)
    first, _, last = (float(line.split()[-1]) for line in report.splitlines())

    model, errors = train.load(trained).eval(), []
    for fen in FENS:
        answer = net(plymill, "eval", str(trained), "--fen", fen)
        logits, value = model(torch.tensor([answer["planes"]]).float())
        errors.append(answer["value"] - value.item())
        errors.extend(move["logit"] - logits[0, move["index"]].item() for move in answer["moves"])
    worst = np.abs(errors).max()
    print(f"{model.architecture}: the loss went from {first} to {last}, and Plymill is within {worst:.1e} of PyTorch")
    if not last < first:
        raise SystemExit(f"{model.architecture}: it did not learn")
    if not worst <= tolerance:
        raise SystemExit(f"{model.architecture}: that is more than {tolerance}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plymill", help="the binary to check")
    plymill = parser.parse_args().plymill
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(plymill, "selfplay", "--games", "40", "--out", folder / "run")
        run(plymill, "export", folder / "run", "--format", "npz", "--output", folder / "shards")
        for size, tolerance in CASES:
            check(plymill, folder, size, tolerance)


if __name__ == "__main__":
    main()
