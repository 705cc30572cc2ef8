#!/usr/bin/env python3
"""Time the whole `solve` command on endings whose tables it must first build, beside chesstb if its path is given."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

import timing

# No search without a table finishes these.
ENDINGS = {
    "KRK": "8/8/8/8/8/2k5/1R6/K7 w - -",
    "KPK": "8/8/8/1k6/8/8/K5P1/8 w - -",
    "KBNK": "8/8/8/3k4/8/8/8/KBN5 w - -",
    "KQKR": "8/8/8/3kr3/8/8/8/KQ6 w - -",
    "KRKP": "8/8/8/2k5/2p5/8/8/R3K3 w - -",
    "KPKP": "8/1p6/8/8/8/8/6P1/K5k1 w - -",
}
BESIDE_CHESSTB = ["KBNK", "KQKR", "KRKP"]


def time_chesstb(binary: str, name: str) -> float:
    """In an empty folder, so that it builds the lesser endings too."""
    command = [str(Path(binary).resolve()), "-r", name, "--builddtm", "-t", "1"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return timing.run(command).seconds


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--chesstb", metavar="PATH")
    args = parser.parse_args()
    for name, fen in ENDINGS.items():
        solve = [args.plymill, "solve", "--fen", fen, "--goal", "shortest", "--format", "jsonl", "--threads"]
        runs = [[timing.run([*solve, threads]) for _ in range(args.repeat)] for threads in "12"]
        one, two = map(timing.median, runs)
        mate_in = json.loads(runs[0][0].output)["mate_in"]
        line = f"{name:4}  mate in {mate_in}  {one:.3f} s on one thread, {two:.3f} s on two"
        if args.chesstb and name in BESIDE_CHESSTB:
            peer = time_chesstb(args.chesstb, name)
            line += f"; chesstb {peer:.1f} s, {peer / one:.0f} times one thread"
        print(line, flush=True)


if __name__ == "__main__":
    main()
