#!/usr/bin/env python3
"""Play a network against an earlier one, against Stockfish and against Fairy-Stockfish."""

import argparse
import json

import timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plymill", default=str(timing.RELEASE_BUILD))
    parser.add_argument("--net", default="builtin")
    parser.add_argument("--games", default="400")
    parser.add_argument("--earlier", metavar="NET")
    parser.add_argument("--stockfish", metavar="PATH")
    parser.add_argument("--fairy", nargs=2, metavar=("PATH", "VARIANTS"), help="with a file that defines pawnwars")
    args = parser.parse_args()

    def play(opponent: str, ours: str, theirs: str, *flags: str) -> None:
        times = ["--time-a", ours, "--time-b", theirs]
        score = timing.run([args.plymill, "match", args.net, opponent, *times, *flags, "--games", args.games, "--json"])
        print(f"{ours} against {opponent} at {theirs}: {timing.describe_score(json.loads(score.output))}", flush=True)

    if args.earlier:
        for time in ("1ms", "10ms"):
            play(args.earlier, time, time)
    if args.stockfish:
        for ours, theirs in (("50ms", "50ms"), ("1ms", "100ms")):
            play("engine:stockfish", ours, theirs, "--engine", f"stockfish={args.stockfish}")
    if args.fairy:
        variants = ["--engine-option", f"fairy:VariantPath={args.fairy[1]}"]
        play("engine:fairy", "5ms", "5ms", "--engine", f"fairy={args.fairy[0]}", *variants)


if __name__ == "__main__":
    main()
