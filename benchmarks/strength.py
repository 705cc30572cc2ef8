#!/usr/bin/env python3
"""Play a network against Stockfish at equal time and with a tenth of it, and against Fairy-Stockfish."""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

import timing


def knowing_the_rules(program: str, variants: Path, folder: Path) -> str:
    """A match sets no options, so a script names the file of variants."""
    script = folder / "fairy"
    option = shlex.quote(f"setoption name VariantPath value {variants.resolve()}")
    script.write_text(f"#!/bin/sh\n{{ echo {option}; cat; }} | {shlex.quote(program)}\n")
    script.chmod(0o755)
    return str(script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plymill", default=str(timing.RELEASE_BUILD))
    parser.add_argument("--net", default="builtin")
    parser.add_argument("--games", default="200")
    parser.add_argument("--stockfish", metavar="PATH")
    parser.add_argument("--fairy", nargs=2, metavar=("PATH", "VARIANTS"), help="with a file that defines pawnwars")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        matches = [("stockfish", args.stockfish, time) for time in ("50ms", "5ms") if args.stockfish]
        if args.fairy:
            matches.append(("fairy", knowing_the_rules(args.fairy[0], Path(args.fairy[1]), Path(scratch)), "50ms"))
        for name, program, time in matches:
            opponent = [f"engine:{name}", "--engine", f"{name}={program}", "--time-b", "50ms"]
            command = [args.plymill, "match", args.net, *opponent, "--time-a", time, "--games", args.games, "--json"]
            print(
                f"{time} against {name} at 50ms: {timing.describe_score(json.loads(timing.run(command).output))}",
                flush=True,
            )


if __name__ == "__main__":
    main()
