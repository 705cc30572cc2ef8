#!/usr/bin/env python3
"""Count the claimed mates that `--goal any` finds in a time each, beside a UCI engine if its path is given."""

import json
import tempfile
import time
from pathlib import Path

import chess
import chess.engine

import timing


def run_engine(path: str, options: list[str], problems: list[tuple[str, int]], seconds: float) -> None:
    solved, spent = 0, 0.0
    with chess.engine.SimpleEngine.popen_uci(path) as engine:
        engine.configure(dict(option.split("=") for option in options))
        for fen, moves in problems:
            start = time.perf_counter()
            score = engine.analyse(chess.Board(fen), chess.engine.Limit(mate=moves, time=seconds)).get("score")
            spent += time.perf_counter() - start
            solved += score is not None and 0 < (score.relative.mate() or 0) <= moves
    print(f"{Path(path).name}: {solved} of {len(problems)} in {spent:.2f} s")


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("file")
    parser.add_argument("--time", type=float, default=1, help="seconds for each problem")
    parser.add_argument("--engine", metavar="PATH")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for the engine")
    args = parser.parse_args()

    solve = [args.plymill, "solve", args.file, "--goal", "any", "--time", str(args.time), "--threads", "1"]
    solve += ["--format", "jsonl", "--fail-on", "none"]
    with tempfile.TemporaryDirectory() as trees:
        with_trees = timing.run([*solve, "--trees", trees])
        timing.run([args.plymill, "verify", trees])
        verified = len(list(Path(trees).iterdir()))
    rows = [json.loads(line) for line in with_trees.output.splitlines()]
    solved = sum(row["status"] == "mate" for row in rows)
    print(f"Plymill: {solved} of {len(rows)} in {with_trees.seconds:.2f} s with trees, {verified} verified")
    if solved == len(rows):
        print(f"Plymill: {timing.median([timing.run(solve) for _ in range(args.repeat)]):.2f} s without trees")
    if args.engine:
        run_engine(args.engine, args.option, [(row["fen"], row["claimed"]) for row in rows], args.time)


if __name__ == "__main__":
    main()
