#!/usr/bin/env python3
"""Check that a build for another platform gives the same rows, trees and flat-network games as this one's.

checks/other_platform.py target/debug/plymill wine target/x86_64-pc-windows-gnu/debug/plymill.exe
checks/other_platform.py target/debug/plymill qemu-aarch64 -L /usr/aarch64-linux-gnu PLYMILL
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# What a search cost may differ, and so may the kernel's name.
MAY_DIFFER = ("nodes", "seconds", "kernel")


def results(program: list[str], network: Path, folder: Path) -> dict[str, object]:
    shutil.copytree(EXAMPLES, folder)
    shutil.copy(network, folder)

    def run(line: str) -> list[dict[str, object]]:
        done = subprocess.run([*program, *line.split()], cwd=folder, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise SystemExit(f"FAILED: {' '.join(program)} {line} exited with {done.returncode}:\n{done.stderr}")
        rows = [json.loads(row) for row in re.findall("(?m)^{.*", done.stdout)]
        return [{name: value for name, value in row.items() if name not in MAY_DIFFER} for row in rows]

    found: dict[str, object] = {
        "puzzles": run("solve puzzles.epd lesson.pgn --grade --trees trees --data store --format jsonl"),
        "trees": {tree.name: tree.read_bytes() for tree in (folder / "trees").iterdir()},
        "problems": run("problem originals.olv --play --format jsonl"),
        "mined puzzles": run("mine games.pgn --all --format jsonl"),
    }
    run("store backup --data store --output backup")
    run("store restore backup --data restored")
    found["restored rows"] = run("job results 1 --data restored --format jsonl")
    for net in (network.name, "builtin"):
        run(f"selfplay --games 100 --preset recipe --net {net} --out run-{net}")
        found[f"games of {net}"] = run(f"export run-{net} --format jsonl --output -")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plymill")
    parser.add_argument("other", nargs=argparse.REMAINDER, help="the command that runs the other build")
    args = parser.parse_args()
    ours = [os.path.abspath(args.plymill)]
    theirs = [os.path.abspath(word) if os.path.isfile(word) else word for word in args.other]
    with tempfile.TemporaryDirectory() as folder:
        network = Path(folder) / "flat.safetensors"
        subprocess.run([*ours, "net", "new", "--output", network], check=True, capture_output=True)
        expected = results(ours, network, Path(folder) / "ours")
        found = results(theirs, network, Path(folder) / "theirs")
    for name, value in expected.items():
        if not value or value != found[name]:
            raise SystemExit(f"FAILED: the {name} differ")
        print(f"ok: the same {name}")


if __name__ == "__main__":
    main()
